// The paths that Go code puts together at run time.

import type { Node } from "web-tree-sitter";
import { filledIn, joinedPieces, LONGEST_EXPRESSION } from "#analysis/changes/paths/computed.ts";
import type { ComputedPath, Piece } from "#analysis/changes/paths/rules.ts";
import { field, itemsOf } from "#analysis/changes/signature/trees.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";

const STRINGS = ["interpreted_string_literal", "raw_string_literal"];
const BINDINGS = ["const_spec", "var_spec", "short_var_declaration"];

export function computedPaths(root: Node): ComputedPath[] {
  const starts = new Map<string, Piece[]>();

  /** Only at a path's start is a variable looked up. Further on it may as well be a parameter of the same name. */
  function piecesOf(node: Node, isStart: boolean): Piece[] {
    if (node.endIndex - node.startIndex > LONGEST_EXPRESSION) return [extentOf(node)];
    const inTurn = (parts: Node[]) => parts.map((part, index) => piecesOf(part, isStart && index === 0));
    if (STRINGS.includes(node.type)) return [node.text.slice(1, -1)];
    const [joined, added] = [joinedBy(node), addedBy(node)];
    if (joined) return joinedPieces(inTurn(joined));
    if (added) return inTurn(added).flat();
    return formattedBy(node) ?? ((isStart && starts.get(node.text)) || [extentOf(node)]);
  }

  const paths: ComputedPath[] = [];
  const parts = new Set<number>();
  for (const node of root.descendantsOfType([...BINDINGS, "call_expression", "binary_expression"])) {
    const name = field(node, "name") ?? field(node, "left");
    const [value] = BINDINGS.includes(node.type) ? itemsOf(field(node, "value") ?? field(node, "right")) : [];
    if (name && value) starts.set(name.text, piecesOf(value, true));
    const joined = joinedBy(node);
    const own = joined ?? addedBy(node);
    for (const { id } of own ?? []) parts.add(id);
    if (!parts.has(node.id) && (own || formattedBy(node)))
      paths.push({ pieces: piecesOf(node, true), isJoined: !!joined });
  }
  return paths;
}

function argumentsOf(node: Node, callees: string[]): Node[] | undefined {
  return callees.includes(field(node, "function")?.text ?? "") ? itemsOf(field(node, "arguments")) : undefined;
}

const joinedBy = (node: Node) => argumentsOf(node, ["filepath.Join", "path.Join"]);

const addedBy = (node: Node) =>
  node.type === "binary_expression" && field(node, "operator")?.text === "+" ? itemsOf(node) : undefined;

function formattedBy(node: Node): Piece[] | undefined {
  const [template, first] = argumentsOf(node, ["fmt.Sprintf"]) ?? [];
  if (!template || !first || !STRINGS.includes(template.type)) return undefined;
  return filledIn(template.text.slice(1, -1), /%[\d.]*[a-z]/, extentOf(first));
}
