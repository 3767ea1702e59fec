import { basename, dirname } from "node:path";
import { checkFiles } from "#analysis/diagnostics/check.ts";
import type { Scope } from "#analysis/workspace.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { documentOf, lineOf } from "#lsp-client/files/text.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { introducedProblems } from "../checks/problems.ts";
import type { LastResult } from "./last-result.ts";
import { editedFiles, textOf, type Writes } from "./writes.ts";

export interface Comparison {
  introduced: Problem[];
  /** Those of them whose file's earlier problems could not be established. */
  doubtful: Set<Problem>;
}

/** An import, or one name in an import's list. */
const IMPORT_LINE = /\b(import|from|require|include)\b|^\s*\w+( as \w+)?,?\s*$/;

/** The name by which a file is imported. */
function moduleName(path: string): string {
  const stem = basename(path).replace(/(\.d)?\.\w+$/, "");
  return stem === "index" || stem === "__init__" ? basename(dirname(path)) : stem;
}

/** The problems that point at the name of a deleted file in an import. */
function aboutDeleted(problems: Problem[], writes: Writes, textAt: (path: string) => string): Set<Problem> {
  const names = [...writes].flatMap(([path, { after }]) => (after === null ? [moduleName(path)] : []));
  const isAbout = ({ path, range, message }: Problem) => {
    const named = names.filter((name) => message.includes(name));
    if (named.length === 0) return false;
    const document = documentOf(textAt(path));
    const isNamed = named.some((name) => offsetsOfWord(document.getText(range), name).length > 0);
    return isNamed && IMPORT_LINE.test(lineOf(document, range.start.line));
  };
  return new Set(problems.filter(isAbout));
}

/**
 * Which of the problems `now` would be gone without `writes`. The baseline is the disk as it is, with the written files
 * put back as unsaved text, so old problems and other agents' are on both sides.
 */
export async function compare(scope: Scope, writes: Writes, now: Problem[], last?: LastResult): Promise<Comparison> {
  if (now.length === 0) return { introduced: [], doubtful: new Set() };
  const files = editedFiles(writes);
  const earlierPath = (path: string) => files.get(path)?.from ?? path;
  const paths = [...new Set([...files.keys(), ...now.map(({ path }) => path)].map(earlierPath))].filter(
    (path) => writes.get(path)?.before !== null,
  );
  // Unsaved text cannot take a file away, so a new one is emptied.
  const overlay = new Map(
    [...writes].flatMap(([path, { before }]) => (before === undefined ? [] : [[path, before ?? ""]])),
  );
  const kept = last?.before(writes, paths);
  const baseline = kept ?? (await checkFiles(scope, paths, { overlay }));
  // Some servers resolve imports on the disk alone, and miss a deleted file in the baseline too.
  const spurious = aboutDeleted(
    kept ? [] : baseline.problems,
    writes,
    (path) => overlay.get(path) ?? textOf(path) ?? "",
  );
  const introduced = introducedProblems(
    baseline.problems.filter((problem) => !spurious.has(problem)),
    now,
    { files },
  );

  const unreliable = new Set([
    ...baseline.unchecked.filter(({ why }) => why === "failed" || why === "hidden").map(({ path }) => path),
    ...[...spurious].map(({ path }) => path),
  ]);
  const hidesCode = (problem: Problem) =>
    problem.severity === "error" &&
    scope.router.routes(problem.path).some(({ service }) => service?.parts.checker?.hidesCode?.(problem));
  // What a syntax error kept the checker from may have been there all along.
  const wasHidden =
    baseline.problems.some((problem) => !spurious.has(problem) && hidesCode(problem)) && !now.some(hidesCode);
  const unsure = introduced.filter(({ path }) => wasHidden || unreliable.has(earlierPath(path)));
  const certain = aboutDeleted(unsure, writes, (path) => textOf(path) ?? "");
  return { introduced, doubtful: new Set(unsure.filter((problem) => !certain.has(problem))) };
}
