import { join } from "node:path";
import type { Repository } from "#lsp-client/config/repository.ts";
import { signatureOf } from "#lsp-client/files/stamps.ts";
import { type LogEntry, reflogsOf } from "./reflogs.ts";

/**
 * The files that git leaves while a merge, a pick, a revert or a rebase waits for conflicts to be resolved. With a
 * reftable, only the message is a file for the last three.
 */
const STOPPED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "SQUASH_MSG", "MERGE_MSG"];
const LOOKED_AT_STASHES = 3;

/** Where a repository stood at some moment. */
export interface GitMark {
  headPosition: number;
  stopped: string[];
  /** The commits of the stash, newest first. */
  stashes: string[];
}

/** What git did to the worktree since a mark. */
export interface GitMoves {
  /** The commits before and after HEAD's moves, other than by committing: a checkout, pull, merge, rebase, reset or stash. */
  head: { from: string; to: string } | undefined;
  /** HEAD's entries up to the last of those moves, with the commits among them. */
  entries: LogEntry[];
  /** Whether it stopped with another commit's changes in the files, and perhaps conflict markers. */
  hasStopped: boolean;
  /** The stashes that may have been applied, and those of them that are gone since. */
  stashes: string[];
  popped: string[];
}

export function markOf(worktree: string, repository: Repository): GitMark {
  const reflogs = reflogsOf(worktree, repository);
  return {
    headPosition: reflogs.endOfHead(),
    stopped: STOPPED.map((name) => signatureOf(join(repository.gitFolder, name))),
    stashes: reflogs.stashes(),
  };
}

export function movesSince(mark: GitMark, worktree: string, repository: Repository): GitMoves {
  const now = markOf(worktree, repository);
  const [start, end] = [mark.headPosition, now.headPosition];
  const entries = end > start ? reflogsOf(worktree, repository).headBetween(start, end) : [];
  const moves = entries.filter(({ action }) => !action.startsWith("commit"));
  const [first, last] = [moves[0], moves.at(-1)];
  const popped = mark.stashes.filter((stash) => !now.stashes.includes(stash));
  return {
    head: first && last && { from: first.from, to: last.to },
    entries: last ? entries.slice(0, entries.indexOf(last) + 1) : [],
    hasStopped: now.stopped.some((signature, index) => signature && signature !== mark.stopped[index]),
    stashes: [...new Set([...popped, ...mark.stashes])].slice(0, LOOKED_AT_STASHES),
    popped: popped.length === 1 ? popped : [],
  };
}
