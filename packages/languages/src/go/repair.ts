import { type Overwrite, overwrite, type ParsedFile } from "#analysis/syntax/nodes.ts";
import { tokensOf } from "#analysis/syntax/tokens.ts";

/** Rewrites the valid Go that tree-sitter-go 0.25 rejects. */
export function repairGo(file: ParsedFile): string {
  const tokens = tokensOf(file, ["interpreted_string_literal", "raw_string_literal"]);
  const afterBrackets = (index: number) => (tokens[index]?.closer ?? tokens.length) + 1;
  const edits = tokens.flatMap((token, index): Overwrite[] => {
    const next = tokens[index + 1];
    if (next?.text !== "(") return [];
    // Since Go 1.26, `new` takes a value as well as a type.
    const closer = tokens[next.closer ?? -1];
    if (token.text === "new" && closer && closer.start > next.end) {
      return [{ start: next.end, end: closer.start, replacement: "T" }];
    }
    if (token.text !== "func" || token.opener !== undefined) return [];
    // A method's own type parameters.
    const afterName = afterBrackets(index + 1) + 1;
    const [first, parameters] = [tokens[afterName], tokens[afterBrackets(afterName)]];
    return first?.text === "[" && parameters?.text === "(" ? [{ start: first.start, end: parameters.start }] : [];
  });
  // A type at the very end of the file needs a line break.
  return `${overwrite(file.text, edits)}\n`;
}
