import { linesOf } from "#analysis/changes/draft.ts";
import { mergeLines } from "#lsp-client/edits/merge.ts";
import type { LogEntry } from "./reflogs.ts";
import { isSameText, type Text } from "./writes.ts";

/** What a command did to a file and committed, before it had git move HEAD. */
export interface CommittedEdit {
  path: string;
  before: Text;
  after: Text;
}

/** What is asked of git about commits. */
export interface Commits {
  differing(from: string, to: string): string[];
  textsAt(commit: string, paths: string[]): Map<string, string | null>;
  contains(commit: string, ancestor: string): boolean;
}

/** The end of a conflict commits git's writes too. Those are told from edits only if an earlier command made them. */
function commitsFiles({ action }: LogEntry, index: number): boolean {
  return /^commit( \(amend\))?:/.test(action) || (index === 0 && /^[^:]*\((continue|merge)\):/.test(action));
}

/** Whether HEAD ends with an entry's commit, or with what a rebase, an amendment or a pick made of it. */
function isKept(entry: LogEntry, later: LogEntry[], commits: Commits): boolean {
  const picked = `cherry-pick${entry.action.slice(entry.action.indexOf(":"))}`;
  let tip = entry.to;
  for (const { from, to, action } of later) {
    if (action === picked || (from === tip && !/^(checkout|reset):/.test(action))) tip = to;
  }
  const end = later.at(-1)?.to ?? tip;
  return tip === end || commits.contains(end, tip);
}

/** The edits that a command's commits hold, oldest first. `atStart` gives the texts from before the command. */
export function committedEdits(
  entries: LogEntry[],
  paths: string[],
  commits: Commits,
  atStart: (paths: string[]) => Map<string, Text>,
): CommittedEdit[] {
  const changed = new Set(paths);
  const start = entries[0]?.from ?? "";
  return entries.flatMap((entry, index) => {
    if (!commitsFiles(entry, index) || !isKept(entry, entries.slice(index + 1), commits)) return [];
    const own = commits.differing(entry.from, entry.to).filter((path) => changed.has(path));
    const [earlier, committed] = [atStart(own), commits.textsAt(entry.to, own)];
    const moved = new Set(entry.from === start ? [] : commits.differing(start, entry.from));
    const inParent = commits.textsAt(
      entry.from,
      own.filter((path) => moved.has(path)),
    );
    // A commit also holds what was written before the command.
    return own
      .filter((path) => earlier.has(path) && !isSameText(earlier.get(path), committed.get(path)))
      .map((path) => ({ path, before: (moved.has(path) ? inParent : earlier).get(path), after: committed.get(path) }));
  });
}

/** The text `now` without an edit. Undefined where the edit cannot be told from what git has merged with it. */
export function withoutEdit({ before, after }: CommittedEdit, now: Text): { text: Text } | undefined {
  if (after !== undefined && isSameText(after, now)) return { text: before };
  if (typeof before !== "string" || typeof after !== "string" || typeof now !== "string") return undefined;
  const { lines, hasConflict } = mergeLines(linesOf(after), linesOf(before), linesOf(now));
  return hasConflict ? undefined : { text: lines.join("\n") };
}
