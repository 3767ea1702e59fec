import { extname } from "node:path";
import { hasSameContainer, isSameDeclaration, namesakesIn } from "#analysis/kin/lookups.ts";
import type { UseSearch } from "#analysis/occurrences/rules.ts";
import { type Declared, isLocal, keyOf } from "#analysis/queries/declared.ts";
import { uniqueBy } from "#lsp-client/collections.ts";

/** The same symbol declared again: its overloads, its stub, and what is imported in its place on another system. */
export function twinsOf(search: UseSearch, declared: Declared, files: string[]): Declared[] {
  const { name } = declared.declaration;
  const modules = declared.parents.length === 0 ? alternativesOf(search, declared, files) : [declared.file.path];
  const paths = new Set(modules.flatMap((path) => [path, partnerOf(path)]));
  const holding = files.filter((path) => paths.has(path));
  const twins = namesakesIn(search, holding, name).filter((each) =>
    isLocal(declared)
      ? each.parents.at(-1) === declared.parents.at(-1)
      : hasSameContainer(each, declared) && !isLocal(each),
  );
  return uniqueBy(twins, keyOf).filter((each) => !isSameDeclaration(each, declared));
}

function partnerOf(path: string): string {
  return extname(path) === ".pyi" ? path.slice(0, -1) : `${path}i`;
}

/**
 * The modules that give one variable this name in the branches of an `if` or a `try`:
 * `from ._posix import lock` beside `from ._windows import lock`, or beside a `def lock` to fall back on.
 */
function alternativesOf({ code, client }: UseSearch, { file, declaration: { name } }: Declared, files: string[]) {
  const { sources } = client.service;
  const declarers = ["def", "class"].flatMap((keyword) => sources.mentioning(files, `${keyword} ${name}`));
  const found = new Set([file.path]);
  if (declarers.every((path) => path === file.path || path === partnerOf(file.path))) return [...found];
  for (const path of files) {
    const { declarations = [] } = code.outline(path) ?? {};
    const isInDeclaration = (offset: number) =>
      declarations.some(({ whole }) => whole.start <= offset && offset < whole.end);
    const isIndented = (offset: number) => (sources.read(path)?.document.positionAt(offset).character ?? 0) > 0;
    const origins = (code.links(path)?.imports ?? [])
      .filter(({ names }) => names.some((each) => each.name === name && !each.alias))
      .filter(({ statement: { start } }) => isIndented(start) && !isInDeclaration(start))
      .flatMap((imported) => {
        const resolution = code.resolve(path, imported);
        return Array.isArray(resolution) ? resolution.slice(0, 1) : [];
      });
    if (origins.length > 0 && declarations.some((each) => each.name === name)) origins.push(path);
    if (origins.includes(file.path)) for (const origin of origins) found.add(origin);
  }
  return [...found];
}
