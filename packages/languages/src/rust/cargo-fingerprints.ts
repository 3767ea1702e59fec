import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { CompiledCrate } from "./cargo-crates.ts";
import { type CargoInputs, dropFingerprints } from "./cargo-inputs.ts";
import { targetDirOf, type View } from "./cargo-run.ts";

/** Cargo goes by modification times. This has it build again the packages about which those would mislead it. */
export class Fingerprints {
  readonly #server: Server;
  readonly #inputs: CargoInputs;
  /** The folders of the packages that have compiled each file. */
  readonly #compilers = new Map<string, Set<string>>();
  readonly #holdingOwnPath = new Set<string>();
  /** Their output may name paths in a shadow that is gone. */
  readonly #builtInShadow = new Set<string>();
  /** The files whose unsaved texts the last run compiled. */
  #shown: string[] = [];
  #timesHold = false;
  /** Whether it is known which packages the last run's texts went into. */
  #isAccountedFor = true;
  #lastRunAt = 0;

  constructor(server: Server, inputs: CargoInputs) {
    this.#server = server;
    this.#inputs = inputs;
    server.onChanges((changes) => {
      const slipsPast = (path: string) =>
        !this.#shown.includes(path) && (statIfExists(path)?.mtimeMs ?? 0) <= this.#lastRunAt;
      if (changes.some(({ path, type }) => type !== "changed" || slipsPast(path))) this.distrust();
    });
  }

  /** Has the next run build every local package. */
  distrust(): void {
    this.#timesHold = false;
  }

  beforeRun({ shadow, shown }: View): void {
    const isKnown = shown.every((path) => this.#compilers.has(path));
    // On a disk with coarse times, a crate that is built now could pass for as old as its dependents.
    const hasTimePassed = !shadow || (statIfExists(shadow)?.mtimeMs ?? 0) > this.#lastRunAt;
    const dropsAll = !this.#timesHold || !this.#isAccountedFor || !isKnown || !hasTimePassed;
    // A text that takes the place of the last run's is newer than all that was built from that one.
    const switched = [...this.#shown, ...shown].filter((path) => this.#shown.includes(path) !== shown.includes(path));
    const outdated = new Set(switched.flatMap((path) => [...(this.#compilers.get(path) ?? [])]));
    for (const folder of shadow ? this.#generating() : this.#builtInShadow) outdated.add(folder);
    const dropped = this.#inputs.packages.filter(({ folder }) => dropsAll || outdated.has(folder));
    dropFingerprints(targetDirOf(this.#server), dropped);
    if (!shadow) this.#builtInShadow.clear();
    this.#shown = shown;
    this.#timesHold = true;
    this.#isAccountedFor = false;
  }

  afterRun(): void {
    this.#lastRunAt = Date.now();
  }

  /** Takes what a run made, if it came to its end. */
  record({ shadow, shown }: View, crates: CompiledCrate[]): void {
    for (const { files, holdsOwnPath, artifact } of crates) {
      if (!artifact) continue;
      const { packageFolder: folder, wasFresh } = artifact;
      for (const file of files) this.#compilers.set(file, (this.#compilers.get(file) ?? new Set()).add(folder));
      if (holdsOwnPath) this.#holdingOwnPath.add(folder);
      if (shadow && !wasFresh) this.#builtInShadow.add(folder);
    }
    // An unsaved manifest or template, say, can affect crates that list no such file.
    this.#isAccountedFor = shown.every((path) => this.#compilers.has(path));
  }

  /** A generator may find its input by a path that is compiled into another crate. */
  #generating(): string[] {
    const { generators } = this.#inputs;
    return generators.length > 0 ? [...generators.map(({ folder }) => folder), ...this.#holdingOwnPath] : [];
  }
}
