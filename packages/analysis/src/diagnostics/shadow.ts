import { constants, copyFileSync, mkdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { messageOf, SextantError } from "#lsp-client/errors.ts";
import { isNeverSource, isSmall } from "#lsp-client/files/folder-rules.ts";
import { ancestors, canonical, entriesOf, isInside } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { LIMITS } from "#lsp-client/limits.ts";
import { NO_FILE, type Overlay } from "#lsp-client/servers/parts.ts";

const IS_WINDOWS = process.platform === "win32";
/** What a checker looks for in the folders above a project. */
const SETTINGS = /\.(jsonc?|toml|ya?ml|ini|cfg|lock)$|^\.(editorconfig|gitignore)$|\.config\.[cm]?[jt]s$/;

/** The part of the disk that a checker may write to. A shadow has copies of it, since a write would go through a link. */
export interface Copied {
  folders: Set<string>;
  files: Set<string>;
}

/** Where a path appears in a shadow. Without a shadow, that is the path itself. */
export function inShadow(shadow: string, path: string): string {
  if (!shadow) return path;
  return join(shadow, IS_WINDOWS ? path.replace(/^([A-Za-z]):/, "$1").replace(/^\\\\/, "UNC\\") : path);
}

/** The real path for one that a checker printed, which may lie in the shadow. */
export function outOfShadow(shadow: string, path: string): string {
  // Checkers resolve the links on the way to their folder, as those to /tmp and /var on macOS.
  const top = shadow && (isInside(shadow, path) ? shadow : canonical(shadow));
  if (!top || !isInside(top, path)) return path;
  const rest = path.slice(top.length);
  return IS_WINDOWS ? rest.replace(/^\\([A-Za-z])(\\|$)/, "$1:\\").replace(/^\\UNC\\/, "\\\\") : rest || sep;
}

/**
 * For checkers that read only the disk: makes `shadow` a view of the whole file system, made of links, in which
 * the overlay's files hold their unsaved texts. A `..` leads out of the view, except from the `working` folders.
 */
export function layShadow(shadow: string, overlay: Overlay, working: string[], copied?: Copied): void {
  rmSync(shadow, { recursive: true, force: true });
  const own = [...working, ...(copied?.folders ?? []), ...[...overlay.keys()].map(dirname)];
  const folders = new Set(own.flatMap((folder) => [...ancestors(folder)]));
  for (const folder of folders) {
    const place = inShadow(shadow, folder);
    mkdirSync(place, { recursive: true, mode: 0o700 });
    const isOwn = IS_WINDOWS && own.some((top) => isInside(top, folder));
    for (const entry of entriesOf(folder)) {
      const [path, twin] = [join(folder, entry.name), join(place, entry.name)];
      if (folders.has(path) || overlay.has(path)) continue;
      if (IS_WINDOWS) mirror(path, twin, isOwn);
      else if (!copied?.files.has(path)) symlinkSync(path, twin);
      else if (entry.isFile()) copy(path, twin);
      // A link must lead to its target's copy.
      else symlinkSync(entry.isSymbolicLink() && statIfExists(path) ? inShadow(shadow, canonical(path)) : path, twin);
    }
  }
  for (const [path, text] of overlay) if (text !== NO_FILE) writeFileSync(inShadow(shadow, path), text, { flag: "wx" });
}

/** A file keeps its time, by which cargo tells what has changed. */
function copy(path: string, twin: string): void {
  try {
    const { atime, mtime } = statSync(path);
    copyFileSync(path, twin, constants.COPYFILE_FICLONE);
    utimesSync(twin, atime, mtime);
  } catch {
    // It is unreadable or gone, which matters only if the checker wants it.
    symlinkSync(path, twin);
  }
}

/**
 * A symlink takes a privilege on Windows, and a hard link would count as a change to the file. So a folder gets a
 * junction, and a file is copied. Above the project, only settings are.
 */
function mirror(path: string, place: string, isOwn: boolean): void {
  const stats = statIfExists(path);
  try {
    if (stats?.isDirectory()) symlinkSync(path, place, "junction");
    else if (stats?.isFile() && stats.size <= LIMITS.sourceBytes && (isOwn || SETTINGS.test(basename(path))))
      copyFileSync(path, place);
  } catch (error) {
    if (!isOwn || isNeverSource(basename(path))) return;
    // A junction cannot lead to a network share, and some disks have none.
    if (!stats?.isDirectory() || !isSmall(path))
      throw new SextantError("unsupported", `Unsaved text cannot be checked beside ${path}: ${messageOf(error)}`);
    mkdirSync(place, { recursive: true });
    for (const { name } of entriesOf(path)) mirror(join(path, name), join(place, name), isOwn);
  }
}
