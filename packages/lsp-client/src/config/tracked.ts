import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import { CachedByKey } from "../cached.ts";
import { ancestors, isInside } from "../files/paths.ts";
import { signatureOf } from "../files/stamps.ts";
import { runGit } from "./git.ts";
import { gitFolderOf } from "./repository.ts";

/** The folders in which a project keeps a Python environment. */
export const VIRTUAL_ENVIRONMENTS = [".venv", "venv", ".env", "env", ".conda"] as const;

const MAX_LINKS = 40;

function lstat(path: string) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Every symlink that opening `path` follows, then the file itself. Whoever controls one decides what runs. */
function hops(path: string): string[] {
  const links: string[] = [];
  let current = parse(path).root;
  const rest = path.slice(current.length).split(sep);
  for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
    const next = join(current, name);
    if (links.length >= MAX_LINKS || !lstat(next)?.isSymbolicLink()) {
      current = next;
      continue;
    }
    links.push(next);
    const target = readlinkSync(next);
    const { root } = parse(target);
    if (root) current = root;
    rest.unshift(...target.slice(root.length).split(sep));
  }
  return [...links, current];
}

function isWorktree(folder: string): boolean {
  return existsSync(join(folder, ".git", "HEAD")) || lstat(join(folder, ".git"))?.isFile() === true;
}

/** The top of the nearest worktree in the workspace that holds `path`. */
export function worktreeAround(path: string, workspaceRoot: string): string | undefined {
  return isInside(workspaceRoot, path) ? [...ancestors(path, workspaceRoot)].find(isWorktree) : undefined;
}

/** The tracked files at or under `path`. Where git cannot tell, `path` itself counts as tracked. */
export function trackedFiles(path: string, workspaceRoot: string): string[] {
  const worktree = worktreeAround(path, workspaceRoot);
  if (!worktree) return [];
  const pathspec = path === worktree ? [] : [`:(literal,icase)${relative(worktree, path).replaceAll(sep, "/")}`];
  const names = runGit(worktree, ["ls-files", "-z", "--", ...pathspec])
    ?.toString()
    .split("\0");
  return names ? names.flatMap((name) => (name ? [resolve(worktree, name)] : [])) : [path];
}

/** A `trackedFiles` that asks git once for each path and state of the index. Starting a server asks six times. */
export function cachedTrackedFiles(): typeof trackedFiles {
  const listings = new CachedByKey<string[]>();
  return (path, workspaceRoot) => {
    const worktree = worktreeAround(path, workspaceRoot);
    const gitFolder = worktree && gitFolderOf(worktree);
    const index = gitFolder && signatureOf(join(gitFolder, "index"));
    const list = () => trackedFiles(path, workspaceRoot);
    return index ? listings.get(path, index, list) : list();
  };
}

export function isInstallation(folder: string): boolean {
  return (
    basename(folder) === "node_modules" || ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(folder, name)))
  );
}

/** A program runs the rest of its `node_modules` or Python environment too, so those are trusted as a whole. */
export function installationOf(path: string, workspaceRoot: string): string {
  return [...ancestors(path, workspaceRoot)].slice(0, -1).findLast(isInstallation) ?? path;
}

/** Files that repositories keep in an installation, and that nothing runs. */
const INERT = /[\\/]\.git(ignore|keep)$|\.(d\.[cm]?ts|pyi|md)$/;

/** Node looks for a package in each of these, so a script in `folder` can load any of them. */
export function packageFoldersAround(folder: string, workspaceRoot: string): string[] {
  const folders = isInside(workspaceRoot, folder) ? [...ancestors(folder, workspaceRoot)] : [];
  return folders.map((above) => join(above, "node_modules")).filter((path) => lstat(path));
}

/** What the repository supplies of the program at `path`: files, links and installations. Empty if it is the user's. */
export function suppliedParts(path: string, workspaceRoot: string, listTracked = trackedFiles): string[] {
  const own = hops(path).filter((hop) => hop !== workspaceRoot && isInside(workspaceRoot, hop));
  const parts = new Set(own.map((hop) => installationOf(hop, workspaceRoot)));
  for (const part of parts) {
    if (basename(part) !== "node_modules") continue;
    for (const outer of packageFoldersAround(dirname(part), workspaceRoot)) parts.add(outer);
  }
  // The user's own installation loads what git tracks in it: a plugin, a `.pth` file.
  const isSupplied = (part: string) =>
    listTracked(part, workspaceRoot).some((file) => own.includes(file) || !INERT.test(file)) ||
    own.some((hop) => isInNestedRepository(hop, part, workspaceRoot));
  return [...parts].filter(isSupplied);
}

/** Whether a repository of its own below `part` tracks the file. */
function isInNestedRepository(file: string, part: string, workspaceRoot: string): boolean {
  const worktree = worktreeAround(file, workspaceRoot);
  return !!worktree && worktree !== part && isInside(part, worktree) && trackedFiles(file, workspaceRoot).length > 0;
}

/** A digest of the tracked content at or under `path`, as it is on disk. */
export function fingerprint(path: string, workspaceRoot: string): string {
  const hash = createHash("sha256");
  for (const file of trackedFiles(path, workspaceRoot)) {
    const stats = lstat(file);
    const content = stats?.isFile() ? readFileSync(file) : stats?.isSymbolicLink() ? readlinkSync(file) : "";
    hash.update(`${relative(path, file)}\0${stats?.isSymbolicLink()}\0${content.length}\0`).update(content);
  }
  return hash.digest("hex");
}
