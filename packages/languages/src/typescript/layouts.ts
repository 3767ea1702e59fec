import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { ImportGraph } from "#analysis/index/import-graph.ts";
import { graphOf } from "#analysis/index/service-graph.ts";
import { Cached } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { ancestors, isDependency, isInside } from "#lsp-client/files/paths.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { listProject, type Project, settingsOf } from "./compiler.ts";

const CONFIG_NAMES = ["tsconfig.json", "jsconfig.json"];
const LISTED_AT_ONCE = 2;

/** The projects of some folders, and the one in which the server checks each file. */
export interface Layout {
  projects: Project[];
  owners: Map<string, Project>;
}

/** A configuration's last listing, and the changes since that may have outdated it. */
interface Listing {
  promise: Promise<Project>;
  project?: Project;
  listedAt: number;
  changes: Map<string, FileChange>;
}

/** Which files each tsconfig.json holds, as its compiler lists them. */
export class Layouts {
  readonly #server: Service;
  readonly #graph: ImportGraph;
  readonly #configByFolder = new Map<string, string | undefined>();
  readonly #listings = new Map<string, Listing>();
  readonly #allConfigs = new Cached<string[]>();
  #last: Layout | undefined;

  constructor(server: Service, code: CodeIndex) {
    this.#server = server;
    this.#graph = graphOf(code, server);
    server.onChanges((changes) => {
      for (const listing of this.#listings.values()) {
        for (const change of changes)
          if (change.type !== "changed" || !listing.changes.has(change.path)) listing.changes.set(change.path, change);
      }
    });
  }

  nearestConfig(path: string): string | undefined {
    if (/^[jt]sconfig.*\.json$/.test(basename(path))) return path;
    const { root } = this.#server.disk;
    const folder = dirname(path);
    if (!this.#configByFolder.has(folder)) {
      const folders = isDependency(root, path) ? [] : [...ancestors(folder, root)];
      const candidates = folders.flatMap((above) => CONFIG_NAMES.map((name) => join(above, name)));
      this.#configByFolder.set(folder, candidates.find(existsSync));
    }
    return this.#configByFolder.get(folder);
  }

  configsOf(paths: string[]): string[] {
    return [...new Set(paths.flatMap((path) => this.nearestConfig(path) ?? []))].sort();
  }

  /** Every configuration in these files' folders and above them. */
  configsAbove(paths: string[]): string[] {
    const folders = new Set(paths.flatMap((path) => [...ancestors(dirname(path), this.#server.disk.root)]));
    return this.configsOf([...folders].map((folder) => join(folder, "any")));
  }

  get allConfigs(): string[] {
    const { files } = this.#server;
    return this.#allConfigs.get(files, () => this.configsOf(files));
  }

  /**
   * Lists these configurations and those that they refer to. Unless `exact`, an earlier listing serves, which may
   * lack files that were created or imported since.
   */
  async of(call: Call, configs: string[], { exact = false } = {}): Promise<Layout> {
    const projects = new Map<string, Project>();
    const list = (config: string) => call.wait(this.#projectAt(config, exact), this.#server.name, "loading");
    for (let open = configs; open.length > 0; ) {
      const listed = await pipelined(open, list, LISTED_AT_ONCE);
      for (const project of listed) projects.set(project.config, project);
      open = [...new Set(listed.flatMap((project) => project.references))].filter(
        (config) => !projects.has(config) && existsSync(config),
      );
    }
    const all = [...projects.values()];
    const last = this.#last;
    if (last?.projects.length === all.length && all.every((project, index) => last.projects[index] === project))
      return last;
    this.#last = { projects: all, owners: this.#ownersIn(projects) };
    return this.#last;
  }

  hasOutdatedFiles(config: string): boolean {
    const { project, changes, listedAt = 0 } = this.#listings.get(config) ?? {};
    if (!project || !changes) return !!changes?.size;
    const { include, files, extends: base } = settingsOf(this.#server, config);
    const reachesOut = JSON.stringify([include, files]).includes("..") || (base !== undefined && !include && !files);
    return [...changes.values()].some(({ path, type }) => {
      if (type === "changed") return project.files.has(path) && this.#graph.isRelinkedSince(path, listedAt);
      if (type === "deleted") return project.files.has(path) || project.others.has(path);
      return (
        reachesOut ||
        isInside(dirname(config), path) ||
        this.#graph.dependents([path], 1).some((user) => project.files.has(user))
      );
    });
  }

  /** The servers take the nearest configuration or, if it lacks the file, the first that it refers to and that has it. */
  #ownersIn(projects: Map<string, Project>): Map<string, Project> {
    const owners = new Map<string, Project>();
    for (const path of new Set([...projects.values()].flatMap((project) => [...project.files]))) {
      const chain = new Set([this.nearestConfig(path) ?? ""]);
      for (const config of chain) {
        const project = projects.get(config);
        if (project?.files.has(path)) {
          owners.set(path, project);
          break;
        }
        for (const reference of project?.references ?? []) chain.add(reference);
      }
    }
    return owners;
  }

  #hasOutdatedProblems(config: string, { project, changes }: Listing): boolean {
    const hasProblems = !!project?.problems.length;
    // A configuration can extend a JSON file of any name, and an imported one can be broken.
    const readsJson = (path: string) =>
      hasProblems || project?.others.has(path) || settingsOf(this.#server, config).extends !== undefined;
    return [...changes.values()].some(
      ({ path, type }) => (path.endsWith(".json") && readsJson(path)) || (hasProblems && type !== "changed"),
    );
  }

  #projectAt(config: string, exact: boolean): Promise<Project> {
    const last = this.#listings.get(config);
    if (last && !this.#hasOutdatedProblems(config, last) && !(exact && this.hasOutdatedFiles(config)))
      return last.promise;
    const promise = listProject(this.#server, config);
    const listing: Listing = { promise, listedAt: this.#server.disk.version, changes: new Map() };
    this.#listings.set(config, listing);
    promise.then(
      (project) => Object.assign(listing, { project }),
      () => this.#listings.get(config) === listing && this.#listings.delete(config),
    );
    return promise;
  }
}

/** Opens one file of each project, which keeps that project loaded. */
export function keepLoaded(client: Client, call: Call, { projects, owners }: Layout): void {
  const loaded = new Set<Project | undefined>();
  for (const path of client.documents.paths) {
    if (!owners.has(path) || loaded.has(owners.get(path))) continue;
    loaded.add(owners.get(path));
    client.documents.open(call, path);
  }
  for (const project of projects.filter((project) => !loaded.has(project))) {
    const file = [...project.files].find((path) => owners.get(path) === project && client.service.disk.isIndexed(path));
    if (file) client.documents.open(call, file);
  }
}
