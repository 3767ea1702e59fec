import type { Extent, Region, TextKind } from "./facts.ts";
import { extentOf, type Match, outerFirst, trimmedExtentOf } from "./nodes.ts";

type Span = Extent & { kind: TextKind };

/** Flattens the captured comments, strings and code in strings, so that the innermost decides. */
export function regionsOf(matches: Match[], text: string): Region[] {
  const spans: Span[] = [];
  for (const { captures } of matches) {
    for (const { name, node } of captures) {
      if (name === "string" || name === "code") spans.push({ ...extentOf(node), kind: name });
      else if (name.startsWith("comment")) spans.push({ ...trimmedExtentOf(node, text), kind: "comment" });
    }
  }

  const regions: Region[] = [];
  const open: Span[] = [];
  let done = 0;
  const advanceTo = (offset: number) => {
    for (let span = open.at(-1); span; span = open.at(-1)) {
      const end = Math.min(span.end, offset);
      if (span.kind !== "code" && done < end) regions.push({ start: done, end, kind: span.kind });
      done = Math.max(done, end);
      if (span.end > offset) break;
      open.pop();
    }
    done = offset;
  };
  for (const span of spans.sort(outerFirst)) {
    const outer = open.at(-1);
    if (outer?.kind === span.kind && span.end <= outer.end) continue;
    advanceTo(span.start);
    open.push(span);
  }
  advanceTo(text.length);
  return regions;
}
