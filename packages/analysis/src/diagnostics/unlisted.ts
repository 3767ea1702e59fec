import { sep } from "node:path";
import { isBuildOutput, isInside } from "#lsp-client/files/paths.ts";
import type { Scope } from "../workspace.ts";

const CLOSED = "Permission to list the folder is denied. Make it readable for this user, or have git ignore it.";
const GIT_FAILED =
  "Ignored files count only where git tracks them, and `git ls-files` failed. Check that it works here.";

/** Makes gaps of the places under `folders` that may hold sources which the index does not list. */
export function noteUnlisted({ workspace, call, router }: Scope, folders: string[], checked: string[]): void {
  const mayBeTracked = workspace.disk.mayBeTracked();
  const known = new Set(mayBeTracked.files.length > 0 ? checked : []);
  const isSource = (path: string) =>
    !known.has(path) && router.checkers(path).some(({ service, config }) => service && !config.secondary);
  const asFolder = (path: string) => path + sep;
  const ignored = [...mayBeTracked.folders.map(asFolder), ...mayBeTracked.files.filter(isSource)];
  const note = (all: string[], cause: string) => {
    const paths = all.filter((path) => folders.some((folder) => isInside(folder, path))).sort();
    if (paths.length > 0) call.gaps.add({ kind: "unchecked", paths, cause });
  };
  note(workspace.disk.closedFolders().map(asFolder), CLOSED);
  note(
    ignored.filter((path) => !isBuildOutput(workspace.root, path)),
    GIT_FAILED,
  );
}

/** Makes a search partial if git tracks files in a folder that it cannot go through. */
export function noteClosedFolders({ workspace: { disk, root }, call }: Scope): void {
  const paths = disk.closedFolders().filter((folder) => disk.listTracked(folder, root).length > 0);
  if (paths.length > 0) call.gaps.add({ kind: "unsearched", paths: paths.map((path) => path + sep), cause: CLOSED });
}
