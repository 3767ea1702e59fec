import { join } from "node:path";
import { runGit } from "#lsp-client/config/git.ts";
import type { Repository } from "#lsp-client/config/repository.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";

export interface LogEntry {
  from: string;
  to: string;
  action: string;
}

/** Git's record of where HEAD and the stash have been. */
export interface Reflogs {
  /** A position that rises with each move of HEAD. */
  endOfHead(): number;
  /** HEAD's moves between two positions, oldest first. */
  headBetween(start: number, end: number): LogEntry[];
  /** The commits of the stash, newest first. */
  stashes(): string[];
}

export function reflogsOf(worktree: string, repository: Repository): Reflogs {
  return statIfExists(join(repository.commonFolder, "reftable")) ? fromGit(worktree) : fromFiles(repository);
}

/** Starts no program. Each line is `old new who when<TAB>what`, and a position is an offset. */
function fromFiles({ gitFolder, commonFolder }: Repository): Reflogs {
  const head = join(gitFolder, "logs", "HEAD");
  const entriesOf = (log: string, start = 0, end?: number) => {
    const lines = readForSearch(log, Infinity)?.subarray(start, end).toString().split("\n").slice(0, -1) ?? [];
    return lines.map((line) => {
      const [from = "", to = ""] = line.split(" ", 2);
      return { from, to, action: line.split("\t")[1] ?? "" };
    });
  };
  return {
    endOfHead: () => statIfExists(head)?.size ?? 0,
    headBetween: (start, end) => entriesOf(head, start, end),
    stashes: () =>
      entriesOf(join(commonFolder, "logs", "refs", "stash"))
        .map(({ to }) => to)
        .reverse(),
  };
}

/** A reftable is binary, so git reads it. A position is a count of entries. */
function fromGit(worktree: string): Reflogs {
  const linesOf = (...args: string[]) =>
    runGit(worktree, [...args, "--"])
      ?.toString()
      .split("\n")
      .slice(0, -1) ?? [];
  return {
    endOfHead: () => Number(linesOf("rev-list", "--walk-reflogs", "--count", "HEAD")[0] ?? 0),
    headBetween(start, end) {
      // Git prints only where each move ended, so one more entry tells where the first began.
      const count = `--max-count=${end - start + 1}`;
      const entries = linesOf("log", "--walk-reflogs", "--no-show-signature", "--format=%H%x09%gs", count, "HEAD")
        .map((line) => line.split("\t"))
        .reverse();
      return entries.slice(1).map(([to = "", action = ""], index) => ({ from: entries[index]?.[0] ?? "", to, action }));
    },
    stashes: () => linesOf("rev-list", "--walk-reflogs", "refs/stash"),
  };
}
