import { isBuildOutput } from "#lsp-client/files/paths.ts";
import { longestWord } from "../../index/name-index.ts";
import type { Scope, Workspace } from "../../workspace.ts";
import { type Declared, declaredIn } from "../declared.ts";
import { parsedFile } from "../outline.ts";
import { declares, moduleNames } from "./matching.ts";
import { isNamed, type Segment, splitName } from "./selector.ts";

const MOST_MODULES = 1000;

export interface Candidates {
  declared: Declared[];
  /** Files that hold the name and have syntax errors. What the parser recovered of them is in `declared`. */
  unclean: string[];
  /** Files in which a macro gets the name, and may declare it. */
  withMacros: string[];
}

/** A build's copy of the sources declares everything again. */
export function isCopy({ disk, root }: Workspace, path: string): boolean {
  return isBuildOutput(root, path) || disk.isIgnored(path);
}

/** The files with a parser that may declare the last segment inside the one before it. */
export function filesFor({ workspace }: Scope, segments: Segment[]): string[] {
  const { names } = workspace.code;
  const [last, outer] = [segments.at(-1), segments.at(-2)];
  const files = last ? names.holding(last.name) : [];
  if (!outer || files.length === 0) return files;
  const withOuter = new Set(names.holding(outer.name));
  const isInModule = (path: string) =>
    moduleNames(workspace, { path }).some((parts) => isNamed(outer, parts.at(-1) ?? ""));
  // Naming each file's module is slow for a name that is everywhere. `NamePaths` finds a module that no path spells.
  const mayBeInModule = (path: string) =>
    files.length <= MOST_MODULES || path.includes(outer.name, workspace.root.length);
  return files.filter((path) => withOuter.has(path) || (mayBeInModule(path) && isInModule(path)));
}

/** What the parsers find in `paths` under a segment's name. */
export async function candidatesIn({ workspace, call }: Scope, paths: string[], segment: Segment): Promise<Candidates> {
  const { code } = workspace;
  const word = longestWord(segment.name);
  const files = await code.names.namesNear(call, paths, segment.name, (path) => !!code.languageOf(path)?.dotMeansUse);
  const mayBeNamed = (name: string) =>
    isNamed(segment, name) || (name.endsWith(segment.name) && splitName(name).at(-1) === segment.name);
  const declared = files
    .filter(({ listed }) => listed.some(({ name }) => mayBeNamed(name)))
    .flatMap(({ path }) => parsedFile(workspace, path) ?? [])
    .flatMap((file) => declaredIn(file, (declaration) => declares(declaration, segment)));
  return {
    declared,
    unclean: files.filter(({ isClean }) => !isClean).map(({ path }) => path),
    withMacros: files
      .filter(({ path, hasMacros }) => hasMacros && wordsInMacros(workspace, path).includes(word))
      .map(({ path }) => path),
  };
}

/** The words that a file gives to macros which may make declarations of them. */
export function wordsInMacros({ code, sources }: Workspace, path: string): string[] {
  const text = sources.read(path)?.text ?? "";
  return (code.outline(path)?.macros ?? []).flatMap(
    ({ start, end }) => text.slice(start, end).match(/[\p{ID_Continue}$]+/gu) ?? [],
  );
}
