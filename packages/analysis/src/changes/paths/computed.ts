// A path with a part that only the running program knows, as in `join(__dirname, "locales", name + ".json")`.

import { basename, dirname, extname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import type { Extent } from "../../syntax/facts.ts";
import { fixedFolder, foldersAbove, slashed } from "./notations.ts";
import type { Relocation } from "./relocation.ts";
import type { Base, ComputedPath, PathFile, Piece } from "./rules.ts";
import { firstNameOf, wordsIn } from "./spellings.ts";

/** A file that lists a folder may get its names from there, and then finds a renamed file too. */
const LISTERS = ["readdir", "readdirSync", "listdir", "scandir", "iterdir", "glob", "globSync", "ReadDir", "Glob"];

/** A longer expression is no path, and may be a sum too deep to follow. */
export const LONGEST_EXPRESSION = 1000;

const PLAIN_PATH = /^[\w./-]*/;

const isText = (piece: Piece | undefined) => typeof piece === "string";
export const isBase = (piece: Piece | undefined): piece is Base => typeof piece === "object" && "before" in piece;
const isUnknown = (piece: Piece | undefined): piece is Extent => typeof piece === "object" && "start" in piece;

/** The pieces of the path that joining these parts gives. */
export function joinedPieces(parts: Piece[][]): Piece[] {
  return parts.flatMap((pieces, index) => (index === 0 ? pieces : ["/", ...pieces]));
}

/** The pieces of a format string whose placeholders get these values. */
export function filledIn(template: string, placeholder: RegExp, values: Extent): Piece[] {
  return template
    .split(placeholder)
    .flatMap((text, index) => (index === 0 ? [text] : [values, text]))
    .filter((piece) => piece !== "");
}

/** Whether a file can build a path to the moved one: it counts from its own folder above it, or spells such a folder's name. */
export function mayLeadTo(move: Relocation, path: string, text: string, anchors: string[] = []): boolean {
  if (isInside(dirname(path), move.from) && anchors.some((anchor) => text.includes(anchor))) return true;
  const isEdge = (offset: number) => offset >= 0 && offset < text.length && "\"'`/".includes(text.charAt(offset));
  // Most such names stand in imports, which go on to some other file.
  const goesOnToIt = (folder: string, end: number) => {
    const written = PLAIN_PATH.exec(text.slice(end, end + LONGEST_EXPRESSION))?.[0] ?? "";
    const way = `/${slashed(folder, move.from)}/`;
    return folder === move.from || way.startsWith(written) || written.startsWith(way);
  };
  return [...ancestors(move.isFolder ? move.from : dirname(move.from), move.root)]
    .filter((folder) => folder !== move.root)
    .some((folder) =>
      wordsIn(text, basename(folder)).some(
        ({ start, end }) => isEdge(start - 1) && isEdge(end) && goesOnToIt(folder, end),
      ),
    );
}

/** The unknown part of a path that may lead to a moved file now and would not afterwards, and why. */
export function lostBy(
  file: PathFile,
  computed: ComputedPath,
  isRewritten: boolean,
): { at: Extent; detail: string } | undefined {
  const { move } = file;
  const pattern = patternOf(file, computed);
  if (!pattern) return undefined;
  const { at, base, fixed, glob, isGuess } = pattern;
  const before = resolve(join(base.before, fixed));
  const after = isRewritten ? move.newPathOf(before) : resolve(join(base.after, fixed));
  const matches = picomatch(glob, { dot: true });
  const takes = (folder: string, path: string) => isInside(folder, path) && matches(slashed(folder, path));
  const keyOf = (folder: string, path: string) => join(slashed(folder, dirname(path)), firstNameOf(path));
  const isListing = LISTERS.some((word) => wordsIn(file.text, word).length > 0);
  for (const path of [...move.files, move.from]) {
    // Tests build source trees of their own under folders that are not known here.
    if (path === file.path || !takes(before, path) || (isGuess && !isData(file, path))) continue;
    const newPath = move.newPathOf(path);
    if (!takes(after, newPath)) return { at, detail: `it would no longer match ${basename(path)}` };
    // A bare unknown part matches whatever is in the folder, which says little of code or under an unknown folder.
    const isVague = glob === "*" && (isGuess || !isData(file, path));
    if (!isListing && !isVague && keyOf(before, path) !== keyOf(after, newPath))
      return { at, detail: `it may be given the old name of ${basename(path)}` };
  }
  return undefined;
}

function isData({ move, code }: PathFile, path: string): boolean {
  return move.before.isFile(path) && !code.tracesImports(path);
}

/** The path as a glob below a folder that exists. Undefined if it has no unknown part, or could be any path. */
function patternOf(file: PathFile, { pieces, isJoined }: ComputedPath) {
  const [head] = pieces;
  const rest = isText(head) ? pieces : pieces.slice(1);
  const at = rest.find(isUnknown);
  if (!at || rest.some(isBase)) return undefined;
  const index = rest.indexOf(at);
  const lead = rest.slice(0, index).filter(isText).join("");
  const fixed = lead.slice(0, lead.lastIndexOf("/") + 1);
  const tail = [lead.slice(fixed.length), ...rest.slice(index)].filter((piece) => piece !== "");
  const glob = tail
    .filter((piece, place) => isText(piece) || !isUnknown(tail[place - 1]))
    .map((piece) => (isText(piece) ? escaped(piece) : "*"))
    .join("");
  // A string that starts with a slash is more often a route, and one without an extension is seldom a path.
  if (isText(head) ? fixed.startsWith("/") : !fixed.startsWith("/")) return undefined;
  if (!isJoined && !isBase(head) && !extname(glob)) return undefined;
  const bases = isBase(head) ? [head] : foldersAbove(file).map((folder) => fixedFolder(file, folder));
  const base = bases.find(({ before }) => file.move.before.has(join(before, fixed)));
  if (!base) return undefined;
  const isAround = isInside(resolve(join(base.before, fixed)), file.path);
  const spellsName = tail.some((piece) => isText(piece) && piece !== "/");
  if (isAround && !(isBase(head) && spellsName)) return undefined;
  return { at, base, fixed, glob, isGuess: isUnknown(head) };
}

function escaped(text: string): string {
  return [...text].map((character) => ("*?[]{}()!\\".includes(character) ? `\\${character}` : character)).join("");
}
