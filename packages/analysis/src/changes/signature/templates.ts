// What differs for a call in an attribute of a template.

import { extentOf } from "../../occurrences/text.ts";
import type { Passed } from "./arguments.ts";
import type { Reshaping } from "./parameters.ts";
import type { Argument, CallSite, Site, Usage } from "./rules.ts";

/** `@click="save"` as the call `save($event)`. Undefined if it may take more values than that one, as a component can emit. */
export function callOfHandler(
  site: Site,
  { event, quote }: Extract<Usage, { kind: "handler" }>,
  { old }: Reshaping,
): CallSite | undefined {
  if (old.length > 1 || old.some(({ kind }) => kind !== "plain")) return undefined;
  const { end } = extentOf(site.source, site);
  const inside = { start: end, end };
  const given = old.map((): Argument => ({ ...inside, value: inside, effect: "none", implied: event }));
  return { kind: "call", list: { inside, items: [inside], comments: [], isBare: true }, arguments: given, quote };
}

/** New arguments take the other quote than the attribute's. Undefined where that could change what one means. */
export function fittedInto(quote: string | undefined, passed: Passed[]): Passed[] | undefined {
  if (!quote) return passed;
  const other = quote === '"' ? "'" : '"';
  const clashing = passed.flatMap(({ source }) => (typeof source === "string" && source.includes(quote) ? source : []));
  if (clashing.some((text) => [other, "`", "\\", "/"].some((mark) => text.includes(mark)))) return undefined;
  return passed.map((each) =>
    typeof each.source === "string" ? { ...each, source: each.source.replaceAll(quote, other) } : each,
  );
}
