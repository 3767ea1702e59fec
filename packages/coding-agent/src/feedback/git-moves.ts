import { join } from "node:path";
import type { Repository } from "#lsp-client/config/repository.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { signatureOf, statIfExists } from "#lsp-client/files/stamps.ts";

/** The files that git leaves while a merge, a pick, a revert or a rebase waits for conflicts to be resolved. */
const STOPPED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "SQUASH_MSG"];
const LOOKED_AT_STASHES = 3;

/** Where a repository stood at some moment. Taking one starts no program. */
export interface GitMark {
  logBytes: number;
  stopped: string[];
  /** The commits of the stash, newest first. */
  stashes: string[];
}

/** What git did to the worktree since a mark. */
export interface GitMoves {
  /** The commits before and after HEAD's moves, other than by committing: a checkout, pull, merge, rebase, reset or stash. */
  head: { from: string; to: string } | undefined;
  /** Whether it stopped with another commit's changes in the files, and perhaps conflict markers. */
  hasStopped: boolean;
  /** The stashes that may have been applied, and those of them that are gone since. */
  stashes: string[];
  popped: string[];
}

const headLog = ({ gitFolder }: Repository) => join(gitFolder, "logs", "HEAD");

/** A reflog's entries from an offset on. Each line is `old new who when<TAB>what`. */
function entriesOf(log: string, offset = 0): { from: string; to: string; action: string }[] {
  const lines = readForSearch(log, Infinity)?.subarray(offset).toString().split("\n").slice(0, -1) ?? [];
  return lines.map((line) => {
    const [from = "", to = ""] = line.split(" ", 2);
    return { from, to, action: line.split("\t")[1] ?? "" };
  });
}

export function markOf(repository: Repository): GitMark {
  const stashes = entriesOf(join(repository.commonFolder, "logs", "refs", "stash")).map(({ to }) => to);
  return {
    logBytes: statIfExists(headLog(repository))?.size ?? 0,
    stopped: STOPPED.map((name) => signatureOf(join(repository.gitFolder, name))),
    stashes: stashes.reverse(),
  };
}

export function movesSince(mark: GitMark, repository: Repository): GitMoves {
  const now = markOf(repository);
  const entries = now.logBytes > mark.logBytes ? entriesOf(headLog(repository), mark.logBytes) : [];
  const moves = entries.filter(({ action }) => !action.startsWith("commit"));
  const [first, last] = [moves[0], moves.at(-1)];
  const popped = mark.stashes.filter((stash) => !now.stashes.includes(stash));
  return {
    head: first && last && { from: first.from, to: last.to },
    hasStopped: now.stopped.some((signature, index) => signature && signature !== mark.stopped[index]),
    stashes: [...new Set([...popped, ...mark.stashes])].slice(0, LOOKED_AT_STASHES),
    popped: popped.length === 1 ? popped : [],
  };
}
