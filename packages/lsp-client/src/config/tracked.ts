import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join, parse, relative, resolve, sep } from "node:path";
import { ancestors, isInside } from "../files/paths.ts";
import { runGit } from "./git.ts";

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

/** The tracked files at or under `path`. Where git cannot tell, `path` itself counts as tracked. */
export function trackedFiles(path: string, workspaceRoot: string): string[] {
  const worktree = [...ancestors(path, workspaceRoot)].find(isWorktree);
  if (!worktree) return [];
  const pathspec = path === worktree ? [] : [`:(literal,icase)${relative(worktree, path).replaceAll(sep, "/")}`];
  const names = runGit(worktree, ["ls-files", "-z", "--", ...pathspec])
    ?.toString()
    .split("\0");
  return names ? names.flatMap((name) => (name ? [resolve(worktree, name)] : [])) : [path];
}

/** A program runs the rest of its `node_modules` or Python environment too, so those are trusted as a whole. */
export function installationOf(path: string, workspaceRoot: string): string {
  const isInstallation = (folder: string) =>
    parse(folder).base === "node_modules" || existsSync(join(folder, "pyvenv.cfg"));
  return [...ancestors(path, workspaceRoot)].slice(0, -1).findLast(isInstallation) ?? path;
}

/** What the repository supplies of the program at `path`: files, links and installations. Empty if it is the user's. */
export function suppliedParts(path: string, workspaceRoot: string): string[] {
  const supplied = hops(path).filter(
    (hop) => hop !== workspaceRoot && isInside(workspaceRoot, hop) && trackedFiles(hop, workspaceRoot).length > 0,
  );
  return [...new Set(supplied.map((hop) => installationOf(hop, workspaceRoot)))];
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
