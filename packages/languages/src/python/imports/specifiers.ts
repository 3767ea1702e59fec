import { basename, dirname } from "node:path";
import { firstAnswer } from "#analysis/imports/layout.ts";
import type { ImportingFile, WrittenBinding } from "#analysis/imports/rules.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import type { ModuleScope } from "./read.ts";

export type ModuleFile = ImportingFile<ModuleScope>;

export const isRelative = (specifier: string): boolean => specifier.startsWith(".");

export function leadsTo(file: ModuleFile, specifier: string, target: string, from = file.path): boolean {
  const resolution = file.resolve(specifier, from);
  return Array.isArray(resolution) && resolution.includes(target);
}

/** The package that relative imports in a file start from. */
function packageOf({ code }: ModuleFile, path: string): string[] {
  const parts = code.modulePath(path) ?? [];
  return basename(path).startsWith("__init__.") ? parts : parts.slice(0, -1);
}

export function specifierOf(file: ModuleFile, target: string): string | undefined {
  const written = firstAnswer(file.scope.statements, ({ from }) =>
    from && leadsTo(file, from.specifier, target) ? from.specifier : undefined,
  );
  if (written) return written;
  const parts = file.code.modulePath(target) ?? [];
  const isPlain = (name: string) => /^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(name);
  // Scripts and tests in a folder that is no package import each other by their bare names.
  const isLoose = dirname(target) === dirname(file.path) && parts.length > 1 && !hasPackageImports(file);
  const name = isLoose ? parts.slice(-1) : parts;
  return name.length > 0 && name.every(isPlain) ? spell(file, name) : undefined;
}

function hasPackageImports(file: ModuleFile): boolean {
  const { code, path } = file;
  const [top] = code.modulePath(path) ?? [];
  if (file.textOf(`${dirname(path)}/__init__.py`) !== undefined) return true;
  const shownBy = (model: ModuleFile) =>
    firstAnswer(dirname(model.path) === dirname(path) ? model.scope.imports : [], ({ specifier }) => {
      if (isRelative(specifier) || specifier.split(".")[0] === top) return true;
      return file.textOf(`${dirname(path)}/${specifier}.py`) === undefined ? undefined : false;
    });
  return firstAnswer(file.models(), shownBy) ?? !basename(path).startsWith("test_");
}

export function respell(file: ModuleFile, specifier: string, from: string): string {
  if (!isRelative(specifier) || dirname(from) === dirname(file.path)) return specifier;
  const rest = specifier.replace(/^\.+/, "");
  const base = packageOf(file, from);
  const parts = [
    ...base.slice(0, base.length - (specifier.length - rest.length - 1)),
    ...(rest ? rest.split(".") : []),
  ];
  return parts.length > 0 ? spell(file, parts) : specifier;
}

/** Relative where the project writes an import over that distance as relative. */
function spell(file: ModuleFile, parts: string[]): string {
  const own = packageOf(file, file.path);
  const shared = sharedLength(own, parts);
  const isUpwards = shared < own.length;
  const shownBy = (model: ModuleFile, isExact: boolean) => {
    const base = packageOf(model, model.path);
    const votes = model.scope.statements.flatMap(({ from }) => {
      if (!from || base[0] !== own[0]) return [];
      const common = sharedLength(base, from.specifier.split("."));
      const goesUp = isRelative(from.specifier) ? from.specifier.startsWith("..") : common < base.length;
      const isOwn = isRelative(from.specifier) || common > 0;
      return isOwn && (!isExact || goesUp === isUpwards) ? [isRelative(from.specifier)] : [];
    });
    return votes.length > 0 ? votes.filter(Boolean).length * 2 > votes.length : undefined;
  };
  const prefersRelative = () =>
    firstAnswer(file.models(), (model) => shownBy(model, true)) ??
    firstAnswer(file.models(), (model) => shownBy(model, false));
  return shared > 0 && prefersRelative()
    ? ".".repeat(own.length - shared + 1) + parts.slice(shared).join(".")
    : parts.join(".");
}

function sharedLength(one: string[], other: string[]): number {
  const differing = one.findIndex((part, index) => part !== other[index]);
  return differing < 0 ? one.length : differing;
}

/** By `from module import name`, `import *`, `module.name`, or a string such as `mock.patch` takes. */
export function isPassedOn(file: ModuleFile, { local }: WrittenBinding): boolean {
  const { code, path } = file;
  const dotted = `${code.modulePath(path)?.at(-1)}.${local}`;
  const holding = code.names
    .holding(local)
    .filter((other) => other !== path && code.languageOf(other) === code.languageOf(path));
  const importers = new Set(
    code.imports.of(path).importersAmong(path, (paths) => paths.filter((other) => holding.includes(other))),
  );
  return holding.some((other) => {
    const text = file.textOf(other) ?? "";
    if (hasWord(text, dotted)) return true;
    const imports = importers.has(other) ? (code.links(other, text)?.imports ?? []) : [];
    const isImportedThere = imports.some(
      ({ names, alias, specifier }) =>
        alias?.name === local || specifier === local || names.some((each) => (each.alias ?? each).name === local),
    );
    return imports.some(({ specifier, names, alias }) => {
      const aliases = [...(alias ? [alias] : []), ...names.flatMap((each) => each.alias ?? [])];
      if (aliases.some(({ name }) => hasWord(text, `${name}.${local}`))) return true;
      return (
        names.some(({ name }) => name === local || (name === "*" && !isImportedThere)) &&
        leadsTo(file, specifier, path, other)
      );
    });
  });
}
