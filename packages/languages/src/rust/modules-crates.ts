import { dirname, resolve } from "node:path";
import { parse, TomlError } from "smol-toml";
import { stringsIn, tableOf } from "#analysis/syntax/module-paths.ts";
import type { ProjectFiles } from "#analysis/syntax/modules.ts";
import { append } from "#lsp-client/collections.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";

/** A Cargo package with all its targets. */
export interface Crate {
  packageName: string;
  /** As code spells it. */
  name: string;
  /** The manifest's folder, then those of targets that lie outside it. */
  folders: string[];
  library: string;
  /** The files that the manifest names as the roots of targets. */
  roots: string[];
  /** Package names, by the name that code uses. Undefined if the manifest cannot be read. */
  dependencies: Map<string, string> | undefined;
}

const DEPENDENCY_TABLES = ["dependencies", "dev-dependencies", "build-dependencies"];

const spelled = (name: string) => name.replaceAll("-", "_");

/** The workspace's crates. A dependency is matched by its package's name, so `path`, `[patch]` and the rest all count. */
export class Crates {
  readonly #all: Crate[] = [];
  readonly #byFolder = new Map<string, Crate[]>();

  constructor(project: ProjectFiles) {
    const manifests = project.manifests.map((path) => ({ path, table: parseManifest(project.readManifest(path)) }));
    const shared = Object.assign({}, ...manifests.map(({ table }) => tableOf(table?.workspace).dependencies));
    for (const { path, table } of manifests) {
      if (table && !table.package) continue;
      const crate = crateOf(dirname(path), table, shared);
      this.#all.push(crate);
      for (const folder of crate.folders) append(this.#byFolder, folder, crate);
    }
  }

  /** The crates that a file may be part of. */
  holding(path: string): Crate[] {
    const found: Crate[] = [];
    for (const folder of ancestors(dirname(path))) {
      const crates = this.#byFolder.get(folder) ?? [];
      found.push(...crates);
      if (crates.some((crate) => crate.folders[0] === folder)) break;
    }
    return found;
  }

  around(path: string): Crate | undefined {
    return this.holding(path)[0];
  }

  usersOf({ packageName }: Crate): Crate[] {
    return this.#all.filter(
      ({ dependencies }) => !packageName || !dependencies || [...dependencies.values()].includes(packageName),
    );
  }

  /** The crate that a file calls `name`. */
  named(name: string, from: string): Crate | undefined {
    const renamed = this.around(from)?.dependencies?.get(name);
    return this.#all.find((crate) => (renamed ? crate.packageName === renamed : crate.name === name));
  }
}

function parseManifest(text: string | undefined): Record<string, unknown> | undefined {
  try {
    return parse(text ?? "");
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

function crateOf(folder: string, table: Record<string, unknown> | undefined, shared: Record<string, unknown>): Crate {
  const [own, lib] = [tableOf(table?.package), tableOf(table?.lib)];
  const packageName = stringsIn(own.name)[0] ?? "";
  const library = resolve(folder, stringsIn(lib.path)[0] ?? "src/lib.rs");
  const targets = ["bin", "test", "example", "bench"].flatMap((kind) => Object.values(tableOf(table?.[kind])));
  const written = [...targets.map((target) => tableOf(target).path), own.build ?? "build.rs"].flatMap(stringsIn);
  const roots = [library, ...written.map((path) => resolve(folder, path))];
  const sections = [table, ...Object.values(tableOf(table?.target))];
  const entries = sections.flatMap((section) =>
    DEPENDENCY_TABLES.flatMap((name) =>
      Object.entries(tableOf(tableOf(section)[name] ?? tableOf(section)[spelled(name)])),
    ),
  );
  const packageOf = (name: string, entry: unknown) =>
    stringsIn(tableOf(tableOf(entry).workspace ? shared[name] : entry).package)[0] ?? name;
  return {
    packageName,
    name: spelled(stringsIn(lib.name)[0] ?? packageName),
    folders: [...new Set([folder, ...roots.filter((root) => !isInside(folder, root)).map(dirname)])],
    library,
    roots,
    dependencies: table && new Map(entries.map(([name, entry]) => [spelled(name), packageOf(name, entry)])),
  };
}
