import { diffArrays } from "diff";
import { groupBy } from "#lsp-client/collections.ts";
import { wordPattern } from "#lsp-client/files/sources.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { LINE_END, lineBreaksIn } from "../editing/lines.ts";
import { sharedHead, sharedTail } from "../syntax/shared-ends.ts";
import type { Edited } from "./draft.ts";

const DIFF_DEADLINE_MS = 500;

export interface Comparison {
  /** By each file's present path. */
  files?: ReadonlyMap<string, Edited>;
  /** For a rename or a move: an old error may now read differently, as long as it stays on its line. */
  renamed?: { from: string; to: string };
}

/** Where each old line went; a rewritten line goes to the one that took its place. */
function lineMap({ before, after }: Edited): (line: number) => number {
  if (before === undefined || after === undefined) return (line) => line;
  // Only the lines from the first difference to the last are compared.
  const head = sharedHead(before, after);
  const start = before.slice(0, head).lastIndexOf("\n") + 1;
  const sameEnd = before.indexOf("\n", before.length - sharedTail(before.slice(head), after.slice(head)));
  const tail = sameEnd < 0 ? 0 : before.length - sameEnd - 1;
  const linesOf = (text: string) =>
    text
      .slice(start, text.length - tail)
      .split(LINE_END)
      .slice(0, tail > 0 ? -1 : undefined);
  const [old, now] = [linesOf(before), linesOf(after)];
  const first = lineBreaksIn(before, 0, start);
  const moved: number[] = [];
  let next = first;
  for (const part of diffArrays(old, now, { timeout: DIFF_DEADLINE_MS }) ?? []) {
    for (let index = 0; !part.added && index < part.count; index++) moved.push(next + index);
    if (!part.removed) next += part.count;
  }
  return (line) => moved[line - first] ?? (line < first + old.length ? line : line + now.length - old.length);
}

/** What is left of each side once every problem that stayed is paired with its old self. */
export function compareProblems(
  before: Problem[],
  after: Problem[],
  { files, renamed }: Comparison = {},
): { introduced: Problem[]; resolved: Problem[] } {
  const earlier = groupBy(before, (problem) => problem.path);
  const names = renamed && [wordPattern(renamed.from), wordPattern(renamed.to)];
  const wording = ({ message }: Problem) =>
    (names ?? []).reduce((text, name) => text.replace(name, "\0"), message).replace(/\bline \d+/g, "line");
  const introduced = new Set(after);
  const resolved = new Set(before);
  for (const [path, now] of groupBy(after, (problem) => problem.path)) {
    const edited = files?.get(path) ?? {};
    const old = new Set(earlier.get(edited.from ?? path));
    if (old.size === 0) continue;
    const moved = lineMap(edited);
    const keys: ((problem: Problem, line: number) => string)[] = [
      (problem, line) => `${line}:${problem.range.start.character}:${wording(problem)}`,
      (problem, line) => `${line}:${wording(problem)}`,
      ...(renamed ? [(_: Problem, line: number) => `${line}`] : []),
      wording,
    ];
    for (const keyOf of keys) {
      const full = (problem: Problem, line: number) => `${problem.severity}:${problem.code}:${keyOf(problem, line)}`;
      const unmatched = groupBy(old, (problem) => full(problem, moved(problem.range.start.line)));
      for (const problem of now.filter((problem) => introduced.has(problem))) {
        const twin = unmatched.get(full(problem, problem.range.start.line))?.pop();
        if (!twin) continue;
        old.delete(twin);
        resolved.delete(twin);
        introduced.delete(problem);
      }
    }
  }
  return { introduced: [...introduced], resolved: [...resolved] };
}
