import { statIfExists } from "#lsp-client/files/stamps.ts";
import { type Listed, listOf } from "../index/name-index.ts";
import type { Scope } from "../workspace.ts";
import { withoutLocals } from "./declared.ts";
import { isCopy, wordsInMacros } from "./names/candidates.ts";
import { moduleNames } from "./names/matching.ts";
import { serverOutlines, unparsedFiles, unwrittenSymbols } from "./names/on-servers.ts";

const BUNDLE_BYTES = 1024 * 1024;

export interface FoundSymbol extends Listed {
  path: string;
}

/** The declarations whose qualified name holds `query`, in any case. The closest names come first. */
export async function searchSymbols(scope: Scope, query: string): Promise<FoundSymbol[]> {
  const { workspace, call } = scope;
  const wanted = query.toLowerCase().replaceAll("::", ".");
  const part = wanted.split(".").findLast(Boolean) ?? wanted;
  const fits = ({ path, container, name }: FoundSymbol) =>
    part === wanted ||
    moduleNames(workspace, { path }).some((module) =>
      [...module, container, name].filter(Boolean).join(".").toLowerCase().includes(wanted),
    );
  const paths = [
    ...(await workspace.code.names.mayHoldPart(call, part)),
    ...unparsedFiles(scope, part, { loosely: true }),
  ];
  const inOriginals = await declarationsNamed(
    scope,
    paths.filter((path) => !isCopy(workspace, path)),
    part,
  );
  // A folder named `build` may hold sources too, but what a bundle repeats is left out.
  const known = new Set(inOriginals.map(({ name }) => name));
  const mayBeSource = (path: string) =>
    isCopy(workspace, path) && !workspace.disk.isIgnored(path) && (statIfExists(path)?.size ?? 0) < BUNDLE_BYTES;
  const inCopies = (await declarationsNamed(scope, paths.filter(mayBeSource), part)).filter(
    ({ name }) => !known.has(name),
  );

  const rank = ({ name }: FoundSymbol) =>
    name.toLowerCase() === part ? 0 : name.toLowerCase().startsWith(part) ? 1 : 2;
  return [...inOriginals, ...inCopies]
    .filter(fits)
    .map((symbol) => ({ symbol, rank: rank(symbol) }))
    .sort((a, b) => a.rank - b.rank || comparePaths(a.symbol.path, b.symbol.path))
    .map(({ symbol }) => symbol);
}

function comparePaths(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Those whose own name holds `part`, which is in lower case. */
async function declarationsNamed(scope: Scope, paths: string[], part: string): Promise<FoundSymbol[]> {
  const { workspace, call } = scope;
  const { code, sources } = workspace;
  const isWanted = (name: string) => name.toLowerCase().includes(part);
  const parsed = await code.names.namesIn(call, paths, part);
  const holding = (files: typeof parsed) =>
    sources.mentioning(
      files.map(({ path }) => path),
      part,
      { loosely: true },
    );

  const unsure = [
    ...holding(parsed.filter(({ isClean }) => !isClean)),
    ...paths.filter((path) => !code.languageOf(path)),
  ];
  const outlined = (await serverOutlines(scope, unsure, part, { exact: false })).map(
    ({ path, declarations, source }) => ({
      path,
      ...listOf(withoutLocals(declarations), source.document),
    }),
  );
  const replaced = new Set(outlined.map(({ path }) => path));
  const found = [...parsed.filter(({ path }) => !replaced.has(path)), ...outlined].flatMap(({ path, listed }) =>
    listed.filter(({ name }) => isWanted(name)).map((each) => ({ ...each, path })),
  );

  const known = new Set(found.map(({ name }) => name));
  const withMacros = holding(parsed.filter(({ hasMacros }) => hasMacros)).filter((path) =>
    wordsInMacros(workspace, path).some((word) => isWanted(word) && !known.has(word)),
  );
  const made = (await unwrittenSymbols(scope, withMacros, part, { exact: false })).flatMap(({ file, declaration }) =>
    listOf([declaration], file.source.document)
      .listed.filter(({ name }) => isWanted(name))
      .map((each) => ({ ...each, path: file.path })),
  );
  return [...found, ...made];
}
