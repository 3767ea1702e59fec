import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderKey, stateFolder } from "#lsp-client/config/folders.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { KEPT } from "#lsp-client/edits/history.ts";
import { entriesOf } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";

const KEPT_MS = KEPT.days * 24 * 60 * 60 * 1000;

/** What a caller must remember of the workspaces that it has been to. A `Set` is one. */
export interface Trail extends Iterable<string> {
  add(entry: string): void;
  delete(entry: string): void;
}

/** A trail for the CLI and the hook, whose processes end after one call. Each entry is a file, so none needs a lock. */
export class StoredTrail implements Trail {
  readonly #folder: string;

  constructor(name: string, env: Environment) {
    this.#folder = join(stateFolder(env), "trails", folderKey(name));
  }

  add(entry: string): void {
    const path = join(this.#folder, folderKey(entry));
    if (existsSync(path)) return;
    try {
      removeExpired(dirname(this.#folder));
      removeExpired(this.#folder);
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(path, entry, { mode: 0o600 });
    } catch {
      // A state folder that cannot be written must not cost the caller an answer that it already has.
    }
  }

  delete(entry: string): void {
    rmSync(join(this.#folder, folderKey(entry)), { force: true });
  }

  *[Symbol.iterator](): Iterator<string> {
    for (const { name } of entriesOf(this.#folder)) {
      try {
        yield readFileSync(join(this.#folder, name), "utf8");
      } catch {
        // Another process has just deleted it.
      }
    }
  }
}

function removeExpired(folder: string): void {
  for (const { name } of entriesOf(folder)) {
    const path = join(folder, name);
    if (Date.now() - (statIfExists(path)?.mtimeMs ?? 0) > KEPT_MS) rmSync(path, { recursive: true, force: true });
  }
}
