import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";

const WHOLE = { recursive: true, force: true };
/** Deleting at once would take turns with the rest of the call. */
const AFTER_THE_ANSWER_MS = 20;

/** Takes folders away at once, and deletes them afterwards, so that no answer waits for that. `near` is on their disk. */
export function discard(folders: string[], near: string): void {
  if (folders.length === 0) return;
  const bin = join(near, "discarded");
  mkdirSync(bin, { recursive: true });
  for (const folder of folders) {
    try {
      renameSync(folder, join(bin, randomUUID()));
    } catch {
      // Windows does not rename a folder while a file in it is open.
      rmSync(folder, WHOLE);
    }
  }
  // What this leaves goes the next time.
  setTimeout(() => Promise.allSettled([rm(bin, WHOLE)]), AFTER_THE_ANSWER_MS);
}
