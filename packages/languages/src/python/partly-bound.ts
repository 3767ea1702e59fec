import type { Node } from "web-tree-sitter";
import { field, itemsOf } from "#analysis/changes/signature/trees.ts";
import { isTypeCheckingBlock } from "./imports/uses.ts";

/** Whether every way through a block that does not raise passes one of the bindings, which end at these offsets. */
export function alwaysBinds(block: Node | undefined, ends: number[]): boolean {
  if (block?.lastNamedChild?.type === "raise_statement") return true;
  return ends.some((end) => {
    const statement = block?.firstNamedChildForIndex(end - 1);
    if (!statement || statement.startIndex >= end) return false;
    const binds = (clause: Node) => alwaysBinds(blockOf(clause), ends);
    const clauses = (...types: string[]) => itemsOf(statement).filter(({ type }) => types.includes(type));
    if (statement.type === "if_statement") {
      const isForChecker = isTypeCheckingBlock(field(statement, "consequence") ?? statement);
      const branches = [...(isForChecker ? [] : [statement]), ...clauses("elif_clause", "else_clause")];
      return clauses("else_clause").length > 0 && branches.every(binds);
    }
    if (statement.type !== "try_statement" || clauses("finally_clause").some(binds)) return true;
    return [statement, ...clauses("else_clause")].some(binds) && clauses("except_clause").every(binds);
  });
}

const blockOf = (clause: Node) => itemsOf(clause).find(({ type }) => type === "block");
