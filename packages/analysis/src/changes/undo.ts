import type { Journal, Undone, UndoOptions } from "#lsp-client/edits/journal.ts";
import { SextantError } from "#lsp-client/errors.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Scope } from "../workspace.ts";
import { nearest } from "./assess.ts";
import { type Checked, checkChange } from "./check-change.ts";

/** Takes a change back, and finds the errors that this causes. No error, and no failure of the check, stops it. */
export async function undoChange(
  scope: Scope,
  journal: Journal,
  { timeoutMs, ...wanted }: UndoOptions & { timeoutMs: number },
): Promise<Undone & { problems: Problem[] }> {
  const { workspace, call, router } = scope;
  const { lastChange, disk } = workspace;
  if (lastChange) await disk.sync();
  // Straight after a change that mended nothing, its undo brings back a state that had no error which this one lacks.
  if (lastChange?.version === disk.version && lastChange.id === journal.nextToUndo(wanted))
    return { ...(await journal.undo({ ...wanted, id: lastChange.id })), problems: [] };

  const { id, files } = await journal.planUndo(wanted);
  const touched = files.map(({ path, from }) => from ?? path);
  const noteFailure = (error: unknown): undefined => {
    if (!(error instanceof SextantError)) throw error;
    call.gaps.add({ kind: "unassessed", paths: touched, cause: error.message });
  };
  const check = (): Promise<Checked> => {
    const paths = nearest(scope, workspace.dependents(router, touched), touched);
    return checkChange(scope, { isPreview: false, isForced: true, timeoutMs }, { files, paths });
  };
  const { problems = [], verify } = (await workspace.settled(call, check).catch(noteFailure)) ?? {};
  const undone = await journal.undo({ ...wanted, id });
  return { ...undone, problems: (await verify?.().catch(noteFailure)) ?? problems };
}
