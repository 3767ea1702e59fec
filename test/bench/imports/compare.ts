import { relative } from "node:path";
import { CodeIndex } from "#analysis/index/code-index.ts";
import { hasSyntax } from "#analysis/language.ts";
import { LANGUAGES } from "#languages/index.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { Disk } from "#lsp-client/files/disk.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { Sources } from "#lsp-client/files/sources.ts";

/** A `CodeIndex` of a folder, with no server. */
export async function indexOf(root, languages = LANGUAGES.filter(hasSyntax)) {
  const disk = new Disk(root, process.env);
  await disk.sync();
  const sources = new Sources(disk);
  const code = new CodeIndex(disk, sources, languages);
  await code.grammars.ready();
  const close = () => {
    code.imports.close();
    disk.close();
  };
  return { code, disk, close };
}

function closureOf(target, importers) {
  const found = new Set([target]);
  for (const path of found) for (const importer of importers.get(path) ?? []) found.add(importer);
  return found.size - 1;
}

/**
 * Holds the graph against a compiler's edges. `coldEvery` says which share of the files is asked about on an index
 * that has parsed nothing, where only the text search can find the importers.
 */
export async function compare(root, { edges, depth }, { coldEvery = 1 } = {}) {
  const own = edges.filter(([from, to]) => from !== to && !isDependency(root, from) && !isDependency(root, to));
  const importers = new Map(
    [...groupBy(own, ([, to]) => to)].map(([to, group]) => [to, new Set(group.map(([from]) => from))]),
  );
  const result = { edges: 0, missed: [], unresolved: [], direct: 0, needed: 0, named: 0 };
  const warm = await indexOf(root);
  const imported = new Map();
  for (const [index, [target, expected]] of [...importers].entries()) {
    const cold = index % coldEvery === 0 ? await indexOf(root) : undefined;
    const found = new Set((cold ?? warm).code.imports.dependents([target], depth));
    cold?.close();
    for (const from of expected) {
      const edge = `${relative(root, from)} -> ${relative(root, target)}`;
      if (!found.has(from)) result.missed.push(edge);
      if (depth === 1 && !imported.has(from)) imported.set(from, warm.code.importedFiles(from));
      if (depth === 1 && !imported.get(from).includes(target)) result.unresolved.push(edge);
    }
    result.edges += expected.size;
    result.direct += found.size;
    result.needed += closureOf(target, importers);
    result.named += warm.code.imports.dependents([target]).length;
  }
  warm.close();
  return result;
}
