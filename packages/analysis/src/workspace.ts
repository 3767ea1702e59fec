import { Call, type RunOptions } from "#lsp-client/call.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { Journal } from "#lsp-client/edits/journal.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import { Disk } from "#lsp-client/files/disk.ts";
import { Sources } from "#lsp-client/files/sources.ts";
import { Pool } from "#lsp-client/servers/pool.ts";
import { Router } from "#lsp-client/servers/router.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { ImportGraphs } from "./index/import-graph.ts";
import { hasImportSyntax } from "./index/import-syntax.ts";

const MAX_ATTEMPTS = 8;
const RESTLESS = "Files kept changing during the call. Call again once they are still.";
const KEPT_ENVIRONMENTS = 16;

/** The one entry point: a folder's files, servers and journal. Two workspaces share nothing. */
export class Workspace {
  readonly root: string;
  readonly disk: Disk;
  readonly sources: Sources;
  readonly imports: ImportGraphs;
  readonly journal: Journal;
  readonly #pool: Pool;
  readonly #routers = new Map<string, Router>();
  readonly #calls = new Set<Call>();
  #hasUsedServers = false;
  #isClosed = false;

  constructor(root: string, env: Environment) {
    this.root = root;
    this.disk = new Disk(root);
    this.sources = new Sources(this.disk);
    this.imports = new ImportGraphs(this.disk);
    this.journal = new Journal(root, env);
    this.#pool = new Pool(this);
    this.disk.subscribe((changes) => {
      for (const router of this.#routers.values()) router.notice(changes);
    });
  }

  get servers(): Server[] {
    return this.#pool.all;
  }

  /** Runs `work` with a deadline. Use `settled` inside it for anything that describes the disk. */
  async begin<T>(options: RunOptions, work: (call: Call) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw new SextantError("cancelled", "The tool was closed.");

    const call = new Call(options, this.#routerFor(options.env));
    this.#calls.add(call);
    try {
      for (const note of await this.journal.recover()) call.notes.add(note);
      return await work(call);
    } finally {
      call.end();
      this.#calls.delete(call);
      if (!this.#isClosed) this.#pool.trim(call.router.config.idleTimeoutMs);
      this.#hasUsedServers ||= call.servers.size > 0;
    }
  }

  /**
   * Asks until the answer describes the disk: again if a file that matters changed meanwhile, and once more if a
   * server died. `ask` must not write.
   */
  async settled<T>(call: Call, ask: () => Promise<T>, { forWrite = false } = {}): Promise<T> {
    const earlierGaps = [...call.gaps];
    let hasCrashed = false;
    await this.disk.sync();
    // Done while the server works, so that the look afterwards finds nothing left to do. That one reports a failure.
    setImmediate(() => this.#followUsedFolders().catch(String));
    for (let attempt = 1; ; attempt++) {
      const version = this.disk.version;
      const outcome = await ask().then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      await this.sync();
      const hasChanged = [...call.servers].some((server) => server.changedAt > version);
      const mayRepeat = attempt < MAX_ATTEMPTS && !call.signal.aborted;
      if ("value" in outcome) {
        if (!hasChanged) return outcome.value;
        if (!mayRepeat) {
          if (forWrite) throw new SextantError("stale", RESTLESS);
          call.gaps.add("Files kept changing during the call, so this may be out of date. Call again.");
          return outcome.value;
        }
      } else {
        const isCrash = isFailure(outcome.error, "crashed");
        if (attempt === MAX_ATTEMPTS && isFailure(outcome.error, "stale")) throw new SextantError("stale", RESTLESS);
        if (!mayRepeat || !(isCrash ? !hasCrashed : hasChanged || isFailure(outcome.error, "stale")))
          throw outcome.error;
        hasCrashed ||= isCrash;
      }
      call.gaps.clear();
      for (const gap of earlierGaps) call.gaps.add(gap);
    }
  }

  run<T>(options: RunOptions, ask: (call: Call) => Promise<T>): Promise<T> {
    return this.begin(options, (call) => this.settled(call, () => ask(call)));
  }

  /** Tells every server of every change made so far. */
  async sync(): Promise<void> {
    await this.disk.sync();
    await this.#followUsedFolders();
  }

  async #followUsedFolders(): Promise<void> {
    // Until a server has read them, ignored folders and packages cannot make it stale.
    if (!this.#hasUsedServers || this.#isClosed || !this.disk.hasUnenteredFolders) return;
    const clients = this.servers.flatMap(({ running, config }) =>
      running && config.fileTypes.some(hasImportSyntax) ? running : [],
    );
    if (clients.length === 0) return;
    const since = Math.min(...clients.map((client) => client.startedAt));
    this.disk.followWanted(since);
    for (const graph of new Set(clients.map(({ server }) => server.graph))) graph.followUsedFolders(since);
  }

  /** Whether an installed server takes this file. Starts none. */
  handles(path: string, env: Environment): boolean {
    return this.#routerFor(env)
      .checkers(path)
      .some((route) => route.server);
  }

  /** The files whose diagnostics a change to `paths` may alter, nearest first. */
  dependents(call: Call, paths: string[], depth?: number): string[] {
    const isChecked = (path: string) =>
      call.router.routes(path).some((route) => route.server && !route.config.secondary);
    // Where imports cannot be read, or say too little, every file of the project may depend on it.
    const opaque = paths.filter((path) => !hasImportSyntax(path) || this.imports.isGlobal(path));
    const servers = new Set(
      opaque
        .flatMap((path) => call.router.checkers(path))
        .flatMap(({ server }) => (server?.config.secondary ? [] : server)),
    );
    const peers =
      servers.size > 0
        ? [...call.router.census()].flatMap(([{ server }, files]) => (server && servers.has(server) ? files : []))
        : [];
    const found = new Set([...this.imports.dependents(paths, depth), ...peers]);
    for (const path of paths) found.delete(path);
    return [...found].filter((path) => isChecked(path) && !this.disk.isIgnored(path));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const call of this.#calls) call.abort();
    await this.#pool.close();
    this.disk.close();
  }

  #routerFor(env: Environment): Router {
    const key = JSON.stringify(env);
    const known = this.#routers.get(key);
    known?.refresh();
    const router = known ?? new Router(env, this.disk, this.#pool);
    this.#routers.delete(key);
    this.#routers.set(key, router);
    if (this.#routers.size > KEPT_ENVIRONMENTS) this.#routers.delete(this.#routers.keys().next().value ?? "");
    return router;
  }
}
