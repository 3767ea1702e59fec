import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "../errors.ts";
import { EventBarrier } from "./barrier.ts";
import type { Folder } from "./folder.ts";
import { MergedEvents } from "./merged-events.ts";
import { isInside } from "./paths.ts";
import { folded } from "./spellings.ts";
import type { Tree } from "./tree.ts";

// The kernel drops events past 16,384 without telling us, and a runtime may merge those that it delivers.
const BURST_EVENTS = 1000;

/** All watches of one process share one kernel queue, so a burst in any workspace can cost every other an event. */
let eventsInProcess = 0;

/** The names that events came for, by folder. */
export type Touched = Map<Folder, Set<string>>;

/** The kernel's watches on a tree's folders, and what they have told since they were last asked. */
export class FileEvents {
  isOn = false;
  readonly #treeNow: () => Tree | undefined;
  readonly #barrier = new EventBarrier();
  readonly #mergedEvents = new MergedEvents();
  #touched: Touched = new Map();
  #count = 0;
  #takenAt = eventsInProcess;

  constructor(treeNow: () => Tree | undefined) {
    this.#treeNow = treeNow;
  }

  /** True once every earlier event has come; false if some may be lost. */
  flush(): Promise<boolean> {
    return this.#barrier.flush();
  }

  /** After a burst, `touched` is not whole. */
  take(): { touched: Touched; count: number; isBurst: boolean } {
    const isBurst = this.#count >= BURST_EVENTS || eventsInProcess - this.#takenAt >= BURST_EVENTS;
    const taken = { touched: this.#touched, count: this.#count, isBurst };
    this.#takenAt = eventsInProcess;
    this.#touched = new Map();
    this.#count = 0;
    return taken;
  }

  /** Compares the entries that events named with the disk. */
  revisit(tree: Tree, touched: Touched, root: string): void {
    this.#mergedEvents.restore(touched);
    // A moved folder keeps its kernel watch, so its old entry must let go before the new one takes it.
    for (const [folder, names] of touched) {
      for (const name of names) {
        if (folder.entered && folder.folders.has(name) && !existsSync(join(folder.path, name)))
          tree.revisit(folder, name, true);
      }
    }
    for (const [folder, names] of touched) {
      for (const name of names) if (folder.entered) tree.revisit(folder, name, true);
      // A folder on Linux can ignore case too, and then a file that was renamed in case alone is found under both names.
      if (new Set([...names].map(folded)).size < names.size) tree.rescanEntries(folder);
      // An event that names the folder itself: it was removed, and what stands there now has no watch.
      if (folder.entered && tree.roots.has(folder.path) && names.has(basename(folder.path))) tree.rescan(folder, true);
    }
    for (const [link, target] of tree.links) {
      const folder = isInside(root, target) ? undefined : tree.find(dirname(link));
      if (folder?.files.has(basename(link))) tree.revisit(folder, basename(link), false);
    }
  }

  watch(folder: Folder): FSWatcher | undefined {
    if (!this.isOn) return undefined;
    try {
      const watcher = watch(folder.path, { persistent: false }, (_, name) => {
        eventsInProcess++;
        this.#count += name ? 1 : BURST_EVENTS;
        if (this.#count >= BURST_EVENTS) this.#barrier.giveUp();
        else if (name) this.#touched.set(folder, (this.#touched.get(folder) ?? new Set<string>()).add(name));
      });
      return watcher.on("error", () => this.stop());
    } catch (error) {
      // Out of kernel watches: from here on every update is a scan.
      if (!["ENOENT", "ENOTDIR", "EACCES"].includes(codeOf(error) ?? "")) this.stop();
      return undefined;
    }
  }

  stop(): void {
    this.isOn = false;
    this.#barrier.close();
    for (const folder of this.#treeNow()?.folders() ?? []) {
      folder.watcher?.close();
      folder.watcher = undefined;
    }
  }
}
