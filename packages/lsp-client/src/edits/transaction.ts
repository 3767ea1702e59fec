import { SextantError } from "../errors.ts";
import type { RecordFile } from "./record.ts";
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

/** Takes back the steps that were begun, last first. Returns the inverses that someone else's change ruled out. */
export function rewind(file: RecordFile): Step[] {
  const left: Step[] = [];
  const begun = file.record.steps.slice(0, file.cursor);
  for (const [index, step] of begun.reverse().map(inverse).entries()) {
    if (!settle(step, index === 0)) left.push(step);
    file.moveCursor(file.cursor - 1);
  }
  return left;
}

/** Makes again the steps that a failed `rewind` took back. */
export function replay(file: RecordFile): void {
  const first = Math.max(file.cursor - 1, 0);
  for (const [index, step] of file.record.steps.slice(first).entries()) {
    file.moveCursor(first + index + 1);
    settle(step, index === 0);
  }
}

/** Only the step that was under way can be torn. Anywhere else a mix of both texts is someone's edit. */
function settle(step: Step, wasUnderWay: boolean): boolean {
  const state = stateOf(step);
  if (state === "foreign" || (state === "torn" && !wasUnderWay)) return false;
  if (state === "ready" || state === "torn") perform(step);
  else if (state === "done" && wasUnderWay) restoreMode(step);
  return true;
}
