import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Copied, inShadow } from "#analysis/diagnostics/shadow.ts";
import { digestAt } from "#lsp-client/edits/disk.ts";
import { isCache, isNeverSource, isPythonEnvironment, isSmall } from "#lsp-client/files/folder-rules.ts";
import { entriesOf, isPackageFolder } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";

const MOST_COPIED = { entries: 2000, bytes: 64 * 1024 * 1024 };

/** These files, and then the folders that fit, level by level from each of `tops`. Ignored ones count, as outputs often are. */
export function copyable(files: Iterable<string>, tops: string[]): Copied {
  const copied: Copied = { folders: new Set(), files: new Set() };
  const left = { ...MOST_COPIED };
  const take = (path: string) => {
    const size = statIfExists(path)?.size ?? 0;
    if (size > left.bytes || copied.files.has(path)) return;
    left.bytes -= size;
    copied.folders.add(dirname(path));
    copied.files.add(path);
  };
  for (const path of files) if (statIfExists(path)?.isFile()) take(path);
  const seen = new Set<string>();
  for (const top of tops) {
    const queue = [top];
    for (const folder of queue) {
      if (seen.has(folder) || left.entries <= 0) continue;
      seen.add(folder);
      const entries = entriesOf(folder);
      if (entries.length > left.entries) continue;
      left.entries -= entries.length;
      copied.folders.add(folder);
      for (const entry of entries) {
        if (!entry.isDirectory()) take(join(folder, entry.name));
        else if (mayHoldOutputs(folder, entry.name)) queue.push(join(folder, entry.name));
      }
    }
  }
  return copied;
}

/** Scripts do write headers into `target`, but beside the folders of cargo's profiles and documentation. */
function mayHoldOutputs(parent: string, name: string): boolean {
  const folder = join(parent, name);
  if (isNeverSource(name) || isPackageFolder(name) || isPythonEnvironment(folder)) return false;
  return !existsSync(join(folder, ".cargo-lock")) && (!isCache(parent) || isSmall(folder));
}

/** Whether a run has left a copy with another text than the disk's, or a new file beside the copies. */
export function wereWritten(shadow: string, { folders, files }: Copied, overlay: Overlay): boolean {
  const timeOf = (path: string) => statIfExists(path)?.mtimeMs ?? 0;
  const differs = (path: string) => {
    const twin = inShadow(shadow, path);
    // A copy's time is set to the millisecond.
    return Math.abs(timeOf(twin) - timeOf(path)) > 1 && digestAt(twin) !== digestAt(path);
  };
  const isNew = (path: string) => !files.has(path) && !existsSync(path) && existsSync(inShadow(shadow, path));
  const beside = [...folders].flatMap((folder) =>
    entriesOf(inShadow(shadow, folder)).map(({ name }) => join(folder, name)),
  );
  const isScripts = (path: string) => !overlay.has(path);
  return [...files].filter(isScripts).some(differs) || beside.filter(isScripts).some(isNew);
}
