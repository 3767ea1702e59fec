import { existsSync, opendirSync } from "node:fs";
import { join } from "node:path";

const SMALL_ENTRIES = 500;
const NEVER_SOURCE = new Set([".git", ".hg", ".svn", ".jj", "__pycache__", ".cache", ".bin", ".pnpm", ".vite", ".tmp"]);

export function isNeverSource(name: string): boolean {
  return NEVER_SOURCE.has(name);
}

export function isCache(folder: string): boolean {
  return existsSync(join(folder, "CACHEDIR.TAG"));
}

export function isPythonEnvironment(folder: string): boolean {
  return existsSync(join(folder, "pyvenv.cfg")) || existsSync(join(folder, "conda-meta"));
}

/** Looks at a bounded number of entries, however large the folder is. */
export function isSmall(folder: string): boolean {
  let left = SMALL_ENTRIES;
  const queue = [folder];
  try {
    for (const path of queue) {
      const entries = opendirSync(path);
      for (let entry = entries.readSync(); entry && --left > 0; entry = entries.readSync()) {
        if (entry.isDirectory() && !isNeverSource(entry.name)) queue.push(join(path, entry.name));
      }
      entries.closeSync();
      if (left <= 0) return false;
    }
    return true;
  } catch {
    return false;
  }
}
