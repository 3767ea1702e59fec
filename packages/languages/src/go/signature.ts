import type { Node } from "web-tree-sitter";
import type {
  Argument,
  Callable,
  CallSite,
  Effect,
  Item,
  Parameter,
  SignatureRules,
  Usage,
} from "#analysis/changes/signature/rules.ts";
import {
  effectOf,
  field,
  isField,
  itemsOf,
  listOf,
  readCall,
  readWrapped,
  usagesIn,
} from "#analysis/changes/signature/trees.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";

const DECLARATIONS = ["function_declaration", "method_declaration", "method_elem"];
const PURE_CALLS = [
  "len",
  "cap",
  "min",
  "max",
  "new",
  "make",
  "string",
  "int",
  "int32",
  "int64",
  "uint",
  "uint32",
  "uint64",
  "float64",
  "byte",
  "rune",
  "[]byte",
];
const READING = ["selector_expression", "index_expression", "slice_expression", "type_assertion_expression"];

export function goSignatures(grammars: Grammars): SignatureRules {
  const grammar = grammars.get("go");
  return {
    usagesAt: (text, _path, offsets) => usagesIn(grammar, text, offsets, (leaf) => usageOf(leaf, text)),
    parseParameters(text, _path, old) {
      const given = readWrapped(grammar, ["package p\nfunc f", text, " {}\n"], "parameter_list", parametersOf);
      // In `(b, a)` the grammar sees two types.
      return given?.map((each) => {
        const named = each.name === "" && old.find(({ name }) => name === each.type);
        return named ? { ...named, text: undefined } : each;
      });
    },
    parseCall: (text) => readCall(grammar, ["package p\nvar _ = ", text, "\n"], "call_expression", callOf),
    write: writeParameters,
    signsOfLookups: ["MethodByName", "Method", "mock", "gomock", "rpc", "plugin", "template"],
  };
}

function usageOf(leaf: Node, text: string): Usage {
  const { parent } = leaf;
  // An example is named after the function, and counts as an occurrence of it.
  if (
    parent?.type === "function_declaration" &&
    leaf.text.startsWith("Example") &&
    !field(parent, "parameters")?.firstNamedChild
  )
    return { kind: "name" };
  if (parent && DECLARATIONS.includes(parent.type)) return { kind: "declaration", callable: callableOf(parent, text) };
  const value = parent?.type === "var_spec" ? itemsOf(field(parent, "value")) : [];
  if (value.length === 1 && value[0]?.type === "func_literal")
    return { kind: "declaration", callable: callableOf(value[0], text) };
  let node = parent && (isField(leaf, "field") || parent.type === "qualified_type") ? parent : leaf;
  const isWrapped = ({ parent: outer }: Node) =>
    outer?.type === "parenthesized_expression" ||
    (outer?.type === "index_expression" && isField(node, "operand")) ||
    (outer?.type === "generic_type" && isField(node, "type"));
  while (node.parent && isWrapped(node)) node = node.parent;
  const user = node.parent;
  if (user?.type === "call_expression" && isField(node, "function")) return callOf(user, text);
  // The grammar reads `f[T](x)` as a conversion.
  const operand = user?.type === "type_conversion_expression" && field(user, "operand");
  if (user && operand) {
    const inside = { start: text.indexOf("(", node.endIndex) + 1, end: user.endIndex - 1 };
    return {
      kind: "call",
      list: { inside, items: [extentOf(operand)], comments: [] },
      arguments: [argumentOf(operand)],
    };
  }
  return { kind: "value" };
}

function callableOf(declaration: Node, text: string): Callable {
  const written = field(declaration, "parameters") ?? declaration;
  const parameters = parametersOf(written);
  const body = field(declaration, "body");
  return {
    list: listOf(written, text, parameters),
    parameters,
    whole: extentOf(declaration),
    hasBody: !!body,
    takesInstance: declaration.type.startsWith("method"),
  };
}

function parametersOf(list: Node): Parameter[] {
  return itemsOf(list).flatMap((group) => {
    const names = group.childrenForFieldName("name").filter(({ isNamed }) => isNamed);
    const kind = group.type.startsWith("variadic") ? "rest" : "plain";
    const common = {
      kind,
      passing: "position",
      prefix: "",
      type: field(group, "type")?.text,
      isOptional: false,
    } as const;
    if (names.length === 0) return { ...common, ...extentOf(group), name: "", binds: [] };
    return names.map(({ text: name, startIndex: start, endIndex }, index): Parameter => {
      const sharesType = index < names.length - 1;
      const end = sharesType ? endIndex : group.endIndex;
      return { ...common, start, end, name, binds: name === "_" ? [] : [name], sharesType };
    });
  });
}

/** Either all parameters have names or none has. */
function writeParameters(parameters: Parameter[], callable: Callable): Item[] {
  const isNameless = callable.parameters[0]?.name === "";
  const hasNames = parameters.some(({ name }) => name !== "");
  return parameters.map(({ kind, name, type, sharesType, start }, index) => {
    const next = parameters[index + 1];
    const written = `${kind === "rest" ? "..." : ""}${type}`;
    if (isNameless || !hasNames) return { text: written, from: start };
    const isShared = sharesType && next?.kind === "plain" && next.type === type;
    return { text: isShared ? name : `${name || "_"} ${written}`, from: start };
  });
}

function callOf(call: Node, text: string): CallSite {
  const list = field(call, "arguments") ?? call;
  const items = itemsOf(list);
  const mayGiveSeveral = items.length === 1 && items[0]?.type === "call_expression";
  const given = items.map((item) => ({ ...argumentOf(item), ...(mayGiveSeveral && { spread: "results" as const }) }));
  let operand = field(field(call, "function"), "operand");
  while (operand && ["parenthesized_expression", "unary_expression"].includes(operand.type))
    operand = itemsOf(operand)[0];
  const name = operand?.type === "identifier" ? operand : field(operand, "field");
  return { kind: "call", list: listOf(list, text), arguments: given, throughType: name?.startIndex };
}

function argumentOf(node: Node): Argument {
  const spread = node.type === "variadic_argument" ? "positions" : undefined;
  return { ...extentOf(node), value: extentOf(node), effect: effectOf(node, ownEffect), spread };
}

/** Go orders only calls and receives. When a variable is read among them is not specified. */
function ownEffect(node: Node): Effect | "whole" {
  if (node.type === "func_literal") return "whole";
  if (node.type === "call_expression")
    return PURE_CALLS.includes(field(node, "function")?.text ?? "") ? "reads" : "acts";
  if (field(node, "operator")?.text === "<-") return "acts";
  return READING.includes(node.type) ? "reads" : "none";
}
