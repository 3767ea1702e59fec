// The paths that a script puts together at run time.

import type { Node, Program } from "oxc-parser";
import { isBase, joinedPieces, LONGEST_EXPRESSION } from "#analysis/changes/paths/computed.ts";
import { type Anchored, isDotted, ownFolder } from "#analysis/changes/paths/notations.ts";
import type { ComputedPath, PathFile, Piece } from "#analysis/changes/paths/rules.ts";
import { dottedName, extentOf, stringIn, unwrapped, walk } from "./syntax/nodes.ts";

type Anchor = (node: Node, variables: Map<string, Anchored>) => Anchored | undefined;

/** `anchoredAt` finds the place that an expression names by way of the script's own. */
export function computedPaths(file: PathFile, program: Program, anchoredAt: Anchor): ComputedPath[] {
  const folders = new Map<string, Anchored>();
  const starts = new Map<string, Piece[]>();

  /** Only at a path's start is a variable looked up. Further on it may as well be a parameter of the same name. */
  function piecesOf(outer: Node, isStart: boolean): Piece[] {
    const node = unwrapped(outer);
    if (node.end - node.start > LONGEST_EXPRESSION) return [extentOf(node)];
    const literal = stringIn(node);
    if (literal) return [literal.name];
    if (node.type === "TemplateLiteral") {
      return node.quasis.flatMap(({ value: { raw } }, index) => {
        const next = node.expressions[index];
        return [...(raw ? [raw] : []), ...(next ? piecesOf(next, isStart && index === 0 && !raw) : [])];
      });
    }
    if (node.type === "BinaryExpression" && node.operator === "+")
      return [...piecesOf(node.left, isStart), ...piecesOf(node.right, false)];
    if (!isStart) return [extentOf(node)];
    const parts = joinedBy(node);
    if (parts) return joinedPieces(parts.map((part, index) => piecesOf(part, index === 0)));
    const anchored = anchoredAt(node, folders);
    if (anchored?.literals.length === 0) return [anchored];
    return (node.type === "Identifier" ? starts.get(node.name) : besideScript(node)) ?? [extentOf(node)];
  }

  /** `require`, `import()` and `new URL(…, import.meta.url)` count from the script's folder. */
  function besideScript(node: Node): Piece[] | undefined {
    const isCall = node.type === "CallExpression" || node.type === "NewExpression";
    const [callee, first, second] = isCall ? [dottedName(node.callee)?.name, ...node.arguments] : [];
    if (callee === "fileURLToPath" && first) return piecesOf(first, true);
    if (callee === "URL" && first && second && anchoredAt(second, folders)?.before === file.path)
      return [ownFolder(file), "/", ...piecesOf(first, false)];
    const specifier = node.type === "ImportExpression" ? node.source : callee === "require" ? first : undefined;
    const pieces = specifier ? piecesOf(specifier, false) : [];
    return typeof pieces[0] === "string" && isDotted(pieces[0]) ? [ownFolder(file), "/", ...pieces] : undefined;
  }

  const paths: ComputedPath[] = [];
  walk(program, (node, ancestors) => {
    if (node.type === "VariableDeclarator" && node.id.type === "Identifier" && node.init) {
      const pieces = piecesOf(node.init, true);
      const [head] = pieces;
      if (pieces.length === 1 && isBase(head)) folders.set(node.id.name, { ...head, literals: [] });
      else starts.set(node.id.name, pieces);
    }
    const parent = ancestors.at(-1);
    const isBuilt = isConcatenation(node) || !!joinedBy(node);
    if (isBuilt && parent && (isConcatenation(parent) || joinedBy(parent))) return true;
    const pieces = isBuilt ? piecesOf(node, true) : besideScript(node);
    if (pieces) paths.push({ pieces, isJoined: !!joinedBy(node) });
    return true;
  });
  return paths;
}

function isConcatenation(node: Node): boolean {
  return node.type === "TemplateLiteral" || (node.type === "BinaryExpression" && node.operator === "+");
}

/** The arguments of `path.join` and `path.resolve`. An array's `join` has only one. */
function joinedBy(node: Node): Node[] | undefined {
  if (node.type !== "CallExpression" || node.arguments.length < 2) return undefined;
  const { callee } = node;
  const method = dottedName(callee.type === "MemberExpression" ? callee.property : callee)?.name;
  return method === "join" || method === "resolve" ? node.arguments : undefined;
}
