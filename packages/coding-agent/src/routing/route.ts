import { isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { aboveLibraryFolder } from "#languages/library-folders.ts";
import { findWorkspaceRoot, isSharedFolder } from "#lsp-client/config/roots.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { canonical, isInside } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Holder, Reach, Standpoint } from "./reach.ts";

/** No system takes a longer path, and the core says so. */
const PATH_CHARS = 4096;

/** Where one call runs. */
export interface Route extends Holder {
  /** Paths in and out are relative to this folder. */
  cwd: string;
  /** Why `root` cannot answer for what the call names. It refuses a write, and makes a read partial. */
  obstacle?: string;
  note?: string;
}

/** What decides where a call runs. */
export interface Destination {
  cwd?: string;
  file?: string;
  isWrite: boolean;
  clientRoots: readonly string[];
}

/** The caller's side of it. */
export interface Origin {
  reach: Reach;
  env: Environment;
  /** For a caller that may have been started anywhere by its host: it never works in the home folder or `/`. */
  needsProject: boolean;
  /** The workspace of the caller's last call. */
  lastRoot: string | undefined;
}

/** A call belongs to the workspace that holds its `cwd`, else its `file`, else the caller's folder. */
export function routeOf(destination: Destination, origin: Origin): Route {
  const { reach, env, needsProject } = origin;
  const { note, ...start } = standpointOf(destination, origin);
  const cwd = destination.cwd ? canonical(resolve(start.cwd, destination.cwd)) : start.cwd;
  if (!statIfExists(cwd)?.isDirectory()) throw new Error(missingFolder(cwd, !!destination.cwd));

  let route: Route = { cwd, root: start.root, note };
  if (destination.cwd) {
    const { root, isOutOfReach } = reach.holderOf(cwd, start);
    route = { cwd, root };
    if (isOutOfReach || !(destination.file || isInside(root, cwd))) route.obstacle = outOfReach(cwd, root, reach);
  }
  const path = destination.file && pathOf(cwd, destination.file);
  if (path && !route.obstacle) {
    const holder = reach.holderOf(path, { ...start, cwd, root: route.root });
    const isBesideCwd = destination.cwd && isInside(route.root, cwd) && !isInside(route.root, holder.root);
    if (holder.isOutOfReach) route.obstacle = outOfReach(path, route.root, reach);
    else if (isBesideCwd && !holder.user) route.obstacle = besideCwd(path, route.root, holder.root);
    else route = { ...route, ...holder };
  }
  const mayBeShared = reach.hasNoProject && needsProject;
  if (mayBeShared && isSharedFolder(route.root, env)) throw new Error(noProject(reach.start, route.root));
  return route;
}

/** Whether the roots of an MCP client could change where this call runs. */
export function dependsOnClientRoots(destination: Destination, origin: Origin): boolean {
  if (origin.reach.hasNoProject && !isAbsolute(destination.cwd ?? "")) return true;
  try {
    return routeOf(destination, origin).obstacle !== undefined;
  } catch {
    return origin.reach.hasNoProject;
  }
}

function standpointOf(destination: Destination, origin: Origin): Standpoint & { note?: string } {
  const { reach, env, needsProject, lastRoot } = origin;
  const { clientRoots } = destination;
  const own = { cwd: reach.start, root: reach.root, clientRoots };
  if (!reach.hasNoProject || !needsProject) return own;

  const [first] = clientRoots;
  const named = destination.cwd ?? destination.file;
  // A library's file belongs to no project by its path, so it is read through the one that was used last.
  if (!first) return lastRoot && named && aboveLibraryFolder(named) ? { ...own, root: lastRoot } : own;
  const holding = clientRoots.filter((root) => {
    const path = named && pathOf(root, named);
    return path && isInside(root, path) && statIfExists(path);
  });
  const cwd = holding[0] ?? first;
  const isGuess = holding.length > 1 || (holding.length === 0 && clientRoots.length > 1 && !isAbsolute(named ?? ""));
  const choices = (holding.length > 1 ? holding : clientRoots).join(", ");
  if (isGuess && destination.isWrite) throw new Error(`The client has several roots. Pass one as cwd: ${choices}.`);
  const note = isGuess
    ? `This is about ${cwd}. For another of the client's roots, pass it as cwd: ${choices}.`
    : undefined;
  return { cwd, root: findWorkspaceRoot(cwd, env), clientRoots, note };
}

/** Undefined for what names no place, which the workspace's own checks then explain. */
function pathOf(cwd: string, file: string): string | undefined {
  if (file === "*" || file.length > PATH_CHARS || file.includes("\0")) return undefined;
  try {
    return file.startsWith("file://") ? fileURLToPath(file) : resolve(cwd, file);
  } catch {
    return undefined;
  }
}

function missingFolder(cwd: string, isGiven: boolean): string {
  if (statIfExists(cwd)) return `${cwd} is not a folder. Pass a folder as cwd, and a file as file.`;
  return `The folder ${cwd} does not exist. Pass ${isGiven ? "another folder" : "one that does"} as cwd.`;
}

function outOfReach(path: string, root: string, { start }: Reach): string {
  return `${path} is outside the workspace ${root}, and in no repository or worktree that a caller started in ${start} can reach. Run sextant in that project instead.`;
}

function besideCwd(path: string, root: string, holder: string): string {
  return `${path} is outside the workspace ${root}, which cwd chose. Pass ${holder} as cwd.`;
}

function noProject(start: string, root: string): string {
  const problem = `Sextant was started in ${start}, and ${root === start ? "that" : root} is no project.`;
  return `${problem} Pass the absolute path of your project's folder as cwd.`;
}
