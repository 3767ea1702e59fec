import { mkdtempSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";

/** Takes folders away at once, and deletes them afterwards, so that no answer waits for that. `near` is on their disk. */
export function discard(folders: string[], near: string): void {
  if (folders.length === 0) return;
  const bin = mkdtempSync(join(near, "discarded-"));
  try {
    for (const [index, folder] of folders.entries()) renameSync(folder, join(bin, `${index}`));
  } finally {
    void Promise.allSettled([rm(bin, { recursive: true, force: true })]);
  }
}
