import { groupBy } from "#lsp-client/collections.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import type { Dependent } from "./dependents.ts";
import { remoteness } from "./dependents.ts";
import type { Loaders } from "./loaders.ts";
import { loads } from "./loaders.ts";
import type { Outsiders } from "./processes.ts";
import type { ChosenTests, Command } from "./rules.ts";
import type { Survey } from "./survey.ts";

const NEAREST_FIRST = ["calls", "may call", "process", "imports"] as const;

export interface ReachingTests extends ChosenTests {
  reach: (typeof NEAREST_FIRST)[number];
}

export interface Selection {
  /** Nearest first. */
  tests: ReachingTests[];
  /** How many test files the workspace has in their languages. */
  total: number;
  /** Those that run the tests which call it or are one guess from it, and those that run all. */
  commands: { calling: Command[]; all: Command[] };
}

/** The test files in the languages of the change and of what loads it. */
export function testFilesNear(survey: Survey, { files, folders }: Loaders, others: Iterable<string> = []): string[] {
  const languages = new Set([...files.keys(), ...others].map((path) => survey.testRulesOf(path)));
  const isOfAnyLanguage = folders.some(({ rules }) => !rules) || ![...languages].some(Boolean);
  const isWanted = (path: string) => isOfAnyLanguage || languages.has(survey.testRulesOf(path));
  return survey.scope.workspace.code.files().filter((path) => isWanted(path) && survey.isTestFile(path));
}

/** Every test file that loads the change, or may have another process run it, can fail. The search for dependents only says which are likeliest to. */
export function selectTests(
  survey: Survey,
  loaders: Loaders,
  outsiders: Outsiders,
  dependents: Dependent[],
): Selection {
  const all = testFilesNear(survey, loaders, outsiders.tests);
  const isRunByProgram = dependents.some(({ unit, guesses }) => guesses <= 1 && outsiders.programs.has(unit.file.path));
  const byFile = groupBy(
    dependents.filter(
      ({ unit, distance }) => survey.isTestCode(unit) && (distance > 0 || survey.isTestFile(unit.file.path)),
    ),
    ({ unit }) => unit.file.path,
  );
  const unasked = dependents.flatMap((dependent) => {
    const { unit, distance } = dependent;
    const injection = survey.rulesOf(unit.file.path).injection?.(unit);
    if (injection?.isAutomatic) return { dependent, reaches: (path: string) => isInside(injection.within, path) };
    if (unit !== unit.file.top || distance === 0) return [];
    // A file's top level runs for whoever imports it, and may have registered a callback.
    const importers = new Set(unit.file.namespace ? [] : survey.importersOf(unit.file.path));
    return {
      dependent: { ...dependent, isSure: false, guesses: dependent.guesses + 1 },
      reaches: (path: string) => importers.has(path),
    };
  });

  const ranked = all.flatMap((path) => {
    const own = byFile.get(path) ?? [];
    const given = unasked.filter(({ reaches }) => reaches(path)).map(({ dependent }) => dependent);
    const ways = [...own, ...given];
    const sure = ways.filter(({ isSure }) => isSure);
    const isOutsider = outsiders.tests.has(path);
    if (sure.length === 0 && !isOutsider && !loads(survey, loaders, path)) return [];
    const reach: ReachingTests["reach"] =
      sure.length > 0 ? "calls" : ways.length > 0 ? "may call" : isOutsider ? "process" : "imports";

    const distance =
      ways.length > 0
        ? ways.reduce((least, way) => Math.min(least, remoteness(way)), Infinity)
        : (loaders.files.get(path) ?? loaders.files.size);
    return {
      path,
      reach,
      distance,
      isLikely: ways.some(({ guesses }) => guesses <= 1) || (isOutsider && isRunByProgram),
      names: given.length > 0 || isOutsider ? undefined : testsAmong(survey, own),
    };
  });
  ranked.sort((a, b) => NEAREST_FIRST.indexOf(a.reach) - NEAREST_FIRST.indexOf(b.reach) || a.distance - b.distance);

  const commandsFor = (chosen: ChosenTests[]) =>
    [...groupBy(chosen, ({ path }) => survey.testRulesOf(path))].flatMap(
      ([rules, own]) =>
        rules?.commands(
          own,
          all.filter((path) => survey.testRulesOf(path) === rules),
        ) ?? [],
    );
  return {
    tests: ranked.map(({ path, reach, names }) => ({ path, reach, names })),
    total: all.length,
    commands: {
      calling: commandsFor(ranked.filter(({ isLikely }) => isLikely)),
      all: commandsFor(ranked.map(({ path }) => ({ path }))),
    },
  };
}

/** Undefined where the way into the file leads to no single test, so that any may take it. */
function testsAmong(survey: Survey, dependents: Dependent[]): string[] | undefined {
  const names = dependents.flatMap(({ unit }) => survey.testRulesOf(unit.file.path)?.testName?.(unit) ?? []);
  const isShared = ({ unit }: Dependent) =>
    unit === unit.file.top ||
    (unit.declaration.role === "type" && unit.declaration.members.length > 0 && !unit.file.namespace);
  return names.length === 0 || dependents.some(isShared) ? undefined : names;
}
