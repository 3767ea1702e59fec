import type { EditPlan } from "#lsp-client/edits/plan.ts";
import type { Scope } from "../workspace.ts";
import { nearest } from "./assess.ts";
import { type ChangeCheck, type Checked, checkChange, type Intent } from "./check-change.ts";
import { checkerOf } from "./showing.ts";
import { evidenceOf, FORCE, refusal } from "./verdict.ts";

export interface Reshaped {
  label: string;
  plan: EditPlan;
  /** The files that use what is changed, edited or not. */
  users: string[];
  /** Whether code that does not name it can break too, as when a type no longer fits an interface by its members. */
  reachesFurther?: boolean;
  /** A file whose code goes to another, and takes its errors along. */
  origin?: string;
  /** Files that make the answer partial if the present build leaves them out, since nothing then checks their edits. */
  mustBeBuilt?: string[];
}

/** Checks a change that must add no error. It is refused for one, unless it is forced. */
export async function checkStrictly(
  scope: Scope,
  intent: Intent,
  { label, plan, users, reachesFurther, origin, mustBeBuilt = [] }: Reshaped,
): Promise<Checked & { isChecked: boolean }> {
  const known = [...new Set([...plan.texts.keys(), ...users])];
  const changes = new Map(plan.files.map(({ path, before, after }) => [path, { before, after }]));
  const further = reachesFurther ? nearest(scope, scope.workspace.affected(scope.router, changes), known) : [];
  const paths = [...known, ...further];
  const judge: ChangeCheck["judge"] = ({ added, resolved, findings }) => {
    for (const { path, why, reason } of findings?.unchecked ?? []) {
      if (why === "excluded" && mustBeBuilt.includes(path))
        scope.call.gaps.add({ kind: "unassessed", paths: [path], cause: reason });
    }
    const carried = resolved.filter(({ path }) => path === origin).map(({ message }) => message);
    const fresh = added.filter(({ message }) => {
      const index = carried.indexOf(message);
      if (index >= 0) carried.splice(index, 1);
      return index < 0;
    });
    if (fresh.length > 0 && !intent.isForced)
      throw refusal(`The ${label} would add errors:\n${evidenceOf(fresh)}\n${FORCE}`);
    return fresh;
  };
  const alsoBefore = origin === undefined ? [] : [origin];
  const checked = await checkChange(scope, intent, { files: plan.files, texts: plan.texts, paths, alsoBefore, judge });
  return { ...checked, isChecked: plan.files.some(({ path }) => checkerOf(scope, path)) };
}
