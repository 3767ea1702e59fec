import { basename, dirname, extname, resolve } from "node:path";
import { endingOf, endingsOf, nearestFirst, partsBelow, perListing } from "#analysis/syntax/module-paths.ts";
import type { ModuleSystem, Modules, ProjectFiles } from "#analysis/syntax/modules.ts";
import { groupBy } from "#lsp-client/collections.ts";

/**
 * Finds, among files that are not parsed yet, those that may have an `#include` whose file a macro names, or import a
 * C++20 module, which names no file at all. A false match only adds a dependent.
 */
const INDIRECT_IMPORT =
  /(?:^|\*\/)[ \t]*#[ \t]*(?:\/\*.*\*\/[ \t]*)?include(?:_next)?\b(?![ \t]*(?:\/\*.*\*\/[ \t]*)?["<])|^[ \t]*(?:export[ \t]+)?(?:import|module)[ \t]+[\w.:]+[ \t]*;/m;
const FORCED_INCLUDE = /(?:(?<![\w-])--?(?:include|imacros)|[-/]FI)[\s",=\\]*([^\s",]+?)\\?(?=[\s",]|$)/g;

/** Include paths differ from one build to the next, so `#include "a/b.h"` reaches every file whose path ends so. */
export const includeModules: ModuleSystem = {
  isManifest: (name) => name === "compile_commands.json" || name === "compile_flags.txt",
  otherFileTypes: [".ipp", ".tpp", ".txx", ".tcc", ".inc", ".inl", ".def", ".m", ".mm", ".cu", ".cuh"],
  mayImportAnything: (text) => INDIRECT_IMPORT.test(text),
  keysOf: ({ imports }) => imports.map(({ specifier }) => endingOf(specifier)),
  open,
};

function open(project: ProjectFiles): Modules {
  const filesByName = perListing(project.files, (files) => groupBy(files, (path) => basename(path)));
  let forced: Set<string> | undefined;
  return {
    resolve({ specifier }, from) {
      const beside = resolve(dirname(from), specifier);
      if (project.isFile(beside)) return [beside];
      const named = filesByName().get(basename(specifier)) ?? [];
      const found = named.filter((path) => endingsOf(path).includes(endingOf(specifier)));
      if (found.length > 0) return nearestFirst(found, from);
      return specifier.startsWith(".") ? "unknown" : "external";
    },
    modulePath: (path) => [...partsBelow(project.root, dirname(path)), basename(path, extname(path))],
    addressesOf: (path) => endingsOf(path).map((key) => ({ key, spelling: basename(path) })),
    // A build can include a header in every file, as it does a precompiled one.
    isGlobal(path) {
      forced ??= new Set(project.manifests.flatMap((manifest) => forcedHeaders(project.readManifest(manifest) ?? "")));
      return forced.has(basename(path));
    },
  };
}

function forcedHeaders(flags: string): string[] {
  return Array.from(flags.matchAll(FORCED_INCLUDE), ([, header = ""]) => basename(endingOf(header)));
}
