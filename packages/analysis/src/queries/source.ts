import { isAbsolute } from "node:path";
import { groupBy, uniqueBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Declaration, Extent } from "../syntax/facts.ts";
import type { Scope, Workspace } from "../workspace.ts";
import { type Declared, declaredAt, declaredIn, holds, keyOf, type OutlinedFile, withoutLocals } from "./declared.ts";
import { toSymbols } from "./names/matching.ts";
import { related, type Target } from "./navigation.ts";
import { outlinedFile, parsedFile } from "./outline.ts";

/** What the lines of a comment or an attribute start with, in most languages. */
const ATTACHED_MARKS = ["//", "/*", "*", "#", "--", "@"];

/** Lines of a file, counted from 0 and with both ends. */
export interface Lines {
  path: string;
  first: number;
  last: number;
  /** Where it starts in the first line and ends in the last, if other declarations share those. */
  columns?: { start: number; end: number | undefined };
}

/** Where the whole definition of a target is, with its comments and overloads. Neighbouring parts are joined. */
export async function sourceOf(scope: Scope, target: Target): Promise<Lines[]> {
  const { workspace } = scope;
  const declared = target.declared ?? declaredByParser(workspace, target);
  const parts =
    declared.length > 0
      ? declared.map((each) => linesOfDeclared(workspace, each))
      : await throughDefinition(scope, target);
  return joinNeighbours(workspace, parts);
}

/** The innermost declaration that a line belongs to, with its comment and overloads. Empty if there is none. */
export async function sourceAround(scope: Scope, path: string, line: number): Promise<Lines[]> {
  const file = await outlinedFile(scope, path);
  if (!file) return [];
  const holdsLine = ({ doc, whole }: Declaration) => {
    const { first, last } = linesOf(file, { start: doc?.start ?? whole.start, end: whole.end });
    return first <= line && line <= last;
  };
  const around = declaredIn({ ...file, declarations: withoutLocals(file.declarations) }, holdsLine);
  // On the line that names a declaration, it is meant rather than a member that starts there too.
  const isNamedThere = ({ declaration }: Declared) =>
    file.source.document.positionAt(declaration.at.start).line === line;
  const declared = around.find(isNamedThere) ?? around.at(-1);
  if (!declared) return [];
  return joinNeighbours(
    scope.workspace,
    withOverloads(scope.workspace, declared).map((each) => linesOfDeclared(scope.workspace, each)),
  );
}

/** Not across a line of other code, such as `else:`, which could not go back into `replace`. */
function joinNeighbours({ sources }: Workspace, parts: Lines[]): Lines[] {
  return [...groupBy(parts, ({ path }) => path).values()].flatMap((inFile) => {
    const joined: Lines[] = [];
    for (const part of inFile.sort((a, b) => a.first - b.first)) {
      const previous = joined.at(-1);
      const followsBlank =
        part.first > 0 &&
        !sources
          .readIfText(part.path)
          ?.line(part.first - 1)
          .trim();
      if (previous && part.first <= previous.last + (followsBlank ? 2 : 1))
        joined[joined.length - 1] = {
          path: part.path,
          first: previous.first,
          last: Math.max(previous.last, part.last),
        };
      else joined.push(part);
    }
    return joined;
  });
}

/** A place that is itself a definition needs no server. A prototype or an assignment may have its definition elsewhere. */
function declaredByParser(workspace: Workspace, { path, position }: Target): Declared[] {
  const file = parsedFile(workspace, path);
  const declared = file?.isClean && declaredAt(file, file.source.document.offsetAt(position));
  if (!declared) return [];
  const all = withOverloads(workspace, declared);
  const mayBePrototype =
    workspace.code.languageOf(path)?.hasPrototypes && !all.some(({ declaration }) => declaration.body);
  return mayBePrototype ? [] : all;
}

function withOverloads(workspace: Workspace, declared: Declared): Declared[] {
  const { name } = declared.declaration;
  const namesakes = declaredIn(declared.file, (each) => each.name === name && each.role !== "block");
  return (
    toSymbols(workspace, namesakes).find((symbol) => symbol.some((each) => keyOf(each) === keyOf(declared))) ?? [
      declared,
    ]
  );
}

async function throughDefinition(scope: Scope, target: Target): Promise<Lines[]> {
  const { workspace } = scope;
  const parts: Lines[] = [];
  const spans = (await related(scope, target, "definition")).filter(({ path }) => isAbsolute(path));
  for (const [path, inFile] of groupBy(spans, (span) => span.path)) {
    const file = await outlinedFile(scope, path);
    if (!file) continue;
    const declared = declaredAmong(workspace, file, inFile);
    if (declared.length > 0) parts.push(...declared.map((each) => linesOfDeclared(workspace, each)));
    else parts.push(...inFile.map((span) => linesOf(file, bindingAt(workspace, file, span))));
  }
  return parts;
}

/** The declarations that a server's definitions stand for, with their overloads. */
export async function declaredAtSpans(scope: Scope, spans: Span[]): Promise<Declared[]> {
  const declared: Declared[] = [];
  for (const [path, inFile] of groupBy(spans, (span) => span.path)) {
    const file = isAbsolute(path)
      ? (parsedFile(scope.workspace, path) ?? (await outlinedFile(scope, path)))
      : undefined;
    if (!file) continue;
    // A module is given as the start of its file or as all of it, and its first declaration may start there too.
    const isModule = ({ range: { start, end } }: Span) =>
      file.source.document.offsetAt(start) === 0 &&
      [0, file.source.text.length].includes(file.source.document.offsetAt(end));
    declared.push(
      ...declaredAmong(
        scope.workspace,
        file,
        inFile.filter((span) => !isModule(span)),
      ),
    );
  }
  return declared;
}

/** To some servers each assignment to a property defines it, beside its getter and setter. */
function declaredAmong(workspace: Workspace, file: OutlinedFile, spans: Span[]): Declared[] {
  const declared = spans.flatMap((span) => declaredBy(file, span) ?? []);
  return uniqueBy(
    declared.flatMap((each) => withOverloads(workspace, each)),
    keyOf,
  );
}

/** Servers give either a declaration's name or all of it. */
function declaredBy(file: OutlinedFile, { range }: Span): Declared | undefined {
  const offset = file.source.document.offsetAt(range.start);
  const end = file.source.document.offsetAt(range.end);
  const isWhole = ({ whole, signature, at }: Declaration) =>
    (offset === whole.start || offset === signature.start) && end >= at.end;
  return declaredAt(file, offset) ?? declaredIn(file, isWhole)[0];
}

/** A local variable or a parameter is in no outline. */
function bindingAt({ code }: Workspace, { path, source: { document } }: OutlinedFile, { range }: Span): Extent {
  const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
  return { start, end: Math.max(end, code.endOfBinding(path, start) ?? end) };
}

function linesOfDeclared({ code }: Workspace, declared: Declared): Lines {
  const { file } = declared;
  const { doc, whole } = declared.declaration;
  const lines = linesOf(file, { start: doc?.start ?? whole.start, end: whole.end });
  if (code.languageOf(file.path)) return { ...lines, columns: ownColumns(declared, lines) };
  // Without a parser nothing knows where the comment is, and a line too many does a reader no harm.
  const looksAttached = (line: string) => ATTACHED_MARKS.some((mark) => line.trimStart().startsWith(mark));
  while (lines.first > 0 && looksAttached(file.source.line(lines.first - 1))) lines.first--;
  return lines;
}

/** Whole lines would hand `replace` the neighbours too, as in `enum Size { Small, Large }`. */
function ownColumns({ file, declaration, parents }: Declared, { first, last }: Lines): Lines["columns"] {
  const { document } = file.source;
  const { doc, whole } = declaration;
  const siblings = (parents.at(-1)?.members ?? file.declarations).map((each) => each.whole);
  // What is only a part of another's statement, such as a slot, means little without it.
  if (siblings.some(({ start, end }) => start < whole.start && end >= whole.end)) return undefined;
  const [start, end] = [document.positionAt(doc?.start ?? whole.start), document.positionAt(whole.end)];
  const startOfLine = (line: number) => document.offsetAt({ line, character: 0 });
  const hasEdgeIn = (part: Extent) => siblings.some((each) => holds(part, each.start) || holds(part, each.end - 1));
  const followsOther = hasEdgeIn({ start: startOfLine(first), end: Math.min(whole.start, startOfLine(first + 1)) });
  const precedesOther = hasEdgeIn({ start: whole.end, end: startOfLine(last + 1) });
  if (!followsOther && !precedesOther) return undefined;
  return { start: followsOther ? start.character : 0, end: end.line === last ? end.character : undefined };
}

function linesOf({ path, source: { document } }: OutlinedFile, { start, end }: Extent): Lines {
  return { path, first: document.positionAt(start).line, last: document.positionAt(Math.max(start, end - 1)).line };
}

/** The lines from a declaration's name to the end of its signature, if the parser finds one at the span. */
export function signatureLines(workspace: Workspace, span: Span): Lines | undefined {
  const file = parsedFile(workspace, span.path);
  const declared = file && declaredBy(file, span);
  if (!declared) return undefined;
  return { ...linesOf(file, declared.declaration.signature), first: span.range.start.line };
}
