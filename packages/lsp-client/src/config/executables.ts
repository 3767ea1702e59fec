import { delimiter, isAbsolute, join, relative, resolve } from "node:path";
import which from "which";
import { ancestors, isInside } from "../files/paths.ts";
import { homeFolder } from "./folders.ts";
import { installFolder } from "./locations.ts";
import { fingerprint, suppliedParts, VIRTUAL_ENVIRONMENTS } from "./tracked.ts";
import { HOW_TO_TRUST, noteSkipped, readGrants, stateOf, type TrustState } from "./trust-record.ts";
import type { Environment, Executable, Lookup } from "./types.ts";

export const ENVIRONMENT_BIN = process.platform === "win32" ? "Scripts" : "bin";
const NODE_BIN = join("node_modules", ".bin");
const PROJECT_BINS = [
  NODE_BIN,
  ...VIRTUAL_ENVIRONMENTS.map((name) => join(name, ENVIRONMENT_BIN)),
  join("vendor", "bin"),
];

/** Windows spells it `Path`, and a copy of the environment no longer ignores case. */
export function pathOf(env: Environment): string[] {
  const value = env.PATH ?? Object.entries(env).find(([name]) => name.toUpperCase() === "PATH")?.[1] ?? "";
  return value.split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, "$1"));
}

export function searchFolders(command: string, { projectRoot, workspaceRoot, env }: Lookup): string[] {
  const projects = isInside(workspaceRoot, projectRoot) ? [...ancestors(projectRoot, workspaceRoot)] : [projectRoot];
  const home = homeFolder(env);
  return [
    ...projects.flatMap((project) => PROJECT_BINS.map((bin) => join(project, bin))),
    ...[env.VIRTUAL_ENV, env.CONDA_PREFIX].flatMap((prefix) => (prefix ? [join(prefix, ENVIRONMENT_BIN)] : [])),
    ...[NODE_BIN, "bin", "Scripts"].map((bin) => join(installFolder(command, env), bin)),
    ...pathOf(env),
    // `go install` writes here, which is often not on PATH.
    env.GOBIN || join(env.GOPATH?.split(delimiter)[0] || join(home, "go"), "bin"),
    // A relative entry would mean whatever folder the process happens to be in.
  ].filter((folder) => isAbsolute(folder));
}

/** Every program that `command` could mean, nearest first, trusted or not. */
export function* candidates(command: string, lookup: Lookup): Generator<string> {
  const { workspaceRoot, env } = lookup;
  const places = /[\\/]/.test(command)
    ? [/^~[\\/]/.test(command) ? join(homeFolder(env), command.slice(2)) : resolve(workspaceRoot, command)]
    : searchFolders(command, lookup).map((folder) => join(folder, command));
  for (const place of new Set(places)) {
    // Given a whole path, `which` adds Windows' extensions and does not search the current folder.
    const path = which.sync(place, { nothrow: true, pathExt: env.PATHEXT });
    if (path) yield path;
  }
}

/** How a tracked program or installation stands with the user's trust. */
export function programState(part: string, workspaceRoot: string, env: Environment): TrustState {
  const recorded = readGrants(workspaceRoot, env).map(({ programs }) => programs[relative(workspaceRoot, part)]);
  return stateOf(recorded, () => fingerprint(part, workspaceRoot));
}

/** Why the program at `path` may not run; undefined when the user installed it or has trusted it. */
export function untrustedReason(path: string, lookup: Omit<Lookup, "projectRoot">): string | undefined {
  const { workspaceRoot, env, listTracked } = lookup;
  for (const part of suppliedParts(path, workspaceRoot, listTracked)) {
    const state = programState(part, workspaceRoot, env);
    if (state === "trusted") continue;
    noteSkipped(path, workspaceRoot, env);
    const what = part === path ? "git tracks it in this repository" : `git tracks code in ${part}`;
    const why = state === "changed" ? "it has changed since it was trusted" : "it is not trusted";
    return `Skipped ${path}: ${what}, and ${why}. ${HOW_TO_TRUST}`;
  }
  return undefined;
}

/** Looks in the project's own environments, the active one, Sextant's cache and PATH, in that order. */
export function findExecutable(command: string, lookup: Lookup): Executable {
  let skipped: { notice: string } | undefined;
  for (const path of candidates(command, lookup)) {
    const notice = untrustedReason(path, lookup);
    if (!notice) return { status: "found", path, ...skipped };
    skipped ??= { notice };
  }
  return { status: "missing", ...skipped };
}
