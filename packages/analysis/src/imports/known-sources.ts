import { dirname, join, relative } from "node:path";
import { uniqueBy } from "#lsp-client/collections.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { nearestFirst } from "../syntax/module-paths.ts";
import type { ImportEditor, OpenFile } from "./editor.ts";
import { firstAnswer, textAt } from "./layout.ts";
import { originOf } from "./origins.ts";
import type { Binding, NameUse } from "./rules.ts";

/** How many of the files that hold a name are read for their imports of it, nearest first. */
const MOST_READ = 200;
const TEST_PATH =
  /(^|[\\/])(tests?|__tests__|__mocks__|specs?|e2e|_?examples?|benches|fixtures|testdata)[\\/]|(^|[\\/])(test_[^\\/]*|conftest\.\w+)$|[._](test|spec|stories)\.\w+$/;

/**
 * The imports that could provide a name, found without a server: those that other files use, else those of the
 * project's own declarations, else the well-known ones. No two of them provide the same thing.
 */
export function knownSources(editor: ImportEditor, file: OpenFile, use: NameUse): Binding[] {
  const { sources } = file.rules;
  const tiers = [
    () => usedInProject(editor, file, use),
    () => sources.declaredInProject(file, use),
    () => sources.wellKnown(file, use),
  ];
  const found = firstAnswer(tiers, (find) => {
    const bindings = distinctSources(file, use, find());
    return bindings.length > 0 ? bindings : undefined;
  });
  return found ?? [];
}

/** Leaves out what cannot be meant, and all but the first way to each declaration. */
export function distinctSources(file: OpenFile, use: NameUse, bindings: Binding[]): Binding[] {
  const { fits, canonical } = file.rules.sources;
  // A module's own export of the name wins over another of its exports that some file has renamed to it.
  const isOutranked = ({ local, imported, specifier }: Binding) =>
    imported !== local && bindings.some((other) => other.specifier === specifier && other.imported === local);
  const traced = bindings
    .filter((binding) => !binding.imported || !isOutranked(binding))
    .filter((binding) => fits?.(file, binding, use) !== false)
    .map((binding) => ({ binding, ...originOf(file, binding) }));
  const usable = traced.filter(
    ({ module, isOwn }) => !isOwn || (module !== file.path && (isTest(file, file.path) || !isTest(file, module))),
  );
  // To import a module whole or its default export is one choice, made in two ways.
  return uniqueBy(usable, ({ module, name = "default" }) => `${canonical?.(module) ?? module} ${name}`).map(
    ({ binding }) => binding,
  );
}

function isTest({ root }: OpenFile, path: string): boolean {
  return TEST_PATH.test(relative(root, path));
}

function usedInProject(editor: ImportEditor, file: OpenFile, use: NameUse): Binding[] {
  const { code, path, root, rules } = file;
  const folderOfPackage = (of: string) =>
    [...ancestors(dirname(of), root)].find((folder) =>
      rules.sources.manifests.some((name) => file.textOf(join(folder, name)) !== undefined),
    ) ?? root;
  const own = folderOfPackage(path);
  const family = code.languageOf(path)?.modules;
  const holding = code.names
    .holding(use.name)
    .filter((other) => other !== path && isInside(own, other) && code.languageOf(other)?.modules === family);
  const statements = nearestFirst(holding, path)
    .slice(0, MOST_READ)
    .flatMap((other) => {
      const text = file.textOf(other) ?? "";
      const imports =
        code.links(other, text)?.imports.filter(({ statement }) => hasWord(textAt(text, statement), use.name)) ?? [];
      const ways = imports.map(({ specifier, names }) => [
        specifier,
        file.resolve(specifier, other),
        names.filter((each) => (each.alias ?? each).name === use.name).map(({ name }) => name),
      ]);
      return imports.length > 0 && folderOfPackage(other) === own ? [{ other, way: JSON.stringify(ways) }] : [];
    });
  // What only tests import may be a development dependency, or a stand-in.
  const outsideTests = statements.filter(({ other }) => isTest(file, path) || !isTest(file, other));
  return uniqueBy(outsideTests, ({ way }) => way).flatMap(({ other }) =>
    (editor.open(other)?.scope.imports ?? [])
      .filter(({ local, isConditional }) => local === use.name && !isConditional)
      .flatMap((binding) => editor.carry(binding, other, path, file.text) ?? [])
      .map((binding) => withoutOwnIndex(file, binding)),
  );
}

/** A file that takes a name through the index that re-exports the file itself would make a cycle. */
function withoutOwnIndex(file: OpenFile, binding: Binding): Binding {
  const [index] = [file.resolve(binding.specifier)].filter(Array.isArray).flat();
  const { module, name, isOwn } = originOf(file, binding);
  if (!index || !isOwn || module === index || name !== binding.imported || !isInside(dirname(index), file.path))
    return binding;
  const isListed = file.code.importedFiles(index).includes(file.path) || file.textOf(file.path) === undefined;
  const direct =
    isListed &&
    file.rules.sources
      .declaredInProject(file, { name: binding.local, at: { start: 0, end: 0 }, isType: false })
      .find((each) => originOf(file, each).module === module);
  return direct || binding;
}
