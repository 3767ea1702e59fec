import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { append } from "#lsp-client/collections.ts";
import { worktreesOf } from "#lsp-client/config/repository.ts";
import { canonical, isInside } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { FeedbackEvent } from "../types.ts";
import { pathsInCommand } from "./command-paths.ts";
import type { Reach } from "./reach.ts";
import type { Origin } from "./route.ts";

/**
 * An event as each workspace must hear it. A write belongs to the workspace of its file, and a command to that of the
 * caller's folder and to those that it names. The turn's end goes to the caller's, and to each of `visited`.
 */
export function splitEvent(
  event: FeedbackEvent,
  { reach, env }: Origin,
  visited: Iterable<string>,
): Map<string, FeedbackEvent> {
  if (event?.type === "turn-end") {
    return new Map([reach.root, ...visited].filter((root) => existsSync(root)).map((root) => [root, event]));
  }
  if (!Array.isArray(event?.files) || event.files.length === 0) {
    const cwd = resolve(reach.start, typeof event?.cwd === "string" ? event.cwd : "");
    const related = [...worktreesOf(reach.root), ...(reach.hasNoProject ? [] : [reach.root])];
    const named = typeof event?.command === "string" ? pathsInCommand(event.command, cwd, env, related) : [];
    return new Map([reach.root, ...worktreesHolding([cwd, ...named], related, reach)].map((root) => [root, event]));
  }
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

/** A command that merely mentions an unrelated project opens no workspace there. */
function worktreesHolding(paths: string[], related: string[], reach: Reach): string[] {
  // Most words name no path at all, and a new file has its folder to stand for it.
  const places = new Set(paths.map((path) => (statIfExists(path) ? path : dirname(path))));
  return [...places]
    .filter((place) => place !== reach.start && statIfExists(place))
    .map(canonical)
    .filter((place) => related.some((root) => isInside(root, place)))
    .flatMap((place) => rootsFor(place, reach));
}
