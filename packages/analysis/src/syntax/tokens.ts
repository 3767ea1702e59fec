import type { Extent } from "./facts.ts";
import type { ParsedFile } from "./nodes.ts";

export interface Token extends Extent {
  type: string;
  text: string;
  /** The index of the opening bracket that it stands in. A closing bracket stands in its own pair. */
  opener: number | undefined;
  /** For an opening bracket, the index of the closing one. */
  closer?: number;
}

/** The leaves of a tree, which are mostly right also where it has errors. Nodes of the `atomic` types are not split. */
export function tokensOf({ root, parsedText }: ParsedFile, atomic: string[]): Token[] {
  const tokens: Token[] = [];
  const open: number[] = [];
  const cursor = root.walk();
  try {
    for (;;) {
      const type = cursor.nodeType;
      if (!atomic.includes(type) && cursor.gotoFirstChild()) continue;
      const [start, end] = [cursor.startIndex, cursor.endIndex];
      if (start < end) {
        tokens.push({ type, start, end, text: parsedText.slice(start, end), opener: open.at(-1) });
        if (["(", "[", "{"].includes(type)) open.push(tokens.length - 1);
        const opener = [")", "]", "}"].includes(type) ? tokens[open.pop() ?? -1] : undefined;
        if (opener) opener.closer = tokens.length - 1;
      }
      while (!cursor.gotoNextSibling()) if (!cursor.gotoParent()) return tokens;
    }
  } finally {
    cursor.delete();
  }
}
