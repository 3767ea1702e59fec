import { basename, dirname, join, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import type { Extent } from "../../syntax/facts.ts";
import type { Base, Outcome, PathFile, WrittenPath } from "./rules.ts";

const GLOB_CHARACTERS = /[*?[{]/;

export const textAt = ({ text }: PathFile, { start, end }: Extent): string => text.slice(start, end);

export const slashed = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, "/");

export const isDotted = (written: string): boolean => /^\.\.?(\/|$)/.test(written);

export function ownFolder({ path, newPath }: PathFile): Base {
  return { before: dirname(path), after: dirname(newPath) };
}

/** A folder that does not depend on where the file is. */
export function fixedFolder({ move }: PathFile, folder: string): Base {
  return { before: folder, after: move.newPathOf(folder) };
}

/** The file's folder and those above it in the workspace, nearest first. */
export function foldersAbove({ path, move }: PathFile): string[] {
  return [...ancestors(dirname(path), move.root)];
}

/** The way from `folder` to `path`, with the leading `./` or `/` and the final `/` that `model` has. */
export function spellLike(model: string, folder: string, path: string): string {
  const way = slashed(folder, path);
  const lead = model.startsWith("/") ? "/" : isDotted(model) && !isDotted(way) ? "./" : "";
  const spelled = way ? lead + way : lead === "/" ? lead : ".";
  return model.endsWith("/") && !spelled.endsWith("/") ? `${spelled}/` : spelled;
}

/** Follows a plain path from the first of `bases` in which it exists. One that starts with `/` cannot leave its base. */
export function followPath({ move }: PathFile, written: string, bases: Base[]): Outcome | undefined {
  const base = bases.find(({ before }) => move.before.has(resolve(join(before, written))));
  if (!base) return undefined;
  const wanted = move.newPathOf(resolve(join(base.before, written)));
  if (resolve(join(base.after, written)) === wanted) return { text: written };
  if (!written.startsWith("/")) return { text: spellLike(written, base.after, wanted) };
  const served = [base, ...bases].filter(({ after }) => isInside(after, wanted));
  const [innermost] = served.sort((one, other) => other.after.length - one.after.length);
  return { text: innermost && spellLike(written, innermost.after, wanted) };
}

/** A path or a glob in a manifest. Of a glob, only the folders before the first wildcard are followed. */
export function pathOrGlob(file: PathFile, at: Extent, bases: Base[] = [ownFolder(file)]): WrittenPath {
  const start = at.start + (file.text[at.start] === "!" ? 1 : 0);
  const written = textAt(file, { start, end: at.end });
  const isPlain =
    !GLOB_CHARACTERS.test(written) || bases.some(({ before }) => file.move.before.has(join(before, written)));
  const fixed = isPlain ? written : fixedPartOf(written);
  return { start, end: start + fixed.length, follow: () => (fixed ? followPath(file, fixed, bases) : undefined) };
}

/** A glob by which a program loads files. A moved file that drops out of it is a possible use. */
export function loadingGlob(file: PathFile, at: Extent, bases: Base[], glob = textAt(file, at)): WrittenPath {
  const { move } = file;
  const fixed = fixedPartOf(glob);
  const follow = (): Outcome | undefined => {
    const base = bases.find(({ before }) => move.before.has(join(before, fixed)));
    const outcome = followPath(file, fixed || "./", bases);
    if (!base || !outcome) return undefined;
    const folder = resolve(join(base.before, fixed));
    const matches = picomatch(glob.slice(fixed.length) || "**");
    const takes = (from: string, path: string) => isInside(from, path) && matches(slashed(from, path));
    const lost = move.files.find(
      (path) => path !== file.path && takes(folder, path) && !takes(move.newPathOf(folder), move.newPathOf(path)),
    );
    if (lost) return { text: undefined, doubt: `it would no longer match ${basename(lost)}` };
    return !fixed && outcome.text === "./" ? { text: "" } : outcome;
  };
  return { start: at.start, end: at.start + fixed.length, isPattern: true, follow };
}

export const isGlob = (written: string): boolean => GLOB_CHARACTERS.test(written);

function fixedPartOf(glob: string): string {
  return glob.slice(0, glob.lastIndexOf("/", glob.search(GLOB_CHARACTERS)) + 1);
}

export function doubted(outcome: Outcome | undefined, doubt: string | undefined): Outcome | undefined {
  return outcome && { ...outcome, doubt: outcome.doubt ?? doubt };
}

/** A path that code builds from its own file's place: a folder, and the string literals that are joined to it. */
export interface Anchored extends Base {
  literals: Extent[];
}

export function parentOf(base: Base): Anchored {
  return { before: dirname(base.before), after: dirname(base.after), literals: [] };
}

/** The place that it names, for an expression that builds on it. Its own literals are rewritten where they stand. */
export function settled(file: PathFile, anchored: Anchored): Anchored {
  if (anchored.literals.length === 0) return anchored;
  const place = resolve(join(anchored.before, ...anchored.literals.map((at) => textAt(file, at))));
  return { ...fixedFolder(file, place), literals: [] };
}

/** `whole` is the expression. Several literals are rewritten as one stretch, with the separator that they have. */
export function anchoredPath(file: PathFile, anchored: Anchored, whole: Extent): WrittenPath {
  const { move } = file;
  const { literals, before, after } = anchored;
  const [first, second] = literals;
  if (!first) {
    const isKept = after === move.newPathOf(before);
    const doubt = "it counts from this file's folder";
    return { ...whole, follow: () => (isKept ? undefined : { text: undefined, doubt }) };
  }
  const at = { start: first.start, end: (literals.at(-1) ?? first).end };
  const follow = (): Outcome | undefined => {
    const parts = literals.map((literal) => textAt(file, literal));
    const wanted = move.newPathOf(resolve(join(before, ...parts)));
    if (resolve(join(after, ...parts)) === wanted) return { text: textAt(file, at) };
    const spelled = spellLike(parts.join("/"), after, wanted);
    const [opening, closing] = [file.text[at.start - 1], file.text[at.end]];
    if (opening !== closing) return { text: undefined };
    const separator = second && file.text.slice(first.end, second.start);
    const isUniform = separator && separator.at(0) === separator.at(-1) && !parts.some((part) => part.includes("/"));
    return { text: isUniform ? spelled.split("/").join(separator) : spelled };
  };
  return { ...at, follow };
}
