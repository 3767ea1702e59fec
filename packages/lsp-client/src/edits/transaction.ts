import { SextantError } from "../errors.ts";
import type { RecordFile } from "./record.ts";
import { type Rehearsed, rehearse } from "./rehearsal.ts";
import { inverse, pathsOf, perform, restoreMode, type Step, stateOf } from "./steps.ts";

export function staleError(path: string): SextantError {
  return new SextantError("stale", `${path} changed on disk while the edit was being made. Try again.`);
}

/** Makes every step of a new record. Each is counted before it is begun, so a kill can hide none. */
export function advance(file: RecordFile): void {
  for (const step of file.record.steps) {
    if (stateOf(step) !== "ready") throw staleError(pathsOf(step).join(" or "));
    file.moveCursor(file.cursor + 1);
    perform(step);
  }
}

/** Whether every step was made. Only the last one that was begun can be in doubt. */
export function isWhole({ record: { steps }, cursor }: RecordFile): boolean {
  const last = steps.at(-1);
  return !!last && cursor === steps.length && ["done", "foreign"].includes(stateOf(last));
}

/** The files in which another program has undone or replaced what these steps wrote. Further edits do not count. */
export function overwrittenFiles(steps: Step[]): string[] {
  const isLost = ({ step, verdict }: Rehearsed) => {
    if ("from" in step) return verdict !== "ready";
    if ((step.before ?? step.after)?.kind === "folder") return false;
    // A created file that was edited since cannot be removed again, but it is still there.
    return verdict === "needless" || (verdict === "blocked" && step.after !== undefined);
  };
  const lost = rehearse(steps.map(inverse).reverse()).filter(isLost);
  return [...new Set(lost.map(({ path }) => path))];
}

/** How each step that was begun would be taken back, last first. */
export function rehearseRewind({ record, cursor }: RecordFile): Rehearsed[] {
  return rehearse(record.steps.slice(0, cursor).map(inverse).reverse());
}

export function blockedPaths(rehearsed: Rehearsed[]): string[] {
  return rehearsed.filter(({ verdict }) => verdict === "blocked").map(({ path }) => path);
}

/**
 * Takes back the steps that were begun, last first and around other writers' edits. Returns the inverses that were
 * ruled out. Merged texts go into the record first, so a kill cannot lose the other writer's edit.
 */
export function rewind(file: RecordFile, rehearsed: Rehearsed[]): Step[] {
  const { steps } = file.record;
  if (rehearsed.some(({ verdict }) => verdict === "merged")) {
    file.rewrite([...rehearsed.map(({ step }) => inverse(step)).reverse(), ...steps.slice(file.cursor)]);
  }
  const left: Step[] = [];
  for (const [index, rehearsal] of rehearsed.entries()) {
    if (!follow(rehearsal, index === 0)) left.push(rehearsal.step);
    file.moveCursor(file.cursor - 1);
  }
  return left;
}

/** Makes the steps that are missing, around other writers' edits. Returns those that such edits rule out. */
export function complete(file: RecordFile): Step[] {
  const first = Math.max(file.cursor - 1, 0);
  const { steps } = file.record;
  const rehearsed = rehearse(steps.slice(first));
  if (rehearsed.some(({ verdict }) => verdict === "merged")) {
    file.rewrite([...steps.slice(0, first), ...rehearsed.map(({ step }) => step)]);
  }
  const left: Step[] = [];
  for (const [index, rehearsal] of rehearsed.entries()) {
    file.moveCursor(first + index + 1);
    if (!follow(rehearsal, index === 0)) left.push(rehearsal.step);
  }
  return left;
}

/** False if the step's effect is missing afterwards. */
function follow({ step, verdict }: Rehearsed, wasUnderWay: boolean): boolean {
  return verdict !== "blocked" && (settle(step, wasUnderWay) || verdict === "needless");
}

/** Only the step that was under way can be torn. Anywhere else a mix of both texts is someone's edit. */
function settle(step: Step, wasUnderWay: boolean): boolean {
  const state = stateOf(step);
  if (state === "foreign" || (state === "torn" && !wasUnderWay)) return false;
  if (state === "ready" || state === "torn") perform(step);
  else if (state === "done" && wasUnderWay) restoreMode(step);
  return true;
}
