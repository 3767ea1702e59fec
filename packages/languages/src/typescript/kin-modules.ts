// The declarations that JavaScript's module systems tie to a name.
import { existsSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Moved } from "#analysis/changes/paths/relocation.ts";
import { folderWith } from "#analysis/impact/test-paths.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { containerOf, namesakesIn, spanIn, toKin } from "#analysis/kin/lookups.ts";
import type { Kin, UseSearch } from "#analysis/occurrences/rules.ts";
import { type Declared, holds, isLocal } from "#analysis/queries/declared.ts";
import type { Extent, Import, Name } from "#analysis/syntax/facts.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { type Place, startOf } from "#lsp-client/protocol/places.ts";
import { readScriptFacts } from "./kin-facts.ts";

const DECLARATION_TYPES = { ".js": ".d.ts", ".jsx": ".d.ts", ".mjs": ".d.mts", ".cjs": ".d.cts" };
/** Where frameworks declare what they import by themselves, in folders that git ignores. */
const GENERATED_GLOBALS = [
  ".nuxt/imports.d.ts",
  ".nuxt/types/imports.d.ts",
  ".nuxt/types/nitro-imports.d.ts",
  ".nitro/types/nitro-imports.d.ts",
  ".wxt/types/imports.d.ts",
];

/** Such a file points at the sources, unlike the typings that a build makes of them. */
export const declaresAutoImports = (path: string): boolean => path.endsWith("imports.d.ts");

/** The `.d.ts` beside a script goes where the script goes. */
export function typingsMoves({ from, to }: Moved): Moved[] {
  const typingsOf = (path: string) => (extname(path) in DECLARATION_TYPES ? partnersOf(path)[0] : undefined);
  const [typings, moved] = [typingsOf(from), typingsOf(to)];
  return typings && moved && existsSync(typings) ? [{ from: typings, to: moved }] : [];
}

function partnersOf(path: string): string[] {
  return Object.entries(DECLARATION_TYPES).flatMap(([script, typings]) => {
    if (path.endsWith(typings)) return path.slice(0, -typings.length) + script;
    return path.endsWith(script) ? path.slice(0, -script.length) + typings : [];
  });
}

/** The files that an import leads to, with the script that runs where it leads to typings. */
export function modulesOf(code: CodeIndex, path: string, imported: Import | undefined): string[] {
  const resolution = imported && code.resolve(path, imported);
  return Array.isArray(resolution) ? resolution.flatMap((file) => [file, ...partnersOf(file)]) : [];
}

/** The same declaration in the `.d.ts` beside a module, or in the module beside a `.d.ts`. */
export function typingTwins(search: UseSearch, declared: Declared): Kin[] {
  if (isLocal(declared)) return [];
  const twins = inPartners(search, declared).filter((each) => typeOf(each) === typeOf(declared));
  if (twins.length > 0) return toKin("twin", twins);
  // The only method of its name on each side is the same method, whatever the types are called.
  const candidates = unmatchedInPartners(search, declared);
  const own = namesakesIn(search, [declared.file.path]).filter((each) => !isLocal(each) && typeOf(each));
  const isOneMethod = (members: Declared[]) =>
    new Set(members.map(typeOf)).size === 1 && members.every(({ declaration }) => declaration.role === "callable");
  return isOneMethod(candidates) && isOneMethod(own) ? toKin("twin", candidates) : [];
}

/** The members of its name, in the file beside its own, whose type has another name. Typings may describe it by one of them. */
export function unmatchedInPartners(search: UseSearch, declared: Declared): Declared[] {
  const members = typeOf(declared) && !isLocal(declared) ? inPartners(search, declared).filter(typeOf) : [];
  if (members.length === 0 || members.some((each) => typeOf(each) === typeOf(declared))) return [];
  const matched = new Set(namesakesIn(search, [declared.file.path]).map(typeOf));
  return members.filter((each) => !matched.has(typeOf(each)));
}

/**
 * Its namesakes across the divide between a package's scripts and the typings that stand beside none of them, as
 * `types/index.d.ts` does. Only the name ties the two.
 */
export function inPackageTypings(search: UseSearch, declared: Declared): Declared[] {
  const { code, client, files } = search;
  const isScript = (path: string) => extname(path) in DECLARATION_TYPES;
  const isLoneTypings = (path: string) =>
    Object.values(DECLARATION_TYPES).some((ending) => path.endsWith(ending)) &&
    !partnersOf(path).some(existsSync) &&
    code.links(path)?.isGlobal === false;
  const packageOf = (path: string) => folderWith(client.service.disk.root, path, ["package.json"]);
  const { path } = declared.file;
  const isOpposite = isScript(path) ? isLoneTypings : isLoneTypings(path) && isScript;
  const isOffered = (each: Declared) => !isLocal(each) && (!!typeOf(each) || each.declaration.isExported);
  if (!isOpposite || !isOffered(declared)) return [];
  const others = files.filter((other) => isOpposite(other) && packageOf(other) === packageOf(path));
  return namesakesIn(search, others).filter((each) => isOffered(each) && typeOf(each) === typeOf(declared));
}

function inPartners(search: UseSearch, { file }: Declared): Declared[] {
  const holding = partnersOf(file.path).filter((partner) => search.files.includes(partner));
  return namesakesIn(search, holding).filter((each) => !isLocal(each));
}

/** Typings wrap a CommonJS module's names in a namespace. */
function typeOf(declared: Declared): string {
  return containerOf({ ...declared, parents: declared.parents.filter(({ role }) => role !== "namespace") }).join(".");
}

/**
 * A CommonJS export of the same name as its variable, each `const { name } = require()` of it, and so on through the
 * modules that export it again. TypeScript takes each of these for a symbol of its own.
 */
export function commonJsTwins(search: UseSearch, path: string, at: number, visited: string[] = []): Kin[] {
  const { code, client, name } = search;
  const exportsOf = (file: string) => {
    const isCommonJs = client.service.sources.read(file)?.text.includes("exports");
    const all = isCommonJs ? code.derived(file, readScriptFacts)?.exports : undefined;
    return all?.filter(({ exported }) => exported.name === name) ?? [];
  };
  const requiresIn = (file: string) => {
    const text = client.service.sources.read(file)?.text ?? "";
    return (text.includes("require(") ? (code.links(file)?.imports ?? []) : [])
      .filter((imported) => text.slice(0, imported.at.start - 1).endsWith("require("))
      .flatMap((imported) => imported.names.filter((each) => each.name === name).map((taken) => ({ imported, taken })));
  };
  const variablesOf = (file: string) =>
    namesakesIn(search, [file]).filter(({ parents, declaration }) => parents.length === 0 && !declaration.owner);
  const passesOn = (file: string) => exportsOf(file).filter(({ local }) => local === name);

  const isShorthand = (file: string, { at }: Name) =>
    !!code.derived(file, readScriptFacts)?.moduleShorthands.has(at.start);

  // From a `require`, or an export that passes one on, start again where the name comes from.
  const isPassedOn = passesOn(path).some(({ exported }) => holds(exported.at, at));
  for (const { imported, taken } of requiresIn(path)) {
    if (!holds(taken.at, at) && !(isPassedOn && isShorthand(path, taken))) continue;
    const origin = modulesOf(code, path, imported).find((file) => exportsOf(file).length > 0);
    const [entry] = origin && !visited.includes(origin) ? exportsOf(origin) : [];
    if (origin && entry) return commonJsTwins(search, origin, entry.exported.at.start, [...visited, path]);
  }

  const own = exportsOf(path).filter(({ exported }) => holds(exported.at, at));
  const isVariable = own.length === 0 && variablesOf(path).some(({ declaration }) => declaration.at.start === at);
  const entries = isVariable || own.some(({ local }) => local === name) ? passesOn(path) : own;
  if (entries.length === 0) return [];

  const places: [string, Extent][] = entries.map(({ exported }) => [path, exported.at]);
  if (entries.some(({ local }) => local === name)) {
    places.push(...variablesOf(path).map(({ declaration }): [string, Extent] => [path, declaration.at]));
  }
  const modules = [path];
  const requires = search.files
    .filter((file) => code.languageOf(file)?.modules === code.languageOf(path)?.modules)
    .flatMap((file) => requiresIn(file).map((each) => ({ file, ...each })));
  for (const module of modules) {
    for (const { file, imported, taken } of requires) {
      if (!modulesOf(code, file, imported).includes(module)) continue;
      places.push([file, taken.at]);
      const onward = isShorthand(file, taken) ? passesOn(file) : [];
      places.push(...onward.map(({ exported }): [string, Extent] => [file, exported.at]));
      if (onward.length > 0 && !modules.includes(file)) modules.push(file);
    }
  }
  return places.flatMap(([file, extent]) => twinAt(search, file, extent));
}

/** The globals that stand for an export: `const name: typeof import("./module").name`, as auto-imports declare them. */
export function autoImportTwins(search: UseSearch, { file, declaration, parents }: Declared): Kin[] {
  const { code, client, name } = search;
  const { disk, sources } = client.service;
  const originsOf = (global: Declared) => {
    const { path } = global.file;
    const imports = code.links(path)?.imports.filter(({ at }) => holds(global.declaration.whole, at.start)) ?? [];
    const type = global.file.source.text.slice(global.declaration.at.end, global.declaration.whole.end);
    const isAlias = [`).${name}`, `)['${name}']`, `)["${name}"]`].some((end) => type.includes(end));
    return isAlias
      ? imports
          .map((imported) => code.resolve(path, imported))
          .filter(Array.isArray)
          .flat()
      : [];
  };
  if (file.path.endsWith(".d.ts")) {
    const origins = namesakesIn(search, originsOf({ file, declaration, parents }));
    return toKin(
      "twin",
      origins.filter((each) => each.parents.length === 0),
    );
  }
  if (parents.length > 0 || !declaration.isExported) return [];
  const generated = [...ancestors(dirname(file.path), disk.root)]
    .flatMap((folder) => GENERATED_GLOBALS.map((path) => join(folder, path)))
    .filter((path) => sources.read(path)?.text.includes(name));
  const listed = disk.files({ key: "auto-imports", accepts: declaresAutoImports });
  const globals = namesakesIn(search, [...generated, ...sources.mentioning(listed, name)]);
  const isOurs = (global: Declared) =>
    originsOf(global).some((origin) => origin === file.path || code.importedFiles(origin).includes(file.path));
  return toKin("twin", globals.filter(isOurs));
}

function twinAt(search: UseSearch, path: string, at: Extent): Kin[] {
  const span = spanIn(search, path, at);
  return span ? [{ ...startOf(span), relation: "twin" }] : [];
}

/** The export that `words.name` reads, where `words` is a required module. TypeScript 7.1 misses some of them. */
export function exportReadAt(search: UseSearch, path: string, offset: number): Place | undefined {
  const { code, client, name } = search;
  if (!client.service.sources.read(path)?.text.includes("require(")) return undefined;
  const specifier = code.derived(path, readScriptFacts)?.requiredFrom.get(offset);
  const imported = code.links(path)?.imports.find(({ at }) => at.start === specifier);
  const [place] = modulesOf(code, path, imported).flatMap((file) => {
    const entry = code.derived(file, readScriptFacts)?.exports.find(({ exported }) => exported.name === name);
    return entry ? twinAt(search, file, entry.exported.at) : [];
  });
  return place;
}

/** Whether the shorthand at this offset is a CommonJS export, or takes one from a module of the project. */
export function isCommonJsShorthand(code: CodeIndex, path: string, offset: number): boolean {
  if (!code.derived(path, readScriptFacts)?.moduleShorthands.has(offset)) return false;
  for (const imported of code.links(path)?.imports ?? []) {
    const taken = imported.names.find(({ at }) => at.start === offset);
    if (!taken) continue;
    const exports = modulesOf(code, path, imported).flatMap(
      (file) => code.derived(file, readScriptFacts)?.exports ?? [],
    );
    return exports.some(({ exported }) => exported.name === taken.name);
  }
  return true;
}
