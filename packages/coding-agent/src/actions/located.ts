import { isAbsolute } from "node:path";
import { uniqueBy } from "#lsp-client/collections.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { comparePositions, spanKey } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import type { Located } from "../render/locations.ts";

const SIGNATURE_LINES = 12;

/** Each span once, in order, with its source line. */
export function withLines<Found extends Span>({ workspace }: Context, spans: Found[]): (Found & Located)[] {
  let last: { path: string; source: SourceText | undefined } | undefined;
  return uniqueBy(spans, spanKey)
    .sort((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : comparePositions(a.range.start, b.range.start)))
    .map((span) => {
      if (last?.path !== span.path)
        last = { path: span.path, source: isAbsolute(span.path) ? workspace.sources.read(span.path) : undefined };
      return { ...span, line: last.source?.line(span.range.start.line) ?? "" };
    });
}

/** The last line of a statement that starts at `first`, by its brackets. */
export function lineOfClosing(source: SourceText, first: number, brackets: RegExp, most: number): number {
  let depth = 0;
  for (let line = first; line < Math.min(first + most, source.document.lineCount); line++) {
    const code = source.line(line).replace(/"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|(\/\/|#) .*/g, "");
    for (const [bracket] of code.matchAll(brackets)) depth += "([{".includes(bracket) ? 1 : -1;
    if (depth <= 0) return line;
  }
  return first;
}

export function withSignature({ workspace }: Context, located: Located): Located {
  const source = located.line ? workspace.sources.read(located.path) : undefined;
  const first = located.range.start.line;
  const last = source ? lineOfClosing(source, first, /[()]/g, SIGNATURE_LINES) : first;
  if (!source || last === first) return located;
  const lines = Array.from({ length: last - first + 1 }, (_, index) => source.line(first + index).trim());
  return { ...located, signature: lines.join(" ").replaceAll("( ", "(").replace(/,? \)/g, ")") };
}
