import type { Call } from "#lsp-client/call.ts";
import type { Journal } from "#lsp-client/edits/journal.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Context } from "../action.ts";
import type { Change } from "../render/changes.ts";
import type { Caller } from "../types.ts";

const MAX_COMMITS = 3;

export interface Prepared extends Change {
  /** Checks that need the disk. Throwing restores everything. */
  verify?: () => Promise<void>;
  afterwards?: () => void;
}

export const FORCE = "Pass force: true to apply it anyway.";

export function refusal(message: string): SextantError {
  return new SextantError("refused", message);
}

export function refuseIfReadOnly({ readOnly }: Caller): void {
  if (readOnly)
    throw refusal("The tool is read-only. A rename, a move or a format can still be previewed with apply: false.");
}

/** The gate that every commit and every undo passes, whatever its action declares. */
export function journalToWrite({ workspace, caller }: Context): Journal {
  refuseIfReadOnly(caller);
  return workspace.journal;
}

function isChange(answer: { kind: string }): answer is Prepared {
  return answer.kind === "change";
}

/**
 * The one way from an action to the disk: prepare against a still disk, then commit unless it is a preview.
 * An answer that is no change is passed on.
 */
export async function write<Other extends { kind: string } = never>(
  context: Context,
  prepare: () => Promise<Prepared | NoInfer<Other>>,
): Promise<Change | Other> {
  const { workspace, call, caller, params } = context;
  const prepareOnDisk = async () => {
    const prepared = await prepare();
    // A write that raised no event leaves a server with old text. Reading the file again tells it, and repeats this.
    if (isChange(prepared)) for (const path of prepared.plan.texts.keys()) workspace.sources.reread(path);
    return prepared;
  };
  for (let attempt = 1; ; attempt++) {
    const prepared = await workspace.settled(call, prepareOnDisk, { forWrite: true });
    if (!isChange(prepared) || params.apply === false) return prepared;
    const { verify, afterwards, ...answer } = prepared;
    call.throwIfOver("the change to be checked");
    try {
      const { id } = await journalToWrite(context).commit(answer.plan, {
        label: answer.label,
        caller: caller.id,
        signal: call.signal,
        verify,
      });
      afterwards?.();
      return { ...answer, id };
    } catch (error) {
      if (!isFailure(error, "stale") || attempt === MAX_COMMITS) throw error;
      call.gaps.clear();
    }
  }
}

/** Stages the edits that a server sends while `run` is under way, so that they land with the rest or not at all. */
export function collectingEdits<T>(client: Client, call: Call, plan: EditPlan, run: () => Promise<T>): Promise<T> {
  return client.withOverlay(call, plan.texts, async () => {
    let failure: { error: unknown } | undefined;
    client.onApplyEdit = (edit) => {
      try {
        plan.add(edit);
        client.documents.show(new Map([...plan.texts].filter(([path]) => client.service.handles(path))));
      } catch (error) {
        failure ??= { error };
        throw error;
      }
    };
    try {
      const result = await run();
      if (failure) throw failure.error;
      return result;
    } finally {
      client.onApplyEdit = undefined;
    }
  });
}
