import { execFile, spawnSync } from "node:child_process";
import { delimiter, isAbsolute, join } from "node:path";
import which from "which";
import { isInside } from "../files/paths.ts";
import { GIT_SETTINGS_VARIABLES } from "./repository.ts";
import type { Environment } from "./types.ts";

// Git is told the repository: left to look, it would accept a bare one that the project ships, with its configuration.
const OPTIONS = ["--git-dir=.git", "--work-tree=.", "--no-optional-locks", "-c", "core.fsmonitor=false"];

interface GitOptions {
  /** Finds git and the user's settings. This process's own by default. */
  env?: Environment;
  timeoutMs?: number;
  maxBytes?: number;
}

/** Git's output for the repository at `worktree`; undefined without git or a repository, or on a failure. */
export function runGit(
  worktree: string,
  args: string[],
  { input = "", ...given }: GitOptions & { input?: string } = {},
): Buffer | undefined {
  const { git, options } = launchOf(worktree, given);
  if (!git) return undefined;
  const { status, stdout } = spawnSync(git, [...OPTIONS, ...args], { ...options, input });
  return status === 0 ? stdout : undefined;
}

/** Like `runGit`, but lets this process work meanwhile, and gives text. Never rejects. */
export function askGit(worktree: string, args: string[], given: GitOptions = {}): Promise<string | undefined> {
  const { git, options } = launchOf(worktree, given);
  return new Promise<string | undefined>((resolve) => {
    if (git) execFile(git, [...OPTIONS, ...args], options, (error, stdout) => resolve(error ? undefined : stdout));
    else resolve(undefined);
  }).catch(() => undefined);
}

function launchOf(worktree: string, { env = process.env, timeoutMs = 10_000, maxBytes = 2 ** 28 }: GitOptions) {
  // A hook of git's own sets GIT_DIR and GIT_INDEX_FILE, which would point at another repository.
  const isPassed = (name: string) => !name.startsWith("GIT_") || GIT_SETTINGS_VARIABLES.includes(name);
  const passed = Object.fromEntries(Object.entries(env).filter(([name]) => isPassed(name)));
  const options = { cwd: worktree, env: passed, timeout: timeoutMs, maxBuffer: maxBytes, windowsHide: true };
  return { git: findGit(worktree, env), options };
}

/** Never one that the project ships. */
function findGit(worktree: string, env: Environment): string | undefined {
  for (const folder of [env.PATH ?? env.Path, process.env.PATH].join(delimiter).split(delimiter)) {
    const git = isAbsolute(folder) && !isInside(worktree, folder) && which.sync(join(folder, "git"), { nothrow: true });
    if (git) return git;
  }
  return undefined;
}
