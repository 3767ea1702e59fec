import { rmSync } from "node:fs";

const folders = new Set<string>();

/** Removes a folder when this process exits, for a caller that never closes the tool. Returns the way to remove it now. */
export function removeAtExit(folder: string): () => void {
  if (folders.size === 0) process.on("exit", removeAll);
  folders.add(folder);
  return () => {
    folders.delete(folder);
    if (folders.size === 0) process.off("exit", removeAll);
    rmSync(folder, { recursive: true, force: true });
  };
}

function removeAll(): void {
  for (const folder of folders) {
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch {
      // A server may still be writing there, and nobody is left to tell.
    }
  }
}
