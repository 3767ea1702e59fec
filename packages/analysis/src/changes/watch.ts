import type { Call } from "#lsp-client/call.ts";
import { staleError } from "#lsp-client/edits/transaction.ts";
import { signatureOf, statIfExists, TICK_MS } from "#lsp-client/files/stamps.ts";
import type { Workspace } from "../workspace.ts";

/** The files that change on disk from the moment at which a question is asked, until the call ends. */
export class DiskWatch {
  /** As of the last sync. */
  readonly changed = new Set<string>();
  readonly #workspace: Workspace;
  /** Of the files that raise no events, as they were after the last attempt. */
  readonly #signatures = new Map<string, string>();
  #startedAt = Date.now();

  constructor(workspace: Workspace, call: Call) {
    this.#workspace = workspace;
    const unsubscribe = workspace.disk.subscribe((changes) => {
      for (const { path, kind } of changes) if (kind === "file") this.changed.add(path);
    });
    call.onEnd(unsubscribe);
  }

  restart(): void {
    this.changed.clear();
    this.#startedAt = Date.now();
  }

  /** Throws "stale" if one of these files may hold another text than it did at the start. The disk must be in sync. */
  requireUnchanged(paths: string[]): void {
    const [stale] = paths.filter((path) => this.#hasChanged(path));
    if (stale) throw staleError(stale);
  }

  #hasChanged(path: string): boolean {
    const { disk, sources } = this.#workspace;
    // Reading a file again brings to light a write that raised no event.
    sources.reread(path);
    if (disk.isIndexed(path)) return this.changed.has(path);
    const [last, stats] = [this.#signatures.get(path), statIfExists(path)];
    this.#signatures.set(path, signatureOf(path, stats));
    return last === undefined
      ? (stats?.ctimeMs ?? 0) >= this.#startedAt - TICK_MS
      : last !== this.#signatures.get(path);
  }
}
