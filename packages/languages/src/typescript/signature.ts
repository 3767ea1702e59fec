import type { Class, Node } from "oxc-parser";
import type { ClassSite, Holder, SignatureRules, Usage } from "#analysis/changes/signature/rules.ts";
import { shifted } from "#analysis/changes/signature/sites.ts";
import { attributeAt } from "../web/parts.ts";
import { scriptOf } from "../web/syntax.ts";
import { CallReader } from "./signature-calls.ts";
import { callableOf, hasParameters, parametersOf, writeParameters } from "./signature-parameters.ts";
import { dottedName, isRequired, isWrapper, nameIn, pathIn, pathInExports, unwrapped, walk } from "./syntax/nodes.ts";
import { type Script, ScriptParser } from "./syntax/parser.ts";

/** In these a name is imported, exported, tested or used as a type. */
const NAMING = [
  "ImportSpecifier",
  "ImportDefaultSpecifier",
  "ExportSpecifier",
  "ExportDefaultDeclaration",
  "UnaryExpression",
  "BinaryExpression",
  "IfStatement",
  "ExpressionStatement",
];
/** These look at a class and never construct it. */
const INSPECTORS = ["toBeInstanceOf", "toThrow", "toThrowError", "instanceOf", "throws", "inherits", "setPrototypeOf"];

export function scriptSignatures(): SignatureRules {
  const parser = new ScriptParser();
  const soleStatement = (text: string) => {
    const script = parser.parse(text, "ts");
    const { body } = script.tree();
    return { script, statement: script.isClean && body.length === 1 ? body[0] : undefined };
  };
  return {
    usagesAt(text, path, offsets) {
      const script = scriptOf(text, path);
      const calls = new CallReader(script);
      return offsets.map((offset) => usageAt(script, calls, offset));
    },
    parseParameters(text) {
      // Only a constructor may have `private` and its like, and only a function `this`.
      const sources = [`function f${text} {}`, `class C { constructor${text} {} }`];
      for (const { script, statement } of sources.map(soleStatement)) {
        const member = statement?.type === "ClassDeclaration" ? statement.body.body[0] : undefined;
        const found = member?.type === "MethodDefinition" ? member.value : statement;
        if (found && hasParameters(found) && !found.returnType) return parametersOf(script, found);
      }
      return undefined;
    },
    parseCall(text) {
      const lead = "async () => ";
      const { script, statement } = soleStatement(lead + text);
      const arrow = statement?.type === "ExpressionStatement" ? statement.expression : undefined;
      const call = arrow?.type === "ArrowFunctionExpression" ? arrow.body : undefined;
      const isWhole = call?.type === "CallExpression" && call.end === script.text.length;
      return isWhole ? shifted(new CallReader(script).callOf(call), -lead.length) : undefined;
    },
    write: writeParameters,
    attributeAt,
    omitted: "undefined",
  };
}

function usageAt(script: Script, calls: CallReader, offset: number): Usage | undefined {
  let chain: Node[] = [];
  walk(script.tree(), (node, ancestors) => {
    if (node.type === "Program") return true;
    if (offset < node.start || offset >= node.end) return false;
    chain = [...ancestors, node];
    return true;
  });
  const leaf = chain.pop();
  if (leaf?.type === "JSXIdentifier") return { kind: chain.at(-1)?.type === "JSXClosingElement" ? "name" : "value" };
  if (!leaf || !nameIn(leaf)) return leaf && namedByKeyword(script, calls, leaf, chain);

  let node: Node = leaf;
  const isPart = (outer: Node) =>
    isWrapper(outer) ||
    ["ChainExpression", "TSInstantiationExpression"].includes(outer.type) ||
    (outer.type === "MemberExpression" && outer.property === leaf && (!outer.computed || leaf.type === "Literal"));
  while (chain.length > 0 && isPart(chain.at(-1) as Node)) node = chain.pop() as Node;
  const declared = declaredBy(node, chain);
  if (declared?.type === "ClassDeclaration" || declared?.type === "ClassExpression")
    return classSiteOf(script, calls, declared);
  if (declared && hasParameters(declared)) {
    const user = chain.at(-1);
    const owner =
      user?.type === "MethodDefinition" && user.kind === "constructor" ? classNameIn(chain.slice(0, -2)) : undefined;
    return { kind: "declaration", callable: callableOf(script, declared), constructs: owner };
  }
  return node === leaf && leaf.type === "Literal" ? stringUsage(script, leaf, chain.at(-1)) : useOf(calls, node, chain);
}

/** A string that is compared finds no function. In TypeScript the checker follows one into a call, unless a library does it. */
function stringUsage({ isJavaScript }: Script, string: Node, user: Node | undefined): Usage {
  const isCompared = user?.type === "BinaryExpression" || user?.type === "SwitchCase";
  const followsObject =
    user?.type === "CallExpression" && user.arguments.some((each) => each.end < string.start && !isPrimitive(each));
  return { kind: isCompared || (!isJavaScript && !followsObject) ? "name" : "text" };
}

const isPrimitive = ({ type }: Node) => type === "Literal" || type === "TemplateLiteral";

/** The server gives `default` as the name of `export default function () {}`. */
function namedByKeyword(script: Script, calls: CallReader, node: Node, chain: Node[]): Usage | undefined {
  if (node.type === "Super" && chain.at(-1)?.type === "CallExpression") return useOf(calls, node, chain);
  if (node.type !== "ExportDefaultDeclaration") return undefined;
  const value = unwrapped(node.declaration);
  return hasParameters(value) ? { kind: "declaration", callable: callableOf(script, value) } : { kind: "name" };
}

/** The function, the function type or the class that a name is given to. */
function declaredBy(name: Node, chain: Node[]): Node | undefined {
  const user = chain.at(-1);
  if (!user) return undefined;
  if (user.type === "AssignmentExpression") return user.left === name ? valueIn(user.right) : undefined;
  const isNamed = ("id" in user && user.id === name) || ("key" in user && user.key === name);
  if (!isNamed || ("kind" in user && (user.kind === "get" || user.kind === "set"))) return undefined;
  const value = "init" in user ? user.init : "value" in user ? user.value : undefined;
  const annotated = user.type === "VariableDeclarator" ? user.id : user;
  const written = "typeAnnotation" in annotated ? annotated.typeAnnotation : undefined;
  const type = written?.type === "TSTypeAnnotation" ? written.typeAnnotation : written;
  return (value && valueIn(value as Node)) || type || user;
}

function valueIn(node: Node): Node {
  const value = unwrapped(node);
  return value.type === "AssignmentExpression" ? valueIn(value.right) : value;
}

/** `chain` ends with the class. */
function classNameIn(chain: Node[]) {
  const named = chain.slice(-2).findLast((node) => "id" in node && node.id);
  return named && "id" in named && named.id ? nameIn(named.id as Node) : undefined;
}

function useOf(calls: CallReader, node: Node, chain: Node[]): Usage {
  const [user, outer] = [chain.at(-1), chain.at(-2)];
  if (!user) return { kind: "value" };
  if (user.type === "CallExpression" || user.type === "NewExpression") {
    if (user.callee === node) return calls.callOf(user);
    const callee = user.callee.type === "MemberExpression" ? user.callee.property : user.callee;
    const name = nameIn(callee)?.name ?? "";
    // `assert.throws(run, Failure)` calls its first argument.
    const isRun = name === "throws" && user.arguments[0] === node;
    return { kind: INSPECTORS.includes(name) && !isRun ? "name" : "value" };
  }
  if (user.type === "MemberExpression" && user.object === node) {
    const member = nameIn(user.property, user.computed)?.name;
    const call = outer?.type === "CallExpression" && outer.callee === user ? outer : undefined;
    if (call && member === "call") return { ...calls.callOf(call), skipped: 1 };
    if (call && member === "apply") return calls.appliedIn(call);
    // `this.f = this.f.bind(this)` keeps the name, so its calls are still seen.
    if (call && isSelfBinding(chain.slice(0, -2).findLast((each) => !isWrapper(each)))) return { kind: "name" };
    return { kind: member === "bind" || member === "length" ? "value" : "name" };
  }
  const subclass = "superClass" in user && user.superClass === node && classNameIn(chain);
  if (subclass) return { kind: "base", subclass, isFirst: true };
  const isUnpacked = user.type === "Property" && outer?.type === "ObjectPattern" && user.key.start === node.start;
  if (isOnlyNamed(node, chain)) return { kind: "name", isUnpacked };
  return { kind: "value", isUnpacked, holder: holderOf(node, chain) };
}

/** An annotation would tie a variable to the old parameters. An object that is passed to a function is that one's to call. */
function holderOf(value: Node, chain: Node[]): Holder | undefined {
  const [user, outer] = [chain.at(-1), chain.at(-2)];
  if (user?.type === "VariableDeclarator" && user.init === value && user.id.type === "Identifier") {
    const isFixed = outer?.type === "VariableDeclaration" && outer.kind === "const" && !user.id.typeAnnotation;
    const name = isFixed && nameIn(user.id);
    return name ? { ...name, kind: "variable" } : undefined;
  }
  if (user?.type !== "Property" || user.value.start !== value.start || outer?.type !== "ObjectExpression")
    return undefined;
  const taker = chain.slice(0, -2).findLast((each) => !isWrapper(each));
  const isHandedOut =
    ["ReturnStatement", "ArrowFunctionExpression", "ExportDefaultDeclaration"].includes(taker?.type ?? "") ||
    (taker?.type === "AssignmentExpression" && pathInExports(pathIn(taker.left))?.length === 0);
  const key = isHandedOut && nameIn(user.key, user.computed);
  return key ? { ...key, kind: "key" } : undefined;
}

function isOnlyNamed(node: Node, chain: Node[]): boolean {
  const [user, outer, third] = chain.slice(-3).reverse();
  if (!user || NAMING.includes(user.type) || user.type.startsWith("TS")) return true;
  const isExport = (each: Node | undefined) =>
    each?.type === "AssignmentExpression" && !!pathInExports(pathIn(each.left));
  switch (user.type) {
    case "ConditionalExpression":
      return user.test === node;
    case "LogicalExpression":
      return user.operator === "&&" && user.left === node;
    case "VariableDeclarator":
      // `const f = require("./f")` and `const f = require("./a").f` are imports.
      return !!user.init && isRequired(user.init) && (user.id === node || nameIn(user.id)?.name === lastNameOf(node));
    case "AssignmentExpression": {
      if (isSelfBinding(user)) return true;
      const path = pathInExports(pathIn(user.left));
      const other = user.left === node ? user.right : user.left;
      return !!path && (path.length === 0 || lastNameOf(other) === lastNameOf(node));
    }
    case "Property": {
      const keepsName = nameIn(user.key)?.name === lastNameOf(user.value);
      return keepsName && (outer?.type === "ObjectPattern" || isExport(third));
    }
    default:
      return false;
  }
}

function isSelfBinding(node: Node | undefined): boolean {
  if (node?.type !== "AssignmentExpression") return false;
  const value = unwrapped(node.right);
  const callee = value.type === "CallExpression" && value.arguments.length === 1 ? value.callee : undefined;
  return !!callee && dottedName(callee)?.name === `${dottedName(node.left)?.name}.bind`;
}

function lastNameOf(node: Node): string | undefined {
  return node.type === "MemberExpression" ? nameIn(node.property, node.computed)?.name : nameIn(node)?.name;
}

function classSiteOf(script: Script, calls: CallReader, declaration: Class): ClassSite {
  const site: ClassSite = { kind: "class", constructors: [], ownCalls: [], superCalls: [] };
  walk(declaration.body, (node) => {
    if (node.type === "MethodDefinition" && node.kind === "constructor")
      site.constructors.push(callableOf(script, node.value));
    if (node.type === "CallExpression" && node.callee.type === "Super") site.superCalls.push(calls.callOf(node));
    if (node.type === "NewExpression" && ["this", "this.constructor"].includes(dottedName(node.callee)?.name ?? ""))
      site.ownCalls.push(calls.callOf(node));
    return node.type !== "ClassDeclaration" && node.type !== "ClassExpression";
  });
  return site;
}
