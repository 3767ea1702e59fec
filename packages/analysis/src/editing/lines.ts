import { afterSpace, beforeSpace } from "../syntax/nodes.ts";

export const LINE_END = /\r\n|\r|\n/g;

const isLineBreak = (character: string | undefined) => character === "\n" || character === "\r";

export const isBlank = (text: string): boolean => text.trim() === "";

export const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";

export function lineStart(text: string, offset: number): number {
  // Both characters of a CRLF belong to the line that they end.
  let start = text[offset] === "\n" && text[offset - 1] === "\r" ? offset - 1 : offset;
  while (start > 0 && !isLineBreak(text[start - 1])) start--;
  return start;
}

/** Before the line's break. */
export function lineEnd(text: string, offset: number): number {
  let end = offset;
  while (end < text.length && !isLineBreak(text[end])) end++;
  return end;
}

/** The start of the line after the one that holds `offset`, or the end of the text. */
export function nextLineStart(text: string, offset: number): number {
  const end = lineEnd(text, offset);
  return Math.min(text.length, end + (text.startsWith("\r\n", end) ? 2 : 1));
}

export function indentAt(text: string, offset: number): string {
  return indentOf(text.slice(lineStart(text, offset), lineEnd(text, offset)));
}

export function startsLine(text: string, offset: number): boolean {
  const previous = beforeSpace(text, offset);
  return previous === 0 || lineBreaksIn(text, previous, offset) > 0;
}

export function endsLine(text: string, offset: number): boolean {
  const next = afterSpace(text, offset);
  return next === text.length || lineBreaksIn(text, offset, next) > 0;
}

export function lineBreaksIn(text: string, start: number, end: number): number {
  return text.slice(start, end).match(LINE_END)?.length ?? 0;
}

export function blankLinesAbove(text: string, offset: number): number {
  return Math.max(0, lineBreaksIn(text, beforeSpace(text, offset), offset) - 1);
}

export function blankLinesBelow(text: string, offset: number): number {
  return Math.max(0, lineBreaksIn(text, offset, afterSpace(text, offset)) - 1);
}

/** The line break that the text uses at or before an offset. */
export function lineBreakNear(text: string, offset: number): string {
  const own = lineEnd(text, offset);
  const at = own < text.length ? own : lineStart(text, offset) - 1;
  if (text.startsWith("\r\n", at) || (text[at] === "\n" && text[at - 1] === "\r")) return "\r\n";
  return text[at] ?? "\n";
}

/** Without the blank lines around them, and without white space after the last. */
export function withoutBlankEdges(text: string): string {
  return text.slice(lineStart(text, afterSpace(text, 0)), beforeSpace(text, text.length));
}

/** Each with its line break. */
export const wholeLines = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

export function linesIn(text: string): string[] {
  return withoutBlankEdges(text).split(LINE_END);
}

/** Of equally common values, the first. */
export function mostCommon<T>(values: T[]): T | undefined {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}
