import { isAbsolute } from "node:path";
import { groupBy, uniqueBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Declaration, Extent } from "../syntax/facts.ts";
import type { Scope, Workspace } from "../workspace.ts";
import { type Declared, declaredAt, declaredIn, keyOf, type OutlinedFile } from "./declared.ts";
import { toSymbols } from "./names/matching.ts";
import { related, type Target } from "./navigation.ts";
import { outlinedFile, parsedFile } from "./outline.ts";

const STATEMENT_CHARS = 200_000;

/** Lines of a file, counted from 0 and with both ends. */
export interface Lines {
  path: string;
  first: number;
  last: number;
}

/** Where the whole definition of a target is, with its comments and overloads. Neighbouring parts are joined. */
export async function sourceOf(scope: Scope, target: Target): Promise<Lines[]> {
  const declared = target.declared ?? declaredByParser(scope.workspace, target);
  const parts = declared.length > 0 ? declared.map(linesOfDeclared) : await throughDefinition(scope, target);
  return [...groupBy(parts, ({ path }) => path).values()].flatMap((inFile) => {
    const joined: Lines[] = [];
    for (const part of inFile.sort((a, b) => a.first - b.first)) {
      const previous = joined.at(-1);
      if (previous && part.first <= previous.last + 2) previous.last = Math.max(previous.last, part.last);
      else joined.push({ ...part });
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
    const declared = inFile.flatMap((span) => declaredBy(file, span) ?? []);
    // To some servers each assignment to a property defines it, beside its getter and setter.
    if (declared.length > 0)
      parts.push(
        ...uniqueBy(
          declared.flatMap((each) => withOverloads(workspace, each)),
          keyOf,
        ).map(linesOfDeclared),
      );
    else parts.push(...inFile.map((span) => linesOf(file, statementAt(workspace, file, span))));
  }
  return parts;
}

/** Servers give either a declaration's name or all of it. */
function declaredBy(file: OutlinedFile, { range }: Span): Declared | undefined {
  const offset = file.source.document.offsetAt(range.start);
  const end = file.source.document.offsetAt(range.end);
  const isWhole = ({ whole, signature, at }: Declaration) =>
    (offset === whole.start || offset === signature.start) && end >= at.end;
  return declaredAt(file, offset) ?? declaredIn(file, isWhole)[0];
}

/** A local variable or a parameter is in no outline. It runs to the first line end outside its brackets and strings. */
function statementAt({ code }: Workspace, { path, source }: OutlinedFile, { range }: Span): Extent {
  const { text, document } = source;
  const [start, from] = [document.offsetAt(range.start), document.offsetAt(range.end)];
  const regions = code.outline(path)?.regions.filter((region) => region.end > from);
  if (!regions) return { start, end: from };
  let depth = 0;
  for (let end = from, next = 0; end < Math.min(text.length, from + STATEMENT_CHARS); end++) {
    if (depth <= 0 && text[end] === "\n") return { start, end };
    const region = regions[next];
    if (region && end >= region.start) {
      end = region.end - 1;
      next++;
    } else if ("([{".includes(text.charAt(end))) depth++;
    else if (")]}".includes(text.charAt(end))) depth--;
    if (depth < 0 || end + 1 === text.length) return { start, end: end + 1 };
  }
  return { start, end: from };
}

function linesOfDeclared({ file, declaration: { doc, whole } }: Declared): Lines {
  return linesOf(file, { start: doc?.start ?? whole.start, end: whole.end });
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
