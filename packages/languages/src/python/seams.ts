import type { Seams } from "#analysis/syntax/edited-part.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { definitionIn, scopeOf, textIn } from "./surface-bodies.ts";

export const pythonSeams: Seams = {
  follows({ endIndex }, text) {
    // A comment at the end of a line is its statement's. One that ends a block may be the doc of what follows the block.
    const lineStart = Math.max(text.lastIndexOf("\n", endIndex - 1), 0);
    const lastLine = text.slice(lineStart, endIndex).trimEnd().split("\r").at(-1) ?? "";
    return "\r\n".includes(text.charAt(endIndex)) && !lastLine.trimStart().startsWith("#");
  },
  holderIn(statement, text) {
    const definition = definitionIn(statement);
    if (definition.type !== "class_definition") return undefined;
    // One of these in the class's own code changes what its other members bind.
    const hasOwn = (keyword: string) =>
      offsetsOfWord(textIn(text, definition), keyword).some((offset) => {
        const word = definition.descendantForIndex(definition.startIndex + offset);
        return word?.type === keyword && !scopeOf(word);
      });
    return ["global", "nonlocal"].some(hasOwn) ? undefined : definition;
  },
};
