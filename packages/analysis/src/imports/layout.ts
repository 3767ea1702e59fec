import {
  indentAt,
  isBlank,
  LINE_END,
  lineBreakNear,
  lineEnd,
  lineStart,
  nextLineStart,
  startsLine,
} from "../editing/lines.ts";
import type { Extent } from "../syntax/facts.ts";
import type { Splice } from "./rules.ts";

const WIDEST_LINE = 120;
const LINE_COMMENT = /^[ \t]*(\/\/|#|\/\*.*\*\/\s*$|$)/;
/** Comments that tools read as being about the next line. */
const NEXT_LINE_PRAGMA =
  /^\s*(\/\/|\/\*|#).*(next-line|disable-next|@ts-ignore|@ts-expect-error|(biome|prettier|deno-lint)-ignore(?!-))/;

export const insertAt = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });

export const textAt = (text: string, { start, end }: Extent): string => text.slice(start, end);

/** One level of the text's indentation. */
export function indentUnit(text: string, fallback: string): string {
  return /^(\t| {2,4}(?![ *]))(?=\S)/m.exec(text)?.[0] ?? fallback;
}

/** Whether nothing but a comment follows on the line. */
const endsLine = (text: string, offset: number): boolean =>
  LINE_COMMENT.test(text.slice(offset, lineEnd(text, offset)));

const isBlankLine = (text: string, offset: number): boolean =>
  offset < text.length && text.slice(lineStart(text, offset), lineEnd(text, offset)).trim() === "";

export const hasBlankLine = (text: string, start: number, end: number): boolean =>
  text.slice(start, end).split(LINE_END).slice(1, -1).some(isBlank);

/** Whether a line that grows by `growth` is no longer than `usual`, or than the file's other lines. */
export function fitsLine(text: string, offset: number, growth: number, usual: number): boolean {
  const length = lineEnd(text, offset) - lineStart(text, offset) + growth;
  return length <= usual || text.split(LINE_END).some((line) => line.length >= length && line.length <= WIDEST_LINE);
}

/** Writes lines below the one on which `extent` ends, with its indentation. */
export function linesAfter(text: string, extent: Extent, lines: string, gap = false): Splice {
  const at = endsLine(text, extent.end) ? lineEnd(text, extent.end) : extent.end;
  return insertAt(at, `${gap ? "\n" : ""}\n${indented(lines, indentAt(text, extent.start))}`);
}

export function linesBefore(text: string, extent: Extent, lines: string, gap = false): Splice {
  const block = `${indented(lines, indentAt(text, extent.start))}\n${gap ? "\n" : ""}`;
  return insertAt(startsLine(text, extent.start) ? abovePragmas(text, extent.start) : extent.start, block);
}

/** Writes a file's first import at the start of a line, with `gap` blank lines between it and the code. */
export function firstLines(text: string, offset: number, lines: string, gap = 1): Splice {
  let end = offset;
  while (isBlankLine(text, end)) end = nextLineStart(text, end);
  const before = text.slice(0, offset);
  const lead = before === "" ? "" : lineStart(text, offset) === offset ? "\n" : "\n\n";
  return { start: offset, end, text: `${lead}${lines}\n${end < text.length ? "\n".repeat(gap) : ""}` };
}

export function indented(lines: string, indent: string): string {
  return lines.replace(/^(?=.)/gm, indent);
}

function abovePragmas(text: string, offset: number): number {
  let start = lineStart(text, offset);
  while (start > 0 && NEXT_LINE_PRAGMA.test(text.slice(lineStart(text, start - 1), start))) {
    start = lineStart(text, start - 1);
  }
  return start;
}

/** Removes a statement with its line, and with the blank lines that would then be doubled. */
export function removeStatement(text: string, statement: Extent): Splice {
  if (!startsLine(text, statement.start) || !endsLine(text, statement.end)) {
    const trail = /^[ \t]*;?[ \t]*/.exec(text.slice(statement.end, lineEnd(text, statement.end)))?.[0] ?? "";
    return { start: statement.start, end: statement.end + trail.length, text: "" };
  }
  const [first, last] = [abovePragmas(text, statement.start), nextLineStart(text, statement.end)];
  let [start, end] = [first, last];
  let [above, below] = [0, 0];
  for (; start > 0 && isBlankLine(text, start - 1); above++) start = lineStart(text, start - 1);
  for (; isBlankLine(text, end); below++) end = nextLineStart(text, end);
  const opensBlock = /([({:]|<script[^>]*>|---)\s*$/.test(text.slice(lineStart(text, Math.max(0, start - 1)), start));
  if (start === 0 || opensBlock) return { start: first, end, text: "" };
  const closesBlock = end === text.length || /^\s*[)}]/.test(text.slice(end, lineEnd(text, end)));
  return closesBlock || above <= below ? { start, end: last, text: "" } : { start: first, end, text: "" };
}

/** Removes one of several items that have commas between them. */
export function removeItem(text: string, items: Extent[], item: Extent): Splice[] {
  const index = items.findIndex(({ start }) => start === item.start);
  const [previous, next] = [items[index - 1], items[index + 1]];
  const comma = /^[ \t]*,[ \t]*/.exec(text.slice(item.end, lineEnd(text, item.end)))?.[0] ?? "";
  const end = item.end + comma.length;
  const commaBefore = previous && !next && !comma ? text.indexOf(",", previous.end) : -1;
  if (startsLine(text, item.start) && endsLine(text, end)) {
    const line = { start: abovePragmas(text, item.start), end: nextLineStart(text, end), text: "" };
    return commaBefore < 0 ? [line] : [{ start: commaBefore, end: commaBefore + 1, text: "" }, line];
  }
  if (next && !endsLine(text, end)) return [{ start: item.start, end: Math.min(end, next.start), text: "" }];
  if (previous) return [{ start: previous.end, end: item.end, text: "" }];
  return [{ start: item.start, end: next?.start ?? end, text: "" }];
}

/** Adds an item before the one at `index`, or last, on a line of its own if the others have theirs. */
export function insertItem(text: string, items: Extent[], index: number, item: string): Splice[] {
  const [next, last] = [items[index], items.at(-1)];
  const isOnePerLine = items.every(({ start }) => startsLine(text, start));
  if (next) return [isOnePerLine ? linesBefore(text, next, `${item},`) : insertAt(next.start, `${item}, `)];
  if (!last) return [];
  if (!isOnePerLine) return [insertAt(last.end, `, ${item}`)];
  const comma = /^[ \t]*,/.exec(text.slice(last.end, lineEnd(text, last.end)))?.[0] ?? "";
  const line = linesAfter(text, { start: last.start, end: last.end + comma.length }, comma ? `${item},` : item);
  return comma ? [line] : [insertAt(last.end, ","), line];
}

export type SortKey = (text: string) => string;

export const byCodePoint: SortKey = (text) => text;
export const ignoringCase: SortKey = (text) => text.toLowerCase();

/** Where `text` belongs under the first order that the list is in. In a list that is in none, it comes last. */
export function sortedIndex(list: string[], text: string, orders: SortKey[]): number {
  const isSorted = (keyOf: SortKey) => list.every((each, at) => at === 0 || keyOf(list[at - 1] ?? "") <= keyOf(each));
  const keyOf = orders.find(isSorted);
  const index = keyOf ? list.findIndex((each) => keyOf(each) > keyOf(text)) : -1;
  return index < 0 ? list.length : index;
}

/** A statement among a file's imports. `rank` orders the groups, such as the standard library's and the project's. */
export interface Ranked extends Extent {
  rank: number;
  key: string;
}

/** Writes a statement into its group, in order, or starts the group. `statements` is not empty. */
export function placeStatement(
  text: string,
  statements: Ranked[],
  added: Pick<Ranked, "rank" | "key"> & { lines: string },
  style: { orders: SortKey[]; separatesGroups: boolean },
): Splice {
  const peers = statements.filter(({ rank }) => rank === added.rank);
  const keys = peers.map(({ key }) => key);
  const index = sortedIndex(keys, added.key, style.orders);
  const isNewGroup = peers.length === 0;
  const previous = isNewGroup ? statements.findLast(({ rank }) => rank < added.rank) : peers[index - 1];
  const gap = isNewGroup && style.separatesGroups;
  if (previous) return linesAfter(text, previous, added.lines, gap);
  const next = peers[0] ?? statements[0];
  if (!next) throw new Error("An import cannot be placed among none.");
  // A comment between two imports is about the second.
  const above = statements[statements.indexOf(next) - 1];
  const isAdjacent = above && !hasBlankLine(text, above.end, next.start);
  return isAdjacent ? linesAfter(text, above, added.lines) : linesBefore(text, next, added.lines, gap);
}

/** Whether blank lines part the groups. Undefined where there is only one group. */
export function separatesGroups(text: string, statements: Ranked[]): boolean | undefined {
  const borders = statements.flatMap((statement, index) => {
    const previous = statements[index - 1];
    return previous && previous.rank !== statement.rank ? [hasBlankLine(text, previous.end, statement.start)] : [];
  });
  return borders.length > 0 ? borders.filter(Boolean).length * 2 > borders.length : undefined;
}

/** The first answer that one of the files gives. */
export function firstAnswer<File, Answer>(files: Iterable<File>, ask: (file: File) => Answer | undefined) {
  for (const file of files) {
    const answer = ask(file);
    if (answer !== undefined) return answer;
  }
  return undefined;
}

/** Splices at one offset are written in the order given. They get the text's own line ends. */
export function spliced(text: string, splices: Splice[]): string {
  const lineBreak = lineBreakNear(text, 0);
  let result = "";
  let done = 0;
  for (const splice of splices.toSorted((one, other) => one.start - other.start)) {
    result += text.slice(done, splice.start) + splice.text.replace(/\r?\n/g, lineBreak);
    done = Math.max(done, splice.end);
  }
  return result + text.slice(done);
}

/** A long list of names, written with spaces between them. */
export const wordsOf = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));
