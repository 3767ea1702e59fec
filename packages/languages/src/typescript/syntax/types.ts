import type { Node, TSEnumDeclaration, TSInterfaceDeclaration, TSSignature, TSType } from "oxc-parser";
import type { Declaration, Name } from "#analysis/syntax/facts.ts";
import { dottedName } from "./nodes.ts";
import type { Content, Reader } from "./reader.ts";

export const METHOD_KINDS = { constructor: "constructor", method: "method", get: "getter", set: "setter" };

/** The built-in types whose members are those of their first argument. */
const MEMBER_MAPPINGS = ["Omit", "Partial", "Pick", "Readonly", "Required"];

export function interfaceContent(reader: Reader, node: TSInterfaceDeclaration): Content {
  const bases = node.extends.flatMap(({ expression, typeArguments }) =>
    basesNamed(expression, typeArguments?.params[0]),
  );
  return { role: "type", body: node.body, members: signatures(reader, node.body.body), bases };
}

export function aliasContent(reader: Reader, type: TSType): Content {
  return { role: "type", body: type, members: membersOfType(reader, type), bases: referencesIn(type) };
}

export function enumContent(reader: Reader, { body }: TSEnumDeclaration): Content {
  const members = body.members.map((member) => {
    const name = reader.keyOf({ key: member.id, computed: member.computed });
    return reader.declare(name, "member", member, { role: "value", body: member.initializer });
  });
  return { role: "type", body, members };
}

/** What a variable or a property is, going by its type alone. */
export function annotatedContent(reader: Reader, type: TSType | undefined): Content {
  if (!type) return { role: "value" };
  const isCallable =
    type.type === "TSFunctionType" ||
    (type.type === "TSTypeLiteral" && type.members.some((member) => member.type === "TSCallSignatureDeclaration"));
  return { role: isCallable ? "callable" : "value", members: membersOfType(reader, type) };
}

/** Call, construct and index signatures have no name, and are left out. */
function signatures(reader: Reader, members: TSSignature[]): Declaration[] {
  return members.flatMap((member) => {
    if (member.type === "TSMethodSignature") {
      return reader.declare(reader.keyOf(member), METHOD_KINDS[member.kind], member, { role: "callable" });
    }
    if (member.type !== "TSPropertySignature") return [];
    const content = annotatedContent(reader, member.typeAnnotation?.typeAnnotation);
    return reader.declare(reader.keyOf(member), "property", member, content);
  });
}

/** The members of the object types that it is made of, also in `Readonly<{ a: 1 }>` and `{ a: 1 }[]`. */
function membersOfType(reader: Reader, type: Node): Declaration[] {
  if (type.type === "TSTypeLiteral") return signatures(reader, type.members);
  return [...operandsOf(type), ...wrappedBy(type)].flatMap((part) => membersOfType(reader, part));
}

function referencesIn(type: Node): Name[] {
  if (type.type !== "TSTypeReference") return operandsOf(type).flatMap(referencesIn);
  return basesNamed(type.typeName, type.typeArguments?.params[0]);
}

function basesNamed(path: Node, firstArgument: Node | undefined): Name[] {
  const name = dottedName(path);
  if (!name) return [];
  return firstArgument && MEMBER_MAPPINGS.includes(name.name) ? referencesIn(firstArgument) : [name];
}

function operandsOf(type: Node): Node[] {
  if (type.type === "TSUnionType" || type.type === "TSIntersectionType") return type.types;
  return type.type === "TSParenthesizedType" ? [type.typeAnnotation] : [];
}

function wrappedBy(type: Node): Node[] {
  if (type.type === "TSTypeReference") return type.typeArguments?.params ?? [];
  if (type.type === "TSArrayType") return [type.elementType];
  return type.type === "TSTypeOperator" && type.operator === "readonly" ? [type.typeAnnotation] : [];
}
