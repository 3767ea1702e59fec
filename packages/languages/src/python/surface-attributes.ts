import type { Node } from "web-tree-sitter";
import type { Extent } from "#analysis/syntax/facts.ts";
import { followsDot } from "#analysis/syntax/surface.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { textIn } from "./surface-bodies.ts";
import { targetsIn } from "./targets.ts";

/** An attribute that a method gives to its instance or its class. */
export interface Assigned {
  name: string;
  offset: number;
  /** `self.size: int`, where the assignment has a type. */
  declaration?: Extent | undefined;
}

const BINDERS = ["assignment", "augmented_assignment", "for_statement", "for_in_clause", "as_pattern_target"];
/** With these alone, the type still comes from the value. */
export const QUALIFIERS = ["Final", "ClassVar", "TypeAlias"];
/** These bind a variable, or may never return. */
const EFFECTS = ["assignment", "named_expression", "call", "await", "yield"];

export function assignedBy(method: Node, className: string, text: string): Assigned[] {
  const receiver = method.childForFieldName("parameters")?.descendantsOfType("identifier")[0];
  const objects = [textIn(text, receiver), className, "self"];
  return method.descendantsOfType([...BINDERS, "delete_statement"]).flatMap((binder) => {
    const type = hasType(binder, text) ? binder.childForFieldName("type") : undefined;
    return targetsIn(binder.childForFieldName("left") ?? binder.firstNamedChild ?? binder)
      .filter((target) => target.type === "attribute" && objects.includes(textIn(text, target.firstChild)))
      .map((target) => ({
        name: textIn(text, target.lastChild),
        offset: target.startIndex,
        declaration: type ? { start: target.startIndex, end: type.endIndex } : undefined,
      }));
  });
}

export function hasType(assignment: Node, text: string): boolean {
  const type = assignment.childForFieldName("type");
  return !!type && !QUALIFIERS.some((qualifier) => textIn(text, type).endsWith(qualifier));
}

/** Whether a statement only sets this attribute, in a way that the rest of its method cannot notice. */
export function onlySets(statement: Node, { name, offset }: Assigned, methodText: string): boolean {
  const assignment = statement.firstChild;
  return (
    assignment?.type === "assignment" &&
    assignment.firstChild?.type === "attribute" &&
    assignment.startIndex === offset &&
    statement.descendantsOfType(EFFECTS).length === 1 &&
    offsetsOfWord(methodText, name).filter((at) => followsDot(methodText, at)).length === 1
  );
}
