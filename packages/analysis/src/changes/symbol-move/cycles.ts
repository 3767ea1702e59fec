import { CachedByKey } from "#lsp-client/cached.ts";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { FORCE, refusal } from "../verdict.ts";
import { MOST_ALONG } from "./helpers.ts";
import { type Failure, Loader } from "./loading.ts";
import type { ModuleMove } from "./move.ts";
import { REMEDIES, type Remedy, remediesFor, type Treatment, treat } from "./remedies.ts";

/** How many modules are tried as the first that a program imports, besides those that the move edits. */
const MOST_ENTRIES = 100;

/** What a move that has been carried out does to the loading of modules. */
export class Cycles {
  readonly #move: ModuleMove;
  readonly #paths: Set<string>;
  readonly #entries: string[];
  readonly #earlier: Loader;
  readonly #earlierFailures = new CachedByKey<Set<string>>();

  constructor(move: ModuleMove) {
    const { files, rules } = move;
    this.#move = move;
    this.#paths = modulesAround(move);
    const edited = files.changed.map(({ path }) => path).filter((path) => this.#paths.has(path));
    // Where any name can be imported, a new module must load by itself, and not only through its present importers.
    this.#entries = [...new Set([...edited, ...[...this.#paths].slice(0, MOST_ENTRIES)])].filter(
      (path) => !this.#isNew(path) || rules.offersEverything,
    );
    this.#earlier = new Loader(move, this.#paths, (path) => files.get(path).original);
  }

  /** The first that did not happen before the move, with the files as they are now. */
  firstFailure(): Failure | undefined {
    const move = this.#move;
    // This search never pauses, so the call's own deadline cannot end it.
    if (move.scope.call.remainingMs <= 0)
      throw new SextantError("timeout", "Timed out looking for a way around an import cycle. Pass a longer timeout.");
    const isKnown = ({ entry, name }: Failure) =>
      this.#failedEarlier(this.#isNew(entry) ? move.source : entry).has(name);
    const loader = new Loader(move, this.#paths, (path) =>
      path === move.destination ? move.files.get(path).text : textOf(move, path),
    );
    for (const entry of this.#entries) {
      const failure = loader.failuresFrom(entry).find((each) => !isKnown(each));
      if (failure) return failure;
    }
    return undefined;
  }

  canSettle(): boolean {
    const failure = this.firstFailure();
    return !failure || !!this.#cureFor(failure);
  }

  /** Refuses a move after which some module fails to load, unless imports can be written so that none does. */
  settle(label: string, isForced: boolean): void {
    const { effects } = this.#move.scope.call;
    const failure = this.firstFailure();
    if (!failure) return;
    const cure = this.#cureFor(failure);
    if (!cure && !isForced)
      throw refusal(`The ${label} would fail at run time: ${describe(failure)} ${adviceFor(this.#move)} ${FORCE}`);
    if (!cure) effects.add(describe(failure));
    const treated = (cure ?? []).flatMap((each) => this.#treat(each).map((name) => ({ name, remedy: each.remedy })));
    for (const [remedy, own] of groupBy(treated, ({ remedy }) => remedy))
      effects.add(`To avoid an import cycle, ${REMEDIES[remedy]}: ${listSome(own.map(({ name }) => name))}.`);
  }

  /** The names that already failed before the move, if a program started with `entry`. */
  #failedEarlier(entry: string): Set<string> {
    const failing = () => new Set(this.#earlier.failuresFrom(entry).map(({ name }) => name));
    return this.#earlierFailures.get(entry, undefined, failing);
  }

  /** Imports that the move did not write are touched only if nothing else helps. */
  #cureFor(failure: Failure): Treatment[] | undefined {
    const { files } = this.#move;
    const tried: Remedy[][] = [];
    const attempt = (remedies: Remedy[], takesOlder: boolean) =>
      files.tentatively(() => this.#treatUntilCured(failure, remedies, takesOlder));
    let cure: Treatment[] | undefined;
    for (const remedies of remediesFor(this.#move)) {
      tried.push(remedies);
      cure = attempt(remedies, false);
      if (cure) break;
    }
    for (const remedies of tried) cure ??= attempt(remedies, true);
    return cure && this.#withoutNeedless(cure);
  }

  #treatUntilCured(first: Failure, remedies: Remedy[], takesOlder: boolean): Treatment[] | undefined {
    const { files, source, destination } = this.#move;
    const tried = new Set<string>();
    const applied: Treatment[] = [];
    for (let failure: Failure | undefined = first; failure; ) {
      const chain: string[] = [...failure.chain, failure.owner];
      const older = chain.slice(1).map((module, index) => ({ path: chain[index] as string, module }));
      const places = [
        ...[destination, source, ...chain.toReversed()].map((path) => ({ path })),
        ...older.filter(({ path, module }) => takesOlder && [path, module].includes(destination)).reverse(),
      ];
      const next: Treatment | undefined = remedies
        .flatMap((remedy) => (remedy === "lower" ? places.slice(0, 2) : places).map((each) => ({ remedy, ...each })))
        .find((each) => !tried.has(JSON.stringify(each)));
      if (!next) return undefined;
      tried.add(JSON.stringify(next));
      const before = files.get(next.path);
      this.#treat(next);
      if (files.get(next.path) === before) continue;
      applied.push(next);
      failure = this.firstFailure();
    }
    return applied;
  }

  #withoutNeedless(cure: Treatment[]): Treatment[] {
    const cures = (treatments: Treatment[]) =>
      this.#move.files.tentatively(() => {
        for (const each of treatments) this.#treat(each);
        return !this.firstFailure();
      });
    return cure.slice(0, -1).reduce((kept, treatment) => {
      const fewer = kept.filter((each) => each !== treatment);
      return cures(fewer) ? fewer : kept;
    }, cure);
  }

  #treat(treatment: Treatment): string[] {
    return treat(this.#move, treatment, this.#paths);
  }

  #isNew(path: string): boolean {
    return this.#move.files.get(path).original === undefined;
  }
}

function describe({ chain, owner, name }: Failure): string {
  const cycle = chain.slice(Math.max(0, chain.indexOf(owner)));
  return cycle.length === 1 && cycle[0] === owner
    ? `${owner} would use ${name} before it is defined.`
    : `${[...cycle, owner].join(" -> ")} would be an import cycle that needs ${name} before it is defined.`;
}

function adviceFor({ files, cargo, source, destination }: ModuleMove): string {
  const left = (files.added.get(destination) ?? []).filter(
    (each) => files.targetsOf(destination, each.specifier)[0] === source,
  );
  const together = [...cargo.names, ...left.map(({ local }) => local)].join(", ");
  return left.length > 0 && left.length <= MOST_ALONG
    ? `Move what it uses along, with symbol: "${together}".`
    : "Choose another file.";
}

function textOf({ files }: ModuleMove, path: string): string | undefined {
  const revision = files.get(path);
  return revision.original === undefined ? undefined : revision.text;
}

/** The source, the destination, and the modules on any cycle that passes an edited file. */
function modulesAround(move: ModuleMove): Set<string> {
  const { files, rules, source, destination } = move;
  const { code } = files.workspace;
  const edited = files.changed.map(({ path }) => path);
  const candidates = new Set([...edited, ...code.imports.dependents(edited)]);
  const edges = new Map<string, string[]>();
  const reach = new Set(edited);
  for (const path of reach) {
    const links = code.links(path, files.get(path).text)?.imports ?? [];
    const direct = links.flatMap(({ specifier, names }) =>
      [undefined, ...(rules.packagesOf ? names : [])].flatMap((each) =>
        files.loadedBy(rules, path, specifier, each?.name),
      ),
    );
    const packages = [path, ...new Set(direct)].flatMap((each) => rules.packagesOf?.(each, files.workspace.root) ?? []);
    const targets = [...new Set([...direct, ...packages])].filter((each) => each !== path && candidates.has(each));
    edges.set(path, targets);
    for (const target of targets) reach.add(target);
  }
  // What nothing among them imports, or what imports none of them, is on no cycle.
  for (let size = -1; size !== reach.size; ) {
    size = reach.size;
    const imported = new Set([...reach].flatMap((path) => edges.get(path) ?? []));
    for (const path of reach)
      if (!imported.has(path) || !edges.get(path)?.some((each) => reach.has(each))) reach.delete(path);
  }
  return new Set([source, destination, ...reach, ...(reach.size > 0 ? edited : [])]);
}
