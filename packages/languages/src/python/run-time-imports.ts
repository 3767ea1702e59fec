// Python code can load a module whose name it never writes: by listing a package, or through an entry point.

import { dirname } from "node:path";
import type { Reading } from "#analysis/impact/rules.ts";

const LISTING = ["iter_modules", "walk_packages"];
const ENTRY_POINT_READERS = ["entry_points", "iter_entry_points", "load_setuptools_entrypoints", "stevedore"];

function holding({ code, sources }: Reading, words: string[]): string[] {
  const files = new Set(words.flatMap((word) => sources.mentioning(code.files(), word)));
  return [...files].filter((path) => path.endsWith(".py") && !path.endsWith("setup.py"));
}

/** The files that import modules by a name which they compute, each with the folder that those may lie in. */
export function packageWalkers(
  reading: Reading,
  projectOf: (path: string) => string,
): { importer: string; folder: string }[] {
  const textOf = (path: string) => reading.sources.readIfText(path)?.text ?? "";
  const isRelative = (path: string) => /import_module\([^\n]*__(name|package)__/.test(textOf(path));
  const walking = holding(reading, LISTING);
  // One that lists another package's `__path__` may list any.
  const folderOf = (path: string) => (textOf(path).includes(".__path__") ? projectOf(path) : dirname(path));
  return [
    ...walking.map((importer) => ({ importer, folder: folderOf(importer) })),
    ...holding(reading, ["import_module"])
      .filter(isRelative)
      .map((importer) => ({ importer, folder: dirname(importer) })),
  ];
}

export const entryPointReaders = (reading: Reading): string[] => holding(reading, ENTRY_POINT_READERS);
