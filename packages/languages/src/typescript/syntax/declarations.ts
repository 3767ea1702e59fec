// Functions, classes, objects and variables hold one another, so the functions here call one another.
import type { Class, ClassElement, Node, ObjectExpression, TSType, VariableDeclaration } from "oxc-parser";
import type { Declaration, Extent, Name } from "#analysis/syntax/facts.ts";
import {
  type AnyFunction,
  assignmentChain,
  bindingsIn,
  dottedName,
  isFunction,
  isRequired,
  nameIn,
  pathIn,
  unwrapped,
  walk,
} from "./nodes.ts";
import { type Content, inSourceOrder, type Reader } from "./reader.ts";
import { aliasContent, annotatedContent, enumContent, interfaceContent, METHOD_KINDS } from "./types.ts";

/** The function, class, type or enum that a node declares. `written` takes in an `export` before it. */
export function namedDeclaration(reader: Reader, node: Node, written: Extent, unnamed?: Name): Declaration | undefined {
  const name = ("id" in node && node.id && nameIn(node.id)) || unnamed;
  if (!name) return undefined;
  if (isFunction(node)) return reader.declare(name, "function", written, functionContent(reader, node, name));
  switch (node.type) {
    case "ClassDeclaration":
    case "ClassExpression":
      return reader.declare(name, "class", written, classContent(reader, node), { decorators: node.decorators });
    case "TSInterfaceDeclaration":
      return reader.declare(name, "interface", written, interfaceContent(reader, node));
    case "TSTypeAliasDeclaration":
      return reader.declare(name, "type", written, aliasContent(reader, node.typeAnnotation));
    case "TSEnumDeclaration":
      return reader.declare(name, "enum", written, enumContent(reader, node));
    default:
      return undefined;
  }
}

/** A name that shares its statement with others has only its own part of it, so that an edit leaves the others. */
export function variables(reader: Reader, node: VariableDeclaration, statement: Extent): Declaration[] {
  return node.declarations.flatMap((declarator) => {
    const { id, init } = declarator;
    const bindings = bindingsIn(id);
    const written = node.declarations.length === 1 ? statement : declarator;
    if (init && isImported(init)) return [];
    return bindings.map(({ name, element }) => {
      if (id.type === "Identifier") {
        const content = valueContent(reader, init, name, id.typeAnnotation?.typeAnnotation);
        return reader.declare(name, node.kind, written, content);
      }
      if (bindings.length > 1) return reader.declare(name, node.kind, element, { role: "value" });
      return reader.declare(name, node.kind, written, { role: "value", body: init });
    });
  });
}

function isImported(value: Node): boolean {
  const inner = unwrapped(value);
  return isRequired(inner) || (inner.type === "AwaitExpression" && inner.argument.type === "ImportExpression");
}

/** What a name is that is given this value. */
export function valueContent(reader: Reader, written: Node | null, name: Name, type?: TSType): Content {
  const value = written && withoutFreeze(assignmentChain(written).value);
  if (value && isFunction(value)) return functionContent(reader, value, name);
  if (value?.type === "ClassExpression") return classContent(reader, value);
  if (value?.type === "ObjectExpression") return { role: "value", body: written, members: properties(reader, value) };
  const { role, members = [] } = annotatedContent(reader, type);
  return { role, body: written, members: [...members, ...nestedDeclarations(reader, value)] };
}

function withoutFreeze(value: Node): Node {
  const isFrozen = value.type === "CallExpression" && dottedName(value.callee)?.name === "Object.freeze";
  return isFrozen && value.arguments[0] ? unwrapped(value.arguments[0]) : value;
}

function properties(reader: Reader, object: ObjectExpression): Declaration[] {
  return object.properties.flatMap((entry) => property(reader, entry));
}

export function property(reader: Reader, entry: ObjectExpression["properties"][number]): Declaration[] {
  if (entry.type === "SpreadElement") return nestedDeclarations(reader, entry);
  const name = reader.keyOf(entry);
  const kind = entry.kind === "init" ? (entry.method ? "method" : "property") : METHOD_KINDS[entry.kind];
  return [reader.declare(name, kind, entry, valueContent(reader, entry.shorthand ? null : entry.value, name))];
}

function functionContent(reader: Reader, node: AnyFunction, { name }: Name): Content {
  // Before classes, a constructor was a function with a capital.
  const isConstructor = node.type !== "ArrowFunctionExpression" && name.charAt(0) !== name.charAt(0).toLowerCase();
  const fields = isConstructor ? assignedFields(reader, [node], new Set()) : [];
  return {
    role: "callable",
    body: node.body,
    members: inSourceOrder([...fields, ...nestedDeclarations(reader, node.body)]),
  };
}

function classContent(reader: Reader, node: Class): Content {
  const declared = node.body.body.flatMap((element) => classMembers(reader, element));
  const methods = node.body.body.flatMap((element) => (element.type === "MethodDefinition" ? [element] : []));
  const constructorFirst = methods.sort((a, b) => Number(b.kind === "constructor") - Number(a.kind === "constructor"));
  const fields = assignedFields(
    reader,
    constructorFirst.map(({ value }) => value),
    new Set(declared.map(({ name }) => name)),
  );
  const supertypes = [node.superClass, ...(node.implements ?? []).map(({ expression }) => expression)];
  return {
    role: "type",
    body: node.body,
    members: inSourceOrder([...declared, ...fields]),
    bases: supertypes.flatMap((supertype) => (supertype && dottedName(supertype)) ?? []),
  };
}

function classMembers(reader: Reader, element: ClassElement): Declaration[] {
  if (element.type === "TSIndexSignature") return [];
  if (element.type === "StaticBlock") return nestedDeclarations(reader, element);
  const name = reader.keyOf(element);
  const isExported = element.accessibility !== "private" && element.key.type !== "PrivateIdentifier";
  const modifiers = { isExported, decorators: element.decorators };
  if (!("kind" in element)) {
    const content = valueContent(reader, element.value, name, element.typeAnnotation?.typeAnnotation);
    return [reader.declare(name, "property", element, content, modifiers)];
  }
  const { body, params } = element.value;
  const content: Content = { role: "callable", body, members: nestedDeclarations(reader, body) };
  const method = reader.declare(name, METHOD_KINDS[element.kind], element, content, modifiers);
  return [method, ...params.flatMap((parameter) => parameterProperty(reader, parameter))];
}

function parameterProperty(reader: Reader, node: Node): Declaration[] {
  if (node.type !== "TSParameterProperty") return [];
  const body = node.parameter.type === "AssignmentPattern" ? node.parameter.right : undefined;
  const modifiers = { isExported: node.accessibility !== "private", decorators: node.decorators };
  return bindingsIn(node.parameter).map(({ name }) =>
    reader.declare(name, "property", node, { role: "value", body }, modifiers),
  );
}

/** In JavaScript, the first `this.name = ...` declares a property. */
function assignedFields(reader: Reader, functions: AnyFunction[], known: Set<string>): Declaration[] {
  const fields: Declaration[] = [];
  for (const { body } of reader.script.isJavaScript ? functions : []) {
    if (!body) continue;
    walk(body, (node, ancestors) => {
      const [root, name, deeper] = node.type === "AssignmentExpression" ? pathIn(node.left) : [];
      if (node.type === "AssignmentExpression" && root?.name === "this" && name && !deeper && !known.has(name.name)) {
        known.add(name.name);
        // What the value holds is listed under the function that assigns it.
        const value = unwrapped(node.right);
        const content: Content = isFunction(value)
          ? { role: "callable", body: value.body }
          : { role: "value", body: node.right };
        fields.push(reader.declare(name, "property", statementOf(node, ancestors), content));
      }
      const hasOwnThis = node.type === "ClassBody" || (isFunction(node) && node.type !== "ArrowFunctionExpression");
      return !hasOwnThis;
    });
  }
  return fields;
}

/** An expression with its semicolon, if it is a statement by itself. */
export function statementOf(node: Node, ancestors: readonly Node[]): Extent {
  const parent = ancestors.at(-1);
  return parent?.type === "ExpressionStatement" ? parent : node;
}

/** The named functions and types anywhere in a body or an expression. Only code beside them can name them. */
function nestedDeclarations(reader: Reader, root: Node | null): Declaration[] {
  const found: Declaration[] = [];
  if (!root) return found;
  walk(root, (node, ancestors) => {
    const declaration = localDeclaration(reader, node, ancestors);
    if (declaration) found.push(declaration);
    return !declaration;
  });
  return found;
}

export function localDeclaration(reader: Reader, node: Node, ancestors: readonly Node[]): Declaration | undefined {
  const parent = ancestors.at(-1);
  let declaration: Declaration | undefined;
  if (node.type === "VariableDeclarator" && parent?.type === "VariableDeclaration") {
    const name = nameIn(node.id);
    if (!name || !isFunctionOrClass(node.init)) return undefined;
    const written = parent.declarations.length === 1 ? parent : node;
    declaration = reader.declare(name, parent.kind, written, valueContent(reader, node.init, name));
  } else if (node.type === "Property" && parent?.type === "ObjectExpression") {
    if (isFunctionOrClass(node.value)) [declaration] = property(reader, node as ObjectExpression["properties"][number]);
  } else if (node.type === "AssignmentExpression" && isFunctionOrClass(node.right)) {
    declaration = prototypeMember(reader, pathIn(node.left), node.right, statementOf(node, ancestors));
  } else if (node.type === "MethodDefinition") {
    // Its class has no name.
    [declaration] = classMembers(reader, node);
  } else declaration = namedDeclaration(reader, node, node);
  if (declaration) declaration.isExported = false;
  return declaration;
}

/** What `Shape.prototype.area = value` declares. Undefined for any other path. */
export function prototypeMember(reader: Reader, path: Name[], value: Node, written: Extent): Declaration | undefined {
  const name = path.at(-1);
  if (!name || path.length < 3 || path.at(-2)?.name !== "prototype") return undefined;
  const owner = path.slice(0, -2).map((part) => part.name);
  return { ...assignedDeclaration(reader, name, value, written, "method"), owner };
}

export function assignedDeclaration(
  reader: Reader,
  name: Name,
  written: Node,
  statement: Extent,
  functionKind: "function" | "method",
): Declaration {
  const { value } = assignmentChain(written);
  const kind = isFunction(value) ? functionKind : value.type === "ClassExpression" ? "class" : "property";
  return reader.declare(name, kind, statement, valueContent(reader, written, name));
}

export function isFunctionOrClass(node: Node | null): boolean {
  const value = node && assignmentChain(node).value;
  return value !== null && (isFunction(value) || value.type === "ClassExpression");
}
