import { existsSync } from "node:fs";
import { Call, type RunOptions } from "#lsp-client/call.ts";
import { listSome } from "#lsp-client/collections.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { removeOrphanedCaches } from "#lsp-client/config/workspace-cache.ts";
import { Journal } from "#lsp-client/edits/journal.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import { Disk } from "#lsp-client/files/disk.ts";
import { Sources } from "#lsp-client/files/sources.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import type { Outdated } from "#lsp-client/footprint.ts";
import { Adapters } from "#lsp-client/servers/adapters.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { Pool } from "#lsp-client/servers/pool.ts";
import { Router } from "#lsp-client/servers/router.ts";
import { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { Trace } from "#lsp-client/trace.ts";
import { Checkers } from "./diagnostics/checkers.ts";
import { Dependents } from "./diagnostics/dependents.ts";
import { Disturbances } from "./disturbance.ts";
import { CodeIndex } from "./index/code-index.ts";
import { graphOf } from "./index/service-graph.ts";
import type { TextChange } from "./index/surface-changes.ts";
import type { Language } from "./language.ts";
import { hasSyntax } from "./language.ts";
import { Usage } from "./queries/map/usage.ts";
import { SearchMemory } from "./queries/search-memory.ts";

const MAX_ATTEMPTS = 8;
const KEPT_ENVIRONMENTS = 16;

function restless(paths: string[]): SextantError {
  const files = paths.length > 0 ? listSome(paths) : "Files";
  return new SextantError("stale", `${files} kept changing during the call. Call again once they are still.`);
}

/** One call at work in a workspace. */
export interface Scope {
  workspace: Workspace;
  call: Call;
  /** Finds the servers as the caller's environment would. */
  router: Router;
}

interface Asking {
  forWrite?: boolean;
  /** Marks a read about one file or symbol. It is cheap to repeat, so it need not wait for a large scan. */
  subject?: { path: string | undefined } | undefined;
}

/** The one entry point: a folder's files, servers and journal. Two workspaces share nothing. */
export class Workspace {
  readonly root: string;
  readonly disk: Disk;
  readonly sources: Sources;
  readonly code: CodeIndex;
  readonly checkers: Checkers;
  readonly usage: Usage;
  readonly journal: Journal;
  readonly searchMemory: SearchMemory;
  readonly trace = new Trace();
  /** The last change, if it can have mended no error, and the disk's version just after it. */
  lastChange: { id: string; version: number } | undefined;
  readonly languages: Language[];
  readonly #adapters: Adapters;
  readonly #pool: Pool;
  readonly #disturbances: Disturbances;
  readonly #env: Environment;
  readonly #caches = new Map<unknown, unknown>();
  readonly #routers = new Map<string, Router>();
  readonly #calls = new Map<Call, Router>();
  #hasUsedServers = false;
  #isClosed = false;
  #tidying: Promise<void> | undefined;

  /** `parser` is the program of a thread that parses large files. Without it, they are parsed like the others. */
  constructor(root: string, env: Environment, languages: Language[], parser?: URL) {
    this.root = root;
    this.disk = new Disk(root, env);
    this.sources = new Sources(this.disk);
    this.code = new CodeIndex(this.disk, this.sources, languages.filter(hasSyntax), parser);
    this.checkers = new Checkers(this.code);
    this.searchMemory = new SearchMemory(root);
    this.usage = new Usage(this.disk, this.sources, this.code);
    this.journal = new Journal(root, env);
    this.languages = languages;
    this.#env = env;
    this.#disturbances = new Disturbances(this.disk, this.sources, this.code);
    this.#adapters = new Adapters(languages.flatMap((language) => language.adapters?.(this.code) ?? []));
    this.#pool = new Pool(this);
    this.disk.subscribe((changes) => {
      for (const router of this.#routers.values()) router.onDiskChanges(changes);
    });
  }

  get servers(): Server[] {
    return this.#pool.servers;
  }

  /** The workspace's one instance of a cache that only some questions need. It is made on first use. */
  cache<Cache>(type: new (disk: Disk, sources: Sources, code: CodeIndex) => Cache): Cache {
    if (!this.#caches.has(type)) this.#caches.set(type, new type(this.disk, this.sources, this.code));
    return this.#caches.get(type) as Cache;
  }

  /** The server that a process runs for. */
  serverOf({ service }: Client): Server {
    if (service instanceof Server) return service;
    throw new Error(`${service.name} is no language server.`);
  }

  servicesOf(call: Call): Service[] {
    return this.#pool.services.filter((service) => service.isUsedBy(call));
  }

  /** The language that a service is for: that of the first of its file types. */
  languageOf({ config }: Service): Language | undefined {
    return config.fileTypes.flatMap(
      (type) => this.languages.find(({ fileTypes }) => fileTypes.includes(type)) ?? [],
    )[0];
  }

  languageOfFile(path: string): Language | undefined {
    const name = this.code.languageOf(path)?.name;
    return this.languages.find((language) => language.name === name);
  }

  /** Runs `work` with a deadline. Use `settled` inside it for anything that describes the disk. */
  async begin<T>(options: RunOptions, work: (scope: Scope) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw new SextantError("cancelled", "The tool was closed.");

    if (options.env.SEXTANT_SCAN === "1") this.disk.preferScanning();
    const router = this.#routerFor(options.env);
    const call = new Call(options);
    this.#calls.set(call, router);
    const tracing = this.trace.open(options.cwd, options.env);
    call.onEnd(tracing.close);
    if (tracing.problem) call.notes.add(tracing.problem);
    try {
      return await work({ workspace: this, call, router });
    } finally {
      call.end();
      this.#calls.delete(call);
      if (!this.#isClosed) this.#pool.trim(router.config.idleTimeoutMs);
      this.#hasUsedServers ||= this.servicesOf(call).length > 0;
      this.#tidying ??= removeOrphanedCaches(this.#env);
    }
  }

  /** Uses a service for the length of `work` only, so that a call through many projects keeps few servers running. */
  visit<T>(service: Service, call: Call, work: () => Promise<T>): Promise<T> {
    return this.#pool.visit(service, call, work);
  }

  /**
   * Asks until the answer describes the disk: again if a change meanwhile touched what it rests on, and once more if a
   * server died. `ask` must not write.
   */
  async settled<T>(call: Call, ask: () => Promise<T>, { forWrite = false, subject }: Asking = {}): Promise<T> {
    const restart = call.checkpoint();
    let hasCrashed = false;
    const isAhead = !!subject && this.disk.syncLayout(subject.path);
    await (isAhead ? this.code.prepare() : this.#syncDisk());
    // Done while the server works, so that the look afterwards finds nothing left to do. That one reports a failure.
    setImmediate(() => void Promise.allSettled([this.#followUsedFolders()]));
    call.footprint.renew("all");
    for (let attempt = 1; ; attempt++) {
      const { outcome, outdated, hasAnyChange } = await this.#attempt(call, ask, {
        scansMeanwhile: isAhead && attempt === 1,
        followsFirstScan: !forWrite && attempt <= (isAhead ? 2 : 1),
      });
      const isOutdated = outdated === "all" || outdated.size > 0;
      const mayRepeat = attempt < MAX_ATTEMPTS && !call.signal.aborted;
      if (outcome.status === "fulfilled") {
        if (!isOutdated) return outcome.value;
        if (!mayRepeat) {
          const paths = outdated === "all" ? [] : [...outdated];
          if (forWrite) throw restless(paths);
          call.gaps.add({ kind: "restless", paths });
          return outcome.value;
        }
      } else {
        const { reason: error } = outcome;
        const isCrash = isFailure(error, "crashed");
        const isStale = isFailure(error, "stale");
        if (attempt === MAX_ATTEMPTS && isStale) throw restless([]);
        // A refusal is an answer like any other. A server may fail for a file that it met halfway written.
        const mayPass = isFailure(error, "refused", "input") ? isOutdated : isOutdated || hasAnyChange || isStale;
        if (!mayRepeat || !(isCrash ? !hasCrashed : mayPass)) throw error;
        hasCrashed ||= isCrash;
      }
      call.footprint.renew(outdated);
      restart();
    }
  }

  async #attempt<T>(call: Call, ask: () => Promise<T>, { scansMeanwhile = false, followsFirstScan = false }) {
    const started = performance.now();
    const { version } = this.disk;
    const batches: FileChange[][] = [];
    const unsubscribe = this.disk.subscribe((changes) => batches.push(changes));
    const [scan, outcome] = await Promise.allSettled([scansMeanwhile && this.#syncDisk(), ask()]);
    // What that scan finds is older than the call, so it counts whatever the answer seems to rest on.
    if (scan.status === "rejected" || (scansMeanwhile && batches.length > 0)) {
      unsubscribe();
      if (scan.status === "rejected") throw scan.reason;
      return { outcome, outdated: "all" as const, hasAnyChange: true };
    }
    const mayStand = followsFirstScan && outcome.status === "fulfilled" && batches.length === 0;
    const isRecent = mayStand && this.disk.isRecentFor(performance.now() - started, () => call.footprint.files);
    await (isRecent ? this.#followUsedFolders() : this.sync()).finally(unsubscribe);
    const services = batches.length > 0 ? this.servicesOf(call) : [];
    const outdated: Outdated =
      batches.length === 0
        ? new Set()
        : services.some((service) => service.reconfiguredAt > version)
          ? "all"
          : this.#disturbances.outdatedBy(batches.flat(), call.footprint, services);
    return { outcome, outdated, hasAnyChange: services.some((service) => service.changedAt > version) };
  }

  run<T>(options: RunOptions, ask: (scope: Scope) => Promise<T>): Promise<T> {
    return this.begin(options, (scope) => this.settled(scope.call, () => ask(scope)));
  }

  /** Tells every server of every change made so far. */
  async sync(): Promise<void> {
    await this.#syncDisk();
    await this.#followUsedFolders();
  }

  /** Takes in a write while no call waits, which spares the next call that work. A scan would have to be repeated anyway. */
  syncSoon(): void {
    // The next call meets any failure again.
    setImmediate(() => this.disk.method === "events" && !this.#isClosed && Promise.allSettled([this.sync()]));
  }

  /** Readies the parsers for files that may lie outside the index. They load while git lists the workspace's files. */
  async prepareFor(paths: string[]): Promise<void> {
    if (this.code.isPreparedFor(paths)) return;
    await Promise.all([this.disk.sync(), new Promise(setImmediate).then(() => this.code.prepare(paths))]);
  }

  async #syncDisk(): Promise<void> {
    const startedAt = performance.now();
    await this.disk.sync();
    this.checkers.syncedAt = Math.max(startedAt, this.checkers.syncedAt);
    await this.code.prepare();
  }

  async #followUsedFolders(): Promise<void> {
    // Until a server has read them, ignored folders and packages cannot make it stale.
    if (!this.#hasUsedServers || this.#isClosed || !this.disk.hasUnenteredFolders) return;
    const readers = this.servers.filter(
      ({ readingSince, config }) => readingSince && config.fileTypes.some((type) => this.code.tracesImports(type)),
    );
    if (readers.length === 0) return;
    const since = Math.min(...readers.flatMap(({ readingSince }) => readingSince ?? []));
    this.disk.followWanted(since);
    for (const graph of new Set(readers.map((server) => graphOf(this.code, server)))) graph.followUsedFolders(since);
  }

  /** Whether an installed server takes this file. Starts none. */
  handles(path: string, env: Environment): boolean {
    const router = this.#routerFor(env);
    return router.checkers(path).some((route) => route.service) || router.configuredBy(path).length > 0;
  }

  /** The files whose diagnostics any change to `paths` may alter, nearest first. */
  dependents(router: Router, paths: string[], depth?: number): string[] {
    return new Dependents(this, router).of(paths, depth);
  }

  /** Those of the changed files' dependents that can tell the earlier texts from the later ones, nearest first. */
  affected(router: Router, changes: ReadonlyMap<string, Partial<TextChange>>): string[] {
    return new Dependents(this, router).seeing(changes);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const call of this.#calls.keys()) call.abort();
    await this.#pool.close();
    this.code.imports.close();
    this.disk.close();
    await this.#tidying;
    if (!existsSync(this.root)) await removeOrphanedCaches(this.#env);
  }

  #routerFor(env: Environment): Router {
    const key = JSON.stringify(env);
    const known = this.#routers.get(key);
    known?.refresh();
    const router = known ?? new Router(env, this.disk, this.#pool, this.#adapters);
    this.#routers.delete(key);
    this.#routers.set(key, router);
    if (this.#routers.size > KEPT_ENVIRONMENTS) {
      this.#routers.delete(this.#routers.keys().next().value ?? "");
      const inUse = [...this.#routers.values(), ...this.#calls.values()];
      this.#pool.keepOnly(new Set(inUse.flatMap(({ services }) => [...services])));
    }
    return router;
  }
}
