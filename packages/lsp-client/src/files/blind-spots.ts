import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../errors.ts";
import type { GitIgnores } from "./git-ignores.ts";
import type { Tree } from "./tree.ts";

// Where the workspace may have files of its own that the index does not list as such.

export interface MayBeTracked {
  files: string[];
  folders: string[];
}

/** The folders that this user may not list. */
export function closedFoldersOf(tree: Tree | undefined): string[] {
  return [...(tree?.folders() ?? [])]
    .filter(({ path, zone, files, folders }) => zone === "source" && files.size + folders.size === 0 && isClosed(path))
    .map(({ path }) => path);
}

/** The ignored files and folders, if git failed to say which of them it tracks. */
export function mayBeTrackedIn(tree: Tree | undefined, git: GitIgnores): MayBeTracked {
  const found: MayBeTracked = { files: [], folders: [] };
  if (!tree || !git.retryIfFailed()) return found;
  for (const folder of tree.folders()) {
    const { path, zone, files } = folder;
    if (zone !== "source" && zone !== "ignored") continue;
    for (const name of files.keys()) if (tree.isIgnored(folder, name)) found.files.push(join(path, name));
  }
  for (const { path, zone, target } of tree.unentered) if (zone === "ignored" && !target) found.folders.push(path);
  return found;
}

function isClosed(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return false;
  } catch (error) {
    return ["EACCES", "EPERM"].includes(codeOf(error) ?? "");
  }
}
