import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { ancestors, canonical, isInside } from "../files/paths.ts";
import { CATALOGUE } from "./catalogue.ts";
import { homeFolder } from "./folders.ts";
import { CONFIG_NAMES } from "./locations.ts";
import type { Environment } from "./types.ts";

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A folder that is gone, or may be entered but not listed, shows no marker.
    return [];
  }
}

function wildcard(marker: string): RegExp {
  const literals = marker.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${literals.join(".*")}$`);
}

function holdsMarker(folder: string, markers: readonly string[]): boolean {
  if (markers.some((marker) => !marker.includes("*") && existsSync(join(folder, marker)))) return true;
  const patterns = markers.filter((marker) => marker.includes("*")).map(wildcard);
  return patterns.length > 0 && entriesOf(folder).some((entry) => patterns.some((pattern) => pattern.test(entry)));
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

/** The git worktree that holds `cwd`; else the outermost project around it; else `cwd` itself. */
export function findWorkspaceRoot(cwd: string, env: Environment): string {
  const start = canonical(resolve(cwd));
  // A stray manifest or a repository of dotfiles must not make one workspace of everything that a user owns.
  const shared = [canonical(homeFolder(env)), canonical(tmpdir())];
  const around = [...ancestors(start)].filter(
    (folder) => dirname(folder) !== folder && !shared.some((other) => isInside(folder, other)),
  );
  const worktree = around.find((folder) => existsSync(join(folder, ".git")));
  if (worktree) return worktree;
  const manifests = [...CATALOGUE.values()].flatMap((entry) => (entry.isLinter ? [] : entry.rootMarkers));
  const markers = [...new Set([...manifests, ...CONFIG_NAMES, ...CONFIG_NAMES.map((name) => join(".omp", name))])];
  return around.findLast((folder) => holdsMarker(folder, markers)) ?? start;
}
