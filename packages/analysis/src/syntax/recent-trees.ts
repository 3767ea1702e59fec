import { Edit, type Parser, type Point, type Tree } from "web-tree-sitter";
import { sharedEnds } from "./shared-ends.ts";

/** A file before an edit and after it, and one more that is consulted meanwhile. */
const KEPT_TREES = 3;
const LARGEST_KEPT = 1_000_000;
/** A snippet, such as a type in a string, must not push out the file that it is from. */
const SMALLEST_KEPT = 500;

/** Several readers parse one text in turn, and an edit leaves most of a text as it was. This spares both parses. */
export class RecentTrees {
  readonly #parser: Parser;
  /** The latest first. */
  #kept: { text: string; tree: Tree }[] = [];

  constructor(parser: Parser) {
    this.#parser = parser;
  }

  /** The caller must `delete` the tree. */
  parse(text: string): Tree | null {
    if (text.length < SMALLEST_KEPT || text.length > LARGEST_KEPT) return this.#parser.parse(text);
    const known = this.#kept.find((each) => each.text === text);
    const tree = known?.tree ?? this.#reparse(text) ?? this.#parser.parse(text);
    if (!tree) return null;
    this.#kept = [{ text, tree }, ...this.#kept.filter((each) => each !== known)];
    for (const old of this.#kept.splice(KEPT_TREES)) old.tree.delete();
    return tree.copy();
  }

  /** Recovery from an error depends on the old tree, and a tree must depend on its text alone. */
  #reparse(text: string): Tree | undefined {
    for (const old of this.#kept) {
      const edit = editBetween(old.text, text);
      if (!edit || old.tree.rootNode.hasError) continue;
      const base = old.tree.copy();
      base.edit(edit);
      const tree = this.#parser.parse(text, base);
      base.delete();
      if (tree && !tree.rootNode.hasError) return tree;
      tree?.delete();
      break;
    }
    return undefined;
  }
}

/** Undefined unless the texts share more than half. */
function editBetween(before: string, after: string): Edit | undefined {
  const shared = sharedEnds(before, after);
  if (!shared) return undefined;
  const { head, tail } = shared;
  const [oldEndIndex, newEndIndex] = [before.length - tail, after.length - tail];
  return new Edit({
    startIndex: head,
    oldEndIndex,
    newEndIndex,
    startPosition: pointAt(before, head),
    oldEndPosition: pointAt(before, oldEndIndex),
    newEndPosition: pointAt(after, newEndIndex),
  });
}

function pointAt(text: string, offset: number): Point {
  let [row, lineStart] = [0, 0];
  for (let end = text.indexOf("\n"); end >= 0 && end < offset; end = text.indexOf("\n", lineStart)) {
    row++;
    lineStart = end + 1;
  }
  return { row, column: offset - lineStart };
}
