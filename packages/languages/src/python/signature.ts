import type { Node } from "web-tree-sitter";
import type { ClassSite, Holder, SignatureRules, Usage } from "#analysis/changes/signature/rules.ts";
import { field, isField, itemsOf, readCall, readWrapped, usagesIn } from "#analysis/changes/signature/trees.ts";
import type { Grammar, Grammars } from "#analysis/syntax/grammars.ts";
import { nameOf } from "#analysis/syntax/nodes.ts";
import { enclosing, lastNameIn, nearest } from "./checks/trees.ts";
import { Scopes } from "./scopes.ts";
import { callOf, isSuperCall, passesCallsOn } from "./signature-calls.ts";
import { callableOf, classAround, parametersOf, writeParameters } from "./signature-parameters.ts";

const CONSTRUCTORS = ["__init__", "__new__"];
/** These look at a function or a class and never call it. */
const INSPECTORS = [
  "isinstance",
  "issubclass",
  "super",
  "TypeVar",
  "callable",
  "hasattr",
  "assertIsInstance",
  "assertNotIsInstance",
  "assertIs",
  "suppress",
];
/** These look at their first argument, and call the second or give it back. */
const INSPECTORS_OF_FIRST = ["cast", "raises", "warns", "assertRaises"];
const NAMING = [
  "import_statement",
  "import_from_statement",
  "type",
  "case_pattern",
  "global_statement",
  "delete_statement",
];
const TESTING = [
  "comparison_operator",
  "not_operator",
  "if_statement",
  "elif_clause",
  "assert_statement",
  "except_clause",
  "subscript",
  "attribute",
];

export function pythonSignatures(grammars: Grammars): SignatureRules {
  const grammar = grammars.get("python");
  return {
    usagesAt: (text, _path, offsets) => usagesIn(grammar, text, offsets, (leaf) => usageOf(leaf, text, grammar)),
    parseParameters(text, _path, [first]) {
      const given = readWrapped(grammar, ["def f", text, ": pass"], "parameters", parametersOf);
      const isReceiver = first?.kind === "receiver" && given?.[0]?.name === first.name;
      return given?.map((each, index) => (isReceiver && index === 0 ? { ...each, kind: "receiver" } : each));
    },
    parseCall: (text) => readCall(grammar, ["", withoutPrompts(text), ""], "call", callOf),
    write: writeParameters,
    isTransparent: (text, offset) =>
      grammar.parse(text, (root) => passesCallsOn(root.descendantForIndex(offset, offset + 1)?.parent)),
  };
}

/** The further lines of a call in a doc test start with a prompt. */
function withoutPrompts(text: string): string {
  return text.replace(/(?<=\n[ \t]*)\.\.\.(?= )/g, "   ");
}

function usageOf(leaf: Node, text: string, grammar: Grammar): Usage {
  const { parent } = leaf;
  if (parent?.type === "function_definition") {
    const owner = CONSTRUCTORS.includes(leaf.text) ? field(classAround(parent), "name") : undefined;
    return {
      kind: "declaration",
      callable: callableOf(parent, text, grammar),
      constructs: owner && nameOf(owner, text),
    };
  }
  if (parent?.type === "class_definition") return classSiteOf(parent, text, grammar);
  if (parent?.type === "keyword_argument" && isField(leaf, "name")) return { kind: "name" };

  let node = isField(leaf, "attribute") && parent ? parent : leaf;
  const isWrapped = ({ parent: outer }: Node) =>
    outer?.type === "parenthesized_expression" || (outer?.type === "subscript" && isField(node, "value"));
  while (node.parent && isWrapped(node)) node = node.parent;
  const user = node.parent;
  if (user?.type === "call" && isField(node, "function")) return callOf(user, text);
  const value = user?.type === "assignment" && isField(node, "left") ? field(user, "right") : undefined;
  if (value?.type === "lambda" && field(value, "parameters"))
    return { kind: "declaration", callable: callableOf(value, text, grammar) };
  const subclass = user?.parent?.type === "class_definition" && isField(user, "superclasses") && user.parent;
  if (subclass) {
    const isFirst = itemsOf(user)[0]?.id === node.id;
    return { kind: "base", subclass: nameOf(field(subclass, "name") ?? leaf, text), isFirst };
  }
  return isOnlyNamed(node) ? { kind: "name" } : { kind: "value", holder: holderOf(node, text, grammar) };
}

/** An attribute that its own class never calls is a setting for other code, as `model` is in Django's `Meta`. */
function holderOf(value: Node, text: string, grammar: Grammar): Holder | undefined {
  const assignment = value.parent;
  const isPlain =
    assignment?.type === "assignment" &&
    assignment.parent?.type === "expression_statement" &&
    isField(value, "right") &&
    !field(assignment, "type");
  const target = isPlain ? field(assignment, "left") : undefined;
  if (target?.type !== "identifier") return undefined;
  const scopes = new Scopes({ root: value.tree.rootNode, text, parsedText: text, path: "" }, grammar, new Set());
  if (scopes.at(target.startIndex).bindings.get(target.text)?.length !== 1) return undefined;
  const owner = classAround(target);
  if (!owner) return { ...nameOf(target, text), kind: "variable" };
  const callees = owner.descendantsOfType("call").map((call) => field(call, "function")?.text);
  const isCalled = ["self", "cls"].some((receiver) => callees.includes(`${receiver}.${target.text}`));
  return isCalled ? { ...nameOf(target, text), kind: "attribute" } : undefined;
}

function isOnlyNamed(node: Node): boolean {
  if ([...enclosing(node)].some(({ type }) => NAMING.includes(type))) return true;
  let operand = node;
  while (operand.parent && ["tuple", "as_pattern", "keyword_argument"].includes(operand.parent.type))
    operand = operand.parent;
  const user = operand.parent;
  if (user?.type === "argument_list") {
    const callee = lastNameIn(user.parent ?? undefined)?.text ?? "";
    return INSPECTORS.includes(callee) || (INSPECTORS_OF_FIRST.includes(callee) && itemsOf(user)[0]?.id === operand.id);
  }
  // `Cart | None` is a type, but `hooks + (total,)` keeps the function.
  if (user?.type === "binary_operator" || user?.type === "augmented_assignment") return operand.id === node.id;
  return TESTING.includes(user?.type ?? "");
}

function classSiteOf(definition: Node, text: string, grammar: Grammar): ClassSite {
  const isOwn = (node: Node) => nearest(node, "class_definition")?.id === definition.id;
  const methods = definition
    .descendantsOfType("function_definition")
    .filter((each) => classAround(each)?.id === definition.id);
  const constructors = CONSTRUCTORS.flatMap((name) => methods.filter((each) => field(each, "name")?.text === name));
  const calls = definition.descendantsOfType("call").filter(isOwn);
  const base = itemsOf(field(definition, "superclasses"))[0]?.text;
  const calleeOf = (call: Node) => field(call, "function")?.text ?? "";
  const isOfBase = (call: Node) => calleeOf(call) === `${base}.__init__`;
  const runsBase = (call: Node) => isOfBase(call) || (isSuperCall(call) && lastNameIn(call)?.text === "__init__");
  const makesOwn = (call: Node) =>
    calleeOf(call) === "cls"
      ? itemsOf(field(nearest(call, "function_definition"), "parameters"))[0]?.text === "cls"
      : ["type(self)", "self.__class__", "self.__init__"].includes(calleeOf(call));
  const site = (call: Node) => ({ ...callOf(call, text), skipped: Number(isOfBase(call)) });
  return {
    kind: "class",
    constructors: constructors.map((each) => callableOf(each, text, grammar)),
    ownCalls: calls.filter(makesOwn).map(site),
    superCalls: calls.filter(runsBase).map(site),
  };
}
