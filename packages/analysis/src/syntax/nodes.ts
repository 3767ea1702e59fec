import type { Node } from "web-tree-sitter";
import type { Extent, Name } from "./facts.ts";

/** The tree is valid only while a hook runs. Read text from `text`, since the tree may be that of a repair. */
export interface ParsedFile {
  root: Node;
  text: string;
  /** What the tree was made from: `text`, or its repair. */
  parsedText: string;
  /** For a repair, the tree of `text` itself. */
  unrepaired?: Node;
  path: string;
}

/** A query's match, or one that a hook has made. */
export interface Match {
  patternIndex: number;
  captures: { name: string; node: Node }[];
  setProperties?: Record<string, string | null> | undefined;
}

export const extentOf = (node: Node): Extent => ({ start: node.startIndex, end: node.endIndex });

export function nameOf(node: Node, text: string): Name {
  const at = extentOf(node);
  return { name: text.slice(at.start, at.end), at };
}

export const captured = (match: Match, name: string): Node | undefined =>
  match.captures.find((capture) => capture.name === name)?.node;

export const contains = (outer: Extent, inner: Extent): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** Orders extents so that each comes before those inside it. */
export const outerFirst = (a: Extent, b: Extent): number => a.start - b.start || b.end - a.end;

/** The names in `a.b`, `a::b` or `a\b`. */
export const pathParts = (path: string): string[] => path.split(/[\s.:\\]+/).filter(Boolean);

/** `a::B<T>::C[U]` gives `a::B::C`. */
export function withoutGenerics(path: string): string {
  let depth = 0;
  let result = "";
  for (const character of path) {
    if ("<[(".includes(character)) depth++;
    else if (">])".includes(character)) depth = Math.max(0, depth - 1);
    else if (depth === 0) result += character;
  }
  return result.trim();
}

/** The path of a type without its generic arguments, and where its last part is. */
export function baseAt({ start, end }: Extent, text: string): Name | undefined {
  const written = text.slice(start, end);
  const name = withoutGenerics(written);
  let at: Extent | undefined;
  for (const part of pathParts(name)) {
    const partStart = start + written.indexOf(part, at ? at.end - start : 0);
    at = { start: partStart, end: partStart + part.length };
  }
  return at && { name, at };
}

/** The match with other nodes for these captures. A capture given as undefined is left out. */
export function withCaptures(match: Match, nodes: Record<string, Node | null | undefined>): Match {
  const added = Object.entries(nodes).flatMap(([name, node]) => (node ? [{ name, node }] : []));
  return { ...match, captures: [...match.captures.filter(({ name }) => !(name in nodes)), ...added] };
}

export const isSpace = (text: string, offset: number): boolean => /\s/.test(text.charAt(offset));

/** The offset at which the white space that ends at `offset` starts. */
export function beforeSpace(text: string, offset: number): number {
  let start = offset;
  while (isSpace(text, start - 1)) start--;
  return start;
}

/** The offset of the first character from `offset` on that is not white space. */
export function afterSpace(text: string, offset: number): number {
  let end = offset;
  while (isSpace(text, end)) end++;
  return end;
}

/** Some grammars count the line's end as part of a comment or a directive. */
export function trimmedExtentOf(node: Node, text: string): Extent {
  const start = node.startIndex;
  return { start, end: Math.max(start, beforeSpace(text, node.endIndex)) };
}

export type Overwrite = Extent & { replacement?: string };

/** Writes `replacement`, padded with spaces, over each extent. The text keeps its length and its other offsets. */
export function overwrite(text: string, edits: Overwrite[]): string {
  let result = "";
  let done = 0;
  for (const { start, end, replacement = "" } of edits.toSorted(outerFirst)) {
    if (start < done) continue;
    result += text.slice(done, start) + replacement.padEnd(end - start);
    done = end;
  }
  return result + text.slice(done);
}

/** The end of the innermost node that gives the name at `offset` a type or a value. */
export function endOfBinding(root: Node, offset: number): number | undefined {
  for (let node = root.descendantForIndex(offset); node && !node.childForFieldName("body"); node = node.parent) {
    const parts = [
      node.childForFieldName("type"),
      ...node.children.filter(({ type }) => type === "=" || type === ":="),
    ];
    if (parts.some((part) => part && part.startIndex > offset)) return node.endIndex;
  }
  return undefined;
}
