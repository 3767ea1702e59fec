import { signatureLines } from "#analysis/queries/source.ts";
import { groupBy, uniqueBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { comparePositions, spanKey } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import { quoter } from "../quote.ts";
import type { Located } from "../render/locations.ts";

const SIGNATURE_LINES = 12;

/** Each span once, in order, with its source line. */
export function withLines<Found extends Span>({ workspace }: Context, spans: Found[]): (Found & Located)[] {
  const sorted = uniqueBy(spans, spanKey).sort((a, b) =>
    a.path < b.path ? -1 : a.path > b.path ? 1 : comparePositions(a.range.start, b.range.start),
  );
  return [...groupBy(sorted, ({ path }) => path)].flatMap(([path, inFile]) => {
    const quote = quoter(workspace.sources, path);
    return inFile.map((span) => ({ ...span, line: quote(span.range.start.line) }));
  });
}

/** Joins the lines of a signature whose parameters run over several. Any other location is not worth parsing its file. */
export function withSignature({ workspace }: Context, located: Located): Located {
  const isOpen = located.line.split("(").length > located.line.split(")").length;
  const { first = 0, last = 0 } = (isOpen && signatureLines(workspace, located)) || {};
  if (last <= first || last - first >= SIGNATURE_LINES) return located;
  const quote = quoter(workspace.sources, located.path);
  const lines = Array.from({ length: last - first + 1 }, (_, index) => quote(first + index).trim());
  return { ...located, signature: lines.join(" ").replaceAll("( ", "(").replace(/,? \)/g, ")") };
}
