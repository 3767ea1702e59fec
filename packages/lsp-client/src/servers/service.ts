import { basename, dirname, sep } from "node:path";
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
import type { Trace } from "../trace.ts";
import type { Launch } from "./launch.ts";
import type { Effect, Inputs, Parts } from "./parts.ts";
import { type Command, type Finished, runProgram } from "./process.ts";

/** What all of a workspace's services share. */
export interface Surroundings {
  disk: Disk;
  sources: Sources;
  trace: Trace;
}

export interface ServiceOptions extends Surroundings {
  config: ServerConfig;
  launch: Launch;
  inputs: Inputs | undefined;
  /** What its programs run with, before the launch's own variables. */
  env: Environment;
}

export interface ServiceState {
  state: "not started" | "loading" | "ready" | "failed";
  reason?: string;
  pid?: number | undefined;
}

/** One configured program for one project: a language server, or a linter that is run from the command line. */
export abstract class Service<OwnParts extends Parts = Parts> {
  readonly name: string;
  readonly root: string;
  readonly config: ServerConfig;
  readonly launch: Launch;
  readonly disk: Disk;
  readonly sources: Sources;
  readonly trace: Trace;
  /** The disk's version at the last change that can alter its answers. */
  changedAt = 0;
  /** The disk's version when one of the files that it reads last came or went. */
  layoutChangedAt = 0;
  /** The disk's version at the last change to its configuration or its packages, which may alter any answer. */
  reconfiguredAt = 0;
  /** The disk's version at the last change in or above its project, where it may read files that no rule names. */
  touchedAt = 0;
  /** Rises when what it said so far no longer holds, whatever the disk says. */
  generation = 0;
  lastUsedAt = 0;
  readonly #inputs: Inputs;
  readonly #env: Environment;
  readonly #users = new WeakSet<Call>();
  readonly #holders = new Set<Call>();
  readonly #watchers = new Set<(changes: FileChange[]) => void>();
  readonly #listeners = new Set<(changes: FileChange[]) => void>();
  #parts: OwnParts | undefined;
  #programs = new AbortController();

  constructor({ config, launch, inputs = {}, env, disk, sources, trace }: ServiceOptions) {
    this.name = config.name;
    this.root = launch.root;
    this.config = config;
    this.launch = launch;
    this.disk = disk;
    this.sources = sources;
    this.trace = trace;
    this.#inputs = inputs;
    this.#env = { ...env, ...launch.env };
    for (const path of launch.polled ?? []) disk.poll(path);
  }

  protected abstract attach(): OwnParts;

  get parts(): OwnParts {
    this.#parts ??= this.attach();
    return this.#parts;
  }

  get state(): ServiceState {
    return { state: "not started" };
  }

  handles(path: string): boolean {
    return handlesFile(this.config, path);
  }

  /** Whether it gives diagnostics for this source file, which it may be unable to open. */
  checks(path: string): boolean {
    return this.handles(path) || handlesFile({ fileTypes: this.#inputs.checkedFileTypes ?? [] }, path);
  }

  /** The workspace's files of its types, sorted. The array's identity is its version. */
  get files(): string[] {
    return this.disk.files({ key: this.config.fileTypes.join(), accepts: (name) => this.handles(name) });
  }

  /** Makes the call depend on it, and keeps it from being suspended until the call ends or releases it. */
  use(call: Call): void {
    // Work that outlasts its call must not hold it for ever.
    if (call.hasEnded) return;
    this.#holders.add(call);
    this.addUser(call);
  }

  /** Makes the call depend on it without holding it. */
  addUser(call: Call): void {
    if (call.hasEnded) return;
    if (!this.#users.has(call)) call.onEnd(() => this.release(call));
    this.#users.add(call);
  }

  release(call: Call): void {
    if (this.#holders.delete(call)) this.lastUsedAt = Date.now();
  }

  get isHeld(): boolean {
    return this.#holders.size > 0;
  }

  isHeldBy(call: Call): boolean {
    return this.#holders.has(call);
  }

  isUsedBy(call: Call): boolean {
    return this.#users.has(call);
  }

  command(command: string, args: string[], cwd = this.root): Command {
    // A program that was trusted when it was found may have changed since.
    const lookup = { workspaceRoot: this.disk.root, listTracked: this.disk.listTracked, env: this.#env };
    for (const program of [command, ...(this.launch.programs ?? [])]) {
      const reason = isInside(this.disk.root, program) && untrustedReason(program, lookup);
      if (reason) throw new SextantError("unsupported", reason);
    }
    return { command, args, cwd, env: this.#env };
  }

  /** Runs a program in its environment. The program outlasts the call that asked, but not a restart. */
  async run(command: string, args: string[], { cwd = this.root, input = "", env = {} } = {}): Promise<Finished> {
    const program = this.command(command, args, cwd);
    const finished = await runProgram({ ...program, env: { ...program.env, ...env } }, this.#programs.signal, input);
    const { code, stdout, stderr } = finished;
    this.trace.write("program", { server: this.name, command, args, cwd, code, stdout, stderr });
    return finished;
  }

  /** Tells a part of the changes that can alter the answers, for as long as that part is attached. */
  onChanges(listener: (changes: FileChange[]) => void): void {
    this.#listeners.add(listener);
  }

  /** Tells of the changes that can alter the answers for the length of this generation, also while it is suspended. */
  watch(watcher: (changes: FileChange[]) => void): void {
    this.#watchers.add(watcher);
  }

  reads(change: FileChange): boolean {
    return this.#effectOf(change) !== "none";
  }

  onDiskChanges(changes: FileChange[]): void {
    const effects = changes.map((change) => this.#effectOf(change));
    const relevant = changes.filter((_, index) => effects[index] !== "none");
    if (relevant.length > 0) this.changedAt = this.disk.version;
    if (relevant.some(({ type }) => type !== "changed")) this.layoutChangedAt = this.disk.version;
    if (relevant.length > 0 || changes.some(({ path }) => this.#isNear(path))) this.touchedAt = this.disk.version;
    if (effects.includes("restart")) {
      this.reconfiguredAt = this.disk.version;
      this.restart();
      return;
    }
    if (relevant.length > 0) for (const listener of [...this.#listeners, ...this.#watchers]) listener(relevant);
    this.update(changes, relevant);
  }

  /** Passes on changes that need no restart. `relevant` are those that can alter its answers. */
  protected update(_changes: FileChange[], _relevant: FileChange[]): void {}

  restart(): void {
    void this.stop({ gracefully: false });
  }

  stop(how = { gracefully: true }): Promise<void> {
    this.generation++;
    this.#watchers.clear();
    return this.suspend(how);
  }

  /** Ends its programs. What they said holds for as long as the disk allows. */
  async suspend(_how = { gracefully: true }): Promise<void> {
    this.detach();
    this.#programs.abort();
    this.#programs = new AbortController();
  }

  protected detach(): void {
    this.#parts = undefined;
    this.#listeners.clear();
  }

  #isNear(path: string): boolean {
    return isInside(this.root, path) || isInside(dirname(path), this.root);
  }

  /** Servers reload configuration and packages late and without a signal, so those changes restart them. */
  #effectOf(change: FileChange): Effect {
    const special = this.parts.effectOf?.(change);
    if (special) return special;
    const { path, kind } = change;
    const { packageFolders = [], manifests = [], alsoReads } = this.#inputs;
    const isRead = kind === "file" && (this.checks(path) || !!alsoReads?.test(path));
    if (isDependency(this.disk.root, path)) {
      const isOurs = path.split(sep).some((name) => packageFolders.includes(name));
      if (isOurs) return isRead || kind !== "file" ? "restart" : "none";
      return !isInside(this.disk.root, path) && (this.handles(path) || matchesMarker(manifests, basename(path)))
        ? "restart"
        : "none";
    }
    if (kind !== "file") return kind === "unlisted" ? "restart" : "none";
    const name = basename(path);
    if (matchesMarker(manifests, name) || (this.#isNear(path) && matchesMarker(this.config.rootMarkers, name)))
      return "restart";
    return isRead ? "update" : "none";
  }
}

/** A program that is run afresh for each question. */
export class CommandLineService extends Service {
  readonly #attach: (service: Service) => Parts;

  constructor(options: ServiceOptions, attach: (service: Service) => Parts) {
    super(options);
    this.#attach = attach;
  }

  protected attach(): Parts {
    return this.#attach(this);
  }
}
