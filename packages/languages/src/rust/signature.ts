import { DeclarationRequest } from "vscode-languageserver-protocol";
import type { Node } from "web-tree-sitter";
import type {
  Callable,
  CallSite,
  Effect,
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
  tokensSpelt,
  usagesIn,
} from "#analysis/changes/signature/trees.ts";
import { locate, paramsAt } from "#analysis/queries/ask.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import type { Grammar, Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";
import type { Call } from "#lsp-client/call.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { covers, type Place, startOf, toSpans } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";

/** Methods and macros that, by the standard library's conventions, change nothing. */
const PURE_CALLS = [
  "clone",
  "len",
  "is_empty",
  "to_string",
  "to_owned",
  "into",
  "as_ref",
  "as_str",
  "as_slice",
  "as_bytes",
  "iter",
  "default",
  "from",
  "format",
  "vec",
];
const ACTING = [
  "await_expression",
  "try_expression",
  "assignment_expression",
  "compound_assignment_expr",
  "return_expression",
];

export function rustSignatures(grammars: Grammars): SignatureRules {
  const grammar = grammars.get("rust");
  return {
    usagesAt: (text, _path, offsets) => usagesIn(grammar, text, offsets, (leaf) => usageOf(leaf, text, grammar)),
    parseParameters: (text) => readWrapped(grammar, ["fn f", text, " {}"], "parameters", parametersOf),
    parseCall: (text) => readCall(grammar, ["fn f() { ", withoutDocMarks(text), "; }"], "call_expression", callOf),
    write: (parameters, { hasBody }) =>
      parameters.map(({ text, prefix, name, type, start }) => {
        // A declaration without a body may not have a pattern, not even `mut`.
        const isBare = !hasBody && start < 0 && prefix.includes("mut ");
        const lead = isBare ? prefix.replace("mut ", "") : prefix;
        return { text: (!isBare && text) || `${lead}${name}: ${type}`, from: start };
      }),
    docTestMark: /^\s*\/\/[/!]\s*(# )?/,
    relatives: traitFamilyOf,
  };
}

/** The lines of a call in a doc test start with the comment's mark. */
function withoutDocMarks(text: string): string {
  return text.replace(/(?<=\n[ \t]*)\/\/[/!]/g, "   ");
}

/** rust-analyzer's references to a method of an `impl` leave out the trait's own, and those of its other impls. */
async function traitFamilyOf(client: Client, call: Call, at: Place): Promise<Place[]> {
  const [declared] = toSpans(await client.request(call, DeclarationRequest.type, paramsAt(client, call, at)));
  const root = declared ? startOf(declared) : at;
  if (isDependency(client.service.disk.root, root.path)) return [root];
  const family = [...(declared ? [declared] : []), ...(await locate(client, call, "implementation", root))];
  return family.filter((span) => !covers([span], at)).map(startOf);
}

function usageOf(leaf: Node, text: string, grammar: Grammar): Usage | undefined {
  const { parent } = leaf;
  if (parent?.type === "function_item" || parent?.type === "function_signature_item")
    return { kind: "declaration", callable: callableOf(parent, text) };
  if (parent?.type === "token_tree" || parent?.type === "token_repetition")
    return leaf.previousSibling?.text === "fn" ? declarationInMacro(leaf, text, grammar) : undefined;
  let node = leaf;
  const isWrapped = ({ parent: outer }: Node) =>
    (outer?.type === "scoped_identifier" && isField(node, "name")) ||
    (outer?.type === "field_expression" && isField(node, "field")) ||
    outer?.type === "generic_function" ||
    outer?.type === "parenthesized_expression";
  while (node.parent && isWrapped(node)) node = node.parent;
  const user = node.parent;
  if (user?.type === "call_expression" && isField(node, "function")) return callOf(user, text);
  return { kind: user?.type.includes("use_") ? "name" : "value" };
}

/** A macro's tokens have no structure, so the list is parsed again alone, at its own offset. */
function declarationInMacro(name: Node, text: string, grammar: Grammar): Usage {
  const list = name.parent?.children.find((each) => each.startIndex >= name.endIndex && each.text.startsWith("("));
  const read = ({ parent }: Node, padded: string) => parent && callableOf(parent, padded);
  const callable =
    list &&
    readWrapped(
      grammar,
      ["fn f".padEnd(list.startIndex), text.slice(list.startIndex, list.endIndex), " {}"],
      "parameters",
      read,
    );
  return callable ? { kind: "declaration", callable } : { kind: "value" };
}

function callableOf(declaration: Node, text: string): Callable {
  const written = field(declaration, "parameters") ?? declaration;
  const parameters = parametersOf(written, text);
  return {
    list: listOf(written, text, parameters),
    parameters,
    whole: extentOf(declaration),
    hasBody: declaration.type === "function_item",
    takesInstance: parameters[0]?.kind === "receiver",
  };
}

/** Each item with the attributes before it. */
function attributedItems(list: Node): { node: Node; whole: Extent }[] {
  const items: { node: Node; whole: Extent }[] = [];
  let start: number | undefined;
  for (const node of itemsOf(list)) {
    start ??= node.startIndex;
    if (node.type === "attribute_item") continue;
    items.push({ node, whole: { start, end: node.endIndex } });
    start = undefined;
  }
  return items;
}

function parametersOf(list: Node, text: string): Parameter[] {
  return attributedItems(list).map(({ node, whole }) => {
    const pattern = field(node, "pattern") ?? node;
    const isReceiver = node.type === "self_parameter" || pattern.type === "self";
    const names = pattern.descendantsOfType(["identifier", "shorthand_field_identifier"]).map((each) => each.text);
    return {
      ...whole,
      kind: isReceiver ? "receiver" : "plain",
      passing: "position",
      name: isReceiver ? "self" : pattern.text,
      // The grammar takes a name that stands alone for a type.
      binds: pattern.type === "type_identifier" ? [pattern.text] : names,
      prefix: text.slice(whole.start, pattern.startIndex),
      type: field(node, "type")?.text,
      isOptional: false,
      text: text.slice(whole.start, whole.end),
    };
  });
}

function callOf(call: Node, text: string): CallSite {
  const list = field(call, "arguments") ?? call;
  const callee = field(field(call, "function"), "function") ?? field(call, "function");
  const given = attributedItems(list).map(({ node, whole }) => ({
    ...whole,
    value: whole,
    effect: effectOf(node, ownEffect),
  }));
  return {
    kind: "call",
    list: listOf(list, text, given),
    arguments: given,
    throughType: callee?.type !== "field_expression",
  };
}

function ownEffect(node: Node): Effect | "whole" {
  if (node.type === "closure_expression") return "whole";
  if (node.type === "call_expression" || node.type === "macro_invocation") {
    const callee = field(node, "function") ?? field(node, "macro");
    const name = (field(callee, "field") ?? field(callee, "name") ?? callee)?.text ?? "";
    // A capital names a variant or a tuple struct.
    if (/^\p{Lu}/u.test(name)) return "none";
    const holdsCalls = node.type === "macro_invocation" && node.descendantsOfType("token_tree").length > 1;
    return PURE_CALLS.includes(name) && !holdsCalls ? "reads" : "acts";
  }
  if (ACTING.includes(node.type)) return "acts";
  if (node.type === "identifier") return isMutable(node) ? "reads" : "none";
  return ["field_expression", "index_expression", "unary_expression"].includes(node.type) ? "reads" : "none";
}

function isMutable(name: Node): boolean {
  return tokensSpelt(name, `mut ${name.text}`).some(({ nextSibling }) => nextSibling?.text === name.text);
}
