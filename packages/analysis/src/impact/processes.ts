// A test can run code without loading it: it starts a program, or calls a service. No import shows which one.

import { dirname, extname } from "node:path";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { partsBelow } from "../syntax/module-paths.ts";
import { type Loaders, loads } from "./loaders.ts";
import type { Survey } from "./survey.ts";

const HELPER_NAME = /test|e2e|fixture/i;
/** Tests of commands, in languages whose runners Sextant does not know. */
const SCRIPTED_TEST = /\.(bats|t|exp|txtar|trycmd)$|(^test|[._-]test|[._-]spec).*\.(sh|bash|ps1|rb|pl|php|lua)$/;

export interface Outsiders {
  /** The test files that may run the change in another process. */
  tests: Set<string>;
  /** The files that load the change and can be started. */
  programs: Set<string>;
  /** The tests that may start one of those, and whose runner is not known. */
  unknown: string[];
}

/** Any test that starts a process is taken to start the change's, unless nothing suggests that one could hold it. */
export async function outsidersOf(survey: Survey, loaders: Loaders): Promise<Outsiders> {
  const { code, disk } = survey.scope.workspace;
  const loaded = [...loaders.files.keys()].filter((path) => !(survey.isTestFile(path) && survey.isForTests(path)));
  const programs = new Set(loaded.filter((path) => isProgram(survey, path)));
  const tests = new Set<string>();
  if (programs.size === 0 && !loaded.some((path) => code.languageOf(path))) return { tests, programs, unknown: [] };

  const modules = new Set(loaded.map((path) => code.modulePath(path)?.at(-1)));
  const starting = await usersOf(survey, "processWords");
  const calling = await usersOf(survey, "clientWords");
  const isNamedInScript = [...starting.files.keys()].some((path) =>
    wordsInStrings(survey, path).some((word) => modules.has(word)),
  );
  for (const path of code.files()) {
    // A setup that many tests share says nothing new about one that loads the change anyway.
    const uses = (users: Loaders) =>
      users.files.has(path) || (loads(survey, users, path) && !loads(survey, loaders, path));
    const starts = uses(starting);
    if (!(starts || uses(calling)) || !survey.isTestFile(path)) continue;
    if ((starts && (programs.size > 0 || isNamedInScript)) || isBlackBox(survey, path)) tests.add(path);
  }
  const unknown =
    programs.size > 0 ? disk.files({ key: "scripted tests", accepts: (name) => SCRIPTED_TEST.test(name) }) : [];
  return { tests, programs, unknown: unknown.filter((path) => !disk.isIgnored(path)) };
}

function isProgram(survey: Survey, path: string): boolean {
  const text = survey.scope.workspace.sources.readIfText(path)?.text ?? "";
  const isFixture = survey.isForTests(path) && !!survey.testRulesOf(path) && survey.importersOf(path).length === 0;
  return /^#! ?\//.test(text) || isFixture || !!survey.testRulesOf(path)?.isProgram(path, text);
}

function isHelper(survey: Survey, path: string): boolean {
  return (
    survey.isForTests(path) || partsBelow(survey.scope.workspace.root, path).some((part) => HELPER_NAME.test(part))
  );
}

/** The tests and helpers whose code holds one of their language's words, with those that import them or are set up by them. */
async function usersOf(survey: Survey, list: "processWords" | "clientWords"): Promise<Loaders> {
  const { code, sources } = survey.scope.workspace;
  const users: Loaders = { files: new Map(), folders: [] };
  const lists = new Set(code.files().map((path) => survey.testRulesOf(path)));
  for (const rules of lists) {
    for (const word of rules?.[list].split(" ") ?? []) {
      await survey.pause();
      for (const path of sources.mentioning(code.files(), word)) {
        if (survey.testRulesOf(path) !== rules || !isHelper(survey, path)) continue;
        const offsets = offsetsOfWord(sources.readIfText(path)?.text ?? "", word);
        if (offsets.some((offset) => code.classify(path, offset) !== "comment")) users.files.set(path, 0);
      }
    }
  }
  for (const [path, distance] of users.files) {
    const rules = survey.testRulesOf(path);
    const folder = rules?.setsUp?.(path);
    if (folder) users.folders.push({ folder, rules });
    for (const importer of survey.importersOf(path))
      if (!users.files.has(importer) && isHelper(survey, importer)) users.files.set(importer, distance + 1);
  }
  return users;
}

/** Code for another process can be written out in a string, as for `python -c`. */
function wordsInStrings(survey: Survey, path: string): string[] {
  const file = survey.file(path);
  const strings = file?.regions.filter(({ kind, isProse }) => kind === "string" && !isProse) ?? [];
  const texts = strings.map(({ start, end }) => file?.source.text.slice(start, end) ?? "");
  return texts
    .filter((text) => /\b(import|require)\b/.test(text))
    .flatMap((text) => text.split(/[^\p{ID_Continue}$-]+/u));
}

/** Whether a test loads none of the workspace's code, so that it can only test it from outside. */
function isBlackBox(survey: Survey, path: string): boolean {
  const { code, disk } = survey.scope.workspace;
  const inPackage = code.outline(path)?.namespace ? disk.filesUnder(dirname(path)) : [];
  const beside = inPackage.filter((other) => dirname(other) === dirname(path) && extname(other) === extname(path));
  return [...code.importedFiles(path), ...beside].every((other) => isHelper(survey, other));
}
