import { basename, extname } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import { isBuildOutput } from "#lsp-client/files/paths.ts";
import { isSecret } from "#lsp-client/files/secrets.ts";
import type { Scope, Workspace } from "../../workspace.ts";
import { isMeantForOthers } from "../names/exports.ts";
import type { Offered } from "./summaries.ts";
import type { Uses } from "./usage.ts";

/** More than fit on a page. Only these are outlined. */
const KEY_FILES = 40;
const KEY_CHARACTERS = 5000;
const MOST_OUTLINED = 120;
const LEAST_ALIKE = 3;
/** In a larger workspace, a part's importers are searched for, and the other files stay unparsed. */
const WHOLLY_READ_FILES = 3000;
/** The words in a path that mark code which only exercises or accompanies the rest. */
const AUXILIARY =
  /(^|[\\/._-])(tests?|specs?|testdata|fixtures?|mocks?|examples?|samples?|bench(es|marks?)?|docs?|vendor|playground|sandbox|scripts)[\\/._-]/i;

export interface KeyFile {
  path: string;
  /** How many other files use it. */
  users: number;
  /** The most used first. */
  declarations: (Offered & { users: number })[];
  /** For a barrel, the number of files whose names it passes on. */
  passesOn: number;
  /** Files that declare the same, apart from their own name. */
  alike: string[];
}

export interface MappedFile {
  path: string;
  /** How much it matters to a reader. Zero for a file that is no source code. */
  weight: number;
}

export interface CodeMap {
  folder: string;
  files: MappedFile[];
  keyFiles: KeyFile[];
}

/** What some files under a folder are, and which of them the workspace depends on most. No server is asked. */
export async function mapOf({ workspace, call, router }: Scope, folder: string, paths: string[]): Promise<CodeMap> {
  const { code, usage } = workspace;
  const isSource = (path: string) => !!code.languageOf(path) && !isBuildOutput(folder, path);
  const sources = paths.filter(isSource);
  const all = code.files();
  const isSmallPart = all.length > WHOLLY_READ_FILES && sources.length < all.length / 2;
  const importers = isSmallPart ? [...sources, ...code.imports.dependents(sources, 1)] : all;
  const { uses, unread } = await usage.tally(call, importers);
  if (unread.length > 0) call.gaps.add({ kind: "unranked", count: unread.length });

  const weightOf = (path: string) =>
    (1 + (uses.get(path)?.files ?? 0)) / (AUXILIARY.test(path.slice(folder.length)) ? 20 : 1);
  const weights = new Map(sources.map((path) => [path, weightOf(path)]));
  // Code that has no parser is not ranked, but its folders are worth a line.
  const served = new Set(
    router.config.servers.flatMap((each) => (each.isLinter || each.secondary ? [] : each.fileTypes)),
  );
  const isUnparsedCode = (path: string) => served.has(extname(path)) && !isBuildOutput(folder, path);
  const files = paths.map((path) => ({
    path,
    weight: weights.get(path) ?? (isUnparsedCode(path) ? weightOf(path) : 0),
  }));
  const ranked = files.filter(({ path }) => weights.has(path)).sort((a, b) => b.weight - a.weight);

  const outlined: KeyFile[] = [];
  const shapes = new Set<string>();
  let characters = 0;
  for (const { path, weight } of ranked.slice(0, MOST_OUTLINED)) {
    // Tests and examples that nothing uses are named with their folders, unless there is nothing else.
    if (shapes.size >= KEY_FILES || characters > KEY_CHARACTERS || (weight < 1 && (ranked[0]?.weight ?? 0) >= 1)) break;
    if (isSecret(path)) continue;
    const file = keyFile(path, usage.offeredBy(path), uses.get(path), passedOnCount(workspace, path));
    if (file.declarations.length + file.passesOn === 0) continue;
    outlined.push(file);
    if (!shapes.has(shapeOf(file))) characters += shortestLengthOf(file, folder);
    shapes.add(shapeOf(file));
  }
  call.footprint.addFiles(outlined.map(({ path }) => path));
  const keyFiles = [...groupBy(outlined, shapeOf).values()].flatMap((same) =>
    same.length >= LEAST_ALIKE ? { ...(same[0] as KeyFile), alike: same.slice(1).map(({ path }) => path) } : same,
  );
  keyFiles.sort((a, b) => weightOf(b.path) - weightOf(a.path));
  return { folder, files, keyFiles };
}

function keyFile(path: string, offered: Offered[], uses: Uses | undefined, passesOn: number): KeyFile {
  const usersOf = ({ names }: Offered) => names.reduce((sum, name) => sum + (uses?.names.get(name) ?? 0), 0);
  const declarations = offered.map((each) => ({ ...each, users: usersOf(each) })).sort((a, b) => b.users - a.users);
  return { path, users: uses?.files ?? 0, declarations, passesOn, alike: [] };
}

/** About what a file takes on the page at the least: its path, three signatures and some more names. */
function shortestLengthOf({ path, declarations }: KeyFile, folder: string): number {
  const parts = declarations
    .slice(0, 9)
    .map(({ name, signature }, index) => (index < 3 ? signature.slice(0, 100) : name));
  return path.length - folder.length + parts.join(", ").length;
}

/** Equal for files that differ only in their own name and their numbers, as `int8.go` and `int16.go` do. */
function shapeOf({ path, declarations }: KeyFile): string {
  const stem = basename(path, extname(path))
    .toLowerCase()
    .replace(/[_\-\d]/g, "");
  const plain = (text: string) => text.toLowerCase().replace(/[_\d]/g, "").replaceAll(stem, "");
  const [only, other] = declarations;
  // That a file's one declaration is named after it makes it like no other.
  if (!other) return only ? `${extname(path)} ${only.signature.replace(/\d+/g, "")}` : path;
  return `${extname(path)} ${declarations.map(({ kind, name }) => plain(kind + name)).sort()}`;
}

/** How many of the workspace's modules a file re-exports from. */
function passedOnCount(workspace: Workspace, path: string): number {
  const rule = workspace.languageOfFile(path)?.reading?.isMeantForOthers;
  const reexports = workspace.usage.reexportsOf(path).filter((each) => rule?.(each, path, true) ?? true);
  const specifiers = new Set(reexports.map(({ specifier }) => specifier));
  if (!rule || specifiers.size === 0) return specifiers.size;
  // Those were read from parts of the text, which do not show what an import stands in.
  const offered = workspace.code.links(path)?.imports.filter((each) => isMeantForOthers(workspace, path, each, true));
  return [...specifiers].filter((specifier) => offered?.some((each) => each.specifier === specifier)).length;
}
