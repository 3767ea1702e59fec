import { append } from "#lsp-client/collections.ts";
import { matchesAny } from "../kin/conventions.ts";
import type { Use } from "./code-file.ts";
import { isAnnotation, isMember, isTopLevel, nameOf, type Unit, wordOf } from "./code-file.ts";
import type { Confirmer } from "./confirm.ts";
import { isAbstract } from "./confirm.ts";
import type { UseGraph } from "./use-graph.ts";

/** How many declarations outside the tests a search goes on from: sure ones, those behind one guess, and the rest. */
const MOST_FOLLOWED = [2000, 2000, 500];
/** How many files a server is asked about, for one declaration and for a whole search. Each may cost it a check. */
const [ASKED_FOR_ONE, ASKED_FOR_ALL] = [8, 16];
/** A member's name is common if it is read from unknown objects in more files than this. */
const COMMON_FILES = 20;
/** Of the time that the call has left. */
const SHARE_OF_TIME = 2 / 3;

/** One way in which a declaration depends on another. */
export interface Step {
  unit: Unit;
  /** Where it names the other, or else where it is declared. */
  offset: number;
  isSure: boolean;
  /** A `holder` has the other as a part that runs without being named. */
  relation: "use" | "override" | "holder";
}

export interface Dependent extends Step {
  /** How many steps it is from the change, which has 0. */
  distance: number;
  /** How many of those steps are not sure. */
  guesses: number;
  on: Dependent | undefined;
}

/** Orders by the number of guesses, and then by distance. */
export const remoteness = ({ guesses, distance }: Pick<Dependent, "guesses" | "distance">): number =>
  guesses * 10_000 + distance;

const stepOf = ({ site, certainty }: Use): Step => ({
  unit: site.holder,
  offset: site.at.start,
  isSure: certainty === "sure",
  relation: "use",
});

/** The type or the function through which code can run `unit` without naming it. */
export function carrierOf(graph: UseGraph, unit: Unit, uses: Use[]): Unit | undefined {
  const isNamed = uses.length > 0;
  if (unit.declaration.role === "block") return graph.meanings.typeOf(unit);
  if (isTopLevel(unit))
    return !isNamed && graph.survey.rulesOf(unit.file.path).isNested?.(unit) ? unit.file.top : undefined;
  if (!isMember(unit))
    return isNamed && !graph.survey.rulesOf(unit.file.path).isEntryPoint?.(unit) ? undefined : unit.parent;
  if (graph.isConstructor(unit) && isNamed) return undefined;
  const { conventions = [] } = graph.survey.rulesOf(unit.file.path);
  const isConventional = conventions.some(
    ({ on, names }) => on === "member" && names !== "*" && matchesAny(names, unit.declaration.name),
  );
  const isLocalObject = unit.parent?.declaration.role === "callable";
  // A method of a library's subclass is taken for an override, unless the workspace calls it and it does not call its namesake.
  const callsNamesake = unit.file.sitesOf(wordOf(unit)).some(({ holder }) => holder === unit);
  const mayOverride = callsNamesake || !uses.some(({ certainty }) => certainty === "sure");
  return !isNamed || isConventional || isLocalObject || graph.isImplicit(unit, mayOverride)
    ? (graph.meanings.typeOf(unit) ?? unit.parent ?? unit.file.top)
    : undefined;
}

/** Whether it is a type that depends on a function or a value, and not only on other types. */
function isCarrierOfCode({ unit, on }: Dependent): boolean {
  return unit.declaration.role === "type" && !!on && on.unit.declaration.role !== "type";
}

/** Finds all that depends on some declarations. What surely does is followed first, so it is never taken for a guess. */
export class DependentSearch {
  readonly found = new Map<Unit, Dependent>();
  readonly #graph: UseGraph;
  readonly #confirmer: Confirmer;
  /** Whether code in this file can run together with the change, so that a guess about it is worth following. */
  readonly #isInReach: (path: string) => boolean;
  readonly #asked = new Set<string>();
  readonly #common = new Set<string>();
  readonly #unfollowed: Unit[] = [];
  readonly #deadline: number;
  #isLate = false;
  /** Whether it stopped among the guesses that are never listed, and only serve to order the tests. */
  #isOrderRough = false;
  readonly #followed = [0, 0, 0];
  /** The test files that load the change, and in which nothing is yet known to call it. */
  readonly #unreached: Set<string>;

  constructor(graph: UseGraph, confirmer: Confirmer, isInReach: (path: string) => boolean, tests: string[]) {
    this.#unreached = new Set(tests);
    this.#graph = graph;
    this.#confirmer = confirmer;
    this.#isInReach = isInReach;
    this.#deadline = performance.now() + graph.survey.scope.call.remainingMs * SHARE_OF_TIME;
  }

  /** `known` are further first steps, which the syntax does not show. */
  async run(changed: Unit[], known: Step[] = []): Promise<void> {
    const { survey } = this.#graph;
    const levels = new Map<number, Dependent[]>();
    const add = (step: Step, on: Dependent | undefined, distance: number) => {
      const guesses = (on?.guesses ?? 0) + Number(!step.isSure);
      const dependent = { ...step, isSure: guesses === 0, guesses, distance, on };
      if (!this.found.has(step.unit)) append(levels, remoteness(dependent), dependent);
    };
    for (const unit of changed)
      add({ unit, offset: unit.declaration.at.start, isSure: true, relation: "use" }, undefined, 0);
    for (const step of known) add(step, undefined, 1);
    while (levels.size > 0) {
      const nearest = Math.min(...levels.keys());
      const level = levels.get(nearest) ?? [];
      levels.delete(nearest);
      for (const dependent of level) {
        if (this.found.has(dependent.unit)) continue;
        // Past the first guess, the search only serves to order the tests.
        if (dependent.guesses > 1 && this.#unreached.size === 0) continue;
        this.found.set(dependent.unit, dependent);
        this.#unreached.delete(dependent.unit.file.path);
        await survey.pause();
        for (const step of await this.#stepsFrom(dependent)) add(step, dependent, dependent.distance + 1);
      }
    }
    this.#reportCuts();
  }

  async #stepsFrom(dependent: Dependent): Promise<Step[]> {
    const { unit, relation, distance, isSure } = dependent;
    const { survey } = this.#graph;
    const isTest = survey.testRulesOf(unit.file.path)?.testName?.(unit) !== undefined;
    if (isTest || relation === "override" || unit === unit.file.top) return [];
    const isCounted = distance > 0 && !survey.isTestCode(unit);
    const tier = Math.min(dependent.guesses, MOST_FOLLOWED.length - 1);
    const count = (this.#followed[tier] ?? 0) + Number(isCounted);
    this.#followed[tier] = count;
    this.#isLate ||= performance.now() > this.#deadline;
    if ((isCounted && count > (MOST_FOLLOWED[tier] ?? 0)) || this.#isLate) {
      if (dependent.guesses <= 1) this.#unfollowed.push(unit);
      else this.#isOrderRough = true;
      return [];
    }
    const all = this.#graph.usesOf(unit).filter(({ site }) => site.holder !== unit);
    // Those who use a type may never run the part of it that depends on the change.
    const named = isCarrierOfCode(dependent)
      ? all.filter(({ site }) => !isAnnotation(site)).map((use): Use => ({ ...use, certainty: "possible" }))
      : all;
    const settled = isSure ? await this.#settled(unit, named) : named;
    const uses = this.#plausible(dependent, settled);
    const carrier = carrierOf(this.#graph, unit, uses);
    const overrides =
      distance === 0 && isMember(unit) && !this.#graph.isConstructor(unit) ? this.#graph.namesakesOf(unit) : [];
    const stepTo = (other: Unit, relation: Step["relation"]): Step => ({
      unit: other,
      offset: other.declaration.at.start,
      isSure: relation === "override" || (!isMember(unit) && other.declaration.role === "callable"),
      relation,
    });
    return [
      ...uses.map(stepOf),
      ...overrides.filter((other) => this.#graph.overrides(other, unit)).map((other) => stepTo(other, "override")),
      ...(carrier ? [stepTo(carrier, "holder")] : []),
    ];
  }

  /** A server is asked where few files settle much. The files that name the member's type come first. */
  async #settled(unit: Unit, uses: Use[]): Promise<Use[]> {
    const isNews = ({ site, certainty }: Use) => certainty === "open" && !this.found.has(site.holder);
    const paths = (among: Use[]) => new Set(among.map(({ site }) => site.file.path));
    const open = uses.filter(isNews);
    const asked = paths(open).size <= ASKED_FOR_ONE ? open : open.filter((use) => this.#isNear(unit, use));
    const all = new Set([...this.#asked, ...paths(asked)]);
    if (asked.length === 0 || paths(asked).size > ASKED_FOR_ONE || all.size > ASKED_FOR_ALL) return uses;
    for (const path of all) this.#asked.add(path);
    const isAsked = new Set(asked);
    return [...(await this.#confirmer.settle(unit, asked)), ...uses.filter((use) => !isAsked.has(use))];
  }

  /** Leaves out the guesses that would lead everywhere. */
  #plausible({ unit, isSure }: Dependent, uses: Use[]): Use[] {
    const isGuess = ({ certainty }: Use) => certainty !== "sure";
    const isUnique = isMember(unit) && this.#graph.namesakesOf(unit).every((other) => isAbstract(other));
    const kept = uses.filter((use) => !isGuess(use) || isUnique || this.#isInReach(use.site.file.path));
    const files = new Set(kept.filter(isGuess).map(({ site }) => site.file));
    if (files.size <= COMMON_FILES || !isMember(unit) || isUnique || this.#graph.isConstructor(unit)) return kept;
    if (isSure) this.#common.add(nameOf(unit));
    return kept.filter((use) => !isGuess(use) || this.#isNear(unit, use));
  }

  #isNear(unit: Unit, { site: { file } }: Use): boolean {
    const type = this.#graph.meanings.typeOf(unit);
    return file === unit.file || (!!type && file.sitesOf(wordOf(type)).length > 0);
  }

  #reportCuts(): void {
    const { gaps, notes } = this.#graph.survey.scope.call;
    const rest = "The list of tests is whole, but some that only import it may call it too.";
    if (this.#unfollowed.length > 0) {
      const reason = this.#isLate ? "time ran out, so pass a longer timeout." : "too much may depend on it.";
      gaps.add({ kind: "search cut", names: this.#unfollowed.map(nameOf), cause: `${reason} ${rest}` });
    } else if (this.#common.size > 0)
      gaps.add({ kind: "search cut", names: [...this.#common], cause: `too many things have such a name. ${rest}` });
    else if (this.#isOrderRough && this.#unreached.size > 0)
      notes.add("A test that only imports it may still call it, by way of several untyped calls.");
  }
}
