import { basename, dirname, sep } from "node:path";
import type { ImportGraph, ImportGraphs } from "#analysis/index/import-graph.ts";
import { hasImportSyntax } from "#analysis/index/import-syntax.ts";
import type { Call } from "../call.ts";
import { untrustedReason } from "../config/executables.ts";
import { handlesFile } from "../config/file-types.ts";
import { matchesMarker } from "../config/roots.ts";
import type { Environment, ServerConfig } from "../config/types.ts";
import { SextantError } from "../errors.ts";
import type { Disk } from "../files/disk.ts";
import { isDependency, isInside } from "../files/paths.ts";
import type { Sources } from "../files/sources.ts";
import type { FileChange } from "../files/tree.ts";
import type { Launch, Quirk } from "./adapter.ts";
import { Client } from "./client.ts";
import { type Command, type Finished, runProgram } from "./process.ts";

/** Crashes in a row, with no answer between them, after which a server is left stopped. */
const CRASH_BUDGET = 3;

export interface WorkspaceFiles {
  disk: Disk;
  sources: Sources;
  imports: ImportGraphs;
}

export type ServerState = "not started" | "loading" | "ready" | "failed";

/** One server for one project, across the processes that come and go for it. */
export class Server {
  readonly name: string;
  readonly root: string;
  readonly config: ServerConfig;
  readonly quirk: Quirk;
  readonly launch: Launch;
  readonly disk: Disk;
  readonly sources: Sources;
  readonly imports: ImportGraphs;
  /** The disk's version at the last change that can alter this server's answers. */
  changedAt = 0;
  /** The same, for files that came or went. */
  layoutChangedAt = 0;
  activeCalls = 0;
  lastUsedAt = 0;
  running: Client | undefined;
  readonly #env: Environment;
  readonly #memos = new Map<string, { version: unknown; value: unknown }>();
  readonly #listeners = new Set<(changes: FileChange[]) => void>();
  readonly #stopping = new Set<Promise<void>>();
  #programs = new AbortController();
  #answered: Client | undefined;
  #crashes = 0;
  #lastCrash = "";

  constructor(config: ServerConfig, quirk: Quirk, launch: Launch, env: Environment, files: WorkspaceFiles) {
    this.name = config.name;
    this.root = launch.root;
    this.config = config;
    this.quirk = quirk;
    this.launch = launch;
    this.#env = { ...env, ...launch.env };
    ({ disk: this.disk, sources: this.sources, imports: this.imports } = files);
    for (const path of launch.polled ?? []) this.disk.poll(path);
  }

  get state(): { state: ServerState; reason?: string } {
    if (this.running) return { state: this.running.isReady ? "ready" : "loading" };
    return this.#crashes > 0 ? { state: "failed", reason: this.#lastCrash } : { state: "not started" };
  }

  handles(path: string): boolean {
    return handlesFile(this.config, path);
  }

  /** The workspace's files of its types, sorted. The array's identity is its version. */
  get files(): string[] {
    return this.disk.files({ key: this.config.fileTypes.join(), accepts: (name) => this.handles(name) });
  }

  get graph(): ImportGraph {
    return this.imports.of(this.config.fileTypes.find(hasImportSyntax) ?? "");
  }

  /** Makes the call depend on this server: it is not stopped under it, and its files' changes repeat it. */
  use(call: Call): void {
    if (call.servers.has(this)) return;
    call.servers.add(this);
    this.activeCalls++;
    call.onEnd(() => {
      this.activeCalls--;
      this.lastUsedAt = Date.now();
    });
  }

  /** Starts the process if need be, without waiting for it. */
  start(call: Call): Client {
    this.use(call);
    if (this.quirk.hasNoServer)
      throw new SextantError("unsupported", `${this.name} is a command-line checker and only gives diagnostics.`);
    if (this.#crashes >= CRASH_BUDGET) {
      throw new SextantError(
        "server",
        `${this.#lastCrash}\nIt failed ${this.#crashes} times in a row and stays stopped until reload.`,
      );
    }
    call.throwIfOver(this.name);
    this.running ??= new Client(this);
    return this.running;
  }

  async client(call: Call): Promise<Client> {
    const client = this.start(call);
    await client.ready(call);
    return client;
  }

  command(command: string, args: string[], cwd = this.root): Command {
    // A program that was trusted when it was found may have changed since.
    const lookup = { projectRoot: this.root, workspaceRoot: this.disk.root, env: this.#env };
    for (const program of [command, ...(this.launch.programs ?? [])]) {
      const reason = isInside(this.disk.root, program) && untrustedReason(program, lookup);
      if (reason) throw new SextantError("unsupported", reason);
    }
    return { command, args, cwd, env: this.#env };
  }

  /** Runs a program in this server's environment. It outlasts the call that asked, but not the server. */
  async run(command: string, args: string[], { cwd = this.root, input = "" } = {}): Promise<Finished> {
    return runProgram(this.command(command, args, cwd), this.#programs.signal, input);
  }

  /** Computes once for each `version`, until the server restarts. A promise that rejects is forgotten. */
  memo<T>(key: string, version: unknown, compute: () => T): T {
    const known = this.#memos.get(key);
    if (known && known.version === version) return known.value as T;
    const entry = { version, value: compute() };
    this.#memos.set(key, entry);
    if (entry.value instanceof Promise)
      entry.value.catch(() => this.#memos.get(key) === entry && this.#memos.delete(key));
    return entry.value;
  }

  /** Hears of the changes that can alter this server's answers, until it restarts. */
  onChanges(listener: (changes: FileChange[]) => void): void {
    this.#listeners.add(listener);
  }

  notice(changes: FileChange[]): void {
    const relevant = changes.filter((change) => this.#effectOf(change) !== "none");
    if (relevant.length > 0) this.changedAt = this.disk.version;
    if (relevant.some(({ type }) => type !== "changed")) this.layoutChangedAt = this.disk.version;
    if (relevant.some((change) => this.#effectOf(change) === "restart")) {
      this.restart();
      return;
    }
    if (relevant.length > 0) for (const listener of this.#listeners) listener(relevant);
    if (this.running?.tell(changes.concat(this.disk.throughPackageLinks(changes)), relevant) === false) this.restart();
  }

  restart(): void {
    void this.stop({ gracefully: false });
  }

  async stop(how = { gracefully: true }): Promise<void> {
    const client = this.running;
    this.#forget();
    this.#programs.abort();
    this.#programs = new AbortController();
    const stopping = client?.stop(how);
    if (stopping) {
      this.#stopping.add(stopping);
      stopping.finally(() => this.#stopping.delete(stopping));
    }
    await Promise.all(this.#stopping);
  }

  forgetFailures(): void {
    this.#crashes = 0;
  }

  hasAnswered(client: Client): boolean {
    return this.#answered === client;
  }

  noteAnswer(client: Client): void {
    this.#answered = client;
    this.#crashes = 0;
  }

  noteEnd(client: Client, ending: SextantError): void {
    if (this.#answered === client) this.#answered = undefined;
    if (this.running !== client) return;
    this.#forget();
    if (ending.kind !== "crashed") return;
    const hint = !client.isInitialized && this.config.installHint;
    if (hint) ending.message += `\nTo install or repair it: ${hint}`;
    this.#crashes++;
    this.#lastCrash = ending.message;
  }

  #forget(): void {
    this.running = undefined;
    this.#memos.clear();
    this.#listeners.clear();
  }

  /** Servers reload configuration and packages late and without a signal, so those changes restart them. */
  #effectOf(change: FileChange): "none" | "update" | "restart" {
    const special = this.quirk.reads?.(this, change);
    if (special) return special;
    const { path, kind } = change;
    const { packageFolders = [], manifests = [], alsoReads } = this.quirk;
    const isRead = kind === "file" && (this.handles(path) || !!alsoReads?.test(path));
    if (isDependency(this.disk.root, path)) {
      const isOurs = path.split(sep).some((name) => packageFolders.includes(name));
      if (isOurs) return isRead || kind !== "file" ? "restart" : "none";
      return !isInside(this.disk.root, path) && (this.handles(path) || matchesMarker(manifests, basename(path)))
        ? "restart"
        : "none";
    }
    if (kind !== "file") return kind === "unlisted" ? "restart" : "none";
    const isNear = isInside(this.root, path) || isInside(dirname(path), this.root);
    const name = basename(path);
    if (matchesMarker(manifests, name) || (isNear && matchesMarker(this.config.rootMarkers, name))) return "restart";
    return isRead ? "update" : "none";
  }
}
