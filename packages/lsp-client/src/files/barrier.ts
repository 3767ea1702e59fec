import { type FSWatcher, mkdtempSync, renameSync, statfsSync, watch, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeAtExit } from "./at-exit.ts";

const LOST_AFTER_MS = 1000;

// ext, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs: every write to them passes through this kernel.
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e];

/** Only inotify is known to deliver the events of all folders in one order. */
export function hasOrderedEvents(folder: string): boolean {
  return process.platform === "linux" && LOCAL_FILE_SYSTEMS.includes(statfsSync(folder).type);
}

interface Marker {
  folder: string;
  watcher: FSWatcher;
  remove(): void;
}

/** Flushes the kernel's file events by putting one of our own behind them. */
export class EventBarrier {
  #marker: Marker | undefined;
  #serial = 0;
  #settle: ((flushed: boolean) => void) | undefined;

  /** True once every earlier event was delivered; false if some may be lost. One flush at a time. */
  async flush(): Promise<boolean> {
    try {
      this.#marker ??= this.#open();
      renameSync(join(this.#marker.folder, `${this.#serial}`), join(this.#marker.folder, `${++this.#serial}`));
    } catch {
      this.close();
      return false;
    }
    const deadline = setTimeout(() => this.giveUp(), LOST_AFTER_MS);
    const flushed = await new Promise<boolean>((resolve) => {
      this.#settle = resolve;
    });
    clearTimeout(deadline);
    await new Promise(setImmediate);
    return flushed;
  }

  giveUp(): void {
    this.#settle?.(false);
  }

  close(): void {
    this.giveUp();
    if (!this.#marker) return;
    this.#marker.watcher.close();
    this.#marker.remove();
    this.#marker = undefined;
  }

  #open(): Marker {
    const folder = mkdtempSync(join(tmpdir(), "sextant-events-"));
    const remove = removeAtExit(folder);
    try {
      writeFileSync(join(folder, `${this.#serial}`), "");
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        if (name === `${this.#serial}`) this.#settle?.(true);
      });
      return { folder, remove, watcher: watcher.on("error", () => this.close()) };
    } catch (error) {
      remove();
      throw error;
    }
  }
}
