import type { SourceText } from "#lsp-client/files/text.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import type { Declaration, Extent } from "../syntax/facts.ts";

/** A file's declarations, with the text that their offsets count in. */
export interface OutlinedFile {
  path: string;
  source: SourceText;
  declarations: Declaration[];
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

/** The declarations around an offset, outermost first. */
export function enclosing(declarations: Declaration[], offset: number): Declaration[] {
  // Declarators of one statement may share its extent, so the one that holds the offset itself wins.
  const outer =
    declarations.find(({ at }) => holds(at, offset)) ??
    declarations.find(({ members }) => members.some(({ at }) => holds(at, offset))) ??
    declarations.findLast(({ whole }) => holds(whole, offset));
  return outer ? [outer, ...enclosing(outer.members, offset)] : [];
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

/** Without the variables, parameters and callbacks that a server's outline lists inside functions. */
export function withoutLocals(declarations: Declaration[], isInFunction = false): Declaration[] {
  const isNamed = ({ name }: Declaration) => !/^<.*>$|\) callback$/.test(name);
  return declarations
    .filter((declaration) => !isInFunction || (declaration.role !== "value" && isNamed(declaration)))
    .map((declaration) => ({
      ...declaration,
      members: withoutLocals(declaration.members, declaration.role === "callable"),
    }));
}
