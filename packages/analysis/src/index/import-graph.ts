import { basename } from "node:path";
import type { Disk } from "#lsp-client/files/disk.ts";
import { isDependency, isInside } from "#lsp-client/files/paths.ts";
import { IdleQueue } from "#lsp-client/idle-queue.ts";
import type { Import } from "../syntax/facts.ts";
import type { Family } from "./family.ts";
import { hasSameKeys, type LinkReader, LinkTable, type Narrow } from "./link-table.ts";

/** When more files than this change at once, as by a checkout, their parsing waits until it is needed. */
const BURST_FILES = 100;
const LONG_LIST = 16;
const MOST_READ_AHEAD = 10_000;

/** Which files of one family may depend on which. Built on first use, then kept current. It errs towards too many. */
export class ImportGraph {
  readonly #disk: Disk;
  readonly #family: Family;
  readonly #table: LinkTable;
  readonly #ahead = new IdleQueue<string>((path) => {
    const then = this.#afterReading.get(path);
    this.#afterReading.delete(path);
    this.#table.get(path);
    then?.(path);
  });
  readonly #afterReading = new Map<string, (path: string) => void>();
  /** A file's imports are gone through once for each module that it takes from. */
  readonly #keys = new WeakMap<Import, string[]>();
  readonly #changed = new Set<string>();
  /** The disk's version when each file's imports were last seen to differ; absent for `#builtAt`. */
  readonly #relinkedAt = new Map<string, number>();
  #builtAt: number | undefined;
  #files: string[] = [];
  #relinks = 0;
  #globalEdits = 0;
  #followedAt = "";
  /** The files that were edited before they were ever parsed, so that their earlier imports are not known. */
  readonly #editedUnparsed = new Set<string>();

  constructor(disk: Disk, family: Family, readLinks: LinkReader) {
    this.#disk = disk;
    this.#family = family;
    this.#table = new LinkTable(family, readLinks, (path) => this.#noteRelinked(path));
    disk.subscribe((changes) => {
      for (const { path, kind } of changes) {
        if (kind === "unlisted" && !isDependency(disk.root, path))
          for (const known of this.#files) this.#changed.add(known);
        if (this.#table.has(path)) this.#changed.add(path);
      }
    });
  }

  /** Rises whenever an import comes, goes or may lead elsewhere. */
  get edgesVersion(): number {
    this.#refresh();
    return this.#relinks + this.#family.manifestsVersion;
  }

  /** Rises with every change whose effects may go beyond the changed file's dependents. */
  get reachVersion(): number {
    return this.edgesVersion + this.#globalEdits;
  }

  get hasGlobals(): boolean {
    return !!this.#family.system.hasGlobals;
  }

  /** How many files it has. */
  get size(): number {
    return this.#family.files().length;
  }

  /** Those of `imports`, which `importer` holds, that may lead to `path`. */
  leadingTo(path: string, importer: string, imports: Import[]): Import[] {
    const { system, modules } = this.#family;
    const keys = new Set(modules.addressesOf(path).map(({ key }) => key));
    return imports.filter((imported) => {
      const own =
        this.#keys.get(imported) ?? system.keysOf({ imports: [imported], isGlobal: false, isClean: true }, importer);
      this.#keys.set(imported, own);
      return own.some((key) => keys.has(key));
    });
  }

  /** Whether a file's imports may differ from what they were at that version of the disk. */
  isRelinkedSince(path: string, version: number): boolean {
    this.#refresh();
    // One edit is followed by others, and the answer for those can be exact.
    if (this.#editedUnparsed.delete(path) && this.#files.length <= MOST_READ_AHEAD) this.readAhead(this.#files);
    return (this.#relinkedAt.get(path) ?? this.#builtAt ?? 0) > version;
  }

  /** Whether files may use this one without importing it. That is assumed of a file that does not parse cleanly. */
  isGlobal(path: string): boolean {
    this.#refresh();
    return (this.#table.get(path)?.state ?? "module") !== "module" || !!this.#family.modules.isGlobal?.(path);
  }

  /** The files that import any of `paths`, directly or not, nearest first. The paths need not exist. */
  dependents(paths: Iterable<string>, depth = Number.POSITIVE_INFINITY): string[] {
    this.#refresh();
    const { modules } = this.#family;
    const seen = new Set(paths);
    // Many files can have one address, and its long list of importers is gone through only once.
    const sharedKeys = new Set<string>();
    const found: string[] = [];
    let frontier = [...seen];
    for (let step = 0; step < depth && frontier.length > 0; step++) {
      const reached: string[] = [];
      for (const path of frontier) {
        for (const address of modules.addressesOf(path)) {
          if (sharedKeys.has(address.key)) continue;
          const files = "members" in address ? address.members() : this.#table.importersOf(address);
          if (files.length > LONG_LIST) sharedKeys.add(address.key);
          for (const file of files) {
            if (!seen.has(file)) reached.push(file);
            seen.add(file);
          }
        }
      }
      // Sorted, so that the order does not depend on which files earlier questions had parsed.
      frontier = reached.sort();
      for (const file of frontier) found.push(file);
    }
    return found;
  }

  /** The direct importers of `path` that `narrow` keeps. It costs less than `dependents`, as no others are parsed. */
  importersAmong(path: string, narrow: Narrow): string[] {
    this.#refresh();
    const importers = this.#family.modules
      .addressesOf(path)
      .flatMap((address) => ("members" in address ? address.members() : this.#table.importersOf(address, narrow)));
    return narrow([...new Set(importers)].filter((importer) => importer !== path).sort());
  }

  /** The dependents of `paths`, or `all` if a change to them can reach files through a global declaration. */
  affectedBy(paths: Iterable<string>): string[] | "all" {
    const changed = [...paths];
    if (changed.some((path) => this.isGlobal(path))) return "all";
    const dependents = this.dependents(changed);
    const { system, modules } = this.#family;
    const mayDeclareGlobals = (path: string) => ["global", "broken"].includes(this.#table.get(path)?.state ?? "");
    const passesOn = (path: string) => modules.isGlobal?.(path) || (system.hasGlobals && mayDeclareGlobals(path));
    return dependents.some(passesOn) ? "all" : dependents;
  }

  /** The files outside `folder` that import the package in it by its name. */
  consumers(folder: string): string[] {
    this.#refresh();
    const addresses = this.#family.modules.addressesOfPackage?.(folder) ?? [];
    const importers = new Set(addresses.flatMap((address) => this.#table.importersOf(address)));
    return [...importers].filter((file) => !isInside(folder, file));
  }

  /**
   * Parses these files between other work. The first edit of a file that was never parsed raises `reachVersion`,
   * since nothing says what the file was before. `then` is called for each while its syntax tree is at hand.
   */
  readAhead(paths: string[], then?: (path: string) => void): void {
    this.#refresh();
    const unread = paths.filter((path) => !this.#table.peek(path));
    if (then) for (const path of unread) this.#afterReading.set(path, then);
    this.#ahead.add(unread);
  }

  /** Has the disk index each ignored folder and installed package that the code names. */
  followUsedFolders(since: number): void {
    const state = () => `${this.edgesVersion}:${this.#disk.layoutVersion}`;
    while (this.#disk.hasUnenteredFolders && this.#followedAt !== state()) {
      this.#followedAt = state();
      this.#disk.follow((folder) => this.isFolderUsed(folder), since);
    }
  }

  /** Whether the code may reach into an ignored folder or an installed package. */
  isFolderUsed(folder: string): boolean {
    this.#refresh();
    const { modules } = this.#family;
    return (
      modules.readsFolder?.(folder, (owner) => this.consumers(owner).length > 0) ||
      this.#table.isNamed(modules.nameOfFolder?.(folder) ?? basename(folder), {
        isInstalled: isDependency(this.#disk.root, folder),
      })
    );
  }

  close(): void {
    this.#ahead.close();
  }

  #refresh(): void {
    const files = this.#family.files();
    if (this.#builtAt === undefined) {
      for (const path of files) this.#table.note(path);
      this.#builtAt = this.#disk.version;
    } else if (files !== this.#files) {
      const { added, removed } = difference(this.#files, files);
      for (const path of added) this.#changed.add(path);
      for (const path of removed) {
        this.#table.delete(path);
        this.#changed.delete(path);
        this.#relinkedAt.delete(path);
        this.#relinks++;
      }
    }
    this.#files = files;
    if (this.#changed.size === 0) return;
    const changed = [...this.#changed];
    this.#changed.clear();
    for (const path of changed) {
      if (changed.length <= BURST_FILES) this.#relink(path);
      else {
        this.#table.note(path);
        this.#noteRelinked(path);
      }
    }
  }

  #relink(path: string): void {
    const last = this.#table.peek(path);
    if (!last && this.#table.has(path)) this.#editedUnparsed.add(path);
    const now = this.#table.parse(path);
    const areImportsKnown = now.state === "module" || now.state === "global";
    if (!last || last.state !== now.state || !areImportsKnown || !hasSameKeys(last, now)) this.#noteRelinked(path);
    else if (now.state === "global" || this.#family.modules.isGlobal?.(path)) this.#globalEdits++;
  }

  #noteRelinked(path: string): void {
    this.#relinks++;
    this.#relinkedAt.set(path, this.#disk.version);
  }
}

/** Both lists are sorted, so one pass finds what came and went. */
function difference(before: string[], after: string[]): { added: string[]; removed: string[] } {
  const added: string[] = [];
  const removed: string[] = [];
  for (let [old, now] = [0, 0]; old < before.length || now < after.length; ) {
    const [was, is] = [before[old], after[now]];
    if (was === is) [old, now] = [old + 1, now + 1];
    else if (was !== undefined && (is === undefined || was < is)) removed.push(before[old++] as string);
    else added.push(after[now++] as string);
  }
  return { added, removed };
}
