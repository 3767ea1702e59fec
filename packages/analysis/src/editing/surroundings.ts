import type { Declaration, Extent } from "../syntax/facts.ts";
import { allDeclarations, regionAt } from "../syntax/lookup.ts";
import { afterSpace, beforeSpace } from "../syntax/nodes.ts";
import {
  blankLinesAbove,
  endsLine,
  indentAt,
  lineBreaksIn,
  lineEnd,
  lineStart,
  mostCommon,
  startsLine,
} from "./lines.ts";
import type { Revision } from "./revision.ts";
import { isWrittenIn } from "./slot.ts";

export type Side = "before" | "after";

const LICENCE = /copyright|licen[sc]e|@file(overview)?\b|@ts-(no)?check/i;
const OPENS_BODY = /([{([]|^\s*<script\b.*>|^---)$/;
const CLOSES_BODY = /^([})\]]|<\/script|---)/;

/** A declaration with its doc comment. A file's own heading is not that of its first declaration. */
export function withDoc(file: Revision, { doc, whole }: Pick<Declaration, "doc" | "whole">): Extent {
  const { text } = file;
  const isHeading = doc && beforeSpace(text, doc.start) === 0 && LICENCE.test(text.slice(doc.start, doc.end));
  return { start: doc && !isHeading ? doc.start : whole.start, end: docBelow(file, whole)?.end ?? whole.end };
}

/** The string that documents a variable from the line below it. */
export function docBelow(file: Revision, whole: Extent): Extent | undefined {
  const { text, layout } = file;
  const end = layout.hasDocsBelow && startsLine(text, whole.start) ? endOfOwnLine(file, whole.end) : undefined;
  if (end === undefined) return undefined;
  const start = afterSpace(text, end);
  const region = regionAt(file.outline.regions, start);
  const isBelow = lineBreaksIn(text, end, start) === 1 && indentAt(text, start) === indentAt(text, whole.start);
  return isBelow && region?.kind === "string" && endsLine(text, region.end) ? region : undefined;
}

/** A statement with the comments right above it. */
export function withCommentsAbove(file: Revision, whole: Extent): Extent {
  let start = whole.start;
  for (;;) {
    const comment = file.commentAt(beforeSpace(file.text, start) - 1);
    if (!comment || !startsLine(file.text, comment.start) || blankLinesAbove(file.text, start) > 0) break;
    if (file.text.startsWith("#!", comment.start)) break;
    start = comment.start;
  }
  return withDoc(file, { whole, doc: { start, end: whole.start } });
}

/** The declarations of the same body, itself among them, and those around them, outermost first. */
export function familyOf(
  file: Revision,
  declaration: Declaration,
): { siblings: Declaration[]; parents: Declaration[] } {
  const search = (siblings: Declaration[], parents: Declaration[]): ReturnType<typeof familyOf> | undefined => {
    if (siblings.some(({ at }) => at.start === declaration.at.start)) return { siblings, parents };
    for (const each of siblings) {
      const found = each.members.length > 0 && search(each.members, [...parents, each]);
      if (found) return found;
    }
    return undefined;
  };
  return search(file.outline.declarations, []) ?? { siblings: [declaration], parents: [] };
}

/** Without those that are written inside another of them. */
export function outermost(siblings: Declaration[]): Declaration[] {
  const kept: Declaration[] = [];
  for (const each of siblings.toSorted((a, b) => a.whole.start - b.whole.start || b.whole.end - a.whole.end)) {
    const last = kept.at(-1);
    if (!last || !isWrittenIn(each, last)) kept.push(each);
  }
  return kept;
}

/** The offset of the `,` or `;` between an entry and its neighbour, where it belongs to neither. */
export function separatorAt(file: Revision, entry: Extent, side: Side, siblings: Declaration[]): number | undefined {
  const at = side === "after" ? file.codeAfter(entry.end) : file.codeBefore(entry.start) - 1;
  const mark = file.text[at];
  if (mark !== "," && mark !== ";") return undefined;
  if (side === "before" && siblings.some(({ whole }) => whole.end === at + 1)) return undefined;
  const [from, to] = side === "after" ? [entry.end, at] : [at, entry.start];
  return mark === "," || lineBreaksIn(file.text, from, to) === 0 ? at : undefined;
}

/** The end of an offset's line, if only comments follow it there. */
export function endOfOwnLine(file: Revision, offset: number): number | undefined {
  let at = offset;
  while (!endsLine(file.text, at)) {
    const comment = file.commentAt(afterSpace(file.text, at));
    if (!comment) return undefined;
    at = comment.end;
  }
  return lineEnd(file.text, at);
}

/** What stands next to some whole lines: the edge of their body, a declaration of that body, or anything else. */
export function neighbourOf(
  file: Revision,
  lines: Extent,
  side: Side,
  siblings: Declaration[],
): "edge" | "sibling" | "other" {
  const { text } = file;
  const at = side === "after" ? afterSpace(text, lines.end) : beforeSpace(text, lines.start);
  if (at === (side === "after" ? text.length : 0)) return "edge";
  const [code, next] = [file.codeBefore(at), file.codeAfter(at)];
  const touches = (each: Declaration) =>
    side === "after"
      ? each.whole.start === next && at >= withCommentsAbove(file, withDoc(file, each)).start
      : each.whole.end <= at && at <= lineEnd(text, withDoc(file, each).end);
  if (siblings.some(touches)) return "sibling";
  const isOutdented = indentAt(text, at).length < indentAt(text, lines.start).length;
  const isEdge =
    side === "after"
      ? CLOSES_BODY.test(text.slice(at, at + 10))
      : lineBreaksIn(text, code, at) === 0 && OPENS_BODY.test(text.slice(lineStart(text, code), code));
  return isEdge || isOutdented ? "edge" : "other";
}

/** Whether it is of the sort that blank lines set apart, unlike a field or a constant of one line. */
export function isBlock({ text }: Revision, { whole, role, body }: Declaration): boolean {
  return lineEnd(text, whole.start) < whole.end || (role !== "value" && body !== undefined);
}

/** The blank lines that the file leaves between siblings: where one is a block, or else between two short ones. */
export function usualGap(file: Revision, siblings: Declaration[], isTopLevel: boolean, ofBlocks: boolean): number {
  const gapsIn = (declarations: Declaration[]) =>
    outermost(declarations).flatMap((each, index, all) => {
      const previous = all[index - 1];
      const { start } = withDoc(file, each);
      if (!previous || previous.name === each.name || !startsLine(file.text, start)) return [];
      const follows = beforeSpace(file.text, start) <= lineEnd(file.text, withDoc(file, previous).end);
      const isOfBlocks = isBlock(file, previous) || isBlock(file, each);
      return follows && isOfBlocks === ofBlocks ? blankLinesAbove(file.text, start) : [];
    });
  const elsewhere = () =>
    isTopLevel || !ofBlocks
      ? []
      : allDeclarations(file.outline.declarations).flatMap(({ role, members }) =>
          role === "type" || role === "block" ? gapsIn(members.filter((each) => each.role === "callable")) : [],
        );
  const standard = ofBlocks ? ((isTopLevel ? file.layout.topLevelGap : undefined) ?? 1) : 0;
  return mostCommon(gapsIn(siblings)) ?? mostCommon(elsewhere()) ?? standard;
}
