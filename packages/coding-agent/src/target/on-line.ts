import { wordPattern } from "#lsp-client/files/sources.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import { invalid } from "../params.ts";
import { clip } from "../render/budget.ts";

const IDENTIFIER = /^[\p{ID_Continue}$]+$/u;
const QUALIFIER = /^([\p{ID_Continue}$]+(\.|::|->))+(?=#?[\p{ID_Start}_$][\p{ID_Continue}$]*$)/u;
const NEAR_LINES = 5;

/** The last `#N` selects, so `#name#2` is the second `#name`. */
export function parseSelector(selector: string): { text: string; nth?: number } {
  const [, text, nth] = /^(.+)#(\d+)$/s.exec(selector) ?? [];
  return text ? { text, nth: Number(nth) } : { text: selector };
}

/** Exact matches, or without any, those that ignore case. A bare identifier matches whole words only. */
function columnsOf(line: string, text: string): number[] {
  const find = (flags: string) =>
    Array.from(line.matchAll(wordPattern(text, flags, IDENTIFIER.test(text))), (match) => match.index);
  const exact = find("");
  return exact.length > 0 ? exact : find("i");
}

/** Keeps the columns. */
export function withoutSigils(text: string, sigil: string | undefined): string {
  return sigil ? text.replaceAll(sigil, " ") : text;
}

export function lineAt(path: string, source: SourceText, line: number): string {
  const count = source.document.lineCount - (/[\r\n]$/.test(source.text) ? 1 : 0);
  if (line > count) throw invalid(`${path} has ${count} line${count === 1 ? "" : "s"}, so there is no line ${line}.`);
  return source.line(line - 1);
}

/** The 0-based column of a symbol on a 1-based line; without a symbol, of the first character that is not blank. */
export function columnOn(
  path: string,
  source: SourceText,
  line: number,
  selector: string | undefined,
  quote: (line: number) => string,
  sigil?: string,
): number {
  const content = withoutSigils(lineAt(path, source, line), sigil);
  if (selector === undefined) return Math.max(0, content.search(/\S/));
  const { text, nth = 1 } = parseSelector(selector);
  const columns = columnsOf(content, sigil ? withoutSigils(text, sigil).trimStart() : text);
  const column = columns[nth - 1];
  // `Cart.total` means the same with a line as without one.
  if (column !== undefined) return column + (QUALIFIER.exec(text)?.[0].length ?? 0);
  const shown = `\n  ${line}: ${clip(quote(line - 1))}`;
  const quoted = JSON.stringify(clip(text));
  if (columns.length > 0)
    throw invalid(
      `${quoted} occurs ${columns.length} time(s) on line ${line} of ${path}, so there is no #${nth}. Count from #1.${shown}`,
    );
  const matches = source.text.matchAll(wordPattern(text, "", IDENTIFIER.test(text)));
  const nearest = [...new Set(Array.from(matches, (match) => source.document.positionAt(match.index).line + 1))]
    .sort((a, b) => Math.abs(a - line) - Math.abs(b - line))
    .slice(0, NEAR_LINES);
  const next =
    nearest.length > 0
      ? `The nearest lines that hold it: ${nearest.join(", ")}.`
      : "It is nowhere in this file. Leave out file and line to search the workspace.";
  throw invalid(`${quoted} is not on line ${line} of ${path}:${shown}\n${next}`);
}

/** The identifier that starts at, or runs through, a column. */
export function nameAt(line: string, column: number): string {
  const before = /[\p{ID_Continue}$]*$/u.exec(line.slice(Math.max(0, column - 200), column))?.[0] ?? "";
  const after = /^#?[\p{ID_Continue}$]+/u.exec(line.slice(column))?.[0];
  return after ? before + after : line.slice(column, column + 1);
}
