import type { Node } from "web-tree-sitter";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { textIn } from "./surface-bodies.ts";

/** Whether a file gives a special name, such as `Protocol`, another name in which it can no longer be recognized. */
export function disguises(root: Node, text: string, special: string): boolean {
  return offsetsOfWord(text, special).some((offset) => {
    const word = root.descendantForIndex(offset, offset + special.length);
    if (word?.type !== "identifier") return false;
    const whole = word.parent && ["dotted_name", "attribute"].includes(word.parent.type) ? word.parent : word;
    if (whole.endIndex !== word.endIndex) return false;
    const { parent } = whole;
    const isAssigned = parent?.type === "assignment" && parent.childForFieldName("right")?.equals(whole);
    const alias = isAssigned ? parent.firstChild : parent?.type === "aliased_import" && parent.lastChild;
    return !!alias && !textIn(text, alias).includes(special);
  });
}
