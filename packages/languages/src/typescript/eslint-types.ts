import { checkOpened, pull } from "#analysis/diagnostics/pull.ts";
import type { Call } from "#lsp-client/call.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";

/** Starting again costs less than linting more changed files than this. */
const MOST_STALE = 50;

export const isIgnoredNotice = ({ code, message }: Problem): boolean => !code && message.startsWith("File ignored");

/** typescript-eslint 8 keeps each file's types as they were when it last linted that file, and watches none. */
export class TypedFiles {
  readonly #server: Server;
  /** The files whose text may differ from the one last linted, by a change on disk or an overlay. */
  readonly #stale = new Set<string>();
  readonly #changedOnDisk = new Set<string>();

  readonly sync: Sync = {
    catchUp: (changes) => {
      for (const { path } of changes) for (const set of [this.#stale, this.#changedOnDisk]) set.add(path);
      return this.#stale.size <= MOST_STALE && changes.every(({ type }) => type !== "deleted");
    },
    onUnsavedChange: (paths) => {
      for (const path of paths) this.#stale.add(path);
    },
  };

  constructor(server: Server) {
    this.#server = server;
  }

  /** Lints the files that have changed, so that `paths` are then judged by their present types. */
  async refresh(client: Client, call: Call, paths: string[]): Promise<void> {
    const { sources } = this.#server;
    // A file that is linted alone brings its own text.
    if (paths.length === 1 && this.#stale.size === 1 && this.#stale.has(paths[0] as string)) return;
    const stale = [...this.#stale].filter((path) => client.overlay.has(path) || sources.readIfText(path));
    await checkOpened(client, call, stale, async (path) => {
      const problems = await pull(client, call, path);
      this.#stale.delete(path);
      // Only a new process reads a file that ESLint ignores. The call starts again on that one.
      if (this.#changedOnDisk.delete(path) && problems.some(isIgnoredNotice)) this.#server.restart();
      return [];
    });
  }
}
