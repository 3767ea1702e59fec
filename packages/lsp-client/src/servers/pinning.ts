import type { FileChange } from "../files/tree.ts";
import type { Documents } from "./documents.ts";

/** `catchUp` for a server that hears of the disk late or never: only an open document is sure to be current. */
export function pinChanges({ documents }: { documents: Documents }, changes: FileChange[]): boolean {
  for (const { path, type } of changes) {
    if (type === "deleted" || !documents.hasRoomForPins) return false;
    documents.pin(path);
  }
  return true;
}
