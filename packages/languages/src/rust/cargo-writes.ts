import { existsSync } from "node:fs";
import type { Copied } from "#analysis/diagnostics/shadow.ts";
import type { Call } from "#lsp-client/call.ts";
import { listSome } from "#lsp-client/collections.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { signatureOf, statIfExists } from "#lsp-client/files/stamps.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { copyable, wereWritten } from "./cargo-copies.ts";
import { type CargoInputs, dropOutputs, scratchOf } from "./cargo-inputs.ts";
import { type Guard, targetDirOf } from "./cargo-run.ts";

/** The files that changed while cargo ran, with their signatures. A restart must not forget them, since such a change can cause one. */
const WRITTEN = new WeakMap<Server, Map<string, string>>();

/** What build scripts and macros write into the workspace while cargo checks it. */
export class BuildWrites {
  readonly #server: Server;
  readonly #inputs: CargoInputs;
  readonly #written: Map<string, string>;
  #isRunning = false;
  #copied: Copied | undefined;

  constructor(server: Server, inputs: CargoInputs) {
    this.#server = server;
    this.#inputs = inputs;
    this.#written = WRITTEN.get(server) ?? new Map();
    WRITTEN.set(server, this.#written);
  }

  /**
   * Whether a change may be a script's own doing, which must not restart the server that runs it for ever. During a check,
   * a file's first change may as well be the user's, and so may any change to a declared input or to a file that has a copy.
   */
  claims(path: string, isDeclared: boolean): boolean {
    if (!this.#server.isHeld && this.#written.get(path) !== signatureOf(path)) this.#written.delete(path);
    const stats = statIfExists(path);
    const isFresh = !stats || stats.ctimeMs - stats.mtimeMs < 1000;
    const isOutput = () => this.#written.has(path) && !isDeclared && !this.#copied?.files.has(path);
    return this.#server.isHeld && isFresh && (!this.#isRunning || isOutput());
  }

  /** Runs cargo on the real sources. */
  onDisk<T>(work: () => Promise<T>): Promise<T> {
    return this.#inputs.generators.length > 0 ? this.#watching(work, []) : work();
  }

  /**
   * Runs cargo in a shadow, with copies of the workspace or of its part nearest to the scripts, so that writes stay there.
   * If one still reaches the disk, `rebuild` has the file made again from the real sources.
   */
  async inShadow<T>(
    call: Call,
    overlay: Overlay,
    work: (guard: Guard) => Promise<T>,
    rebuild: () => Promise<unknown>,
  ): Promise<T> {
    const { disk, root } = this.#server;
    const { generators } = this.#inputs;
    const writers = generators.map(({ folder }) => folder);
    const copied = copyable(this.#written.keys(), writers.length > 0 ? [...writers, root, disk.root] : []);
    let hasWrittenCopies = false;
    const inspect = (shadow: string) => {
      hasWrittenCopies ||= wereWritten(shadow, copied, overlay);
    };
    const changes: FileChange[] = [];
    this.#copied = copied;
    try {
      return await this.#watching(() => work({ copied, inspect }), changes);
    } finally {
      this.#copied = undefined;
      // A script may remember in its own folder that it has written them, but they go with the shadow.
      if (hasWrittenCopies) dropOutputs(targetDirOf(this.#server), generators);
      const escaped = changes.filter(({ path }) => !copied.files.has(path));
      if (escaped.length > 0) await Promise.allSettled([this.onDisk(rebuild)]);
      const left = escaped.flatMap(({ path, type }) => (type === "created" && existsSync(path) ? path : []));
      if (left.length > 0 && writers.length > 0)
        call.notes.add(`New on disk, perhaps from a build script that ran on the unsaved text: ${listSome(left)}.`);
    }
  }

  /** Adds the changes meanwhile to `seen`. It looks for them at once, while the call still holds the server. */
  async #watching<T>(work: () => Promise<T>, seen: FileChange[]): Promise<T> {
    const { disk } = this.#server;
    const unsubscribe = disk.subscribe((changes) => {
      for (const change of changes) {
        const { path } = change;
        if (!isInside(disk.root, path) || isInside(scratchOf(this.#server), path)) continue;
        seen.push(change);
        this.#written.set(path, signatureOf(path));
        if (this.#inputs.generators.length > 0) disk.rewrites.suspect(path);
      }
    });
    this.#isRunning = true;
    try {
      return await work();
    } finally {
      await disk.sync().finally(() => {
        unsubscribe();
        this.#isRunning = false;
      });
    }
  }
}
