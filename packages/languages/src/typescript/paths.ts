import { basename, dirname, join } from "node:path";
import type { Node, Program } from "oxc-parser";
import {
  type Anchored,
  anchoredPath,
  fixedFolder,
  followPath,
  isDotted,
  isGlob,
  loadingGlob,
  ownFolder,
  parentOf,
  settled,
  textAt,
} from "#analysis/changes/paths/notations.ts";
import type { Relocation } from "#analysis/changes/paths/relocation.ts";
import type { PathFile, PathRules, WrittenPath } from "#analysis/changes/paths/rules.ts";
import { firstNameOf } from "#analysis/changes/paths/spellings.ts";
import { matchesAny } from "#analysis/kin/conventions.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { FRAMEWORK_FILES } from "./conventions.ts";
import { typingsMoves } from "./kin-modules.ts";
import { stemOf } from "./modules-keys.ts";
import { computedPaths } from "./paths-computed.ts";
import { followSpecifier, packageFolderOf, specifierAt } from "./paths-specifiers.ts";
import { dottedName, extentOf, stringIn, unwrapped, walk } from "./syntax/nodes.ts";
import { dialectOf, ScriptParser } from "./syntax/parser.ts";

const MOCKS = [
  "mock",
  "doMock",
  "unmock",
  "doUnmock",
  "dontMock",
  "setMock",
  "unstable_mockModule",
  "createMockFromModule",
];
const LOADS = ["importActual", "importMock", "requireActual", "requireMock"];
/** The calls whose first argument is resolved as an import is. */
const TAKES_SPECIFIER = new Set([
  ...["vi", "vitest", "jest"].flatMap((runner) => [...MOCKS, ...LOADS].map((method) => `${runner}.${method}`)),
  ...["require.resolve", "import.meta.resolve", "import.meta.hot.accept", "module.hot.accept", "mock.module"],
  ...["t.mock.module", "t.mockRequire", "t.mockImport", "proxyquire", "rewire", "esmock"],
]);

const treeOf = ({ text, path }: PathFile) => new ScriptParser().parse(text, dialectOf(path)).tree();

export const scriptPaths: PathRules = {
  fileTypes: [".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx"],
  needsNoServer: true,
  companions: typingsMoves,
  imports: importsOf,
  paths: (file) => pathsInScript(file, treeOf(file)),
  computed: {
    words: ["__dirname", "import.meta", "path", "fs", "require", "import("],
    anchors: ["__dirname", "__filename", "import.meta", "require(", "import("],
    read: (file) => computedPaths(file, treeOf(file), (node, variables) => anchoredAt(file, node, variables)),
  },
  patternWords: ["import.meta.glob", "require.context"],
  anchors: ["import.meta", "__dirname", "__filename", "require", "mock", "Mock", "Actual", "`.", "rewire"],
  convention: (path, move) => lostFrameworkName(path, move) ?? companionLeftBehind(path, move),
  wordsFor: (path) => (basename(stemOf(path)) === "index" ? [basename(dirname(path))] : []),
};

/** A route that moves under its name is meant to get another URL. One that loses the name is no route any more. */
export function lostFrameworkName(path: string, move: Relocation): string | undefined {
  const name = firstNameOf(path);
  if (name === firstNameOf(move.newPathOf(path))) return undefined;
  const manifests = [...ancestors(dirname(path), move.root)].map((folder) => join(folder, "package.json"));
  const found = FRAMEWORK_FILES.find(
    ({ names, needs }) =>
      matchesAny(names, name) && move.holding(`"${needs}"`).some((file) => manifests.includes(file)),
  );
  return found && `${found.by} may look for a file called ${name}`;
}

/** Jest and Vitest look for a test's snapshots, and for a module's mock, in a folder beside it. */
function companionLeftBehind(path: string, move: Relocation): string | undefined {
  const companionsOf = (owner: string) => [
    join(dirname(owner), "__snapshots__", `${basename(owner)}.snap`),
    join(dirname(owner), "__mocks__", basename(owner)),
  ];
  const wanted = companionsOf(move.newPathOf(path));
  const left = companionsOf(path).find(
    (each, index) => move.before.isFile(each) && !move.after.isFile(wanted[index] ?? ""),
  );
  return left && `${basename(dirname(left))}/${basename(left)} has to move with it`;
}

export function importsOf(file: PathFile): WrittenPath[] {
  return (file.code.links(file.path)?.imports ?? []).map(({ specifier, at }) => {
    // `/// <reference path="a.ts" />` is relative even without a dot.
    const isReference = !isDotted(specifier) && file.text.slice(Math.max(0, at.start - 6), at.start - 1) === "path=";
    return isReference
      ? { ...at, follow: () => followPath(file, specifier, [ownFolder(file)]) }
      : specifierAt(file, at);
  });
}

/** The paths in a script other than its imports. */
export function pathsInScript(file: PathFile, program: Program): WrittenPath[] {
  const paths: WrittenPath[] = [];
  const variables = new Map<string, Anchored>();
  walk(program, (node, ancestors) => {
    paths.push(...loadedBy(file, node));
    const anchored = anchoredAt(file, node, variables);
    if (!anchored) return true;
    const parent = ancestors.at(-1);
    if (parent?.type === "VariableDeclarator" && parent.id === node) return false;
    if (parent?.type === "MemberExpression" && parent.property === node) return false;
    const variable =
      parent?.type === "VariableDeclarator" && parent.id.type === "Identifier" ? parent.id.name : undefined;
    if (variable) variables.set(variable, settled(file, anchored));
    // A variable that only holds the file's folder is judged where it is used.
    const isJudgedLater = variable && ancestors.at(-3)?.type !== "ExportNamedDeclaration";
    if (anchored.literals.length > 0 || !isJudgedLater) paths.push(anchoredPath(file, anchored, extentOf(node)));
    return anchored.literals.length > 0 && node.type === "CallExpression" && hasInnerLiterals(file, node, variables);
  });
  return paths;
}

function hasInnerLiterals(
  file: PathFile,
  call: Node & { arguments: Node[] },
  variables: Map<string, Anchored>,
): boolean {
  const [first] = call.arguments;
  return !!first && !!anchoredAt(file, first, variables)?.literals.length;
}

const sourceOf = (file: PathFile, node: Node) => textAt(file, node).replace(/\s/g, "");

function loadedBy(file: PathFile, node: Node): WrittenPath[] {
  if (node.type === "ImportExpression") return computed(file, node.source);
  if (node.type !== "CallExpression" || node.callee.type === "CallExpression") return [];
  const [first] = node.arguments;
  const callee = node.callee.end - node.callee.start < 40 ? sourceOf(file, node.callee) : "";
  if (callee === "require") return computed(file, first);
  const literal = stringIn(first);
  if (literal && TAKES_SPECIFIER.has(callee)) return [specifierAt(file, literal.at)];
  if (literal && callee === "require.context") {
    return [{ ...literal.at, isPattern: true, follow: () => followPath(file, literal.name, [ownFolder(file)]) }];
  }
  if (callee !== "import.meta.glob") return [];
  const globs =
    first?.type === "ArrayExpression" ? first.elements.map((each) => stringIn(each ?? undefined)) : [literal];
  return globs.flatMap((glob) => {
    if (!glob) return [];
    const at = { start: glob.at.start + (glob.name.startsWith("!") ? 1 : 0), end: glob.at.end };
    const written = textAt(file, at);
    if (!isGlob(written)) return { ...at, follow: () => followSpecifier(file, written) };
    if (written.startsWith("/")) return loadingGlob(file, at, [fixedFolder(file, packageFolderOf(file))]);
    return isDotted(written) ? loadingGlob(file, at, [ownFolder(file)]) : [];
  });
}

/** `./locales/${name}.json` and `"./locales/" + name` load what a glob would. */
function computed(file: PathFile, argument: Node | undefined): WrittenPath[] {
  let head = argument;
  while (head?.type === "BinaryExpression" && head.operator === "+") head = head.left;
  const isTemplate = head?.type === "TemplateLiteral" && head.expressions.length > 0;
  const pieces = head?.type === "TemplateLiteral" ? head.quasis.map(({ value }) => value.raw) : [stringIn(head)?.name];
  if (!head || (!isTemplate && head === argument) || !isDotted(pieces[0] ?? "")) return [];
  const glob = `${pieces.join("*")}*`.replace(/\*+/g, "*");
  return [loadingGlob(file, { start: head.start + 1, end: head.end - 1 }, [ownFolder(file)], glob)];
}

/** The place that an expression names by way of the script's own: `join(__dirname, "a")`, `new URL("a", import.meta.url)`. */
function anchoredAt(file: PathFile, outer: Node, variables: Map<string, Anchored>): Anchored | undefined {
  const node = unwrapped(outer);
  const own: Anchored = { before: file.path, after: file.newPath, literals: [] };
  if (node.type === "Identifier") {
    return node.name === "__dirname" ? parentOf(own) : node.name === "__filename" ? own : variables.get(node.name);
  }
  if (node.type === "MemberExpression" && node.object.type === "MetaProperty") {
    const name = sourceOf(file, node.property);
    return ["dirname", "dir"].includes(name) ? parentOf(own) : ["url", "filename"].includes(name) ? own : undefined;
  }
  if (node.type === "TemplateLiteral" && node.expressions[0] && node.quasis[0]?.value.raw === "") {
    const base = node.expressions.length === 1 ? anchoredAt(file, node.expressions[0], variables) : undefined;
    const rest = node.quasis[1]?.value.raw ?? "";
    const literal = { start: node.end - 1 - rest.length, end: node.end - 1 };
    return base?.literals.length === 0 && rest.startsWith("/") ? { ...base, literals: [literal] } : undefined;
  }
  if (node.type === "BinaryExpression" && node.operator === "+") {
    const literal = stringIn(node.right);
    const base = literal?.name.startsWith("/") ? anchoredAt(file, node.left, variables) : undefined;
    return literal && base?.literals.length === 0 ? { ...base, literals: [literal.at] } : undefined;
  }
  if (node.type !== "CallExpression" && node.type !== "NewExpression") return undefined;
  const [first, second] = node.arguments;
  const callee = dottedName(node.callee)?.name;
  if (callee === "URL") {
    const [literal, base] = [stringIn(first), second && anchoredAt(file, second, variables)];
    if (!literal || base?.before !== file.path || /^(\/|\w+:)/.test(literal.name)) return undefined;
    const length = literal.name.search(/[?#]|$/);
    return { ...parentOf(own), literals: [{ start: literal.at.start, end: literal.at.start + length }] };
  }
  const method = callee?.split(".").at(-1) ?? "";
  const isPathCall = ["join", "resolve", "dirname", "fileURLToPath"].includes(method) && callee !== "Promise.resolve";
  const base = isPathCall && first ? anchoredAt(file, first, variables) : undefined;
  if (!base) return undefined;
  if (method === "dirname") return base.literals.length === 0 ? parentOf(base) : undefined;
  const rest = node.arguments.slice(1).map(stringIn);
  const known = rest.includes(undefined) ? rest.slice(0, rest.indexOf(undefined)) : rest;
  if (known.length === 0) return base.literals.length === 0 && rest.length === 0 ? base : undefined;
  return { ...settled(file, base), literals: known.flatMap((literal) => literal?.at ?? []) };
}
