import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { ancestors, canonical, entriesOf, isInside } from "../files/paths.ts";
import { homeFolder } from "./folders.ts";
import { CONFIG_NAMES } from "./locations.ts";
import { PROJECT_MANIFESTS } from "./project-manifests.ts";
import type { Environment } from "./types.ts";

/** A marker has only `*` for a wildcard. This is asked of every file in a workspace, so it compiles no pattern. */
function fits(marker: string, name: string): boolean {
  const star = marker.indexOf("*");
  if (star < 0) return marker === name;
  if (!name.startsWith(marker.slice(0, star))) return false;
  const parts = marker.slice(star + 1).split("*");
  const last = parts.pop() as string;
  let from = star;
  for (const part of parts) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.length - last.length >= from && name.endsWith(last);
}

export function matchesMarker(markers: readonly string[], baseName: string): boolean {
  return markers.some((marker) => fits(marker, baseName));
}

function holdsMarker(folder: string, markers: readonly string[]): boolean {
  if (markers.some((marker) => !marker.includes("*") && existsSync(join(folder, marker)))) return true;
  const patterns = markers.filter((marker) => marker.includes("*"));
  return patterns.length > 0 && entriesOf(folder).some(({ name }) => matchesMarker(patterns, name));
}

/** The nearest folder, from `folder` up to the workspace's root, that holds one of the markers. */
export function findProjectRoot(folder: string, markers: readonly string[], workspaceRoot: string): string | undefined {
  if (!isInside(workspaceRoot, folder)) return undefined;
  // "." is in every folder, and is meant to name the workspace.
  const names = markers.filter((marker) => marker !== ".");
  for (const candidate of ancestors(folder, workspaceRoot)) {
    if (holdsMarker(candidate, names)) return candidate;
  }
  return names.length < markers.length ? workspaceRoot : undefined;
}

/**
 * Whether a folder is the home folder, the temporary folder or one above them. A stray manifest or a repository of
 * dotfiles there must not make one workspace of everything that a user owns.
 */
export function isSharedFolder(folder: string, env: Environment): boolean {
  return isAtOrAbove(folder, sharedFolders(env));
}

function sharedFolders(env: Environment): string[] {
  // On macOS each user has a temporary folder of their own, and /tmp is shared all the same.
  return [homeFolder(env), tmpdir(), ...(process.platform === "darwin" ? ["/tmp"] : [])].map(canonical);
}

function isAtOrAbove(folder: string, others: string[]): boolean {
  return dirname(folder) === folder || others.some((other) => isInside(folder, other));
}

export function holdsGit(folder: string): boolean {
  return existsSync(join(folder, ".git"));
}

/** A canonical path and the folders above it that could be a project, nearest first. */
export function foldersAround(path: string, env: Environment): string[] {
  const shared = sharedFolders(env);
  return [...ancestors(path)].filter((folder) => !isAtOrAbove(folder, shared));
}

/** The git worktree that holds a canonical path; else the outermost folder around it that has a manifest. */
export function findProject(path: string, env: Environment): string | undefined {
  const around = foldersAround(path, env);
  const worktree = around.find(holdsGit);
  if (worktree) return worktree;
  const markers = [
    ...new Set([...PROJECT_MANIFESTS, ...CONFIG_NAMES, ...CONFIG_NAMES.map((name) => join(".omp", name))]),
  ];
  return around.findLast((folder) => holdsMarker(folder, markers));
}

/** The project that holds `cwd`, or else `cwd` itself. */
export function findWorkspaceRoot(cwd: string, env: Environment): string {
  const start = canonical(resolve(cwd));
  return findProject(start, env) ?? start;
}
