import type { Syntax } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import type { Surface } from "#analysis/syntax/surface.ts";
import { endOfBinding } from "./syntax/bindings.ts";
import { exportEntryAt } from "./syntax/export-entries.ts";
import { linksOf } from "./syntax/links.ts";
import { outlineOf } from "./syntax/outline.ts";
import { dialectOf, ScriptParser } from "./syntax/parser.ts";
import { sharingOf } from "./syntax/sharing.ts";
import { surfaceOf } from "./syntax/surface.ts";

/** JavaScript has none: there, comments give types, and an assignment in any body can declare a member. */
export function scriptSurface(grammars: Grammars): (text: string, path: string) => Surface | undefined {
  const parser = ScriptParser.of(grammars);
  return (text, path) => (dialectOf(path) === "jsx" ? undefined : surfaceOf(parser.parse(text, dialectOf(path))));
}

/** Reads TypeScript and JavaScript. */
export function scriptSyntax(grammars: Grammars): Syntax {
  const parser = ScriptParser.of(grammars);
  return {
    links: (text, path) => linksOf(parser.parse(text, dialectOf(path)), parser),
    outline: (text, path) => outlineOf(parser.parse(text, dialectOf(path))),
    endOfBinding: (text, path, offset) => endOfBinding(parser.parse(text, dialectOf(path)), offset),
    exportEntry: (text, path, offset) => exportEntryAt(parser.parse(text, dialectOf(path)), offset),
    faults: (text, path) => parser.parse(text, dialectOf(path)).faults,
    sharing: (text, path, declaration) => sharingOf(parser.parse(text, dialectOf(path)), declaration),
  };
}
