import { dirname, extname } from "node:path";
import { endsLine, indentOf, isBlank, mostCommon, withoutBlankEdges } from "../editing/lines.ts";
import type { Revision } from "../editing/revision.ts";
import { ImportEditor } from "../imports/editor.ts";
import type { Binding } from "../imports/rules.ts";
import { afterSpace } from "../syntax/nodes.ts";
import type { Workspace } from "../workspace.ts";

const CONSULTED_FILES = 8;

/** A text that is to be placed, and the imports that came at its head. */
export interface GivenCode {
  text: string;
  imports: Binding[];
}

/** The imports that lead a text belong with the file's own, and not where the text goes. `mayBeAll` lets them leave no text. */
export function apartFromImports(workspace: Workspace, file: Revision, text: string, mayBeAll = false): GivenCode {
  const asGiven = { text, imports: [] };
  if (isBlank(file.text) || !/^\s*(import|from|use)\b/.test(text)) return asGiven;
  const editor = new ImportEditor(workspace);
  // A member does not parse outside its type, so the first paragraph is read by itself too.
  const scope = [text, text.split(/\n\s*\n/, 1)[0] ?? ""]
    .map((part) => editor.scopeOf(file.path, part))
    .find((each) => each?.isClean);
  const imports: Binding[] = [];
  let end = 0;
  for (const binding of scope?.imports ?? []) {
    const { statement, local, specifier, imported, isTypeOnly, kind, attributes } = binding;
    if (statement.start > afterSpace(text, end) || !endsLine(text, statement.end) || binding.isConditional) break;
    end = Math.max(end, statement.end);
    imports.push({ local, specifier, imported, isTypeOnly, kind, attributes });
  }
  return isBlank(text.slice(end)) && !mayBeAll ? asGiven : { text: text.slice(end), imports };
}

/** A new file's text, with the package of the files beside it if it names none. */
export function withPackage({ code }: Workspace, file: Revision, text: string): string {
  const { path, layout } = file;
  const outline = layout.packageClause && isBlank(file.text) ? code.outline(path, text) : undefined;
  if (!layout.packageClause || !outline || outline.namespace) return text;
  const beside = code.files().filter((other) => dirname(other) === dirname(path) && extname(other) === extname(path));
  // Go's tests may have a package of their own, whose name is longer.
  const names = beside.slice(0, CONSULTED_FILES).flatMap((other) => code.outline(other)?.namespace?.join(".") ?? []);
  const name = beside.some((other) => other !== path)
    ? mostCommon(names.filter((each) => !names.some((other) => each.startsWith(`${other}_`))))
    : layout.firstPackage?.(
        code.modulePath(path) ?? [],
        outline.declarations.map((each) => each.name),
      );
  if (!name) return text;
  const given = withoutBlankEdges(text);
  return `${indentOf(given)}${layout.packageClause.replace("%", name)}\n\n${given}`;
}
