import { isFunction, walk } from "./nodes.ts";
import type { Script } from "./parser.ts";

/** The end of the declarator, parameter, property or assignment that gives the name at `offset` a type or a value. */
export function endOfBinding(script: Script, offset: number): number | undefined {
  let end: number | undefined;
  walk(script.tree(), (node) => {
    if (node.type === "Program") return true;
    if (offset < node.start || offset >= node.end) return false;
    const isAssigned = node.type === "AssignmentExpression" && offset < node.left.end;
    if (isAssigned || (node.start === offset && !isFunction(node))) end = node.end;
    return end === undefined;
  });
  return end;
}
