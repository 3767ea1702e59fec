import { existsSync, opendirSync } from "node:fs";
import { join, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { readSource } from "./text.ts";

const SMALL_ENTRIES = 500;
const NEVER_SOURCE = new Set([".git", ".hg", ".svn", ".jj", "__pycache__", ".cache", ".bin", ".pnpm", ".vite", ".tmp"]);

/** A folder's ignore patterns, chained to those above it. */
export interface IgnoreRules {
  folder: string;
  patterns: Ignore;
  outer: IgnoreRules | undefined;
}

export function readIgnoreRules(folder: string, file: string, outer: IgnoreRules | undefined): IgnoreRules | undefined {
  const source = readSource(join(folder, file));
  return source
    ? { folder, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(source.text), outer }
    : outer;
}

export function isIgnoredBy(rules: IgnoreRules | undefined, path: string, isFolder: boolean): boolean {
  for (let layer = rules; layer; layer = layer.outer) {
    const relative = path.slice(layer.folder.length + 1).replaceAll(sep, "/");
    const { ignored, unignored } = layer.patterns.test(isFolder ? `${relative}/` : relative);
    if (ignored || unignored) return ignored;
  }
  return false;
}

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
