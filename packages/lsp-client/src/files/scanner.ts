import crypto from "node:crypto";
import fs from "node:fs";
import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import { nextMessage } from "../threads.ts";
import type { Folder } from "./folder.ts";
import { COARSEST_TICK_MS, signatureOf, statIfExists } from "./stamps.ts";

/** From this many files on, a scan takes long enough to be worth threads, and to be made only once for a quick call. */
export const MANY_FILES = 2000;
/** Each takes about 10 MB. */
const MOST_THREADS = 2;
/** Comparing more folders than this, on one thread, would hold up other calls. */
const MOST_RESHAPED = 20;

/** Undefined where it could stay the same through a change: an entry is too new, or could not be looked at. */
type Digest = string | undefined;

/** A thread gets this function as text, so it may use nothing but its parameters. */
function digestFolders(files: typeof fs, { createHash }: typeof crypto, folders: string[], tickMs: number): Digest[] {
  const separator = process.platform === "win32" ? "\\" : "/";
  return folders.map((folder) => {
    try {
      const names = files.readdirSync(folder);
      const facts = new Float64Array(names.length * 3);
      const now = Date.now();
      for (let index = 0; index < names.length; index++) {
        const path = folder + separator + names[index];
        const own = files.lstatSync(path);
        const { ino, size, ctimeMs } = own.isSymbolicLink() ? files.statSync(path) : own;
        if (Math.abs(now - ctimeMs) < tickMs) return undefined;
        facts[3 * index] = ino;
        facts[3 * index + 1] = size;
        facts[3 * index + 2] = ctimeMs + own.ctimeMs;
      }
      return createHash("sha1").update(names.join("/")).update(facts).digest("base64");
    } catch {
      return undefined;
    }
  });
}

/** Finds the folders in which something may have changed, where no events tell. Threads share a large scan. */
export class Scanner {
  /** Each was taken before the folder's entries were last compared, so a change between the two is found again. */
  readonly #digests = new WeakMap<Folder, Digest>();
  #threads: Promise<Worker[]> | undefined;
  /** The signature of each folder itself: as last seen, and as seen before the last whole scan. */
  readonly #shapes = { seen: new Map<Folder, Digest>(), scanned: new Map<Folder, Digest>() };

  /** Calls `compare` for each such folder, in the order given. One scan at a time. */
  async scan(folders: Folder[], isLarge: boolean, compare: (folder: Folder) => void): Promise<void> {
    const { seen } = this.#shapes;
    const paths = folders.map(({ path }) => path);
    const digests = (isLarge && (await this.#inThreads(paths))) || digestFolders(fs, crypto, paths, COARSEST_TICK_MS);
    for (const [index, folder] of folders.entries()) {
      const digest = digests[index];
      if (digest !== undefined && digest === this.#digests.get(folder)) continue;
      compare(folder);
      this.#digests.set(folder, digest);
    }
    this.#shapes.scanned = seen;
  }

  /** The folders in which an entry may have come or gone since the last scan. Undefined if they are many. */
  reshaped(folders: Folder[]): Folder[] | undefined {
    const seen = new Map(folders.map((folder) => [folder, shapeOf(folder)]));
    this.#shapes.seen = seen;
    const found = folders.filter(
      (folder) => !seen.get(folder) || seen.get(folder) !== this.#shapes.scanned.get(folder),
    );
    return found.length <= MOST_RESHAPED ? found : undefined;
  }

  close(): void {
    const threads = this.#threads;
    this.#threads = Promise.resolve([]);
    void threads?.then((all) => Promise.all(all.map((thread) => thread.terminate())));
  }

  /** Undefined where there are no threads to be had, or one has ended. */
  async #inThreads(paths: string[]): Promise<Digest[] | undefined> {
    this.#threads ??= startThreads().catch(() => []);
    const threads = await this.#threads;
    if (threads.length === 0) return undefined;
    const shareOf = (turn: number) => paths.filter((_, index) => index % threads.length === turn);
    try {
      const shares = await Promise.all(threads.map((thread, turn) => ask(thread, shareOf(turn))));
      return paths.map((_, index) => shares[index % threads.length]?.[Math.floor(index / threads.length)]);
    } catch {
      this.close();
      return undefined;
    }
  }
}

function shapeOf({ path }: Folder): Digest {
  const stats = statIfExists(path);
  return stats && Math.abs(Date.now() - stats.ctimeMs) >= COARSEST_TICK_MS ? signatureOf(path, stats) : undefined;
}

async function startThreads(): Promise<Worker[]> {
  const { Worker } = await import("node:worker_threads");
  const program = `const { parentPort } = require("node:worker_threads");
    const digest = (folders) => (${digestFolders})(require("node:fs"), require("node:crypto"), folders, ${COARSEST_TICK_MS});
    parentPort.on("message", (folders) => parentPort.postMessage(digest(folders)));`;
  const options = { eval: true, execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 4 } };
  // An error between scans must not end the process. The next scan finds the thread gone.
  const start = () => new Worker(program, options).on("error", () => {});
  return Array.from({ length: Math.min(availableParallelism(), MOST_THREADS) }, start);
}

async function ask(thread: Worker, folders: string[]): Promise<Digest[]> {
  thread.ref();
  try {
    thread.postMessage(folders);
    return await nextMessage<Digest[]>(thread);
  } finally {
    thread.unref();
  }
}
