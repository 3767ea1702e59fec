import type { Node } from "web-tree-sitter";
import type { Extent } from "#analysis/syntax/facts.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";
import { followsDot, type MemberUses } from "#analysis/syntax/surface.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import {
  basesOf,
  definitionIn,
  docstringOf,
  nameDefinedBy,
  parameterNamesOf,
  statementsOf,
  textIn,
} from "../surface-bodies.ts";

/** A search for candidates: a class with a comma among its bases, `final`, or a `match` statement's `case`. */
const USING_ANY_MEMBER = /\bclass\s+[^\s(:]+\s*(\[|\([^:]*[,#])|@.*final|\bcase\b[^\n]*[([{:\\]/;

export const mayUseAnyMember = (text: string): boolean => USING_ANY_MEMBER.test(text);

/** The calls that test for a member by a string. */
export function hasattrCallsIn(root: Node, text: string): Node[] {
  return offsetsOfWord(text, "hasattr").flatMap((offset) => {
    const call = root.descendantForIndex(offset, offset + "hasattr".length)?.parent;
    return call?.type === "call" ? call : [];
  });
}

/** `found` holds the file's classes, class patterns and comments. */
export function memberUsesIn(root: Node, found: Node[], text: string): MemberUses {
  const uses: MemberUses = {
    withoutDot: hasattrCallsIn(root, text).map(extentOf),
    ofAny: [],
    mergesBases: false,
  };
  for (const node of found) {
    if (node.type === "class_definition") readClass(node, text, uses);
    // A pattern takes members by their places in `__match_args__`.
    else if (node.type === "class_pattern") uses.ofAny.push(node.startIndex);
    else if (node.type === "comment" && followsDot(text, node.startIndex) && node.parent?.type === "attribute")
      uses.withoutDot.push(extentOf(node.parent));
  }
  return uses;
}

function readClass(definition: Node, text: string, uses: MemberUses): void {
  const bases = basesOf(definition).filter(({ type }) => type !== "keyword_argument");
  const isFinal = definition.parent?.type === "decorated_definition" && isMarkedFinal(definition.parent, text);
  // Two bases must agree on each member that they share, and a final class must set what its base only declares.
  uses.mergesBases ||= bases.length > (isFinal ? 0 : 1);
  for (const statement of statementsOf(definition)) {
    if (docstringOf(statement)) continue;
    const { name, evaluated } = split(statement);
    // An override is checked against the inherited member, and may take its types from it.
    if (name && bases.length > 0) uses.withoutDot.push(extentOf(name));
    // The strings of `__slots__` only allow attributes.
    if (textIn(text, name) !== "__slots__") uses.withoutDot.push(...evaluated);
  }
}

function isMarkedFinal(decorated: Node, text: string): boolean {
  return text.slice(decorated.startIndex, definitionIn(decorated).startIndex).includes("final");
}

/** The member that a statement of a class defines, and the stretches of it that can name the class's other members. */
function split(statement: Node): { name?: Node; evaluated: Extent[] } {
  const definition = definitionIn(statement);
  const body = definition.childForFieldName("body");
  const name = nameDefinedBy(statement);
  if (!name) return { evaluated: [extentOf(statement)] };
  const bound = [name, ...parameterNamesOf(definition)];
  const starts = [statement.startIndex, ...bound.map(({ endIndex }) => endIndex)];
  const last = body?.startIndex ?? statement.endIndex;
  return { name, evaluated: starts.map((start, index) => ({ start, end: bound[index]?.startIndex ?? last })) };
}
