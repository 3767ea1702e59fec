import { spawnSync } from "node:child_process";
import { delimiter, isAbsolute, join } from "node:path";
import which from "which";
import { isInside } from "../files/paths.ts";

// Git is told the repository: left to look, it would accept a bare one that the project ships, with its configuration.
const OPTIONS = ["--git-dir=.git", "--work-tree=.", "--no-optional-locks", "-c", "core.fsmonitor=false"];

/** Git's output for the repository at `worktree`; undefined without git or a repository, or on a failure. */
export function runGit(
  worktree: string,
  args: string[],
  { input = "", timeoutMs = 10_000, maxBytes = 2 ** 30 } = {},
): Buffer | undefined {
  for (const folder of (process.env.PATH ?? "").split(delimiter)) {
    const git = isAbsolute(folder) && !isInside(worktree, folder) && which.sync(join(folder, "git"), { nothrow: true });
    if (!git) continue;
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
    const options = { cwd: worktree, env, input, timeout: timeoutMs, maxBuffer: maxBytes, windowsHide: true };
    const { status, stdout } = spawnSync(git, [...OPTIONS, ...args], options);
    return status === 0 ? stdout : undefined;
  }
  return undefined;
}
