import type { Node } from "web-tree-sitter";
import type { Extent } from "#analysis/syntax/facts.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";

export interface Declarator {
  name: Extent;
  /** The `a::B<T>::` before the name. */
  qualifier?: Extent;
  isFunction: boolean;
}

const WRAPPERS = ["init_declarator", "parenthesized_declarator", "attributed_declarator"];
const QUALIFIED = ["qualified_identifier", "nested_namespace_specifier"];
const NAMED_BY_FIELD = ["qualified_identifier", "template_function", "template_method", "template_type"];

/** The names that a declarator declares. They nest to any depth, which no query can follow: `int (*get(int))[3]`. */
export function namesIn(declarator: Node): Declarator[] {
  let isFunction = false;
  let qualifierStart: number | undefined;
  for (let node: Node | null | undefined = declarator; node; node = innerOf(node)) {
    const { type } = node;
    if (type === "ms_call_modifier") break;
    if (type === "structured_binding_declarator") {
      return node.namedChildren.map((name) => ({ name: extentOf(name), isFunction: false }));
    }
    if (QUALIFIED.includes(type)) qualifierStart ??= node.startIndex;
    else if (type.endsWith("_declarator")) {
      // What is nearest to the name decides: `(*f)()` is a pointer, and `*f()` is a function.
      if (!WRAPPERS.includes(type)) isFunction = type === "function_declarator";
      qualifierStart = undefined;
    } else if (type !== "dependent_name" && !NAMED_BY_FIELD.includes(type)) {
      const isCast = type === "operator_cast";
      const name = isCast ? nameOfCast(node) : extentOf(node);
      const qualifier = qualifierStart === undefined ? undefined : { start: qualifierStart, end: name.start };
      return [{ name, qualifier, isFunction: isFunction || isCast }];
    }
  }
  return [];
}

function innerOf(node: Node): Node | null | undefined {
  if (NAMED_BY_FIELD.includes(node.type)) return node.childForFieldName("name");
  if (node.type === "attributed_declarator") return node.firstNamedChild;
  return node.childForFieldName("declarator") ?? node.namedChildren.findLast((child) => !child.isExtra);
}

/** `operator const char *`, without its parameters. */
function nameOfCast(cast: Node): Extent {
  const head = cast.text.slice(0, (cast.descendantsOfType("parameter_list")[0] ?? cast).startIndex - cast.startIndex);
  return { start: cast.startIndex, end: cast.startIndex + head.trimEnd().length };
}
