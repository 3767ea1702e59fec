import { basename, dirname, extname, join, resolve } from "node:path";
import { fixedFolder, foldersAbove, isDotted, slashed, spellLike, textAt } from "#analysis/changes/paths/notations.ts";
import type { Layout } from "#analysis/changes/paths/relocation.ts";
import type { Base, Outcome, PathFile, WrittenPath } from "#analysis/changes/paths/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { stemOf, withoutQuery } from "./modules-keys.ts";

/** The aliases that Vite's and Vue's templates, Nuxt and SvelteKit set up outside any `tsconfig.json` of the project. */
const USUAL_ALIASES: Record<string, string[]> = {
  "@/": ["src", "app", "."],
  "~/": ["src", "app", "."],
  "$lib/": ["src/lib"],
  "/": [".", "public"],
};
const DECLARATION = /\.d(\.\w+)?\.([cm]?)ts$/;

/** The folder of the file's package. */
export function packageFolderOf(file: PathFile): string {
  const { move } = file;
  return foldersAbove(file).find((folder) => move.before.isFile(join(folder, "package.json"))) ?? move.root;
}

/** The folders that a URL starting with `/` may count from. */
export function servedFolders(file: PathFile): Base[] {
  const folders = foldersAbove(file).flatMap((folder) => [folder, join(folder, "public"), join(folder, "static")]);
  return folders.map((folder) => fixedFolder(file, folder));
}

/** A module's specifier. A bundler's `?raw` after it stays as it is. */
export function specifierAt(file: PathFile, at: Extent): WrittenPath {
  const written = withoutQuery(textAt(file, at));
  return { start: at.start, end: at.start + written.length, follow: () => followSpecifier(file, written) };
}

export function followSpecifier(file: PathFile, written: string): Outcome | undefined {
  const { move, path, newPath } = file;
  const target = targetOf(file, move.before, path, written);
  const leadsTo = (specifier: string) => targetOf(file, move.after, newPath, specifier);
  const place = isDotted(written) ? move.newPathOf(resolve(dirname(path), written)) : undefined;
  const samePlace = place && spellLike(written, dirname(newPath), place);
  if (!target) {
    // What is not there yet, such as generated code, is looked for where it was. A move that mends the import keeps it.
    const isKept = resolve(dirname(newPath), written) === place || leadsTo(written);
    return samePlace && !isKept ? { text: samePlace } : undefined;
  }
  const wanted = move.newPathOf(target);
  const isInPlace = wanted === target && path === newPath;
  if (isInPlace && !move.files.some((moved) => mayHide(move.newPathOf(moved), target))) return { text: written };
  if (leadsTo(written) === wanted) return { text: written };
  const endings = endingsFor(written, target, wanted);
  const aliased = place ? [] : endings.flatMap((ending) => underSamePrefix(written, target, ending));
  const relative = endings.map((ending) => spellLike("./", dirname(newPath), ending).replace(/(?<!^\.)\/$/, ""));
  return {
    text: [...(samePlace ? [samePlace] : []), ...aliased, ...relative].find((each) => leadsTo(each) === wanted),
  };
}

/** `a.ts` takes the imports of `a.js` and of `a/index.ts`. */
function mayHide(newcomer: string, target: string): boolean {
  return target.startsWith(stemOf(newcomer));
}

/** The file that runs. The compiler reads the declarations beside it instead. */
function targetOf(file: PathFile, layout: Layout, from: string, specifier: string): string | undefined {
  // Only a script's path has the family's resolver, and a style sheet or a manifest resolves as one beside it would.
  const script = join(dirname(from), "script.ts");
  const resolved = (written: string) => layout.resolve(script, written)[0];
  const [prefix = "", folders = []] = Object.entries(USUAL_ALIASES).find(([each]) => specifier.startsWith(each)) ?? [];
  const usual = () => {
    const top = layout === file.move.after ? file.move.newPathOf(packageFolderOf(file)) : packageFolderOf(file);
    const places = folders.map((folder) => join(top, folder, specifier.slice(prefix.length)));
    return places.map((place) => resolved(`./${slashed(dirname(from), place)}`)).find(Boolean);
  };
  const found = resolved(specifier) ?? (prefix ? usual() : undefined);
  const [, asset, flavour] = DECLARATION.exec(found ?? "") ?? [];
  if (!found || flavour === undefined) return found;
  const stem = found.replace(DECLARATION, "");
  return [stem + (asset ?? `.${flavour}js`), stem].find(layout.isFile) ?? found;
}

/** The paths by which an import may name `wanted`, starting with the style in which `written` names `target`. */
function endingsFor(written: string, target: string, wanted: string): string[] {
  const bare = (path: string) =>
    stemOf(path) === path ? path.slice(0, path.length - extname(path).length) : stemOf(path);
  const compiled = wanted.replace(/(\.d)?\.([cm]?)tsx?$/, ".$2js");
  const folder = basename(bare(wanted)) === "index" ? [dirname(wanted)] : [];
  const name = basename(written);
  if (name === basename(target)) return /\.[cm]?jsx?$/.test(name) ? [compiled, wanted] : [wanted, compiled];
  if (name === basename(bare(target))) return [bare(wanted), compiled, wanted];
  if (stemOf(name) === basename(bare(target))) return [bare(wanted) + extname(name), compiled, wanted];
  return [...folder, bare(wanted), compiled, wanted];
}

/** `@/ui/button` for `src/ui/button.ts` shows that `@` stands for `src`, and so how to write another path in `src`. */
export function underSamePrefix(written: string, target: string, ending: string): string[] {
  const parts = written.split("/");
  const isFolder = basename(stemOf(target)) === "index" && stemOf(parts.at(-1) ?? "") !== "index";
  const spellings: string[] = [];
  let folder = isFolder ? dirname(target) : target;
  do {
    parts.pop();
    folder = dirname(folder);
    if (isInside(folder, ending)) spellings.push([...parts, slashed(folder, ending)].join("/").replace(/\/$/, ""));
  } while (parts.length > 0 && parts.at(-1) === basename(folder));
  return spellings;
}
