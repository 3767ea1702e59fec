import type { FileChange } from "../files/tree.ts";
import type { Documents } from "./documents.ts";

/** `catchUp` for a server that hears of the disk late or never: only an open document is sure to be current. */
export function pinChanges({ documents }: { documents: Documents }, changes: FileChange[]): boolean {
  for (const { path, type } of changes) {
    if (type === "deleted" || !documents.hasRoomForPins) return false;
    const version = documents.version(path);
    documents.pin(path);
    // jdtls 1.57 reads a saved file again in its own time, and may have met a text that has since been taken back.
    if (version !== undefined && version === documents.version(path)) documents.resend(path);
  }
  return true;
}
