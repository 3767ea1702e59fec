// The protocol's glob patterns. Libraries read other dialects, in which `(`, `|`, `\` and a leading `!` have meanings,
// and `{a}` and `[!a]` have other ones.

import { relative, sep } from "node:path";
import type { GlobPattern } from "vscode-languageserver-protocol";
import { isInside } from "../files/paths.ts";
import { fromUri } from "./uri.ts";

/** A wildcard, a range of characters, or any one character. */
const PIECE = /\*\*\/|\/\*\*(?=$|[,}])|\*\*?|\[!?[^/][^\]/]*\]|./gsu;
const WILDCARDS: Record<string, string> = {
  "**/": "(?:.*/)?",
  "/**": "(?:/.*)?",
  "**": ".*",
  "*": "[^/]*",
  "?": "[^/]",
};

export interface Pattern {
  /** The folder that a relative pattern starts from. */
  base: string | undefined;
  isRecursive: boolean;
  matches(path: string): boolean;
}

/** A pattern with no base of its own is tried on the whole path, and on the path from the project's `root`. */
export function patternOf(glob: GlobPattern, root: string): Pattern {
  const { baseUri, pattern } = typeof glob === "string" ? { baseUri: undefined, pattern: glob } : glob;
  const base = baseUri && fromUri(typeof baseUri === "string" ? baseUri : baseUri.uri);
  // Servers put the root in front of a pattern as it is, even where its name holds brackets.
  const prefix = `${withSlashes(root)}/`;
  const own = withSlashes(pattern || "**");
  const expression = toRegExp(!base && own.startsWith(prefix) ? own.slice(prefix.length) : own);
  const fits = (path: string) => expression.test(withSlashes(path));
  const fitsFrom = (folder: string, path: string) => isInside(folder, path) && fits(relative(folder, path));
  const matches = (path: string) =>
    base ? fitsFrom(base, path) : own.startsWith(prefix) ? fitsFrom(root, path) : fits(path) || fitsFrom(root, path);
  return { base, isRecursive: pattern.startsWith("**"), matches };
}

function withSlashes(path: string): string {
  return path.replaceAll(sep, "/");
}

function toRegExp(glob: string): RegExp {
  const pieces = glob.match(PIECE) ?? [];
  const source = pieces.map((piece) => WILDCARDS[piece] ?? ([...piece].length > 1 ? rangeOf(piece) : literal(piece)));
  // A brace that has no partner, and a comma outside braces, stand for themselves.
  const groups: { start: number; commas: number[] }[] = [];
  for (const [index, piece] of pieces.entries()) {
    if (piece === "{") groups.push({ start: index, commas: [] });
    if (piece === ",") groups.at(-1)?.commas.push(index);
    const group = piece === "}" && groups.pop();
    if (!group) continue;
    source[group.start] = "(?:";
    for (const comma of group.commas) source[comma] = "|";
    source[index] = ")";
  }
  return new RegExp(`^${source.join("")}$`, process.platform === "win32" ? "isu" : "su");
}

function rangeOf(piece: string): string {
  const isNegated = piece.startsWith("[!") && piece.length > "[!]".length;
  const members = [...piece.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)].map(([, from = "", to = from]) =>
    Number(from.codePointAt(0)) <= Number(to.codePointAt(0)) ? `${literal(from)}-${literal(to)}` : "",
  );
  return `(?!/)[${isNegated ? "^" : ""}${members.join("")}]`;
}

function literal(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}
