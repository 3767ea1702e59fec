import { basename, dirname } from "node:path";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { ImportGraph } from "#analysis/index/import-graph.ts";
import { graphOf } from "#analysis/index/service-graph.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import { Cached, CachedByKey } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { ancestors, isDependency } from "#lsp-client/files/paths.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { Project } from "./compiler.ts";
import { declaresAutoImports } from "./kin-modules.ts";
import type { Layout } from "./layouts.ts";
import { stemOf } from "./modules-keys.ts";

export const DECLARATION = /\.d\.[cm]?ts$/;

const nameOf = (path: string) => stemOf(basename(path));

type FilesByPackage = Map<string | undefined, string[]>;

/** The npm packages of a workspace, which may use each other through their built output. */
export class Packages {
  readonly #server: Service;
  readonly #code: CodeIndex;
  readonly #graph: ImportGraph;
  readonly #folders = new Cached<Set<string>>();
  readonly #sources = new Cached<FilesByPackage>();
  readonly #heldByProject = new CachedByKey<FilesByPackage>();

  constructor(server: Service, code: CodeIndex) {
    this.#server = server;
    this.#code = code;
    this.#graph = graphOf(code, server);
  }

  get folders(): Set<string> {
    const manifests = this.#server.disk.files({ key: "package.json", accepts: (name) => name === "package.json" });
    return this.#folders.get(manifests, () => new Set(manifests.map(dirname)));
  }

  folderOf(path: string): string | undefined {
    const { folders } = this;
    return [...ancestors(dirname(path), this.#server.disk.root)].find((folder) => folders.has(folder));
  }

  /** The sources that a built declaration file stands for: all of its package's, since it may be a bundle. */
  sourcesOf(path: string): string[] {
    const { disk, files } = this.#server;
    const folder = DECLARATION.test(path) && !isDependency(disk.root, path) && this.folderOf(path);
    if (!folder || declaresAutoImports(path)) return [];
    const byPackage = this.#sources.get(files, () => {
      const sources = files.filter((file) => /\.[cm]?tsx?$/.test(file) && !DECLARATION.test(file));
      return groupBy(sources, (file) => this.folderOf(file));
    });
    const sources = byPackage.get(folder) ?? [];
    return disk.isIgnored(path) || sources.some((file) => nameOf(file) === nameOf(path)) ? sources : [];
  }

  /** The files of the projects that use a declaration's package without its source: built, or not resolved at all. */
  usersWithoutSource(call: Call, { projects, owners }: Layout, declaration: string, name: string): string[] {
    const [folder, home] = [this.folderOf(declaration), owners.get(declaration)];
    if (!folder || isDependency(this.#server.disk.root, declaration)) return [];
    const consumers = new Set(this.#graph.consumers(folder).map((path) => owners.get(path)));
    const refersToHome = (project: Project) => {
      const chain = new Set([project.config]);
      for (const config of chain)
        for (const next of projects.find((other) => other.config === config)?.references ?? []) chain.add(next);
      return !!home && chain.has(home.config);
    };
    const lacksSource = (project: Project) => {
      const byPackage = () => groupBy(project.files, (path) => this.folderOf(path));
      const held = this.#heldByProject.get(project.config, project, byPackage).get(folder) ?? [];
      return held.length === 0 ? consumers.has(project) : held.some((path) => this.sourcesOf(path).length > 0);
    };
    const blind = projects.filter((project) => project !== home && lacksSource(project) && !refersToHome(project));
    const users = blind.flatMap((project) => [...project.files].filter((path) => owners.get(path) === project));
    // Its users need not hold the name at all.
    const isDefault = (declared: Declaration) => declared.name === name && declared.exportedAs?.includes("default");
    if (users.length > 0 && this.#code.outline(declaration)?.declarations.some(isDefault)) {
      const paths = blind.map(({ config }) => config);
      const cause =
        "A default export can be imported from the built package under any name. Link the packages by project references or paths.";
      call.gaps.add({ kind: "unsearched", paths, cause });
    }
    // What an unresolved import would have passed on is lost to its importers too.
    return [...users, ...this.#graph.dependents(users).filter((path) => owners.has(path) && owners.get(path) !== home)];
  }
}
