import { basename, dirname, extname, join, resolve } from "node:path";
import { visit } from "jsonc-parser/lib/esm/main.js";
import {
  doubted,
  fixedFolder,
  isDotted,
  ownFolder,
  pathOrGlob,
  slashed,
  textAt,
} from "#analysis/changes/paths/notations.ts";
import type { Base, Outcome, PathFile, PathRules, WrittenPath } from "#analysis/changes/paths/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { stemOf } from "./modules-keys.ts";
import { followSpecifier } from "./paths-specifiers.ts";

const ENTRY_FIELDS = ["main", "module", "types", "typings", "browser", "source", "svelte", "bin", "exports", "imports"];
const PATH_FIELDS = ["files", "workspaces", "directories", "man", "sideEffects", "style", "typesVersions"];
const PROSE_FIELDS = ["name", "description", "keywords", "homepage", "author", "license", "type"];
const CONFIG_FIELDS = ["files", "include", "exclude", "extends", "references"];
const CONFIG_OPTIONS = ["baseUrl", "rootDir", "rootDirs", "typeRoots", "outDir", "declarationDir"];
const DENO_MANIFESTS = ["jsr.json", "jsr.jsonc", "deno.json", "deno.jsonc"];
const DENO_FIELDS = ["exports", "workspace", "importMap", "include", "exclude"];
const RUNNERS = ["run", "task", "deno", "npm", "yarn", "pnpm", "bun", "npx", "&&", "||", ";", "|"];
const SOURCE_EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs"];

interface Value extends Extent {
  keys: (string | number)[];
}

/** The manifests of npm, JSR and Deno, and the compiler's configurations under any name. Other JSON is left to the text search. */
export const manifestPaths: PathRules = {
  fileTypes: [".json", ".jsonc"],
  needsNoServer: true,
  paths(file) {
    const name = basename(file.path);
    if (name === "package.json") return valuesOf(file).flatMap((value) => inPackage(file, value));
    if (DENO_MANIFESTS.includes(name)) return valuesOf(file).flatMap((value) => inDenoManifest(file, value));
    return /^[jt]sconfig\b/.test(name) ? inConfig(file, valuesOf(file)) : [];
  },
};

function valuesOf({ text }: PathFile): Value[] {
  const values: Value[] = [];
  visit(text, {
    onLiteralValue(value, offset, length, _line, _character, keysOf) {
      if (typeof value === "string") values.push({ start: offset + 1, end: offset + length - 1, keys: keysOf() });
    },
  });
  return values;
}

function inConfig(file: PathFile, values: Value[]): WrittenPath[] {
  const baseUrl = values.find(({ keys }) => keys.join() === "compilerOptions,baseUrl");
  const base = baseUrl ? fixedFolder(file, resolve(dirname(file.path), textAt(file, baseUrl))) : ownFolder(file);
  return values.flatMap((value) => {
    const [field = "", option = ""] = value.keys.map(String);
    if (field === "compilerOptions" && option === "paths") return entry(file, value, base);
    const isPath = field === "compilerOptions" ? CONFIG_OPTIONS.includes(option) : CONFIG_FIELDS.includes(field);
    return isPath || isDotted(textAt(file, value)) ? entry(file, value, ownFolder(file)) : [];
  });
}

function inPackage(file: PathFile, value: Value): WrittenPath[] {
  const [field, written] = [String(value.keys[0]), textAt(file, value)];
  if (field === "scripts") return inCommand(file, value);
  if (ENTRY_FIELDS.includes(field)) return [entry(file, value, ownFolder(file))];
  const prefix = ["file:", "link:", "portal:", "<rootDir>/"].find((each) => written.startsWith(each));
  if (prefix) return [pathOrGlob(file, { start: value.start + prefix.length, end: value.end })];
  const isPath = PATH_FIELDS.includes(field) || (!PROSE_FIELDS.includes(field) && looksLikePath(written));
  return isPath && !written.startsWith("/") ? [pathOrGlob(file, value)] : [];
}

/** `publish`, `lint`, `fmt` and `test` each have an `include` and an `exclude`. An import map's own paths start with a dot. */
function inDenoManifest(file: PathFile, value: Value): WrittenPath[] {
  const [field, inner] = value.keys.map(String);
  if (field === "tasks") return value.keys.length === 2 || value.keys[2] === "command" ? inCommand(file, value) : [];
  const isPath = DENO_FIELDS.includes(field ?? "") || inner === "include" || inner === "exclude";
  return isPath || isDotted(textAt(file, value)) ? [pathOrGlob(file, value)] : [];
}

const looksLikePath = (written: string) => written.includes("/") || extname(written) !== "";

/** A path that may leave out its extension, or name what a build makes of a source file. */
function entry(file: PathFile, at: Extent, base: Base): WrittenPath {
  const plain = pathOrGlob(file, at, [base]);
  const written = textAt(file, plain);
  const follow = () => {
    const place = resolve(base.before, written);
    const isOwn = file.move.before.has(place) && !file.move.isIgnored(place);
    if (isOwn || plain.end < at.end) return plain.follow();
    return followBuilt(file, written) ?? plain.follow() ?? followAsImport(file, written, base);
  };
  return { ...plain, follow };
}

function followAsImport(file: PathFile, written: string, { before, after }: Base): Outcome | undefined {
  const seen = { ...file, path: join(before, "package.json"), newPath: join(after, "package.json") };
  const outcome = followSpecifier(seen, isDotted(written) ? written : `./${written}`);
  return isDotted(written) ? outcome : outcome && { text: outcome.text?.replace(/^\.\//, "") };
}

/** `dist/cli.js` is most likely built from `src/cli.ts`, but only the build's configuration decides. */
function followBuilt({ path, move }: PathFile, written: string): Outcome | undefined {
  const sources = join(dirname(path), "src");
  const parts = stemOf(written).split("/");
  for (let kept = 1; kept < parts.length; kept++) {
    const stem = join(sources, ...parts.slice(kept));
    const source = SOURCE_EXTENSIONS.map((extension) => stem + extension).find(move.before.isFile);
    if (!source || parts[kept - 1] === "." || parts[kept - 1] === "src") continue;
    const moved = move.newPathOf(source);
    const top = move.newPathOf(sources);
    const spelled =
      [...parts.slice(0, kept), slashed(top, stemOf(moved))].join("/") + written.slice(stemOf(written).length);
    return { text: isInside(top, moved) ? spelled : undefined, doubt: `it may be built from ${basename(source)}` };
  }
  return undefined;
}

/** The words of a shell command. One without a slash or an extension may as well be a subcommand. */
function inCommand(file: PathFile, at: Extent): WrittenPath[] {
  const words = [...textAt(file, at).matchAll(/[^\s"'=\\;]+/g)];
  const changesFolder = words.some(([word]) => ["cd", "--cwd", "--prefix", "-C"].includes(word));
  return words.flatMap(({ 0: word, index }, position) => {
    const isCommand = position === 0 || RUNNERS.includes(words[position - 1]?.[0] ?? "");
    if (word.startsWith("/") || word === "." || (isCommand && !looksLikePath(word))) return [];
    const path = entry(file, { start: at.start + index, end: at.start + index + word.length }, ownFolder(file));
    const plain = looksLikePath(word) ? path : pathOrGlob(file, path);
    const doubt = changesFolder || !looksLikePath(word) ? "a word of a command" : undefined;
    return { ...plain, follow: () => doubted(plain.follow(), doubt) };
  });
}
