import type { Node, Program } from "oxc-parser";
import { type BuiltName, builtFrom, type Pieces } from "#analysis/kin/built-names.ts";
import type { Extent, Name } from "#analysis/syntax/facts.ts";
import { pathParts } from "#analysis/syntax/nodes.ts";
import { append } from "#lsp-client/collections.ts";
import { scriptOf } from "../web/syntax.ts";
import {
  assignmentChain,
  bindingsIn,
  dottedName,
  extentOf,
  isFunction,
  isRequireCall,
  nameIn,
  pathIn,
  pathInExports,
  stringIn,
  unwrapped,
  walk,
} from "./syntax/nodes.ts";

/** How many variables a value is followed through. */
const DEEPEST = 3;
const ERROR_TEXTS = ["message", "stack"];
const TEST_FUNCTIONS = ["describe", "it", "test", "suite", "context", "bench"];

/** `module.exports = { exported: local }` or `exports.exported = local`. */
export interface CommonJsExport {
  exported: Name;
  local: string | undefined;
}

/** `a[key]`, where the key is made at run time. */
export interface Lookup extends BuiltName {
  /** The last name of `a`. */
  holder: string | undefined;
  isCalled: boolean;
}

/** What the rules for uses need of a script, beyond its outline. */
export interface ScriptFacts {
  exports: CommonJsExport[];
  /** Where the shorthands of `module.exports = { a }` and `const { a } = require()` start. */
  moduleShorthands: Set<number>;
  /** By where a member's name starts: the constructor whose instance it is read from, where the syntax shows that. */
  receivers: Map<number, string>;
  /** By where a member's name starts: where the specifier starts of the required module that it is read from. */
  requiredFrom: Map<number, number>;
  /** Where a string's own member starts that is read from the text of a caught error: `error.message.includes`. */
  ofErrorTexts: Set<number>;
  /** Each constructor or class with the one that it inherits from. */
  inheritance: [child: string, parent: string][];
  lookups: Lookup[];
  /** The strings that name a test or a group of tests. */
  testTitles: Extent[];
  /** The strings that the result of `typeof` is compared with. */
  typeNames: Extent[];
}

export function readScriptFacts(text: string, path: string): ScriptFacts {
  const facts: ScriptFacts = {
    exports: [],
    moduleShorthands: new Set(),
    receivers: new Map(),
    requiredFrom: new Map(),
    ofErrorTexts: new Set(),
    inheritance: [],
    lookups: [],
    testTitles: [],
    typeNames: [],
  };
  const program = scriptOf(text, path).tree();
  const variables = new Variables(program);
  const addExports = (object: Node | undefined) => {
    const value = object && unwrapped(object);
    const isFrozen = value?.type === "CallExpression" && dottedName(value.callee)?.name === "Object.freeze";
    const entries = isFrozen ? value.arguments[0] : value;
    for (const entry of entries?.type === "ObjectExpression" ? entries.properties : []) {
      const exported = entry.type === "Property" && nameIn(entry.key, entry.computed);
      if (!exported) continue;
      facts.exports.push({ exported, local: nameIn(entry.value)?.name });
      if (entry.shorthand) facts.moduleShorthands.add(entry.start);
    }
  };
  walk(program, (node, ancestors) => {
    const inherited = inheritanceAt(node);
    if (inherited) facts.inheritance.push(inherited);
    const title = testTitleIn(node);
    if (title) facts.testTitles.push(title);
    for (const result of typeofResultsIn(node)) facts.typeNames.push(extentOf(result));
    if (node.type === "AssignmentExpression") {
      const { value } = assignmentChain(node);
      const [exported, ...deeper] = pathInExports(pathIn(node.left)) ?? [null];
      if (exported === undefined) addExports(value);
      else if (exported && deeper.length === 0) facts.exports.push({ exported, local: nameIn(value)?.name });
    } else if (node.type === "CallExpression" && dottedName(node.callee)?.name === "Object.assign") {
      const [target, ...sources] = node.arguments;
      if (target && pathInExports(pathIn(target))?.length === 0) sources.forEach(addExports);
    } else if (node.type === "VariableDeclarator" && node.id.type === "ObjectPattern" && node.init) {
      for (const entry of isRequireCall(unwrapped(node.init)) ? node.id.properties : []) {
        if (entry.type === "Property" && entry.shorthand) facts.moduleShorthands.add(entry.start);
      }
    } else if (node.type === "MemberExpression") {
      const member = nameIn(node.property, node.computed);
      const type = member && variables.constructorOf(node.object, ancestors);
      if (type) facts.receivers.set(member.at.start, type);
      if (member && Object.hasOwn(String.prototype, member.name) && variables.isErrorText(node.object, ancestors))
        facts.ofErrorTexts.add(member.at.start);
      const module = variables.valueOf(node.object);
      const specifier = module && isRequireCall(module) ? stringIn(module.arguments[0]) : undefined;
      if (member && specifier) facts.requiredFrom.set(member.at.start, specifier.at.start);
      const built = !member && builtFrom(variables.piecesOf(node.property), extentOf(node));
      const parent = ancestors.at(-1);
      const isCalled = parent?.type === "CallExpression" && parent.callee === node;
      if (built) facts.lookups.push({ ...built, holder: pathIn(node.object).at(-1)?.name, isCalled });
    }
    return true;
  });
  return facts;
}

function typeofResultsIn(node: Node): Node[] {
  const isTypeof = (value: Node) => value.type === "UnaryExpression" && value.operator === "typeof";
  const sides = node.type === "BinaryExpression" && node.operator !== "in" ? [node.left, node.right] : [];
  const isSwitch = node.type === "SwitchStatement" && isTypeof(node.discriminant);
  const compared = isSwitch ? node.cases.flatMap(({ test }) => test ?? []) : sides.some(isTypeof) ? sides : [];
  return compared.filter(({ type }) => type === "Literal");
}

/** `Foo` of `Foo.prototype`. */
function prototypeOwner(node: Node | undefined): string | undefined {
  const path = node ? pathIn(node) : [];
  return path.at(-1)?.name === "prototype" ? path.at(-2)?.name : undefined;
}

function inheritanceAt(node: Node): [string, string] | undefined {
  const pair = (child?: string, parent?: string): [string, string] | undefined =>
    child && parent ? [child, parent] : undefined;
  const last = (value: Node | null | undefined) =>
    value
      ? (value.type === "MemberExpression" ? nameIn(value.property, value.computed) : nameIn(value))?.name
      : undefined;
  if (node.type === "ClassDeclaration") return pair(node.id?.name, last(node.superClass));
  if (node.type === "CallExpression") {
    const [child, parent] = node.arguments;
    if (last(node.callee) === "inherits") return pair(last(child), last(parent));
    return last(node.callee) === "setPrototypeOf" ? pair(prototypeOwner(child), prototypeOwner(parent)) : undefined;
  }
  if (node.type !== "AssignmentExpression") return undefined;
  const value = unwrapped(node.right);
  if (value.type === "NewExpression") return pair(prototypeOwner(node.left), last(value.callee));
  const isCreated = value.type === "CallExpression" && dottedName(value.callee)?.name === "Object.create";
  return isCreated ? pair(prototypeOwner(node.left), prototypeOwner(value.arguments[0])) : undefined;
}

/** The constructor that `this` is an instance of, inside these nodes. */
function constructorOfThis(ancestors: readonly Node[]): string | undefined {
  const depth = ancestors.findLastIndex(
    (node) => node.type === "ClassBody" || (isFunction(node) && node.type !== "ArrowFunctionExpression"),
  );
  const [method, parent, holder, outer] = [0, 1, 2, 3].map((step) => ancestors[depth - step]);
  if (method?.type === "FunctionDeclaration") return method.id?.name;
  if (parent?.type === "VariableDeclarator") return nameIn(parent.id)?.name;
  if (parent?.type === "MethodDefinition")
    return !parent.static && outer?.type === "ClassDeclaration" ? outer.id?.name : undefined;
  if (parent?.type === "AssignmentExpression" && parent.left.type === "MemberExpression")
    return prototypeOwner(parent.left.object);
  if (parent?.type !== "Property" || holder?.type !== "ObjectExpression") return undefined;
  if (outer?.type === "AssignmentExpression") return prototypeOwner(outer.left);
  return outer?.type === "CallExpression" ? prototypeOwner(outer.arguments[0]) : undefined;
}

interface Variable {
  scope: Extent;
  /** Undefined for a parameter, and for one that is assigned again. */
  value: Node | undefined;
  /** For a `var self = this`. */
  thisType: string | undefined;
}

/** The variables that keep the value they start with. */
class Variables {
  readonly #byName = new Map<string, Variable[]>();
  /** By a field's name, the constructor of each value that the script gives it. Undefined for any other value. */
  readonly #fields = new Map<string, (string | undefined)[]>();

  constructor(program: Program) {
    const assigned: Name[] = [];
    walk(program, (node, ancestors) => {
      this.#noteField(node);
      if (isFunction(node)) {
        for (const { name } of node.params.flatMap((each) => bindingsIn(each))) this.#add(name.name, node);
      } else if (node.type === "VariableDeclarator") {
        const declaration = ancestors.at(-1);
        const isHoisted = declaration?.type === "VariableDeclaration" && declaration.kind === "var";
        const opensScope = (each: Node) => isFunction(each) || (!isHoisted && each.type.endsWith("Statement"));
        const value = node.id.type === "Identifier" && node.init ? unwrapped(node.init) : undefined;
        const thisType = value?.type === "ThisExpression" ? constructorOfThis(ancestors) : undefined;
        const scope = ancestors.findLast(opensScope) ?? program;
        for (const { name } of bindingsIn(node.id)) this.#add(name.name, scope, value, thisType);
      } else if (node.type === "AssignmentExpression") assigned.push(...bindingsIn(node.left).map(({ name }) => name));
      return true;
    });
    for (const { name, at } of assigned) {
      const variable = this.#find(name, at.start);
      if (variable) Object.assign(variable, { value: undefined, thisType: undefined });
    }
  }

  valueOf(node: Node): Node | undefined {
    return node.type === "Identifier" ? this.#find(node.name, node.start)?.value : undefined;
  }

  constructorOf(expression: Node, ancestors: readonly Node[]): string | undefined {
    const node = unwrapped(expression);
    if (node.type === "ThisExpression") return constructorOfThis(ancestors);
    if (node.type === "MemberExpression" && node.object.type === "ThisExpression") {
      const [first, ...others] = this.#fields.get(nameIn(node.property, node.computed)?.name ?? "") ?? [];
      return others.every((each) => each === first) ? first : undefined;
    }
    const variable = node.type === "Identifier" ? this.#find(node.name, node.start) : undefined;
    const value = variable?.value ?? node;
    return (
      variable?.thisType ?? (value.type === "NewExpression" ? pathIn(value.callee).at(-1)?.name : prototypeOwner(value))
    );
  }

  isErrorText(expression: Node, ancestors: readonly Node[]): boolean {
    const [error, field, ...deeper] = pathIn(expression);
    if (!error || !ERROR_TEXTS.includes(field?.name ?? "") || deeper.length > 0) return false;
    const clause = ancestors.findLast(
      (each) => each.type === "CatchClause" && !!each.param && nameIn(each.param)?.name === error.name,
    );
    return !!clause && (this.#find(error.name, error.at.start)?.scope.start ?? -1) < clause.start;
  }

  piecesOf(expression: Node, depth = 0): Pieces {
    const node = unwrapped(expression);
    const string = stringIn(node);
    if (string) return [string.name];
    if (node.type === "TemplateLiteral")
      return node.quasis.flatMap(({ value, tail }) => (tail ? [value.raw] : [value.raw, null]));
    if (node.type === "BinaryExpression" && node.operator === "+") {
      return [...this.piecesOf(node.left, depth), ...this.piecesOf(node.right, depth)];
    }
    const value = depth < DEEPEST ? this.valueOf(node) : undefined;
    return value ? this.piecesOf(value, depth + 1) : [null];
  }

  #noteField(node: Node): void {
    if (node.type !== "AssignmentExpression" && node.type !== "PropertyDefinition") return;
    const [target, value] = node.type === "AssignmentExpression" ? [node.left, node.right] : [node.key, node.value];
    const field = (node.type === "AssignmentExpression" ? pathIn(target).at(-1) : nameIn(target))?.name;
    if (!field || !value || (value.type === "Literal" && value.value === null)) return;
    append(this.#fields, field, value.type === "NewExpression" ? pathIn(value.callee).at(-1)?.name : undefined);
  }

  #add(name: string, scope: Extent, value?: Node, thisType?: string): void {
    append(this.#byName, name, { scope: extentOf(scope), value, thisType });
  }

  #find(name: string, offset: number): Variable | undefined {
    const visible = this.#byName.get(name)?.filter(({ scope }) => scope.start <= offset && offset < scope.end) ?? [];
    const [nearest, next] = visible.sort((a, b) => b.scope.start - a.scope.start);
    // One that `var` declares twice has no single value.
    return next?.scope.start === nearest?.scope.start ? undefined : nearest;
  }
}

/** The first argument of `describe("name", () => {})`, `it.only(...)`, `t.test(...)` and their like. */
function testTitleIn(node: Node): Extent | undefined {
  if (node.type !== "CallExpression") return undefined;
  const [title, ...rest] = node.arguments;
  if (!title || !stringIn(title) || !rest.some(isFunction)) return undefined;
  const parts = pathParts(dottedName(node.callee)?.name ?? "");
  return parts.some((part) => TEST_FUNCTIONS.includes(part)) ? extentOf(title) : undefined;
}
