import { wordPattern } from "#lsp-client/files/sources.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import { startOf } from "#lsp-client/protocol/places.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Context } from "../action.ts";
import { FORCE, refusal } from "../actions/write.ts";
import type { Change } from "../render/changes.ts";
import { beginDiskCheck, type ErrorChanges, type ErrorCheck, evidenceOf, hidesCode } from "./added-errors.ts";

/** What it takes to tell the errors that a rename or a move causes from those that it uncovers. */
export interface Renaming {
  from: string;
  to: string;
  /** Whether the change wrote this place of the new text. */
  wrote(place: Place): boolean;
  /** Whether a place of the old text became this one of the new. */
  became(old: Place, now: Place): boolean;
  /** Whether a name that was unresolved is known to become resolved. */
  repairs?: boolean;
}

/** Refuses for the errors that the change causes, unless it is forced. Returns all that are new, to be reported. */
export function judgeErrors(context: Context, label: string, errors: ErrorChanges, renaming: Renaming): Problem[] {
  const { resolved } = errors;
  // An old error can take another code, as when it gains a "did you mean".
  const added = errors.added.filter(
    (problem) =>
      hidesCode(context, problem) ||
      !resolved.some((old) => !mentions(old, renaming.to) && renaming.became(startOf(old), startOf(problem))),
  );
  const mended = resolved.filter((problem) => mentions(problem, renaming.to));
  const wasHidden = mended.some((problem) => hidesCode(context, problem));
  const isCaused = (problem: Problem) =>
    quotes(problem, renaming.from) || hidesCode(context, problem) || (!wasHidden && renaming.wrote(startOf(problem)));
  const blocking = renaming.repairs || mended.length > 0 ? added.filter(isCaused) : added;
  if (blocking.length > 0 && !context.params.force) {
    throw refusal(`The ${label} would add errors:\n${evidenceOf(blocking)}\n${FORCE}`);
  }
  return added;
}

/** For a change whose check needs the disk: returns what to run once it is written. A preview writes nothing. */
export async function verifyOnDisk(
  context: Context,
  change: Change,
  request: ErrorCheck,
  judge: (errors: ErrorChanges) => Problem[],
): Promise<(() => Promise<void>) | undefined> {
  if (context.params.apply === false) {
    context.call.notes.add("This change can be checked for new errors only on disk, which is done when it is applied.");
    return undefined;
  }
  const finish = await beginDiskCheck(context, request);
  return async () => {
    for (const problem of judge(await finish())) change.problems?.push(problem);
  };
}

function mentions({ message }: Problem, name: string): boolean {
  return wordPattern(name).test(message);
}

/** A name such as `type` or `value` is also a word of many messages. */
function quotes({ message }: Problem, name: string): boolean {
  return (message.match(/`[^`]*`|"[^"]*"|'[^']*'|^undefined: .*/g) ?? []).some((part) => wordPattern(name).test(part));
}
