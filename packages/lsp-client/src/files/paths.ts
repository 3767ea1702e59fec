import { type Dirent, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export function isInside(folder: string, path: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  );
}

/** Resolves symlinks in as much of the path as exists. */
export function canonical(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(canonical(parent), basename(path));
  }
}

/** `folder` and each one above it, nearest first, ending at `top` or else at the file system's root. */
export function* ancestors(folder: string, top?: string): Generator<string> {
  for (let current = folder; ; current = dirname(current)) {
    yield current;
    if (current === top || dirname(current) === current) return;
  }
}

/** A folder that is gone, or may not be listed, has no entries. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export const PACKAGE_FOLDERS: ReadonlySet<string> = new Set(["node_modules", "site-packages", "dist-packages"]);

export function isPackageFolder(name: string): boolean {
  return PACKAGE_FOLDERS.has(name);
}

/** Whether a path lies in packages that were installed below `root`, or outside `root` altogether. */
export function isDependency(root: string, path: string): boolean {
  return !isInside(root, path) || path.slice(root.length).split(sep).some(isPackageFolder);
}

/** Whether a file's name or folder is one that bundlers and compilers write. */
export function isBuildOutput(root: string, path: string): boolean {
  return /[\\/](dist|build|out|coverage)[\\/]|\.(min\.\w+|map)$/.test(path.slice(root.length));
}
