// `try: import x` / `except ImportError: HAS_X = False`, which gives the same result in any module.

import type { Node } from "web-tree-sitter";
import { field, itemsOf } from "#analysis/changes/signature/trees.ts";
import type { Splice } from "#analysis/imports/rules.ts";

const IMPORT_ERRORS = ["ImportError", "ModuleNotFoundError"];
const CONSTANTS = ["true", "false", "none"];

/** Whether a statement only tries absolute imports, and notes the outcome in constants. */
export function isProbe(statement: Node): boolean {
  if (statement.type !== "try_statement") return false;
  const parts = itemsOf(statement).flatMap((each) => (each.type === "block" ? each : itemsOf(each)));
  const isInert = (part: Node) =>
    part.type === "block"
      ? itemsOf(part).every(isRepeatable)
      : (part.type === "tuple" ? itemsOf(part) : [part]).every(({ text }) => IMPORT_ERRORS.includes(text));
  return parts.every(isInert);
}

function isRepeatable(statement: Node): boolean {
  if (statement.type === "import_from_statement")
    return field(statement, "module_name")?.type === "dotted_name" && statement.lastChild?.type !== "wildcard_import";
  const assignment = statement.type === "expression_statement" ? statement.firstChild : undefined;
  if (assignment?.type !== "assignment") return ["import_statement", "pass_statement"].includes(statement.type);
  const isPlain = field(assignment, "left")?.type === "identifier" && !field(assignment, "type");
  return isPlain && CONSTANTS.includes(field(assignment, "right")?.type ?? "");
}

/** Removes each `else: pass` that a probe was left with when its constant moved away. */
export function withoutEmptyElse(root: Node, before: string): Splice[] {
  return itemsOf(root)
    .filter((statement) => isProbe(statement) && !before.includes(statement.text))
    .flatMap((probe) => {
      const clause = probe.lastNamedChild;
      const isEmpty = clause?.type === "else_clause" && field(clause, "body")?.text === "pass";
      const previous = isEmpty && clause.previousNamedSibling;
      return previous ? { start: previous.endIndex, end: clause.endIndex, text: "" } : [];
    });
}
