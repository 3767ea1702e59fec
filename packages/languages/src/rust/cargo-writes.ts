import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Copied } from "#analysis/diagnostics/shadow.ts";
import { isCache, isNeverSource, isPythonEnvironment } from "#lsp-client/files/folder-rules.ts";
import { entriesOf, isInside, isPackageFolder } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { type CargoInputs, scratchOf } from "./cargo-inputs.ts";

const MOST_COPIED = { entries: 2000, bytes: 64 * 1024 * 1024 };

/** What the project's build scripts and macros write into the workspace while cargo checks it. */
export class BuildWrites {
  readonly #server: Server;
  readonly #inputs: CargoInputs;
  /** The files that changed on disk during a run in a shadow that had no copy of them. */
  readonly #reached = new Set<string>();
  #lastRun: { startedAt: number; endedAt?: number } | undefined;

  constructor(server: Server, inputs: CargoInputs) {
    this.#server = server;
    this.#inputs = inputs;
    server.onChanges((changes) => {
      for (const { path } of changes) if (this.#mayHaveWritten(path)) server.disk.rewrites.suspect(path);
    });
  }

  /** Notes when a run goes on, which tells its writes from others. */
  async during<T>(startedAt: number, running: Promise<T>): Promise<T> {
    this.#lastRun = { startedAt };
    return running.finally(() => {
      this.#lastRun = { startedAt, endedAt: Date.now() };
    });
  }

  /**
   * Gives work in a shadow the files to copy, so that writes stay there: the workspace, or its part nearest to the writers.
   * If a write still reaches the disk, `rebuild` has it made again from the real sources.
   */
  async contain<T>(work: (copied?: Copied) => Promise<T>, rebuild: () => Promise<unknown>): Promise<T> {
    const writers = this.#inputs.generators.map(({ folder }) => folder);
    if (writers.length === 0) return work();
    const { disk, root } = this.#server;
    const copied = copyable([...writers, root, disk.root]);
    for (const path of [...this.#reached].filter((each) => existsSync(each))) {
      copied.folders.add(dirname(path));
      copied.files.add(path);
    }
    let hasEscaped = false;
    const unsubscribe = disk.subscribe((changes) => {
      for (const { path } of changes) {
        if (copied.files.has(path) || !isInside(disk.root, path) || isInside(scratchOf(this.#server), path)) continue;
        this.#reached.add(path);
        hasEscaped = true;
      }
    });
    try {
      return await work(copied);
    } finally {
      await disk.sync().finally(unsubscribe);
      if (hasEscaped) await Promise.allSettled([rebuild()]);
    }
  }

  /** Looks at the disk while the call still holds the server. Found later, a script's output would pass for a new input. */
  async takeIn(): Promise<void> {
    if (this.#hasScripts) await this.#server.disk.sync();
  }

  get #hasScripts(): boolean {
    return this.#inputs.packages.some(({ buildScript }) => buildScript);
  }

  #mayHaveWritten(path: string): boolean {
    if (!this.#lastRun || !this.#hasScripts) return false;
    const { startedAt, endedAt = Date.now() } = this.#lastRun;
    const changedAt = statIfExists(path)?.ctimeMs ?? 0;
    return startedAt <= changedAt && changedAt <= endedAt;
  }
}

/** Goes through each of `tops` in turn, level by level, and takes the folders that fit. Ignored files count, as outputs often are. */
function copyable(tops: string[]): Copied {
  const copied = { folders: new Set<string>(), files: new Set<string>() };
  const left = { ...MOST_COPIED };
  for (const top of tops) {
    const queue = [top];
    for (const folder of queue) {
      if (copied.folders.has(folder) || left.entries <= 0) continue;
      const entries = entriesOf(folder);
      if (entries.length > left.entries) continue;
      left.entries -= entries.length;
      copied.folders.add(folder);
      for (const entry of entries) {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) {
          if (mayHoldSources(path, entry.name)) queue.push(path);
          continue;
        }
        const size = entry.isFile() ? (statIfExists(path)?.size ?? 0) : 0;
        if (size > left.bytes) continue;
        left.bytes -= size;
        copied.files.add(path);
      }
    }
  }
  return copied;
}

function mayHoldSources(folder: string, name: string): boolean {
  return !isNeverSource(name) && !isPackageFolder(name) && !isCache(folder) && !isPythonEnvironment(folder);
}
