import type { Node } from "web-tree-sitter";

const GROUPS = new Set([
  "pattern_list",
  "tuple_pattern",
  "list_pattern",
  "list_splat_pattern",
  "dictionary_splat_pattern",
  "as_pattern_target",
  "expression_list",
  "parenthesized_expression",
  "tuple",
  "list",
  "list_splat",
]);

/** The names, attributes and subscripts that a target such as `a, (b.c, *d)` assigns to. */
export function targetsIn(target: Node): Node[] {
  const nodes = [target];
  for (const node of nodes) {
    if (GROUPS.has(node.type)) for (const child of node.namedChildren) nodes.push(child);
  }
  return nodes.filter(({ type }) => !GROUPS.has(type));
}
