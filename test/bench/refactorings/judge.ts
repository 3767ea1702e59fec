// Runs a project's own tests and build on changes, which it gets as patches. It shares nothing with the product.
import { spawnSync } from "node:child_process";
import { GOCACHE } from "../checkers.ts";
import { restore } from "../projects.ts";
import { run } from "../run.ts";

const BATCH = 12;
const CHECK_TIMEOUT_MS = 300_000;

/** What differs from the commit. */
export function patchOf(copy) {
  copy.git("add", "-A");
  const patch = copy.git("diff", "--cached", "--binary", "-M", "-U1");
  copy.git("reset", "-q");
  return patch;
}

function apply(copy, patch) {
  const args = ["apply", "--whitespace=nowarn", "--allow-empty"];
  return spawnSync("git", args, { cwd: copy.root, input: patch }).status === 0;
}

/** The end of the first failing check's output, or undefined if all pass. */
export async function failureOf(copy, project) {
  const env = { ...process.env, CI: "1", GOCACHE, PYTHONPATH: copy.path("src"), PYTHONDONTWRITEBYTECODE: "1" };
  const accept = { includes: () => true };
  for (const [command, ...args] of project.checks) {
    const { stdout, stderr, code } = await run(command, args, {
      cwd: copy.root,
      env,
      accept,
      timeout: CHECK_TIMEOUT_MS,
    });
    if (code !== 0) return `${command} failed:\n${`${stdout}${stderr}`.slice(-1500)}`;
  }
  return undefined;
}

/** Applies as many of the changes as have no name or line in common. */
function applyTogether(copy, changes) {
  restore(copy);
  const batch = [];
  for (const change of changes) {
    if (batch.length === BATCH || batch.some(({ name }) => name === change.name)) continue;
    if (apply(copy, change.patch)) batch.push(change);
    else if (batch.length === 0) throw new Error(`This patch does not apply:\n${change.patch}`);
  }
  return batch;
}

/**
 * Sets `failure` on each change that breaks the project. The checks are slow, so they see several changes at once,
 * and a batch that fails is halved. Only a change that fails alone is blamed.
 */
export async function judge(copy, project, changes) {
  for (let waiting = changes; waiting.length > 0; ) {
    const batch = applyTogether(copy, waiting);
    const failure = await failureOf(copy, project);
    if (failure && batch.length === 1) batch[0].failure = failure;
    else if (failure) {
      const half = Math.ceil(batch.length / 2);
      await judge(copy, project, batch.slice(0, half));
      await judge(copy, project, batch.slice(half));
    }
    waiting = waiting.filter((change) => !batch.includes(change));
  }
  restore(copy);
}
