import { basename, dirname } from "node:path";
import { matchesAny } from "#analysis/kin/conventions.ts";
import { declarationsIn, leadsTo, spanIn, toKin } from "#analysis/kin/lookups.ts";
import type { Possible, UseRules, UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import { hasReceiver, isKeyword } from "#analysis/occurrences/text.ts";
import { type Declared, holds } from "#analysis/queries/declared.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { type PythonFacts, type PythonFunction, readPythonFacts } from "./kin-facts.ts";

export const TEST_FILES = "test_*.py *_test.py tests.py";
/** These pass arguments to a test themselves. */
const INJECTORS = ["patch", "object", "multiple", "given", "expand", "data"];

interface Fixture {
  declared: Declared;
  /** Where its name is: in `name="..."`, or else in the `def`. */
  nameStart: number;
}

const isFixture = ({ decorators }: PythonFunction) => decorators.some((name) => matchesAny("fixture *_fixture", name));
const asksForFixtures = (each: PythonFunction) => each.name.startsWith("test") || isFixture(each);
const isConftest = (path: string) => basename(path) === "conftest.py";

/**
 * pytest passes a fixture to each parameter of its name. One that is nearer to the test overrides another, so all that
 * lead to the same outermost fixture share the name. Undefined if the symbol is no fixture and asks for none.
 */
export function fixtureUses(search: UseSearch, path: string, offset: number): UseRules | undefined {
  const fixtures = new Fixtures(search);
  if (!fixtures.isNamedAt(path, offset)) return undefined;
  const root = fixtures.outermostAt(path, offset);
  if (!root) return undefined;
  const judge = (file: string, start: number): Verdict | undefined => {
    if (!fixtures.isNamedAt(file, start)) return undefined;
    const outermost = fixtures.outermostAt(file, start);
    if (outermost) return outermost === root ? "confirmed" : "other";
    // A conftest's fixture or a base class's test gets whichever fixture the running test sees.
    const isTestFunction = matchesAny(TEST_FILES, basename(file)) && fixtures.classesAround(file, start).length === 0;
    return isTestFunction ? "other" : { kind: "convention", detail: "pytest may pass the fixture here" };
  };
  return {
    async kin() {
      const family = fixtures.all.filter(
        ({ declared: { file, declaration }, nameStart }) =>
          nameStart === declaration.at.start && judge(file.path, nameStart) === "confirmed",
      );
      return toKin(
        "twin",
        family.map(({ declared }) => declared),
      );
    },
    judge(occurrence) {
      const { path, at, kind } = occurrence;
      if (kind !== "code" && kind !== "string") return undefined;
      const isVariable = kind === "code" && !hasReceiver(occurrence) && !isKeyword(occurrence);
      return judge(path, (isVariable && fixtures.parameterAround(path, at.start)) || at.start);
    },
    needsImport: false,
  };
}

/** For a test's parameter that no fixture of the project fills, such as `tmp_path`. */
export function foreignFixtureUses(search: UseSearch, path: string, offset: number): Possible[] {
  const span = spanIn(search, path, { start: offset, end: offset + search.name.length });
  const isTested = matchesAny(`${TEST_FILES} conftest.py`, basename(path));
  if (!span || !isTested || !new Fixtures(search).isNamedAt(path, offset)) return [];
  return [{ ...span, reason: { kind: "convention", detail: "pytest passes the fixture of this name" } }];
}

/** The fixtures of the name that is searched for. */
class Fixtures {
  readonly #search: UseSearch;
  readonly #facts = new Map<string, PythonFacts | undefined>();
  #all: Fixture[] | undefined;

  constructor(search: UseSearch) {
    this.#search = search;
  }

  get all(): Fixture[] {
    this.#all ??= this.#filesWithFixtures().flatMap((path) => this.#declaredIn(path));
    return this.#all;
  }

  /** Whether the name at this offset declares a fixture or asks for one. */
  isNamedAt(path: string, offset: number): boolean {
    const { functions = [], strings = [] } = this.#factsOf(path) ?? {};
    const string = strings.find(({ at }) => holds(at, offset));
    if (string?.role === "parametrize") return this.#isAskedForByFixture();
    if (string) return ["fixture", "usefixtures", "indirect"].includes(string.role);
    const owner = functions.findLast(({ whole }) => holds(whole, offset));
    if (!owner || !asksForFixtures(owner)) return false;
    if (owner.at.start === offset) return isFixture(owner) && !this.#givenName(path, owner);
    const index = owner.parameters.findIndex(({ at }) => at.start === offset);
    const parameter = owner.parameters[index];
    if (!parameter || parameter.isOptional || (index === 0 && ["self", "cls"].includes(parameter.name))) return false;
    if (owner.decorators.some((name) => INJECTORS.includes(name)) && this.all.length === 0) return false;
    // A direct parameter takes the fixture's place, also in the other fixtures that ask for it.
    return !this.#isParametrized(path, owner) || this.#isAskedForByFixture();
  }

  /** The one that is left when each nearer fixture is taken away. */
  outermostAt(path: string, offset: number): Fixture | undefined {
    const classes = this.classesAround(path, offset);
    const distanceOf = ({ declared: { file, parents } }: Fixture): number => {
      const owner = parents.at(-1);
      if (owner) return file.path === path && classes.includes(owner.at.start) ? 1 : 0;
      if (isConftest(file.path) && isInside(dirname(file.path), path)) return 3 + 1 / file.path.length;
      // Any other module is a plugin, or is imported by a conftest.
      if (!isConftest(file.path) && !matchesAny(TEST_FILES, basename(file.path))) return 4;
      return file.path === path || this.#imports(path, file.path) ? 2 : 0;
    };
    const [farthest] = this.all
      .map((fixture) => ({ fixture, distance: distanceOf(fixture) }))
      .filter(({ distance }) => distance > 0)
      .sort((a, b) => b.distance - a.distance);
    return farthest?.fixture;
  }

  /** Where the nearest function around an offset that has a parameter of the name declares it. */
  parameterAround(path: string, offset: number): number | undefined {
    const around = this.#factsOf(path)?.functions.filter(({ at, whole }) => at.end <= offset && offset < whole.end);
    return around?.flatMap(({ parameters }) => parameters).findLast(({ name }) => name === this.#search.name)?.at.start;
  }

  /** Where the names of the classes around an offset start. */
  classesAround(path: string, offset: number): number[] {
    const around = declarationsIn(this.#search, path, ({ kind, whole }) => kind === "class" && holds(whole, offset));
    return around.map(({ declaration }) => declaration.at.start);
  }

  #imports(path: string, module: string): boolean {
    const { code, name } = this.#search;
    return !!code
      .links(path)
      ?.imports.filter(({ names }) => names.some((each) => each.name === name || each.name === "*"))
      .some((imported) => leadsTo(code.resolve(path, imported), [module]));
  }

  #isParametrized(path: string, test: PythonFunction): boolean {
    const { functions = [], strings = [] } = this.#factsOf(path) ?? {};
    return strings.some(
      ({ role, name, at }) =>
        role === "parametrize" &&
        name.split(",").some((each) => each.trim() === this.#search.name) &&
        (holds(test.whole, at.start) || this.#marksScopeOf(path, at.start, test, functions)),
    );
  }

  /** A mark on a class or in `pytestmark` holds for each test in it. */
  #marksScopeOf(path: string, mark: number, test: PythonFunction, functions: PythonFunction[]): boolean {
    if (functions.some(({ whole }) => holds(whole, mark))) return false;
    const classes = this.classesAround(path, test.at.start);
    return this.classesAround(path, mark).every((start) => classes.includes(start));
  }

  #isAskedForByFixture(): boolean {
    const asks = ({ parameters }: PythonFunction) => parameters.some(({ name }) => name === this.#search.name);
    return this.#filesWithFixtures().some((path) => this.#factsOf(path)?.functions.filter(isFixture).some(asks));
  }

  #filesWithFixtures(): string[] {
    const { files, client } = this.#search;
    return files.filter((path) => path.endsWith(".py") && client.service.sources.read(path)?.text.includes("fixture"));
  }

  #declaredIn(path: string): Fixture[] {
    return (this.#factsOf(path)?.functions.filter(isFixture) ?? []).flatMap((each) => {
      const { name, at } = this.#givenName(path, each) ?? each;
      if (name !== this.#search.name) return [];
      const found = declarationsIn(this.#search, path, (declaration) => declaration.at.start === each.at.start);
      return found.map((declared) => ({ declared, nameStart: at.start }));
    });
  }

  #givenName(path: string, { whole, start }: PythonFunction) {
    const decorators = { start: whole.start, end: start };
    return this.#factsOf(path)?.strings.find(({ role, at }) => role === "fixture" && holds(decorators, at.start));
  }

  #factsOf(path: string): PythonFacts | undefined {
    if (!this.#facts.has(path) && path.endsWith(".py")) {
      this.#facts.set(path, this.#search.code.derived(path, readPythonFacts));
    }
    return this.#facts.get(path);
  }
}
