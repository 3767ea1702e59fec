import type { Node } from "web-tree-sitter";

/** What the syntax says of one place that holds a name. */
export interface Binding {
  /** A `free` variable is in a function that does not declare it, so it is a caller's local or else a global. */
  kind: "function" | "local" | "free" | "global";
  /** For a local: the offset of the function that declares it. */
  owner?: number;
  /** For a local: whether that function sources a file, whose top level then sees it. */
  isSeenBySourced?: boolean;
  /** Whether it defines the function or assigns to the variable. */
  defines: boolean;
}

const DECLARING = ["local", "declare", "typeset"];
/** With these, `declare` makes a global, names a function or only prints. */
const NOT_LOCAL_FLAGS = ["g", "f", "F", "p"];

function functionAround({ parent }: Node): Node | undefined {
  return parent?.type === "function_definition" ? parent : parent ? functionAround(parent) : undefined;
}

function localsOf(declaration: Node): Node[] {
  const { firstChild, namedChildren } = declaration;
  const isNotLocal = ({ text }: Node) => text.startsWith("-") && NOT_LOCAL_FLAGS.some((flag) => text.includes(flag));
  if (!DECLARING.includes(firstChild?.text ?? "") || namedChildren.some(isNotLocal)) return [];
  return namedChildren.map((child) => child.childForFieldName("name") ?? child);
}

/** In `local n=$n`, the value is read before the local exists. */
function isLocalTo(owner: Node, node: Node, name: string): boolean {
  return owner.descendantsOfType("declaration_command").some((declaration) => {
    const declares = (local: Node) =>
      local.text === name && (local.startIndex === node.startIndex || declaration.endIndex <= node.startIndex);
    return localsOf(declaration).some(declares) && functionAround(declaration)?.id === owner.id;
  });
}

export function bindingAt(root: Node, offset: number, name: string): Binding {
  const node = root.namedDescendantForIndex(offset, offset + name.length) ?? root;
  const parent = node.parent?.type;
  if (parent === "command_name" || parent === "function_definition")
    return { kind: "function", defines: parent === "function_definition" };
  // A bare word is the target of `read` or the like.
  const defines =
    node.type !== "variable_name" ||
    ["variable_assignment", "declaration_command", "for_statement"].includes(parent ?? "");
  const owner = functionAround(node);
  if (!owner || !isLocalTo(owner, node, name)) return { kind: owner ? "free" : "global", defines };
  const isSeenBySourced = owner.descendantsOfType("command_name").some(({ text }) => text === "source" || text === ".");
  return { kind: "local", owner: owner.startIndex, isSeenBySourced, defines };
}
