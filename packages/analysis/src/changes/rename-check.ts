import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { comparePositions } from "#lsp-client/protocol/places.ts";
import { holds } from "../queries/declared.ts";
import type { Scope } from "../workspace.ts";
import { findRebinding } from "./bindings.ts";
import { type ChangeCheck, type Checked, checkChange, type Intent } from "./check-change.ts";
import type { PlannedRename } from "./rename.ts";
import { scopeOf } from "./rename-scope.ts";
import { RenameSites } from "./rename-sites.ts";
import { evidenceOf, FORCE, judgeErrors, refusal } from "./verdict.ts";

export interface CheckedRename extends Checked {
  /** Whether the new name was in use already, so that the rename may have mended an error. */
  mayMend: boolean;
}

/** Refuses a rename that adds errors or changes what a name means. Otherwise gives what the caller should know. */
export async function checkRename(scope: Scope, intent: Intent, rename: PlannedRename): Promise<CheckedRename> {
  const { label, plan, client, oldName, newName, declarations, edits } = rename;
  const overlay = plan.texts;
  const sites = new RenameSites(scope.workspace, edits, overlay);
  const reach = await scopeOf(scope, { ...rename, declaration: declarations[0], edited: [...overlay.keys()] });
  const { captures, repairs } = await findRebinding(scope, { client, newName, reach, sites, overlay });

  const renamed = { from: oldName, to: newName };
  const judge: ChangeCheck["judge"] = (errors) =>
    judgeErrors(scope, errors, {
      ...renamed,
      label,
      isForced: intent.isForced,
      repairs,
      wrote: (place) => !sites.toBefore(place),
      became: (old, now) => old.path === now.path && comparePositions(old.position, sites.originOf(now).position) === 0,
    });
  const paths = reach.checked;
  const isChecked = new Set(paths);
  const alsoBefore = reach.withNew.filter((path) => isChecked.has(path));
  // Errors come first where there are any, since the compiler's words are the plainer evidence.
  const checked = await checkChange(scope, intent, {
    files: plan.files,
    texts: overlay,
    paths,
    renamed,
    alsoBefore,
    judge,
  });
  if (captures.length > 0) {
    const evidence = evidenceOf(captures);
    if (!intent.isForced) throw refusal(`The ${label} would change what names refer to:\n${evidence}\n${FORCE}`);
    scope.call.effects.add(`It changes what names refer to:\n${evidence}`);
  }
  return { ...checked, mayMend: repairs || alsoBefore.some((path) => mayAwait(scope, path, newName)) };
}

/** Whether a file holds the name where its absence could be an error: not just in a comment or a module's path. */
function mayAwait({ workspace: { code, sources } }: Scope, path: string, name: string): boolean {
  return offsetsOfWord(sources.read(path)?.text ?? "", name).some((offset) => {
    const kind = code.classify(path, offset);
    const isModulePath = kind === "string" && code.links(path)?.imports.some(({ at }) => holds(at, offset));
    return kind !== "comment" && !isModulePath;
  });
}
