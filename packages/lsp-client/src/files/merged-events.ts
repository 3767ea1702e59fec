import { sep } from "node:path";
import type { Folder } from "./folder.ts";
import { restamp, type Stamp, statIfExists, TICK_MS } from "./stamps.ts";

/**
 * Bun 1.5 drops an event when it comes within a millisecond of the one before. So under Bun, each file or folder that
 * had an event is compared with the disk at the next update too.
 */
export class MergedEvents {
  #recent: { folder: Folder; name: string; inode: number | undefined; stamp: Stamp | undefined; at: number }[] = [];

  /** Adds to `touched` the entries that changed again without an event. */
  restore(touched: Map<Folder, Set<string>>): void {
    if (!process.versions.bun) return;
    const now = Date.now();
    this.#recent = this.#recent.filter(({ folder, name, inode, stamp, at }) => {
      const path = folder.path + sep + name;
      const stats = statIfExists(path);
      const isChanged = stats?.ino !== inode || (stats?.isFile() && restamp(path, stats, stamp).changed);
      if (isChanged) touched.set(folder, (touched.get(folder) ?? new Set<string>()).add(name));
      return now - at < TICK_MS && !touched.get(folder)?.has(name);
    });
    for (const [folder, names] of touched) {
      for (const name of names) {
        const path = folder.path + sep + name;
        const stats = statIfExists(path);
        const stamp = stats && restamp(path, stats, undefined).stamp;
        this.#recent.push({ folder, name, inode: stats?.ino, stamp, at: now });
      }
    }
  }
}
