// The known ways in which Sextant's declarations differ from a server's outline. Each test looks at the server's own
// tree, the text, or the TypeScript compiler's tree, so that a declaration which Sextant merely missed fits none.
import ts from "typescript5";
import { SymbolKind } from "vscode-languageserver-protocol";

const { Method, Constructor, Function: FunctionKind, Class, Interface, Struct, Enum, Package } = SymbolKind;
const CALLABLE = [Method, Constructor, FunctionKind];
const TYPES = [Class, Interface, Struct, Enum];

const isInFunction = ({ parents }) => parents.some(({ kind }) => CALLABLE.includes(kind));
const isAnonymous = ({ name }) => /^<(function|class|unknown)>$|\) callback$/.test(name);
const lineAt = ({ file: { source } }, offset) => source.line(source.document.positionAt(offset).line);

const trees = new WeakMap();

/** The compiler's nodes around a name, innermost first, without the name itself. */
function nodesAround({ file }, { at }) {
  if (!trees.has(file)) trees.set(file, ts.createSourceFile(file.path, file.source.text, ts.ScriptTarget.Latest, true));
  const nodes = [];
  const inner = (node) =>
    ts.forEachChild(node, (child) => (child.pos <= at.start && at.start < child.end ? child : undefined));
  for (let node = inner(trees.get(file)); node; node = inner(node)) nodes.unshift(node);
  return nodes.slice(
    Math.max(
      0,
      nodes.findIndex(
        (node) => !ts.isIdentifier(node) && !ts.isStringLiteral(node) && !ts.isComputedPropertyName(node),
      ),
    ),
  );
}

const isInside = (nodes, ...tests) => nodes.slice(1).some((node) => tests.some((test) => test(node)));
const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));
/** Sextant lists these wherever they are. */
const isFunctionOrType = (node) =>
  ts.isFunctionDeclaration(node) ||
  ts.isClassDeclaration(node) ||
  ts.isInterfaceDeclaration(node) ||
  ts.isTypeAliasDeclaration(node) ||
  (ts.isVariableDeclaration(node) && isFunction(node.initializer));

const inScripts = (type, why, fits) => ({
  languages: ["typescript"],
  type,
  why,
  fits: (each) => fits(nodesAround(each, each.declaration ?? each.symbol), each),
});
const inPython = (type, why, fits) => ({ languages: ["python"], type, why, fits });
const sharesName = (a, b) => a.name === b.name && a.parents.at(-1)?.name === b.parents.at(-1)?.name;
const named = ({ declaration, parents }) => ({ name: declaration.name, parents });

export const CLASSES = [
  inScripts("server only", "An import or a re-export is not a declaration", (nodes) =>
    nodes.some((node) => ts.isImportDeclaration(node) || ts.isExportDeclaration(node)),
  ),
  inScripts(
    "server only",
    "A callback, a spread, or a call, index or construct signature has no name",
    (nodes, { symbol }) =>
      isAnonymous(symbol) ||
      ["()", "[]", "new()"].includes(symbol.name) ||
      nodes.slice(0, 3).some(ts.isSpreadAssignment),
  ),
  inScripts(
    "server only",
    "A function's variables, parameters, assignments and object keys are left to the server",
    (nodes) => isInside(nodes, ts.isFunctionLike) && !isFunctionOrType(nodes[0]),
  ),
  inScripts(
    "server only",
    "The keys of an object that is an argument or an element declare nothing",
    (nodes) =>
      ts.isObjectLiteralExpression(nodes[1]) &&
      isInside(nodes, ts.isCallExpression, ts.isNewExpression, ts.isArrayLiteralExpression),
  ),
  inScripts(
    "container",
    "A function in a callback or an unnamed object belongs to the nearest named declaration",
    (nodes, { symbol, parents }) =>
      isInside(nodes, ts.isFunctionLike, ts.isCallExpression) &&
      (parents.length === 0 || symbol.parents.some(({ at }) => at.start === parents.at(-1).at.start)),
  ),
  inScripts("Sextant only", "The server names a function expression after its use, or not at all", ([node]) =>
    ts.isFunctionExpression(node),
  ),
  inScripts(
    "Sextant only",
    "The server merges the namesakes inside one function",
    (nodes, each) =>
      isInside(nodes, ts.isFunctionLike) && each.symbols.some((symbol) => sharesName(symbol, named(each))),
  ),
  inScripts(
    "server only",
    "An object type that is a type argument or a constraint has members of no declaration",
    (nodes) =>
      isInside(nodes, ts.isTypeLiteralNode) &&
      isInside(
        nodes,
        ts.isExpressionWithTypeArguments,
        ts.isTypeReferenceNode,
        ts.isCallExpression,
        ts.isTypeParameterDeclaration,
      ),
  ),
  inScripts("Sextant only", "The server lists no members of an object type", (nodes) =>
    isInside(nodes, ts.isTypeLiteralNode),
  ),
  {
    languages: ["python", "rust"],
    type: "server only",
    why: "A function's variables, constants and parameters are left to the server",
    fits: ({ symbol }) => isInFunction(symbol) && ![...CALLABLE, ...TYPES].includes(symbol.kind),
  },
  inPython(
    "server only",
    "The two list different places of one attribute: its slot, annotation or assignments",
    ({ symbol, ours }) => ours.some((each) => sharesName(named(each), symbol)),
  ),
  inPython("server only", "A caught exception and a `:=` are temporary names", (each) =>
    new RegExp(`except .* as ${each.symbol.name}:|${each.symbol.name} :=`).test(lineAt(each, each.symbol.at.start)),
  ),
  inPython(
    "Sextant only",
    "The server lists one declaration of a name, or of its container: overloads, accessors, assignments",
    (each) =>
      [
        named(each),
        ...each.parents.map(({ name }, depth) => ({
          name,
          parents: each.parents.slice(0, depth),
          at: each.parents[depth].at,
        })),
      ].some((own) => each.symbols.some((symbol) => sharesName(symbol, own) && symbol.at.start !== own.at?.start)),
  ),
  inPython(
    "Sextant only",
    "The server leaves out `_`, `__doc__`, and a name that is imported too",
    ({ file, declaration: { name } }) =>
      ["_", "__doc__"].includes(name) || new RegExp(`import (\\([^)]*|.*)\\b${name}\\b`).test(file.source.text),
  ),
  inPython(
    "Sextant only",
    "The server lists no fields of a class that `namedtuple(…)` makes",
    ({ file, parents, declaration }) =>
      !!parents.at(-1) &&
      /^\w+( = |\(\s*)(\w+\.)?namedtuple\([^)]*$/.test(
        file.source.text.slice(parents.at(-1).at.start, declaration.at.start),
      ),
  ),
  inPython(
    "last line",
    "The server gives only the name as a variable's range",
    ({ symbol }) => symbol.whole.start === symbol.at.start && symbol.whole.end === symbol.at.end,
  ),
  inPython("last line", "An indented comment at the end of a body is part of it", (each) =>
    /^(\s*#.*)+$/.test(each.file.source.text.slice(each.symbol.whole.end, each.declaration.whole.end)),
  ),
  inPython("server only", "`self.x += 1` changes an attribute and declares none", (each) =>
    lineAt(each, each.symbol.at.start).includes(`.${each.symbol.name} += `),
  ),
  inPython(
    "container",
    "The server lists a `nonlocal` function in the outer function",
    ({ file, declaration, parents }) =>
      file.source.text
        .slice(parents.at(-1)?.whole.start, declaration.at.start)
        .includes(`nonlocal ${declaration.name}`),
  ),
  {
    languages: ["go"],
    type: "server only",
    why: "An embedded interface is a base, not a member",
    fits: ({ symbol }) => symbol.parents.at(-1)?.kind === Interface && symbol.kind !== Method,
  },
  {
    languages: ["java"],
    type: "server only",
    why: "The package clause declares nothing",
    fits: ({ symbol }) => symbol.kind === Package,
  },
];
