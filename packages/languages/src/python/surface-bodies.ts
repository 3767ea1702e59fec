import type { Node } from "web-tree-sitter";
import type { Extent } from "#analysis/syntax/facts.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";
import { withLeadingSpace } from "#analysis/syntax/surface.ts";

const DIRECTIVES = ["type:", "mypy:", "pyright:", "pyrefly:", "ty:"];

/** A function, as far as other code can depend on it. */
export interface FunctionSurface {
  name: string;
  /** Its decorators and its signature. */
  header: Extent;
  /** Its body, without the docstring and the comments. */
  statements: Node[];
  /** The module's variables that it assigns to. */
  globals: string[];
  /** Whether its own type, or that of a global, comes from its body. */
  isInferred: boolean;
  /** Calling an `async def` that yields gives a generator, and not a coroutine. */
  yields: boolean;
}

export const textIn = (text: string, node: Node | null | undefined): string =>
  node ? text.slice(node.startIndex, node.endIndex) : "";

/** A statement without its decorators. */
export const definitionIn = (statement: Node): Node =>
  (statement.type === "decorated_definition" && statement.lastNamedChild) || statement;

export const decoratorsOf = (statement: Node): Node[] =>
  statement.type === "decorated_definition" ? statement.namedChildren.filter(({ type }) => type === "decorator") : [];

/** A class's bases and keywords. */
export const basesOf = (definition: Node): Node[] => childrenOf(definition, "superclasses");

/** The statements of a function or a class, without the comments. */
export const statementsOf = (definition: Node): Node[] => childrenOf(definition, "body");

export const parametersOf = (definition: Node): Node[] => childrenOf(definition, "parameters");

export function parameterNamesOf(definition: Node): Node[] {
  return parametersOf(definition).flatMap((parameter) => {
    let name: Node | null = parameter;
    while (name && name.type !== "identifier") name = name.firstNamedChild;
    return name ?? [];
  });
}

/** The name of a function, a class or a single variable. */
export function nameDefinedBy(statement: Node): Node | undefined {
  const { firstChild } = statement;
  const name =
    firstChild?.type === "assignment" ? firstChild.firstChild : definitionIn(statement).childForFieldName("name");
  return name?.type === "identifier" ? name : undefined;
}

function childrenOf(definition: Node, field: string): Node[] {
  return definition.childForFieldName(field)?.namedChildren.filter(({ type }) => type !== "comment") ?? [];
}

/** Whether a comment can alter a type. One that only silences the errors of its own line cannot. */
export function isDirective(comment: Node, text: string): boolean {
  const hasDirective = (words: string) => DIRECTIVES.some((word) => words.includes(word));
  const words = textIn(text, comment).slice(1).trimStart();
  if (!hasDirective(words)) return false;
  const silencer = DIRECTIVES.map((word) => `${word} ignore`).find((start) => words.startsWith(start));
  const lineStart = text.lastIndexOf("\n", comment.startIndex) + 1;
  const followsCode = text.slice(lineStart, comment.startIndex).trim() !== "";
  return !silencer || !followsCode || hasDirective(words.slice(silencer.length));
}

export function docstringOf(statement: Node | undefined): Node | undefined {
  const isLone = statement?.type === "expression_statement" && statement.namedChildCount === 1;
  const isText = isLone && statement.firstChild?.type === "string";
  return isText && statement.descendantsOfType("interpolation").length === 0 ? statement : undefined;
}

/** Adds its docstring to `cuts`. */
export function readFunction(statement: Node, text: string, cuts: Extent[]): FunctionSurface {
  const definition = definitionIn(statement);
  const body = statementsOf(definition);
  const docstring = docstringOf(body[0]);
  if (docstring) cuts.push(withLeadingSpace(text, extentOf(docstring)));
  const statements = body.slice(docstring ? 1 : 0);
  const globals = globalsIn(definition, text);
  const colon = definition.children.findLast(({ type }) => type === ":") ?? definition;
  return {
    name: textIn(text, definition.childForFieldName("name")),
    header: { start: statement.startIndex, end: colon.endIndex },
    statements,
    globals,
    isInferred: !definition.childForFieldName("return_type") || globals.length > 0 || isStub(statements),
    yields:
      textIn(text, definition).includes("yield") &&
      definition.descendantsOfType("yield").some((node) => scopeOf(node)?.equals(definition)),
  };
}

/** A protocol's method with such a body is abstract. */
function isStub(statements: Node[]): boolean {
  return statements.every(
    ({ type, firstChild }) => ["pass_statement", "raise_statement"].includes(type) || firstChild?.type === "ellipsis",
  );
}

export function globalsIn(node: Node, text: string): string[] {
  if (!textIn(text, node).includes("global")) return [];
  return node
    .descendantsOfType("global_statement")
    .flatMap((each) => each.namedChildren.map((name) => textIn(text, name)));
}

/** The nearest function around a node. */
export function scopeOf(node: Node): Node | null {
  let scope = node.parent;
  while (scope && scope.type !== "function_definition" && scope.type !== "lambda") scope = scope.parent;
  return scope;
}
