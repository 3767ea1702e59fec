import type { Checked, Intent } from "#analysis/changes/check-change.ts";
import { FORCE, refusal } from "#analysis/changes/verdict.ts";
import { DiskWatch } from "#analysis/changes/watch.ts";
import type { Journal } from "#lsp-client/edits/journal.ts";
import { isFailure, messageOf } from "#lsp-client/errors.ts";
import type { Context } from "../action.ts";
import { timeoutMsOf } from "../params.ts";
import type { Change } from "../render/changes.ts";
import { describeGaps } from "../render/gaps.ts";
import type { Caller } from "../types.ts";

const MAX_COMMITS = 3;

export interface Prepared extends Change, Pick<Checked, "verify"> {
  /** False if it cannot have removed an error, so that an undo straight after it needs no check. */
  mayMend?: boolean;
  afterwards?: () => void;
}

export function intentOf({ params, caller }: Context): Intent {
  const timeoutMs = timeoutMsOf(params, caller.maxTimeout);
  return { isPreview: params.apply === false, isForced: !!params.force, timeoutMs };
}

/** Refuses a change whose search left gaps, unless it is forced. `sought` is a plural, such as "uses". */
export function refuseIfIncomplete({ call, params }: Context, sought: string): void {
  if (call.gaps.size > 0 && !params.force)
    throw refusal(`Some ${sought} may be missed. ${describeGaps(call.gaps)} ${FORCE}`);
}

export function refuseIfReadOnly({ readOnly }: Caller): void {
  if (readOnly) throw refusal("The tool is read-only. A change can still be previewed with apply: false.");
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
  const { workspace, call, params } = context;
  const watch = new DiskWatch(workspace, call);
  const prepareAfresh = async () => {
    watch.restart();
    call.effects.clear();
    const prepared = await prepare();
    if (isChange(prepared)) call.footprint.addFiles(prepared.plan.texts.keys());
    return prepared;
  };
  for (let attempt = 1; ; attempt++) {
    const prepared = await workspace.settled(call, prepareAfresh, { forWrite: true });
    if (!isChange(prepared)) return prepared;
    try {
      // Whoever worked out the edits read these files at some moment since the watch began.
      watch.requireUnchanged(
        prepared.plan.files.flatMap(({ path, from, before }) => (before === undefined ? [] : (from ?? path))),
      );
      const change = params.apply === false ? prepared : await commit(context, prepared, watch);
      for (const effect of call.effects) call.notes.add(effect);
      return call.gaps.size > 0 ? { ...change, isChecked: false } : change;
    } catch (error) {
      if (!isFailure(error, "stale") || attempt === MAX_COMMITS) throw error;
      call.gaps.clear();
    }
  }
}

async function commit(context: Context, prepared: Prepared, watch: DiskWatch): Promise<Change> {
  const { call, caller } = context;
  const { verify, afterwards, mayMend = true, ...change } = prepared;
  let { problems = [] } = change;
  call.throwIfOver("the change to be checked");
  const { id, overwritten, keptDespite } = await journalToWrite(context).commit(change.plan, {
    label: change.label,
    caller: caller.id,
    signal: call.signal,
    verify:
      verify &&
      (async () => {
        problems = await verify();
      }),
  });
  afterwards?.();
  if (overwritten.length > 0) call.gaps.add({ kind: "overwritten", paths: overwritten });
  if (keptDespite) {
    const cause = messageOf(keptDespite.error).replace(`\n${FORCE}`, "");
    call.gaps.add({ kind: "kept", paths: keptDespite.blocked, cause });
    if (keptDespite.left) call.notes.add(keptDespite.left);
  }
  if (mayMend) call.onEnd(() => context.workspace.syncSoon());
  else await noteLastChange(context, id, change, watch);
  return { ...change, id, problems, isOverwritten: overwritten.length > 0 };
}

async function noteLastChange({ workspace }: Context, id: string, { plan }: Change, watch: DiskWatch): Promise<void> {
  // The change is made, so a failure here must not pass for its own. The next call meets that failure again.
  const [synced] = await Promise.allSettled([workspace.disk.sync()]);
  const own = new Set(plan.files.flatMap(({ path, from }) => [path, from]));
  const isAlone = synced.status === "fulfilled" && [...watch.changed].every((path) => own.has(path));
  workspace.lastChange = isAlone ? { id, version: workspace.disk.version } : undefined;
}
