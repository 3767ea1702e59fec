import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { append } from "#lsp-client/collections.ts";
import type { FeedbackEvent } from "../types.ts";
import type { Reach } from "./reach.ts";

/**
 * An event as each workspace must hear it. A write belongs to the workspace of its file, and a command to that of the
 * caller's folder. The turn's end goes to that one too, and to each of `visited`.
 */
export function splitEvent(event: FeedbackEvent, reach: Reach, visited: Iterable<string>): Map<string, FeedbackEvent> {
  if (event?.type === "turn-end") {
    return new Map([reach.root, ...visited].filter((root) => existsSync(root)).map((root) => [root, event]));
  }
  if (!Array.isArray(event?.files) || event.files.length === 0) return new Map([[reach.root, event]]);
  const byRoot = <File>(files: File[], pathOf: (file: File) => string) => {
    const groups = new Map<string, File[]>();
    for (const file of files) for (const root of rootsFor(pathOf(file), reach)) append(groups, root, file);
    return [...groups];
  };
  if (event.type === "before") {
    return new Map(byRoot(event.files, (path) => path).map(([root, files]) => [root, { ...event, files }]));
  }
  return new Map(byRoot(event.files, ({ path }) => path).map(([root, files]) => [root, { ...event, files }]));
}

/** A write in a submodule can break the project around it too. A scratch file opens no workspace of its own. */
function rootsFor(file: string, reach: Reach): string[] {
  const from = { cwd: reach.start, root: reach.root, clientRoots: [] };
  const { root, user, isDependency, isLoose } = reach.holderOf(resolve(reach.start, file), from);
  if (isLoose) return [reach.root];
  return user && isDependency ? [user, root] : [root];
}
