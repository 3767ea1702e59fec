import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Cached } from "../cached.ts";
import { groupBy } from "../collections.ts";
import { cachedTrackedFiles } from "../config/tracked.ts";
import type { Environment } from "../config/types.ts";
import { SextantError } from "../errors.ts";
import { hasOrderedEvents } from "./barrier.ts";
import { closedFoldersOf, type MayBeTracked, mayBeTrackedIn } from "./blind-spots.ts";
import { ChangeBatch } from "./change-batch.ts";
import { FileEvents, type Touched } from "./file-events.ts";
import type { Folder } from "./folder.ts";
import { isSmall } from "./folder-rules.ts";
import { GitIgnores } from "./git-ignores.ts";
import { HardLinks } from "./hard-links.ts";
import { Listings, pathsUnder, type Selection } from "./listings.ts";
import { ancestors, canonical, isDependency, isInside, isPackageFolder } from "./paths.ts";
import { Rewrites } from "./rewrites.ts";
import { MANY_FILES, Scanner } from "./scanner.ts";
import { restamp, signatureOf, statIfExists } from "./stamps.ts";
import { type FileChange, Tree } from "./tree.ts";

const RECENT_MS = 250;

/** The index of a workspace's files. After `sync`, subscribers have heard of every change made before it. */
export class Disk {
  readonly root: string;
  /** Rises with every change. */
  version = 0;
  /** Rises when a file or folder comes or goes. */
  layoutVersion = 0;
  readonly listTracked = cachedTrackedFiles();
  #tree: Tree | undefined;
  readonly #scanner = new Scanner();
  #mayWatch = true;
  readonly #listeners = new Set<(changes: FileChange[]) => void>();
  readonly #polled = new Map<string, string>();
  readonly #events = new FileEvents(() => this.#tree);
  readonly #hardLinks = new HardLinks();
  readonly rewrites = new Rewrites();
  readonly #changes: ChangeBatch;
  readonly #listings: Listings;
  readonly #git: GitIgnores;
  readonly #closedFolders = new Cached<string[]>();
  readonly #wanted = new Set<string>();
  #running: Promise<void> = Promise.resolve();
  #queued: Promise<void> | undefined;
  #closed = false;

  /** `env` finds git and the user's git settings. */
  constructor(root: string, env: Environment) {
    this.root = root;
    this.#changes = new ChangeBatch(root);
    this.#git = new GitIgnores(root, env);
    this.#listings = new Listings(root);
  }

  get method(): "events" | "scanning" {
    return this.#events.isOn ? "events" : "scanning";
  }

  /** From now on, finds changes by scanning. For a disk whose events cannot be relied on. */
  preferScanning(): void {
    this.#mayWatch = false;
    if (this.#events.isOn) this.#events.stop();
  }

  /**
   * Whether a read that began with `sync` this long ago can do without another. That is so only where it would take a
   * large scan, during which as much could change unseen, and none of the files that the read rests on has changed.
   */
  isRecentFor(ageMs: number, restsOn: () => ReadonlySet<string>): boolean {
    if (!this.#scansMany || ageMs > RECENT_MS) return false;
    return [...restsOn()].every((path) => {
      const folder = this.#tree?.find(dirname(path));
      if (!folder?.entered) return true;
      const [last, stats] = [folder.files.get(basename(path)), statIfExists(path)];
      return stats?.isFile() && last !== undefined
        ? !restamp(path, stats, last).changed
        : !stats?.isFile() && last === undefined;
    });
  }

  /**
   * The quick part of a `sync` that takes a large scan: it finds the files that came or went, and the edits in the folder
   * of `path`. That settles which programs may run, so a server can be asked during the scan. False where it cannot.
   */
  syncLayout(path: string | undefined): boolean {
    const tree = this.#tree;
    if (!tree || !this.#scansMany || this.#git.hasIndexChanged) return false;
    const reshaped = this.#scanner.reshaped([...tree.folders()]);
    if (!reshaped || [...tree.roots.values()].some((root) => statIfExists(root.path)?.ino !== root.inode)) return false;
    for (const folder of new Set([...reshaped, path && tree.find(dirname(path))]))
      if (folder) tree.rescanEntries(folder);
    this.#publish();
    return !tree.hasStaleRules;
  }

  subscribe(listener: (changes: FileChange[]) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Callers that arrive during one update share the next. */
  sync(): Promise<void> {
    const update = () => {
      this.#queued = undefined;
      return this.#update();
    };
    if (!this.#queued) this.#running = this.#queued = this.#running.then(update, update);
    return this.#queued;
  }

  /** The workspace's own files, sorted. The same array comes back until one of them comes or goes. */
  files(selection: Selection = {}): string[] {
    return this.#tree ? this.#listings.get(this.#tree, selection) : [];
  }

  filesUnder(folder: string, selection?: Selection): string[] {
    return pathsUnder(this.files(selection), folder);
  }

  /** Whether this very array is one that `files` gives now. Such an array never changes. */
  isListing(paths: string[]): boolean {
    return this.#listings.has(paths);
  }

  /** Whether a change to this file would be noticed. */
  isIndexed(path: string): boolean {
    const folder = this.#tree?.find(dirname(path));
    return !!folder?.entered && folder.files.has(basename(path));
  }

  /** Whether a change to this file, or in this folder, would be noticed. */
  isFollowed(path: string): boolean {
    return !!this.#tree?.find(path)?.entered || this.isIndexed(path);
  }

  /** The folders that this user may not list, whose files `files` lacks. */
  closedFolders(): string[] {
    return this.#closedFolders.get(this.layoutVersion, () => closedFoldersOf(this.#tree));
  }

  /** What `files` takes for ignored, although git may track it. */
  mayBeTracked(): MayBeTracked {
    return mayBeTrackedIn(this.#tree, this.#git);
  }

  /** Whether a file is not the workspace's own: git ignores it, or it lies in a package or another repository. */
  isIgnored(path: string): boolean {
    const folder = this.#tree?.find(dirname(path));
    return !folder || !!this.#tree?.isIgnored(folder, basename(path));
  }

  get hasUnenteredFolders(): boolean {
    return (this.#tree?.unentered.size ?? 0) + this.#wanted.size > 0;
  }

  /** Indexes the ignored folders and packages that `isUsed` picks, reporting those that changed after `since`. */
  follow(isUsed: (folder: string) => boolean, since: number): void {
    for (const folder of [...(this.#tree?.unentered ?? [])]) {
      if (!isUsed(folder.path)) continue;
      this.#tree?.follow(folder, since);
      if (folder.zone === "ignored") this.#forgetLayout();
    }
    this.#publish();
  }

  /** Notes installed packages that a server reads, for `followWanted`. Indexing them can wait for the next call. */
  want(packages: Iterable<string>): void {
    for (const folder of packages) if (!this.#tree?.find(folder)?.entered) this.#wanted.add(folder);
  }

  followWanted(since: number): void {
    for (const folder of this.#wanted) this.#tree?.followPackage(folder, since);
    this.#wanted.clear();
    this.#publish();
  }

  /** Indexes a folder that a server reads from: one outside the workspace if it is small, or with `always` any. */
  adopt(folder: string, { always = false } = {}): void {
    const isOwn = isInside(this.root, folder);
    if (isInside(folder, this.root) || (isOwn && !always) || this.#tree?.roots.has(folder)) return;
    const packages = isPackageFolder(basename(folder)) ? folder : join(folder, "site-packages");
    if (existsSync(packages)) this.#tree?.addRoot(packages, "packages");
    else if (always) this.#tree?.addRoot(folder, isOwn ? "installed" : "source");
    else if (isSmall(folder)) this.#tree?.addRoot(folder, "installed");
  }

  /** The files that came and went, under the names that linked workspace packages have in node_modules. */
  throughPackageLinks(changes: FileChange[]): FileChange[] {
    const moved = changes.filter(({ type }) => type !== "changed");
    return (moved.length > 0 ? [...(this.#tree?.packageLinks ?? [])] : []).flatMap(([link, target]) =>
      moved
        .filter(({ path }) => isInside(target, path) && !isDependency(target, path))
        .map((change) => ({ ...change, path: link + change.path.slice(target.length) })),
    );
  }

  /** Checks one file, which need not exist, before every call. */
  poll(path: string): void {
    if (!this.#polled.has(path)) this.#polled.set(path, signatureOf(path));
  }

  /** Whether code can be imported through a linked folder, under a path that the index does not list. */
  get hasLinkedFolders(): boolean {
    return [...(this.#tree?.links.keys() ?? [])].some(
      (link) => !isDependency(this.root, link) && this.#tree?.find(link),
    );
  }

  /** The same entries, also under each other path that the workspace's symlinks give their files. */
  withLinkedPaths<Value>(entries: Iterable<readonly [string, Value]>): Map<string, Value> {
    const given = new Map(entries);
    const own = [...(this.#tree?.links ?? [])].filter(([link]) => !isDependency(this.root, link));
    const byTarget = groupBy(own, ([, target]) => target);
    const all = new Map(given);
    for (const [path, value] of own.length > 0 ? given : []) {
      const real = canonical(path);
      const through = (target: string) => byTarget.get(target)?.map(([link]) => link + real.slice(target.length)) ?? [];
      for (const other of [real, ...[...ancestors(real)].flatMap(through)])
        if (!given.has(other)) all.set(other, value);
    }
    return all;
  }

  /** For a change that raised no event, such as a write through a hard link elsewhere. */
  reportChanged(path: string): void {
    this.#changes.add({ path, type: "changed", kind: "file" });
    this.#publish();
  }

  close(): void {
    this.#closed = true;
    this.#scanner.close();
    this.#hardLinks.close();
    this.#events.stop();
  }

  get #scansMany(): boolean {
    return !this.#events.isOn && (this.#tree?.fileCount ?? 0) >= MANY_FILES;
  }

  async #update(): Promise<void> {
    const flushed = this.#events.isOn && (await this.#events.flush());
    this.#failIfClosed();
    if (!existsSync(this.root)) throw new SextantError("input", `The workspace ${this.root} no longer exists.`);
    const { touched, count, isBurst } = this.#events.take();
    const tree = this.#tree;
    if (!tree) return this.#indexFirst();
    // A root inside the workspace cannot be replaced without an event in some folder above it.
    const mayBeReplaced = ({ path }: Folder) =>
      !flushed || isBurst || count > 0 || path === this.root || !isInside(this.root, path);
    for (const root of [...tree.roots.values()].filter(mayBeReplaced)) tree.renewRoot(root);
    if (!this.#events.isOn) await this.#scan(tree);
    else if (flushed && !isBurst) this.#revisit(tree, touched);
    else this.#rescan(tree, true);
    for (const [path, last] of this.#polled) {
      const signature = signatureOf(path);
      this.#polled.set(path, signature);
      if (signature !== last)
        this.#changes.add({ path, type: !last ? "created" : signature ? "changed" : "deleted", kind: "file" });
    }
    const haveSettingsChanged = this.#git.haveSettingsChanged;
    if (haveSettingsChanged || tree.hasStaleRules || this.#git.hasIndexChanged) {
      const [isTrackedNew] = await Promise.all([
        this.#git.readTracked(),
        haveSettingsChanged && this.#git.readSettings(),
      ]);
      this.#failIfClosed();
      const areRulesNew = isTrackedNew || haveSettingsChanged || tree.hasStaleRules;
      // Folders moved in and out of the index, so servers start afresh.
      if (areRulesNew && !this.#applyRules()) this.#changes.add({ path: this.root, type: "changed", kind: "unlisted" });
    }
    this.#publish();
  }

  #revisit(tree: Tree, touched: Touched): void {
    this.#events.revisit(tree, touched, this.root);
    if (this.#hardLinks.isAmong(touched)) this.#rescan(tree, false);
    else this.#hardLinks.revisit(tree, touched);
  }

  /** For when the events do not tell all. */
  #rescan(tree: Tree, rewatch: boolean): void {
    for (const root of [...tree.roots.values()]) tree.rescan(root, rewatch);
    this.#hardLinks.lookIn([...tree.folders()]);
  }

  /** Git lists the tracked files that are ignored while the tree is indexed. Few repositories have any. */
  async #indexFirst(): Promise<void> {
    const hasTracked = this.#git.readTracked();
    await this.#git.readSettings();
    this.#failIfClosed();
    this.#index();
    const isTrackedNew = await hasTracked;
    this.#failIfClosed();
    if (isTrackedNew) this.#applyRules();
  }

  /** False if that took a new index. */
  #applyRules(): boolean {
    const isKept = !!this.#tree?.applyRules();
    this.#forgetLayout();
    if (isKept) return true;
    for (const folder of this.#tree?.folders() ?? []) folder.watcher?.close();
    this.#index();
    return false;
  }

  #failIfClosed(): void {
    if (this.#closed) throw new SextantError("cancelled", "The tool was closed.");
  }

  #index(): void {
    this.#events.isOn = this.#mayWatch && hasOrderedEvents(this.root);
    this.#tree = new Tree(this.root, this.#git, {
      watch: (folder) => {
        if (this.#events.isOn) this.#hardLinks.lookIn([folder]);
        return this.#events.watch(folder);
      },
      report: (change) => this.#changes.add(change),
    });
    try {
      this.#tree.addRoot(this.root, "source");
    } catch (error) {
      this.#events.stop();
      this.#tree = undefined;
      throw error;
    }
    this.#forgetLayout();
  }

  async #scan(tree: Tree): Promise<void> {
    const folders = [...tree.folders()];
    await this.#scanner.scan(folders, this.#scansMany, (folder) => {
      if (!this.#closed) tree.rescanEntries(folder);
    });
    this.#failIfClosed();
    // A Python environment is not entered, and gets its site-packages after its own entry has stopped changing.
    for (const folder of folders) {
      for (const [name, child] of folder.entered ? folder.folders : []) {
        if (!child.entered && child.zone !== "installed") tree.revisit(folder, name, false);
      }
    }
  }

  #forgetLayout(): void {
    this.version++;
    this.layoutVersion++;
    this.#listings.clear();
  }

  #publish(): void {
    const changes = this.#changes.take(this.#tree?.links ?? []).filter((each) => !this.rewrites.isRepeat(each));
    if (changes.length === 0) return;
    this.version++;
    if (changes.some(({ type, kind }) => type !== "changed" || kind !== "file")) this.layoutVersion++;
    if (changes.some(({ path, kind }) => kind === "unlisted" && !isDependency(this.root, path))) this.#listings.clear();
    else if (this.#tree) this.#listings.update(this.#tree, changes);
    for (const listener of this.#listeners) listener(changes);
  }
}
