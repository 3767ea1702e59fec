import type { Node } from "web-tree-sitter";
import { type Anchored, anchoredPath, parentOf, settled } from "#analysis/changes/paths/notations.ts";
import type { PathFile, WrittenPath } from "#analysis/changes/paths/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { contains, extentOf } from "#analysis/syntax/nodes.ts";

/** The functions and methods that give the same place in another form. */
export const SAME_PLACE = [
  "Path",
  "PurePath",
  "abspath",
  "realpath",
  "normpath",
  "resolve",
  "absolute",
  "str",
  "fspath",
];

/** The inside of a string without escapes or substitutions. */
export function literalIn(node: Node | null): Extent | undefined {
  const content = node?.type === "string" && node.childCount === 3 ? node.child(1) : undefined;
  return content?.type === "string_content" && content.childCount === 0 ? extentOf(content) : undefined;
}

/** The paths that a module builds from `__file__`. */
export function anchoredPaths(file: PathFile, root: Node): WrittenPath[] {
  if (!file.text.includes("__file__")) return [];
  const variables = new Map<string, Anchored>();
  const paths: WrittenPath[] = [];
  let outer: Extent | undefined;
  for (const node of root.descendantsOfType(["call", "binary_operator", "attribute", "subscript", "identifier"])) {
    const isLabel = ["left", "attribute", "name"].some(
      (field) => node.parent?.childForFieldName(field)?.id === node.id,
    );
    if (outer && contains(outer, extentOf(node))) continue;
    const anchored = isLabel && node.parent?.type !== "binary_operator" ? undefined : anchoredAt(file, node, variables);
    if (!anchored) continue;
    outer = extentOf(node);
    const target = node.parent?.type === "assignment" ? node.parent.childForFieldName("left") : undefined;
    const variable = target?.type === "identifier" ? target.text : undefined;
    // A constant may be imported, so it has to stay what it was. Another variable is judged where it is used.
    const isConstant = !!variable && variable.toUpperCase() === variable && isImported(file, variable);
    const isFolder = anchored.before !== file.path;
    if (anchored.literals.length > 0 || (isFolder && (!variable || isConstant))) {
      paths.push(anchoredPath(file, anchored, outer));
    }
    const place = settled(file, anchored);
    if (variable) variables.set(variable, isConstant ? { ...place, after: file.move.newPathOf(place.before) } : place);
  }
  return paths;
}

export function anchoredAt(
  file: PathFile,
  node: Node | null | undefined,
  variables: Map<string, Anchored>,
): Anchored | undefined {
  const field = (name: string, of = node) => of?.childForFieldName(name) ?? undefined;
  const inner = (part: Node | null | undefined) => anchoredAt(file, part, variables);
  const above = (base: Anchored | undefined, steps: number): Anchored | undefined =>
    base?.literals.length === 0 && steps >= 0 ? (steps === 0 ? base : above(parentOf(base), steps - 1)) : undefined;
  const joined = (base: Anchored | undefined, parts: (Node | null | undefined)[]) => {
    const literals = parts.map((part) => literalIn(part ?? null));
    const known = literals.slice(0, [...literals, undefined].indexOf(undefined)).flatMap((at) => at ?? []);
    // Literals can be rewritten as one only if nothing but a separator lies between them.
    const last = base?.literals.at(-1);
    const isAdjacent = !last || /^["'\s/,]*$/.test(file.text.slice(last.end, known[0]?.start));
    return base && known.length > 0 && isAdjacent ? { ...base, literals: [...base.literals, ...known] } : undefined;
  };
  switch (node?.type) {
    case "identifier":
      return node.text === "__file__"
        ? { before: file.path, after: file.newPath, literals: [] }
        : variables.get(node.text);
    case "attribute":
      return field("attribute")?.text === "parent" ? above(inner(field("object")), 1) : undefined;
    case "subscript":
      if (field("attribute", field("value"))?.text !== "parents") return undefined;
      return above(inner(field("object", field("value"))), Number(field("subscript")?.text) + 1);
    case "binary_operator":
      return field("operator")?.text === "/" ? joined(inner(field("left")), [field("right")]) : undefined;
    case "call": {
      const callee = field("function");
      const name = (field("attribute", callee) ?? callee)?.text ?? "";
      const [first, ...rest] = field("arguments")?.namedChildren ?? [];
      if (name === "joinpath") return joined(inner(field("object", callee)), [first, ...rest]);
      if (name === "with_name") return joined(above(inner(field("object", callee)), 1), [first]);
      if (name === "dirname") return above(inner(first), 1);
      if (name === "join" || (name === "Path" && rest.length > 0)) return joined(inner(first), rest);
      return SAME_PLACE.includes(name) ? inner(first ?? field("object", callee)) : undefined;
    }
    default:
      return undefined;
  }
}

function isImported({ path, move, code }: PathFile, variable: string): boolean {
  return move
    .holding(variable)
    .some((other) => other !== path && !code.outline(other)?.declarations.some(({ name }) => name === variable));
}
