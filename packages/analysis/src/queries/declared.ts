import type { SourceText } from "#lsp-client/files/text.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import type { Declaration, Extent, Region } from "../syntax/facts.ts";
import { regionsWithin } from "../syntax/lookup.ts";
import type { Stretches } from "../syntax/stretches.ts";

/** A file's declarations, with the text that their offsets count in. */
export interface OutlinedFile {
  path: string;
  source: SourceText;
  declarations: Declaration[];
  /** Its strings and comments, where a parser found them. */
  regions?: Region[];
  /** The package that the file says it belongs to. */
  namespace?: string[] | undefined;
}

/** One declaration in its place. */
export interface Declared {
  file: OutlinedFile;
  declaration: Declaration;
  /** The declarations that it is written in, outermost first. */
  parents: Declaration[];
}

/** Every declaration of a file that `accepts` takes, at any depth, in source order. */
export function declaredIn(file: OutlinedFile, accepts: (declaration: Declaration) => boolean): Declared[] {
  const found: Declared[] = [];
  const visit = (declarations: Declaration[], parents: Declaration[]) => {
    for (const declaration of declarations) {
      if (accepts(declaration)) found.push({ file, declaration, parents });
      if (declaration.members.length > 0) visit(declaration.members, [...parents, declaration]);
    }
  };
  visit(file.declarations, []);
  return found;
}

/** The declaration whose name is at an offset. */
export function declaredAt(file: OutlinedFile, offset: number): Declared | undefined {
  return declaredIn(file, ({ at, role }) => role !== "block" && holds(at, offset)).at(-1);
}

/** The declarations around an offset, outermost first. Pass `code.stretches` where many offsets are asked about. */
export function enclosing(all: Declaration[], offset: number, stretches?: Stretches): Declaration[] {
  const declarations = stretches?.near(all, offset) ?? all;
  // Declarators of one statement may share its extent, so the one that holds the offset itself wins.
  const outer =
    declarations.find(({ at }) => holds(at, offset)) ??
    declarations.find(({ members }) => members.some(({ at }) => holds(at, offset))) ??
    declarations.findLast(({ whole }) => holds(whole, offset));
  return outer ? [outer, ...enclosing(outer.members, offset, stretches)] : [];
}

export function holds({ start, end }: Extent, offset: number): boolean {
  return start <= offset && offset < end;
}

export function placeOf({ file, declaration }: Declared): Place {
  return { path: file.path, position: file.source.document.positionAt(declaration.at.start) };
}

export function keyOf({ file, declaration }: Declared): string {
  return `${file.path}:${declaration.at.start}`;
}

/** Whether only the code of a function around it can name it. */
export function isLocal({ parents }: Declared): boolean {
  return parents.some(({ role }) => role === "callable");
}

/** On one line. */
export function signatureOf({ source }: OutlinedFile, { signature }: Declaration): string {
  return source.text.slice(signature.start, signature.end).replace(/\s+/g, " ").trim();
}

/** Words that say nothing in a list of what is offered. */
const IMPLIED_MODIFIERS = /^((export|declare|pub|public) )+/;
const SHORT_VALUE_CHARS = 60;

/** A signature for a list: on one line, without comments and the modifiers of an export, and with a short value. */
export function briefSignature(file: OutlinedFile, declaration: Declaration): string {
  const { signature, whole, role } = declaration;
  const { text } = file.source;
  const rest = text.slice(signature.end, Math.min(whole.end, signature.end + SHORT_VALUE_CHARS + 1));
  const isShort = role !== "callable" && rest.length <= SHORT_VALUE_CHARS && /^ +=.*$/.test(rest);
  // The value of `self.x = x` says nothing.
  const isSetInMethod = text[declaration.at.start - 1] === ".";
  const end = isShort && !isSetInMethod ? whole.end : signature.end;
  let [code, from] = ["", signature.start];
  for (const region of regionsWithin(file.regions ?? [], { start: from, end })) {
    if (region.kind !== "comment") continue;
    code += text.slice(from, region.start);
    from = region.end;
  }
  return (code + text.slice(from, end))
    .replace(/,?\s*\n\s*(?=>)/g, "")
    .replace(/\s+/g, " ")
    .replace(/([(<[]) |,? (?=[)\]])/g, "$1")
    .replace(/ ?(=>|[;,])? ?$/, "")
    .replace(IMPLIED_MODIFIERS, "");
}

/** Without the variables, parameters and callbacks that a server's outline lists inside functions. */
export function withoutLocals(declarations: Declaration[], isInFunction = false): Declaration[] {
  const isNamed = ({ name }: Declaration) => !/^<.*>$|\) callback$/.test(name);
  return declarations
    .filter((declaration) => !isInFunction || (declaration.role !== "value" && isNamed(declaration)))
    .map((declaration) => {
      const { members, role } = declaration;
      return members.length > 0
        ? { ...declaration, members: withoutLocals(members, role === "callable") }
        : declaration;
    });
}

export function membersIn({ file, declaration, parents }: Declared): Declared[] {
  return declaration.members.map((member) => ({ file, declaration: member, parents: [...parents, declaration] }));
}
