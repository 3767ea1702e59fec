import { RenameSites } from "#analysis/changes/rename-sites.ts";
import { signatureLines } from "#analysis/queries/source.ts";
import { groupBy, uniqueBy } from "#lsp-client/collections.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import { isSecret } from "#lsp-client/files/secrets.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { comparePositions, spanKey, startOf } from "#lsp-client/protocol/places.ts";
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

/** With their source lines, in the order given. */
export function quoted<Found extends Span>({ workspace }: Context, spans: Found[]): (Found & Located)[] {
  const quoters = new Map<string, (line: number) => string>();
  return spans.map((span) => {
    const quote = quoters.get(span.path) ?? quoter(workspace.sources, span.path);
    quoters.set(span.path, quote);
    return { ...span, line: quote(span.range.start.line) };
  });
}

/** Like `quoted`, for places that a change leaves: each with the position and the line that it has afterwards. */
export function quotedAfter<Found extends Span>(context: Context, plan: EditPlan, spans: Found[]): (Found & Located)[] {
  if (spans.length === 0) return [];
  const paths = new Set(spans.map(({ path }) => path));
  const edits = plan.textEdits.filter(({ path }) => paths.has(path));
  const sites = new RenameSites(context.workspace, edits, plan.texts);
  return quoted(context, spans).map((span) => {
    const after = sites.toAfter(startOf(span));
    if (!after) return span;
    const line = isSecret(span.path) ? span.line : after.line;
    return { ...span, range: { start: after.position, end: after.position }, line };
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
