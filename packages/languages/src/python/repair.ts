import { type Overwrite, overwrite, type ParsedFile } from "#analysis/syntax/nodes.ts";
import { type Token, tokensOf } from "#analysis/syntax/tokens.ts";

/** Rewrites the valid Python that tree-sitter-python 0.25 rejects. */
export function repairPython(file: ParsedFile): string {
  const tokens = tokensOf(file, ["string_content"]);
  const edits = tokens.flatMap((token, index): Overwrite[] => {
    const [previous, next] = [tokens[index - 1], tokens[index + 1]];
    const isInBrackets = token.opener !== undefined;
    // It takes a line in brackets that is indented less than its statement for the end of the block.
    const joined = isInBrackets && previous ? [{ start: previous.end, end: token.start }] : [];
    if (token.type === "comment") return isInBrackets ? [...joined, token] : [];
    if (token.text === "=" && opensTypeParameters(tokens, token.opener)) {
      return [...joined, { start: token.start, end: next?.text === "*" ? next.end : token.end, replacement: "," }];
    }
    if (token.text === "lazy" && (next?.text === "import" || next?.text === "from")) {
      return [{ ...token, replacement: "0;" }];
    }
    const unpacksLiteral = token.text === "*" && (next?.text === "(" || next?.text === "[");
    return unpacksLiteral && ["=", ",", "in", "return", "yield"].includes(previous?.text ?? "")
      ? [...joined, token]
      : joined;
  });
  return overwrite(file.text, edits);
}

function opensTypeParameters(tokens: Token[], index: number | undefined): boolean {
  if (index === undefined || tokens[index]?.text !== "[") return false;
  return ["def", "class", "type"].includes(tokens[index - 2]?.text ?? "");
}
