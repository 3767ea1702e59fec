// The paths that a module puts together at run time.

import type { Node } from "web-tree-sitter";
import { filledIn, isBase, joinedPieces, LONGEST_EXPRESSION } from "#analysis/changes/paths/computed.ts";
import type { Anchored } from "#analysis/changes/paths/notations.ts";
import type { ComputedPath, PathFile, Piece } from "#analysis/changes/paths/rules.ts";
import { field, itemsOf } from "#analysis/changes/signature/trees.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";
import { lastNameIn } from "./checks/trees.ts";
import { anchoredAt, SAME_PLACE } from "./paths-anchors.ts";

export function computedPaths(file: PathFile, root: Node): ComputedPath[] {
  const folders = new Map<string, Anchored>();
  const starts = new Map<string, Piece[]>();

  /** Only at a path's start is a variable looked up. Further on it may as well be a parameter of the same name. */
  function piecesOf(node: Node, isStart: boolean): Piece[] {
    if (node.endIndex - node.startIndex > LONGEST_EXPRESSION) return [extentOf(node)];
    const inTurn = (parts: Node[]) => parts.map((part, index) => piecesOf(part, isStart && index === 0));
    if (node.type === "string_content") return [node.text];
    const parts = concatenatedBy(node);
    if (parts) return inTurn(parts).flat();
    const formatted = formattedBy(node);
    if (formatted) return formatted;
    const anchored = isStart ? anchoredAt(file, node, folders) : undefined;
    if (anchored?.literals.length === 0 && !joinedBy(node)) return [anchored];
    const joined = joinedBy(node) ?? samePlaceAs(node);
    if (joined) return joinedPieces(inTurn(joined));
    return (isStart && node.type === "identifier" && starts.get(node.text)) || [extentOf(node)];
  }

  const paths: ComputedPath[] = [];
  const parts = new Set<number>();
  for (const node of root.descendantsOfType(["assignment", "call", "binary_operator", "string"])) {
    const [name, value] = [field(node, "left"), field(node, "right")];
    if (node.type === "assignment" && name?.type === "identifier" && value) {
      const pieces = piecesOf(value, true);
      const [head] = pieces;
      if (pieces.length === 1 && isBase(head)) folders.set(name.text, { ...head, literals: [] });
      else starts.set(name.text, pieces);
    }
    const joined = joinedBy(node);
    const own = joined ?? concatenatedBy(node);
    for (const { id } of own ?? []) parts.add(id);
    if (!parts.has(node.id) && (own || formattedBy(node)))
      paths.push({ pieces: piecesOf(node, true), isJoined: !!joined });
  }
  return paths;
}

const operandsOf = (node: Node, operator: string) =>
  node.type === "binary_operator" && field(node, "operator")?.text === operator ? itemsOf(node) : undefined;

/** The parts of a string, an f-string or a sum. */
function concatenatedBy(node: Node): Node[] | undefined {
  if (node.type === "parenthesized_expression") return itemsOf(node);
  if (node.type !== "string") return operandsOf(node, "+");
  return itemsOf(node).flatMap((part) => (part.type === "string_content" ? part : (field(part, "expression") ?? [])));
}

/** The parts of `a / b`, `os.path.join(a, b)`, `Path(a, b)` and `a.joinpath(b)`. A string's `join` has only one. */
function joinedBy(node: Node): Node[] | undefined {
  if (node.type !== "call") return operandsOf(node, "/");
  const [name, given] = [lastNameIn(node)?.text, itemsOf(field(node, "arguments"))];
  const receiver = field(field(node, "function"), "object");
  if (name === "joinpath" && receiver) return [receiver, ...given];
  return (name === "join" || name === "Path") && given.length > 1 ? given : undefined;
}

function samePlaceAs(node: Node): Node[] | undefined {
  if (node.type !== "call" || !SAME_PLACE.includes(lastNameIn(node)?.text ?? "")) return undefined;
  const inner = itemsOf(field(node, "arguments"))[0] ?? field(field(node, "function"), "object");
  return inner && [inner];
}

/** `"%s.json" % name` and `"{}.json".format(name)`. */
function formattedBy(node: Node): Piece[] | undefined {
  const isFormat = node.type === "call" && lastNameIn(node)?.text === "format";
  const [template, values] = isFormat
    ? [field(field(node, "function"), "object"), field(node, "arguments")]
    : (operandsOf(node, "%") ?? []);
  const content = template?.type === "string" ? template.child(1) : undefined;
  if (!content || !values) return undefined;
  return filledIn(content.text, isFormat ? /\{[^{}]*\}/ : /%(?:\(\w+\))?[\d.]*[a-z]/, extentOf(values));
}
