import {
  type Call,
  type Client,
  type EditPlan,
  isFailure,
  type Overlay,
  SextantError,
} from "../../../lsp-client/src/index.ts";
import type { Answer, Context } from "../answer.ts";

const MAX_COMMITS = 3;

export type Prepared = Answer & {
  /** Checks that need the disk. Throwing restores everything. */
  verify?: () => Promise<void>;
  afterwards?: () => void;
};

export function refusal(message: string): SextantError {
  return new SextantError("refused", message);
}

/** The texts that a plan would leave, at the paths where the files are now. */
export function overlayOf(plan: EditPlan): Overlay {
  return new Map(
    plan.files.flatMap(({ path, from, after }) => (after === undefined ? [] : [[from ?? path, after] as const])),
  );
}

/** The one way from an action to the disk: prepare against a still disk, then commit unless it is a preview. */
export async function write(context: Context, prepare: () => Promise<Prepared>): Promise<Answer> {
  const { workspace, call, caller, params } = context;
  for (let attempt = 1; ; attempt++) {
    const { verify, afterwards, ...answer } = await workspace.settled(call, prepare, { forWrite: true });
    if (answer.kind !== "change" || params.apply === false) return answer;
    call.throwIfOver("the change to be checked");
    try {
      const { id } = await workspace.journal.commit(answer.plan, {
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
  return client.withOverlay(call, overlayOf(plan), async () => {
    let failure: { error: unknown } | undefined;
    client.onApplyEdit = (edit) => {
      try {
        plan.add(edit);
        client.documents.show(new Map([...overlayOf(plan)].filter(([path]) => client.server.handles(path))));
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
