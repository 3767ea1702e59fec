import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "./types.ts";

export function homeFolder(env: Environment): string {
  return env.HOME || homedir();
}

export function configFolder(env: Environment): string {
  return join(env.XDG_CONFIG_HOME || join(homeFolder(env), ".config"), "sextant");
}

export function stateFolder(env: Environment): string {
  return join(env.XDG_STATE_HOME || join(homeFolder(env), ".local", "state"), "sextant");
}

export function cacheFolder(env: Environment): string {
  return join(env.XDG_CACHE_HOME || join(homeFolder(env), ".cache"), "sextant");
}

/** A short name, safe in a path, for a workspace's or project's own state. */
export function folderKey(path: string): string {
  return createHash("sha256").update(path).digest("hex").slice(0, 16);
}
