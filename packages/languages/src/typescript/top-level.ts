import type { Node } from "oxc-parser";
import type { TopLevel } from "#analysis/changes/symbol-move/rules.ts";
import { scriptOf } from "../web/syntax.ts";
import {
  closingOf,
  declarationIn,
  decoratorsOf,
  definedInExports,
  entriesOf,
  exportAssignment,
  exportsIn,
  isDefinition,
  namesOf,
  offeredBy,
} from "./export-entries.ts";
import { usesIn } from "./imports/uses.ts";
import {
  bindingsIn,
  dottedName,
  extentOf,
  isFunction,
  isWrapper,
  nameIn,
  pathIn,
  stringIn,
  unwrapped,
  walk,
} from "./syntax/nodes.ts";

const MUTATORS = ["push", "unshift", "set", "add", "sort"];
/** These change their object even where the result is used. The `add` of `x = math.add(a, b)` does not. */
const TAKERS = ["pop", "shift", "splice", "push", "unshift"];
const CHANGERS = [...MUTATORS, "delete", "clear", "reverse", "fill"];
const COMPLETERS = ["assign", "defineProperty", "defineProperties", "setPrototypeOf", "freeze", "inherits"];
/** These call their argument before they return. */
const ITERATORS = ["map", "forEach", "filter", "reduce", "flatMap", "find", "some", "every", "sort", "from"];
const MOCKERS = ["mock", "doMock", "unstable_mockModule", "module"];
const PLACE_BOUND = new Map<string, "file" | "folder">([
  ["__dirname", "folder"],
  ["__filename", "file"],
  ["exports", "file"],
  ["module", "file"],
]);

export function readTopLevel(text: string, path: string): TopLevel {
  const script = scriptOf(text, path);
  const program = script.tree();
  const { body } = program;
  const { uses } = usesIn(program);
  const exports = body.flatMap((statement) => exportsIn(script, statement));
  const members = body.flatMap(definedInExports);
  const isCommonJs = script.isJavaScript && !script.record.hasModuleSyntax;
  const topLevel: TopLevel = {
    statements: [...body, ...members].map((each) => ({
      start: Math.min(each.start, decoratorsOf(each)[0]?.start ?? each.start),
      end: each.end,
    })),
    exports,
    attachments: body.flatMap((each) => {
      const name = completedBy(each);
      return name ? { name, statement: extentOf(each) } : [];
    }),
    writes: [],
    altered: new Set(),
    deferred: [],
    lazyImports: script.comments.map(extentOf),
    invoked: new Set(),
    curried: new Set(),
    constructed: new Set(),
    definedFrom: new Map(body.flatMap(valuesOf).reverse()),
    ...(isCommonJs && { offeredFrom: offeredBy(body, exports) }),
    paths: [],
    shorthands: new Set(),
    placeBound: uses.flatMap(({ name, at }) => {
      const to = PLACE_BOUND.get(name);
      return to && !exports.some(({ unmark }) => unmark?.start === at.start) ? { name, at, to } : [];
    }),
    registered: [],
    acts: body.filter(isForEffect).map(extentOf),
    mocks: [],
    closing: closingOf(body),
    hasLiveImports: !isCommonJs,
  };
  walk(program, (node, ancestors) => {
    note(topLevel, node, ancestors);
    // In a member of the exports, `this` is the module.
    const owner =
      node.type === "ThisExpression" ? ancestors.findLast((each) => each.type === "FunctionExpression") : undefined;
    if (owner && members.some(({ end }) => end === owner.end))
      topLevel.placeBound.push({ name: "this", at: extentOf(node), to: "file" });
    return true;
  });
  const free = new Set(uses.map(({ at }) => at.start));
  return { ...topLevel, writes: topLevel.writes.filter(({ at }) => free.has(at.start)) };
}

function note(topLevel: TopLevel, node: Node, ancestors: readonly Node[]): void {
  const write = (target: Node) => topLevel.writes.push(...bindingsIn(target).map(({ name }) => name));
  const parent = ancestors.findLast((each) => !isWrapper(each));
  if (isFunction(node) && node.body && !runsAtOnce(node, parent)) {
    topLevel.deferred.push({ start: node.params[0]?.start ?? node.body.start, end: node.end });
  }
  const altered = holderOf(alteredBy(node, parent));
  if (altered) topLevel.altered.add(altered.start);
  switch (node.type) {
    case "PropertyDefinition":
      if (!node.static && node.value) topLevel.deferred.push(extentOf(node.value));
      break;
    case "AssignmentExpression":
    case "ForInStatement":
    case "ForOfStatement":
      write(node.left);
      break;
    case "UpdateExpression":
      write(node.argument);
      break;
    case "ImportExpression":
    case "TSImportType":
    case "TSModuleDeclaration":
      if (node.type !== "TSModuleDeclaration" || node.declare) topLevel.lazyImports.push(extentOf(node));
      break;
    case "ExportAllDeclaration":
      if (node.exportKind === "type") topLevel.lazyImports.push(extentOf(node));
      break;
    case "ExportNamedDeclaration":
      // A list of exports reads no value.
      if (!node.declaration && !node.source) topLevel.deferred.push(extentOf(node));
      break;
    case "Property":
      if (node.shorthand) topLevel.shorthands.add(node.start);
      break;
    case "Decorator":
      topLevel.invoked.add(node.expression.start);
      break;
    case "TaggedTemplateExpression":
      topLevel.invoked.add(node.start);
      break;
    case "CallExpression":
    case "NewExpression": {
      topLevel.invoked.add(node.callee.start);
      if (parent?.type === "Decorator" || (parent?.type === "CallExpression" && parent.callee === node))
        topLevel.curried.add(node.callee.start);
      if (node.type === "NewExpression") topLevel.constructed?.add(node.callee.start);
      const [first] = node.arguments;
      if (first && runsAtOnce(first, node)) topLevel.invoked.add(first.start);
      const specifier = MOCKERS.includes(methodOf(node.callee))
        ? stringIn(first?.type === "ImportExpression" ? first.source : first)
        : undefined;
      if (specifier) topLevel.mocks.push(specifier);
      if (dottedName(node.callee)?.name === "require.resolve")
        topLevel.placeBound.push({ name: "require.resolve", at: extentOf(node), to: "folder" });
      break;
    }
    case "MemberExpression":
    case "TSQualifiedName": {
      const isPlain = node.type === "TSQualifiedName" || !node.computed;
      const parts = isPlain ? pathIn(node) : [];
      if (parts.length === 2)
        topLevel.paths.push({
          parts,
          replaces:
            parent?.type === "UpdateExpression" || (parent?.type === "AssignmentExpression" && parent.left === node)
              ? "by assignment"
              : undefined,
        });
      const meta = node.type === "MemberExpression" && node.object.type === "MetaProperty" ? methodOf(node) : "";
      if (["url", "dirname", "filename", "resolve", "glob"].includes(meta))
        topLevel.placeBound.push({ name: `import.meta.${meta}`, at: extentOf(node), to: "folder" });
      break;
    }
    case "JSXMemberExpression":
      if (node.object.type === "JSXIdentifier")
        topLevel.paths.push({
          parts: [node.object, node.property].map((each) => ({ name: each.name, at: extentOf(each) })),
        });
      break;
  }
}

function isForEffect(statement: Node): boolean {
  if (statement.type === "ImportDeclaration") return statement.specifiers.length === 0;
  return statement.type === "ExpressionStatement" && !statement.directive && !exportAssignment(statement);
}

const methodOf = (callee: Node) =>
  (callee.type === "MemberExpression" && nameIn(callee.property, callee.computed)?.name) || "";

function runsAtOnce(node: Node, user: Node | undefined): boolean {
  return (
    user?.type === "CallExpression" && (unwrapped(user.callee) === node || ITERATORS.includes(methodOf(user.callee)))
  );
}

/** A function has its value before any code runs, and a type has none. */
function valuesOf(statement: Node): [string, number][] {
  const declaration = declarationIn(statement);
  const assigned = exportAssignment(statement);
  if (assigned?.path.length === 1 && isDefinition(assigned.value))
    return [[assigned.path[0]?.name ?? "", statement.end]];
  if (assigned?.value.type === "ObjectExpression")
    return entriesOf(assigned.value).flatMap(({ local, unmark }): [string, number][] =>
      unmark ? [[local, statement.end]] : [],
    );
  if (declaration.type === "TSInterfaceDeclaration" || declaration.type === "TSTypeAliasDeclaration") return [];
  const from = isFunction(declaration) || ("declare" in declaration && declaration.declare) ? 0 : declaration.start + 1;
  if (declaration.type !== "VariableDeclaration") return namesOf(declaration).map(({ name }) => [name, from]);
  return declaration.declarations.flatMap(({ id, end }) =>
    bindingsIn(id).map(({ name }): [string, number] => [name.name, from && end]),
  );
}

/** The `a` of `a.b = 1`, `a.push(b)` and `Object.assign(a.prototype, b)`. */
function completedBy(statement: Node): string | undefined {
  const inner = statement.type === "ExpressionStatement" ? statement.expression : undefined;
  let target: Node | undefined;
  if (inner?.type === "AssignmentExpression" && inner.left.type === "MemberExpression") target = inner.left;
  else if (inner?.type === "CallExpression") {
    const method = methodOf(inner.callee) || nameIn(inner.callee)?.name || "";
    target = COMPLETERS.includes(method)
      ? inner.arguments[0]
      : MUTATORS.includes(methodOf(inner.callee))
        ? inner.callee
        : undefined;
  }
  return holderOf(target)?.name;
}

/** The member that a node assigns, deletes, or calls to change its holder. */
function alteredBy(node: Node, parent: Node | undefined): Node | undefined {
  const asMember = (target: Node) => (unwrapped(target).type === "MemberExpression" ? target : undefined);
  if (node.type === "AssignmentExpression") return asMember(node.left);
  if (node.type === "UpdateExpression" || (node.type === "UnaryExpression" && node.operator === "delete"))
    return asMember(node.argument);
  if (node.type !== "CallExpression") return undefined;
  const method = methodOf(node.callee);
  if (TAKERS.includes(method)) return node.callee;
  if (parent?.type !== "ExpressionStatement" && parent?.type !== "ArrowFunctionExpression") return undefined;
  if (COMPLETERS.includes(method || (nameIn(node.callee)?.name ?? ""))) return node.arguments[0];
  return CHANGERS.includes(method) ? node.callee : undefined;
}

/** The `a` of `a.b[c]`. */
function holderOf(member: Node | undefined): (Node & { type: "Identifier" }) | undefined {
  let target = member;
  while (target && (target.type === "MemberExpression" || isWrapper(target)))
    target = target.type === "MemberExpression" ? target.object : target.expression;
  return target?.type === "Identifier" ? target : undefined;
}
