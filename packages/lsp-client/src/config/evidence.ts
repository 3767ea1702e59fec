import { lstatSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { ancestors, canonical, entriesOf } from "../files/paths.ts";
import { statIfExists, TICK_MS } from "../files/stamps.ts";
import { gitFolderOf } from "./repository.ts";
import { trackedFiles } from "./tracked.ts";

function holdsFile(path: string): boolean {
  if (!statIfExists(path, lstatSync)?.isDirectory()) return true;
  return entriesOf(path).some(({ name }) => holdsFile(join(path, name)));
}

/** A checkout locks the index, and lists the files that it writes only at its end. Infinity while there is no lock. */
function indexLockedAt(worktree: string): number {
  const gitFolder = gitFolderOf(worktree);
  return (gitFolder ? statIfExists(join(gitFolder, "index.lock"))?.birthtimeMs : undefined) ?? Infinity;
}

/** What `patterns` match in `folder`, whoever put it there. Empty folders prove nothing: servers leave those. */
export function tracesIn(folder: string, patterns: string[], worktree: string): string[] {
  // This is asked before each call while code is withheld, so most folders get no more than a `stat`.
  const possible = patterns.filter((pattern) => {
    const [top = ""] = pattern.split("/");
    return /[*{]/.test(top) || statIfExists(join(folder, top), lstatSync);
  });
  if (possible.length === 0) return [];
  const listedUntil = indexLockedAt(worktree) - TICK_MS;
  const isListed = (path: string) => (statIfExists(path, lstatSync)?.ctimeMs ?? Infinity) < listedUntil;
  const names = glob.sync(possible, { cwd: folder, onlyFiles: false, suppressErrors: true });
  return names.map((name) => join(folder, name)).filter((path) => isListed(path) && holdsFile(path));
}

/** Whether one of these paths in `folder` is not the repository's: git tracks nothing in it, and no link to it. */
export function hasUntrackedTrace(traces: string[], folder: string, worktree: string): boolean {
  if (traces.length === 0 || canonical(folder) !== folder) return false;
  const steps = (path: string) => [...ancestors(path, folder)].slice(0, -1);
  const tops = new Set(traces.flatMap((trace) => steps(trace).slice(-1)));
  // A file system may ignore case, and a submodule is listed by its top alone.
  const listed = [...tops].flatMap((top) => [...trackedFiles(top, worktree), ...submoduleAt(top, worktree)]);
  const tracked = new Set(listed.map((path) => path.toLowerCase()));
  const holdingTracked = new Set(listed.flatMap(steps).map((path) => path.toLowerCase()));
  return traces.some(
    (trace) =>
      !holdingTracked.has(trace.toLowerCase()) && !steps(trace).some((step) => tracked.has(step.toLowerCase())),
  );
}

function submoduleAt(path: string, worktree: string): string[] {
  return path !== worktree && statIfExists(join(path, ".git")) ? [path] : [];
}
