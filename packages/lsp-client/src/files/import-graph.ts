import { basename, dirname, sep } from "node:path";
import { append } from "../collections.ts";
import type { Disk } from "./disk.ts";
import { hasImportSyntax, type Imports, keysOf, readImports } from "./import-syntax.ts";
import { ancestors, isDependency, isInside } from "./paths.ts";
import { readForSearch } from "./sources.ts";

interface Links {
  importers: Map<string, string[]>;
  /** Files that import by an alias, by the folder that the alias can lead into. */
  aliased: Map<string, string[]>;
}

/** Which files may depend on which. Built on first use, then kept current. It can name too many, never too few. */
export class ImportGraph {
  readonly #disk: Disk;
  readonly #imports = new Map<string, Imports>();
  readonly #changed = new Set<string>();
  #layoutVersion = -1;
  #links: Links | undefined;
  #edgesVersion = 0;
  #reachVersion = 0;
  #followedAt = "";

  constructor(disk: Disk) {
    this.#disk = disk;
    disk.subscribe((changes) => {
      for (const { path, kind } of changes) {
        if (kind === "unlisted" && !isDependency(disk.root, path)) this.#imports.clear();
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
    if (this.#layoutVersion !== this.#disk.layoutVersion) {
      this.#layoutVersion = this.#disk.layoutVersion;
      const files = new Set(this.#disk.files({ ignored: true }).filter(hasImportSyntax));
      for (const path of this.#imports.keys()) if (!files.has(path)) this.#store(path, undefined);
      for (const path of files) if (!this.#imports.has(path)) this.#changed.add(path);
    }
    for (const path of this.#changed) {
      const bytes = readForSearch(path);
      this.#store(path, bytes && readImports(path, new TextDecoder().decode(bytes)));
    }
    this.#changed.clear();
  }

  #store(path: string, imports: Imports | undefined): void {
    const last = this.#imports.get(path);
    if (imports) {
      // Joining and splitting cuts each key loose from the file's text, which a substring would keep alive.
      imports.keys = imports.keys.length > 0 ? [...new Set(imports.keys)].join("\n").split("\n") : [];
      this.#imports.set(path, imports);
    } else this.#imports.delete(path);
    const isRelinked = JSON.stringify(last) !== JSON.stringify(imports);
    if (isRelinked) {
      this.#edgesVersion++;
      this.#links = undefined;
    }
    if (isRelinked || imports?.isGlobal) this.#reachVersion++;
  }

  #linked(): Links {
    this.#refresh();
    if (this.#links) return this.#links;
    const importers = new Map<string, string[]>();
    const aliases: [string, string][] = [];
    for (const [path, imports] of this.#imports) {
      for (const key of imports.keys) append(importers, key, path);
      aliases.push(...(imports.aliases ?? []));
    }
    const folders = new Map<string, string[]>();
    for (const [specifier, folder] of aliases) append(folders, `=${specifier}`, folder);
    const aliased = new Map<string, string[]>();
    for (const [key, files] of importers) {
      if (!key.startsWith("=")) continue;
      const parts = key.split("/");
      for (const prefix of ["=", ...parts.map((_, index) => parts.slice(0, index + 1).join("/"))]) {
        for (const folder of folders.get(prefix) ?? []) for (const file of files) append(aliased, folder, file);
      }
    }
    this.#links = { importers, aliased };
    return this.#links;
  }
}
