import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ancestors, entriesOf } from "#lsp-client/files/paths.ts";
import { NO_FILE, type Overlay } from "#lsp-client/servers/parts.ts";

/**
 * For checkers that read only the disk: makes `shadow` a view of the whole file system, made of symlinks, in which
 * the overlay's files hold their unsaved texts. A path `p` appears as `join(shadow, p)`.
 */
export function layShadow(shadow: string, overlay: Overlay, workingFolder: string): void {
  rmSync(shadow, { recursive: true, force: true });
  const folders = new Set(
    [workingFolder, ...[...overlay.keys()].map(dirname)].flatMap((folder) => [...ancestors(folder)]),
  );
  for (const folder of folders) {
    mkdirSync(join(shadow, folder), { recursive: true, mode: 0o700 });
    for (const path of entriesOf(folder).map(({ name }) => join(folder, name))) {
      if (!folders.has(path) && !overlay.has(path)) symlinkSync(path, join(shadow, path));
    }
  }
  for (const [path, text] of overlay) if (text !== NO_FILE) writeFileSync(join(shadow, path), text, { flag: "wx" });
}
