import type { Impact } from "#analysis/impact/impact.ts";
import type { Command } from "#analysis/impact/rules.ts";
import { TOP_LEVEL } from "#analysis/occurrences/hierarchy.ts";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import type { DependentDetail, TestDetail } from "../result.ts";
import { andMore, clip, plural, type Row } from "./budget.ts";
import { byFolder, firstThatFit } from "./paths.ts";
import { type AnswerView, pointOf, type Rendered, shown, type View } from "./view.ts";

export interface ImpactAnswer extends Impact {
  of: { symbol: string } | { file: string } | { since: string | undefined };
}

/** What is more than a step away, or only possible, is shown until it has taken this many characters. */
const FURTHER_CHARS = 900;
const TESTS_CHARS = { calls: 900, "may call": 400, process: 300, imports: 200 };
/** For each of the other lists, where some tests surely call the change. The command runs them all. */
const GUESSED_TESTS_CHARS = 100;
const COMMANDS_CHARS = 1400;
const NAMES_IN_ROW = 12;
const REACHES = {
  calls: "Calling it",
  "may call": "Possibly calling it",
  process: "Possibly running it in another process",
  imports: "Only importing it",
};

/** For a POSIX shell. */
function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function commandLine(view: View, { folder, words }: Command): string {
  const line = words.map(quote).join(" ");
  const place = shown(view, folder);
  return folder === view.cwd ? line : `(cd ${quote(place.startsWith("-") ? `./${place}` : place)} && ${line})`;
}

function subjectOf({ of, changed, changedFiles }: ImpactAnswer): string {
  if ("symbol" in of) return changed.length === 1 && changed[0]?.name.endsWith(of.symbol) ? changed[0].name : of.symbol;
  if ("file" in of) return of.file;
  const names = changed.flatMap(({ name, isRemoved }) =>
    name === TOP_LEVEL ? [] : isRemoved ? `${name} (removed)` : name,
  );
  const what = names.length > 0 ? ` (${listSome([...new Set(names)], 8)})` : "";
  return `the changes${of.since ? ` since ${clip(of.since)}` : ""} in ${plural(changedFiles.length, "file")}${what}`;
}

/** The direct dependents, and then the others by file. Many far guesses are only counted. */
function dependentRows(dependents: DependentDetail[], isPaged: boolean): Row[] {
  const label = ({ name, line, isPossible, isOverride }: DependentDetail) =>
    `${isPossible ? "?" : ""}${name || "line"}:${line}${isOverride ? " (overrides it)" : ""}`;
  const isFarGuess = ({ distance, isPossible }: DependentDetail) => distance > 1 && isPossible;
  const hasManyGuesses = !isPaged && dependents.filter(isFarGuess).length > NAMES_IN_ROW;
  const listed = dependents.filter((each) => !hasManyGuesses || !isFarGuess(each));
  const rows: Row[] = [];
  let [room, count] = [isPaged ? Infinity : FURTHER_CHARS, 0];
  for (const [isDirect, part] of groupBy(listed, ({ distance }) => distance === 1)) {
    const title = isDirect ? "Directly:\n" : "Through those, nearest first:\n";
    for (const [index, [file, own]] of [...groupBy(part, ({ file }) => file)].entries()) {
      const text = `${index === 0 ? title : ""}${file}: ${listSome(own.map(label), isDirect || isPaged ? own.length : NAMES_IN_ROW)}`;
      if (!isDirect || own.every(({ isPossible }) => isPossible)) room -= text.length;
      if (room < 0 && rows.length > 0) break;
      rows.push({ text: clip(text, 0, 1500) });
      count += own.length;
    }
  }
  const rest = dependents.length - count;
  return rest > 0 ? [...rows, { text: andMore(rest) }] : rows;
}

function testLines(tests: TestDetail[], total: number): string[] {
  if (tests.length === 0)
    return [total > 0 ? `None of the ${plural(total, "test file")} reaches it.` : "No tests were found."];
  const hasSureTests = tests.some(({ reach }) => reach === "calls");
  const lists = [...groupBy(tests, ({ reach }) => reach)].map(([reach, own]) => {
    const named = own.map(({ file, tests = [] }) =>
      tests.length > 0 && tests.length <= 3 && own.length <= 8 ? `${file} (${tests.join(", ")})` : file,
    );
    const fitting = firstThatFit(
      named.map((each) => each.slice(each.lastIndexOf("/") + 1)),
      reach !== "calls" && hasSureTests ? GUESSED_TESTS_CHARS : TESTS_CHARS[reach],
    ).length;
    const rest = own.length > fitting ? ` and ${own.length - fitting} more` : "";
    return `${REACHES[reach]}: ${byFolder(named.slice(0, fitting)).join("; ")}${rest}`;
  });
  return [`Tests: ${tests.length} of ${plural(total, "file")}`, ...lists];
}

function commandLines(title: string, commands: string[]): string[] {
  const fitting = firstThatFit(commands, COMMANDS_CHARS);
  const rest = commands.length > fitting.length ? [`and ${commands.length - fitting.length} more`] : [];
  return commands.length === 0
    ? []
    : commands.length === 1
      ? [`${title}: ${commands[0]}`]
      : [`${title}:`, ...fitting, ...rest];
}

export function renderImpact(answer: ImpactAnswer, view: AnswerView): Rendered {
  const dependents = answer.dependents.map(
    ({ name, distance, isSure, on, isOverride, ...span }): DependentDetail => ({
      ...pointOf(view, span),
      name,
      distance,
      ...(on && { on }),
      ...(!isSure && { isPossible: true }),
      ...(isOverride && { isOverride }),
    }),
  );
  const tests = answer.tests.map(
    ({ path, reach, names }): TestDetail => ({ file: shown(view, path), reach, ...(names && { tests: names }) }),
  );
  const [commands, callingCommands] = [answer.commands.all, answer.commands.calling].map((list) =>
    list.map((command) => commandLine(view, command)),
  ) as [string[], string[]];
  const details = { dependents, tests, commands, callingCommands };
  if ("since" in answer.of && answer.changedFiles.length === 0)
    return {
      head: answer.of.since
        ? `Nothing changed since ${clip(answer.of.since)}.`
        : "There are no uncommitted changes. Pass symbol, file or since.",
      details,
    };

  const possible = dependents.filter(({ isPossible }) => isPossible).length;
  const sure = dependents.length - possible;
  const head =
    dependents.length === 0
      ? `Nothing outside the tests depends on ${subjectOf(answer)}.`
      : `${plural(sure, "dependent")} of ${subjectOf(answer)}${possible > 0 ? `, and ${possible} possible (?)` : ""}`;
  const isSame = callingCommands.join() === commands.join();
  const tail = [
    ...testLines(tests, answer.total),
    ...(isSame ? [] : commandLines("Run the likeliest", callingCommands)),
    ...commandLines(isSame || callingCommands.length === 0 ? "Run" : "Run all", commands),
    ...(tests.length > 0 && commands.length === 0 ? ["Their runner is not known."] : []),
  ];
  return { head, rows: dependentRows(dependents, view.isPaged), tail, details };
}
