import { basename, dirname, isAbsolute, sep } from "node:path";
import { append, groupBy } from "#lsp-client/collections.ts";
import type { Disk } from "#lsp-client/files/disk.ts";
import { ancestors, isDependency, isInside } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { type Family, familyOf, type Imports, keysOf, readImports } from "./import-syntax.ts";

interface Links {
  importers: Map<string, string[]>;
  /** Files that import by an alias, by the folder that the alias can lead into. */
  aliased: Map<string, string[]>;
}

const NO_IMPORTS: Imports = { keys: [], isGlobal: false };

/** Which files of one language may depend on which. Built on first use, then kept current. It errs towards too many. */
export class ImportGraph {
  readonly #disk: Disk;
  readonly #imports = new Map<string, Imports>();
  readonly #changed = new Set<string>();
  readonly #family: Family;
  /** The disk's version when each file's imports were last seen to differ; absent for `#builtAt`. */
  readonly #relinkedAt = new Map<string, number>();
  #builtAt: number | undefined;
  #files: string[] = [];
  #links: Links | undefined;
  #edgesVersion = 0;
  #reachVersion = 0;
  #followedAt = "";

  constructor(disk: Disk, family: Family) {
    this.#disk = disk;
    this.#family = family;
    disk.subscribe((changes) => {
      for (const { path, kind } of changes) {
        if (kind === "unlisted" && !isDependency(disk.root, path))
          for (const known of this.#imports.keys()) this.#changed.add(known);
        if (this.#imports.has(path)) this.#changed.add(path);
      }
    });
  }

  /** Rises whenever an import comes or goes. */
  get edgesVersion(): number {
    this.#refresh();
    return this.#edgesVersion;
  }

  /** Rises with every change whose effects may go beyond the changed file's dependents. */
  get reachVersion(): number {
    this.#refresh();
    return this.#reachVersion;
  }

  /** Whether a file's imports may differ from what they were at that version of the disk. */
  isRelinkedSince(path: string, version: number): boolean {
    this.#refresh();
    return (this.#relinkedAt.get(path) ?? this.#builtAt ?? 0) > version;
  }

  isGlobal(path: string): boolean {
    this.#refresh();
    return this.#imports.get(path)?.isGlobal ?? false;
  }

  /** The files that import any of `paths`, directly or not, nearest first. */
  dependents(paths: Iterable<string>, depth = Number.POSITIVE_INFINITY): string[] {
    const { importers, aliased } = this.#linked();
    const seen = new Set(paths);
    const used = new Set<string[]>();
    const found: string[] = [];
    let frontier = [...seen];
    for (let step = 0; step < depth && frontier.length > 0; step++) {
      const start = found.length;
      for (const path of frontier) {
        const lists = keysOf(path).map((key) => importers.get(key));
        for (const [folder, files] of aliased) if (!folder || isInside(folder, path)) lists.push(files);
        for (const list of lists) {
          if (!list || used.has(list)) continue;
          used.add(list);
          for (const file of list) if (!seen.has(file) && seen.add(file)) found.push(file);
        }
      }
      frontier = found.slice(start);
    }
    return found;
  }

  /** The files outside `folder` that import the package in it by its name. */
  consumers(folder: string): string[] {
    return (this.#linked().aliased.get(folder) ?? []).filter((file) => !isInside(folder, file));
  }

  /** Has the disk index each ignored folder and installed package that the code names. */
  followUsedFolders(since: number): void {
    while (this.#disk.hasUnenteredFolders && this.#followedAt !== `${this.edgesVersion}:${this.#disk.layoutVersion}`) {
      this.#followedAt = `${this.#edgesVersion}:${this.#disk.layoutVersion}`;
      const named = new Set<string>();
      for (const key of this.#linked().importers.keys()) {
        if (key.startsWith("*") || key.startsWith("=")) for (const name of key.slice(1).split("/")) named.add(name);
        else for (const folder of ancestors(key)) named.add(folder);
      }
      const packages = [...this.#linked().aliased.keys()].filter(
        (folder) => folder && this.consumers(folder).length > 0,
      );
      this.#disk.follow(
        (folder) =>
          named.has(folder) ||
          named.has(basename(folder).replace(/-stubs$/, "")) ||
          folder.includes(`${sep}@types${sep}`) ||
          packages.includes(dirname(folder)),
        since,
      );
    }
  }

  #refresh(): void {
    const files = this.#disk.files({
      key: this.#family,
      accepts: (name) => familyOf(name) === this.#family,
      ignored: true,
    });
    // Both lists are sorted, so one pass finds what came and went.
    for (let [old, now] = [0, 0]; files !== this.#files && (old < this.#files.length || now < files.length); ) {
      const [was, is] = [this.#files[old], files[now]];
      if (was !== undefined && (is === undefined || was < is)) this.#store(was, undefined);
      else if (is !== undefined && is !== was) this.#changed.add(is);
      if (was !== undefined && (is === undefined || was <= is)) old++;
      if (is !== undefined && (was === undefined || is <= was)) now++;
    }
    this.#files = files;
    for (const path of this.#changed) {
      const bytes = readForSearch(path);
      this.#store(path, bytes && readImports(this.#family, path, new TextDecoder().decode(bytes)));
    }
    this.#builtAt ??= this.#disk.version;
  }

  #store(path: string, imports: Imports | undefined): void {
    const last = this.#imports.get(path);
    this.#changed.delete(path);
    if (imports) {
      // Joining and splitting cuts each key loose from the file's text, which a substring would keep alive.
      if (imports.keys.length > 0) imports.keys = [...new Set(imports.keys)].join("\n").split("\n");
      this.#imports.set(path, imports.keys.length > 0 || imports.isGlobal ? imports : NO_IMPORTS);
    } else this.#imports.delete(path);
    const isRelinked = !last || JSON.stringify(last) !== JSON.stringify(imports);
    if (isRelinked) {
      this.#edgesVersion++;
      this.#links = undefined;
      if (!imports) this.#relinkedAt.delete(path);
      else if (this.#builtAt !== undefined) this.#relinkedAt.set(path, this.#disk.version);
    }
    if (isRelinked || imports?.isGlobal) this.#reachVersion++;
  }

  #linked(): Links {
    this.#refresh();
    if (this.#links) return this.#links;
    const importers = new Map<string, string[]>();
    const aliases: [string, string][] = [];
    let bendsPaths = false;
    for (const [path, imports] of this.#imports) {
      for (const key of imports.keys) append(importers, key, path);
      if (imports.aliases) aliases.push(...imports.aliases);
      bendsPaths ||= !!imports.bendsPaths;
    }
    for (const [key, files] of bendsPaths ? [...importers] : []) {
      if (isAbsolute(key)) for (const file of files) append(importers, `*${basename(key)}`, file);
    }
    const folders = new Map<string, string[]>();
    for (const [specifier, folder] of aliases) append(folders, `=${specifier}`, folder);
    const aliased = new Map<string, string[]>();
    for (const [key, files] of importers) {
      if (key.startsWith("*")) continue;
      const parts = key.split("/");
      const prefixes = isAbsolute(key)
        ? [`=${key}`]
        : ["=", ...parts.map((_, index) => parts.slice(0, index + 1).join("/"))];
      for (const prefix of prefixes) {
        for (const folder of folders.get(prefix) ?? []) for (const file of files) append(aliased, folder, file);
      }
    }
    this.#links = { importers, aliased };
    return this.#links;
  }
}

/** One graph for each language, so that a question about one reads no file of another. */
export class ImportGraphs {
  readonly #disk: Disk;
  readonly #graphs = new Map<Family, ImportGraph>();

  constructor(disk: Disk) {
    this.#disk = disk;
  }

  /** The graph for a file or a file type. Only scripts import files of other types, such as JSON. */
  of(path: string): ImportGraph {
    const family = familyOf(path) ?? "script";
    const graph = this.#graphs.get(family) ?? new ImportGraph(this.#disk, family);
    this.#graphs.set(family, graph);
    return graph;
  }

  isGlobal(path: string): boolean {
    return this.of(path).isGlobal(path);
  }

  dependents(paths: Iterable<string>, depth?: number): string[] {
    return [...groupBy(paths, (path) => this.of(path))].flatMap(([graph, own]) => graph.dependents(own, depth));
  }
}
