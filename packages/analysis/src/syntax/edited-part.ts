import type { Node, Query } from "web-tree-sitter";
import type { Extent } from "./facts.ts";
import type { Match, ParsedFile } from "./nodes.ts";
import { sharedEnds } from "./shared-ends.ts";

/** Where a language's files can be cut, so that what is read on one side does not depend on the other. */
export interface Seams {
  /** Whether a file can be cut after this node. It is never cut after a comment, which belongs to what follows it. */
  follows?(node: Node, text: string): boolean;
  /** The class that a top-level node declares, if its body can be cut between its members too. */
  holderIn?(node: Node, text: string): Node | undefined;
}

/** Neighbouring nodes of a tree, or its root. */
export interface Part {
  nodes: Node[];
  /** The class whose members they are. */
  holder?: Node | undefined;
}

type Cut = Part & Extent;

export const wholeOf = ({ root }: ParsedFile): Part => ({ nodes: [root] });

/** With the matches of the holder itself, which give the others their context. */
export function matchesIn({ nodes, holder }: Part, query: Query): Match[] {
  const ofHolder = holder ? query.matches(holder, { maxStartDepth: 0 }) : [];
  return [...ofHolder, ...nodes.flatMap((node) => query.matches(node))];
}

export function descendantsIn({ nodes }: Part, types: string[]): Node[] {
  return nodes.flatMap((node) => node.descendantsOfType(types));
}

/**
 * Of each of two texts without errors, the part outside of which they and their trees are the same. Undefined where
 * the edit is large, or touches the file's first node.
 */
export function editedParts(seams: Seams, before: ParsedFile, after: ParsedFile): [Cut, Cut] | undefined {
  const shared = sharedEnds(before.text, after.text);
  if (!shared) return undefined;
  const cutsOf = ({ root, text }: ParsedFile): (Cut | undefined)[] => {
    const edit = { start: shared.head, end: text.length - shared.tail };
    const top = root.namedChildren;
    const around = top.findLast(({ startIndex }) => startIndex < edit.start);
    const holder = around && seams.holderIn?.(around, text);
    const members = holder?.childForFieldName("body")?.namedChildren;
    const ofMembers = members && cutAround(seams, members, text, edit);
    return [ofMembers && { ...ofMembers, holder }, cutAround(seams, top, text, edit, text.length)];
  };
  const [earlier, growth] = [cutsOf(before), after.text.length - before.text.length];
  for (const [level, now] of cutsOf(after).entries()) {
    const old = earlier[level];
    if (old && now && old.start === now.start && old.end + growth === now.end) return [old, now];
  }
  return undefined;
}

/** From the last seam before the edit to the first after it. Where none follows, it goes on to `lastEnd` if given. */
function cutAround(seams: Seams, siblings: Node[], text: string, edit: Extent, lastEnd?: number): Cut | undefined {
  const isSeam = (node: Node) => !node.isExtra && (seams.follows?.(node, text) ?? true);
  const previous = siblings.findLastIndex(
    (node) => node.startIndex < edit.start && node.endIndex < edit.start && isSeam(node),
  );
  const rest = siblings.slice(previous + 1);
  const start = siblings[previous]?.endIndex;
  if (start === undefined) return undefined;
  const end = rest.find((node) => node.endIndex >= edit.end && isSeam(node))?.endIndex ?? lastEnd;
  return end === undefined ? undefined : { start, end, nodes: rest.filter(({ startIndex }) => startIndex < end) };
}
