import type { Node } from "oxc-parser";
import { enclosing } from "#analysis/queries/declared.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import { allDeclarations } from "#analysis/syntax/lookup.ts";
import { property } from "../typescript/syntax/declarations.ts";
import { bindingsIn, dottedName, isFunction, nameIn, unwrapped, walk } from "../typescript/syntax/nodes.ts";
import type { Script } from "../typescript/syntax/parser.ts";
import { inSourceOrder, Reader } from "../typescript/syntax/reader.ts";
import { annotatedContent } from "../typescript/syntax/types.ts";

/**
 * Adds the props and the data of a Vue component to its script's declarations. To TypeScript they are only parts of
 * an argument or of a returned value.
 */
export function withVueMembers(script: Script, declarations: Declaration[]): Declaration[] {
  const reader = new Reader(script);
  const known = new Set(allDeclarations(declarations).map(({ at }) => at.start));
  const added = script.tree().body.flatMap((statement) => membersIn(reader, statement));
  const all = [...declarations];
  for (const member of added.filter(({ at }) => !known.has(at.start))) {
    const holder = enclosing(declarations, member.at.start).findLast(({ role }) => role !== "callable");
    const siblings = holder?.members ?? all;
    siblings.push(holder ? member : { ...member, owner: ["props"] });
    inSourceOrder(siblings);
  }
  return all;
}

function membersIn(reader: Reader, statement: Node): Declaration[] {
  if (statement.type === "ExportDefaultDeclaration") return optionMembers(reader, unwrapped(statement.declaration));
  const found: Declaration[] = [];
  walk(statement, (node, ancestors) => {
    if (node.type !== "CallExpression" || dottedName(node.callee)?.name !== "defineProps") return !isFunction(node);
    // In `const { label } = defineProps()` the variable stands for the prop.
    const variables = ancestors.flatMap((outer) => (outer.type === "VariableDeclarator" ? bindingsIn(outer.id) : []));
    const typed = annotatedContent(reader, node.typeArguments?.params[0]).members ?? [];
    for (const prop of [...typed, ...entriesOf(reader, node.arguments[0])])
      if (!variables.some(({ name }) => name.name === prop.name)) found.push({ ...prop, kind: "prop" });
    return false;
  });
  return found;
}

/** `value` is the object of options, or a call such as `defineComponent` that takes it. */
function optionMembers(reader: Reader, value: Node): Declaration[] {
  const options = value.type === "CallExpression" ? value.arguments[0] : value;
  return (options?.type === "ObjectExpression" ? options.properties : []).flatMap((option) => {
    if (option.type !== "Property") return [];
    const { name } = reader.keyOf(option);
    if (name === "props") return entriesOf(reader, option.value).map((prop) => ({ ...prop, kind: "prop" }));
    return name === "data" ? entriesOf(reader, returnedBy(option.value)) : [];
  });
}

function returnedBy(node: Node): Node | null | undefined {
  if (!isFunction(node) || node.body?.type !== "BlockStatement") return isFunction(node) ? node.body : undefined;
  return node.body.body.findLast((statement) => statement.type === "ReturnStatement")?.argument;
}

/** The keys of an object, or the strings of an array. */
function entriesOf(reader: Reader, written: Node | null | undefined): Declaration[] {
  const value = written && unwrapped(written);
  if (value?.type === "ObjectExpression") return value.properties.flatMap((entry) => property(reader, entry));
  return (value?.type === "ArrayExpression" ? value.elements : []).flatMap((element) => {
    const name = element?.type === "Literal" && nameIn(element);
    return name ? reader.declare(name, "property", element, { role: "value" }) : [];
  });
}
