import { readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { canonical, entriesOf } from "../files/paths.ts";
import { statIfExists } from "../files/stamps.ts";

const POINTER_BYTES = 8192;

/** The variables that choose the files of the user's git settings, which say what is ignored. */
export const GIT_SETTINGS_VARIABLES = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];

/** Where git keeps what it knows of one worktree. All paths are canonical. */
export interface Repository {
  /** Holds this worktree's own index and HEAD. */
  gitFolder: string;
  /** Shared by all worktrees of the repository, so it identifies the repository. Holds `config` and `info/exclude`. */
  commonFolder: string;
  /** The main worktree. A linked worktree of a bare repository has none. */
  main: string | undefined;
}

/**
 * The repository whose worktree has its top at `worktree`, read without running git. Undefined for any other folder,
 * and for one that claims to be a linked worktree of a repository that does not list it.
 */
export function repositoryOf(worktree: string): Repository | undefined {
  const top = canonical(worktree);
  const gitFolder = gitFolderOf(top);
  if (!gitFolder) return undefined;
  const commonFolder = follow(gitFolder, "commondir");
  if (!commonFolder) {
    // A submodule's git folder lies elsewhere too, but it is never the `.git` of another folder.
    const isBorrowed = basename(gitFolder) === ".git" && dirname(gitFolder) !== top;
    return isBorrowed ? undefined : { gitFolder, commonFolder: gitFolder, main: top };
  }
  const isListed = dirname(gitFolder) === join(commonFolder, "worktrees") && linkedWorktreeOf(gitFolder) === top;
  if (!isListed) return undefined;
  return { gitFolder, commonFolder, main: basename(commonFolder) === ".git" ? dirname(commonFolder) : undefined };
}

/** Every worktree of the repository that `worktree` belongs to, itself included and the main one first. */
export function worktreesOf(worktree: string): string[] {
  const repository = repositoryOf(worktree);
  if (!repository) return [];
  const listed = join(repository.commonFolder, "worktrees");
  const linked = entriesOf(listed).flatMap(({ name }) => {
    const top = linkedWorktreeOf(join(listed, name));
    return top && gitFolderOf(top) === join(listed, name) ? [top] : [];
  });
  return repository.main ? [repository.main, ...linked] : linked;
}

/** The git folder that `top` names, as git itself would take it: the repository need not list `top` in return. */
export function gitFolderOf(top: string): string | undefined {
  const dotGit = join(top, ".git");
  const folder = statIfExists(dotGit)?.isDirectory() ? canonical(dotGit) : follow(top, ".git", "gitdir: ");
  return folder && statIfExists(join(folder, "HEAD")) ? folder : undefined;
}

function linkedWorktreeOf(gitFolder: string): string | undefined {
  const dotGit = readPointer(join(gitFolder, "gitdir"));
  return dotGit && canonical(dirname(resolve(gitFolder, dotGit)));
}

/** The path in one of git's one-line files, which is relative to the folder that holds the file. */
function follow(folder: string, name: string, prefix = ""): string | undefined {
  const line = readPointer(join(folder, name));
  return line?.startsWith(prefix) ? canonical(resolve(folder, line.slice(prefix.length))) : undefined;
}

function readPointer(path: string): string | undefined {
  const stats = statIfExists(path);
  if (!stats?.isFile() || stats.size > POINTER_BYTES) return undefined;
  try {
    return readFileSync(path, "utf8").trimEnd() || undefined;
  } catch {
    return undefined;
  }
}
