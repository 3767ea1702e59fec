import { basename, dirname, join, sep } from "node:path";
import type { Import } from "#analysis/syntax/facts.ts";
import { endingsOf, partsBelow } from "#analysis/syntax/module-paths.ts";
import type { Address, ModuleSystem, Modules, ProjectFiles, Resolution } from "#analysis/syntax/modules.ts";
import { pathsUnder } from "#lsp-client/files/listings.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { directivesOf, localFolder } from "./manifest.ts";

export const goModules: ModuleSystem = {
  isManifest: (name) => name === "go.mod" || name === "go.work",
  quotes: '"`',
  keysOf: ({ imports }, from) => imports.map(({ specifier }) => localFolder(specifier, dirname(from)) ?? specifier),
  open: (project) => new GoModules(project),
};

/** A folder, and the import path that leads to it. */
interface Mount {
  importPath: string;
  folder: string;
}

const isTest = (path: string) => path.endsWith("_test.go");

class GoModules implements Modules {
  readonly #project: ProjectFiles;
  /** Each module under its own path, innermost first. */
  readonly #modules: Mount[] = [];
  readonly #replacements: Mount[] = [];

  constructor(project: ProjectFiles) {
    this.#project = project;
    const above = [...ancestors(dirname(project.root))].flatMap((folder) => [
      join(folder, "go.mod"),
      join(folder, "go.work"),
    ]);
    for (const manifest of [...project.manifests, ...above]) {
      for (const [verb, importPath = "", ...rest] of directivesOf(project.readManifest(manifest) ?? "")) {
        if (verb === "module") this.#modules.push({ importPath, folder: dirname(manifest) });
        const folder = verb === "replace" && localFolder(rest[rest.indexOf("=>") + 1] ?? "", dirname(manifest));
        if (folder) this.#replacements.push({ importPath, folder });
      }
    }
    this.#modules.sort((one, other) => other.folder.length - one.folder.length);
  }

  resolve({ specifier }: Import, from: string): Resolution {
    const local = localFolder(specifier, dirname(from));
    const mounts = [...this.#replacements, ...this.#modules]
      .filter(({ importPath }) => `${specifier}/`.startsWith(`${importPath}/`))
      .sort((one, other) => other.importPath.length - one.importPath.length);
    const folders = mounts.map(({ importPath, folder }) => join(folder, specifier.slice(importPath.length), "."));
    for (const folder of local ? [local] : folders) {
      const files = this.#filesIn(folder).filter((path) => !isTest(path));
      if (files.length > 0) return files;
    }
    return local || mounts.length > 0 ? "unknown" : "external";
  }

  modulePath(path: string): string[] {
    const module = this.#moduleOf(path);
    const parts = [
      ...(module?.importPath.split("/") ?? []),
      ...partsBelow(module?.folder ?? this.#project.root, dirname(path)),
    ];
    // Code calls `example.com/ledger/v2` by the name `ledger`.
    return module?.folder === dirname(path) && /^v\d+$/.test(parts.at(-1) ?? "") ? parts.slice(0, -1) : parts;
  }

  addressesOf(path: string): Address[] {
    const folder = dirname(path);
    if (isTest(path)) return [{ key: `tests of ${folder}`, members: () => this.#filesIn(folder).filter(isTest) }];
    const module = this.#moduleOf(path);
    const mounts = [...(module ? [module] : []), ...this.#replacements.filter((mount) => isInside(mount.folder, path))];
    const importPaths = mounts.map((mount) => [mount.importPath, ...partsBelow(mount.folder, folder)].join("/"));
    // In GOPATH and in `vendor`, the folders spell the import path.
    if (!module || folder.includes(`${sep}vendor${sep}`)) importPaths.push(...endingsOf(folder));
    return [
      { key: `package ${folder}`, members: () => this.#filesIn(folder) },
      ...importPaths.map((key) => ({ key, spelling: key })),
      // Only code outside a module may import by a relative path.
      ...(module ? [] : [{ key: folder, spelling: basename(folder), within: folder }]),
    ];
  }

  readsFolder(folder: string): boolean {
    const isVendor = basename(folder) === "vendor" && this.#modules.some((module) => module.folder === dirname(folder));
    return isVendor || this.#replacements.some((mount) => isInside(folder, mount.folder));
  }

  #moduleOf(path: string): Mount | undefined {
    return this.#modules.find(({ folder }) => isInside(folder, path));
  }

  #filesIn(folder: string): string[] {
    return pathsUnder(this.#project.files(), folder).filter((path) => !path.includes(sep, folder.length + 1));
  }
}
