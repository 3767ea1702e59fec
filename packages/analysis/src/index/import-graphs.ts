import { groupBy } from "#lsp-client/collections.ts";
import type { Disk } from "#lsp-client/files/disk.ts";
import type { ModuleSystem } from "../syntax/modules.ts";
import { Family } from "./family.ts";
import { ImportGraph } from "./import-graph.ts";
import type { LinkReader } from "./link-table.ts";

const NO_MODULES: ModuleSystem = {
  keysOf: () => [],
  open: () => ({ resolve: () => "unknown", modulePath: () => [], addressesOf: () => [] }),
};

/** One graph for each family of languages, so that a question about one reads no file of another. */
export class ImportGraphs {
  readonly #graphs: { family: Family; graph: ImportGraph }[];
  readonly #ofOtherTypes: ImportGraph;

  constructor(disk: Disk, families: Family[], readLinks: LinkReader) {
    this.#graphs = families.map((family) => ({ family, graph: new ImportGraph(disk, family, readLinks) }));
    const open = this.#graphs.find(({ family }) => family.system.importsAnyType);
    this.#ofOtherTypes =
      open?.graph ??
      new ImportGraph(
        disk,
        new Family(disk, NO_MODULES, [], { text: () => undefined, links: () => undefined, outline: () => undefined }),
        readLinks,
      );
  }

  /** The graph that knows the importers of a file, or of a file type. */
  of(path: string): ImportGraph {
    return this.#graphs.find(({ family }) => family.has(path))?.graph ?? this.#ofOtherTypes;
  }

  isGlobal(path: string): boolean {
    return this.of(path).isGlobal(path);
  }

  dependents(paths: Iterable<string>, depth?: number): string[] {
    return [...groupBy(paths, (path) => this.of(path))].flatMap(([graph, own]) => graph.dependents(own, depth));
  }

  /** Those of `paths` whose change may affect any file of their family, whatever it imports. */
  unbounded(paths: string[]): string[] {
    return [...groupBy(paths, (path) => this.of(path))].flatMap(([graph, own]) =>
      graph.affectedBy(own) === "all" ? own : [],
    );
  }

  close(): void {
    for (const { graph } of this.#graphs) graph.close();
  }
}
