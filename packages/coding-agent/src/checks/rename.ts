import type { TextEdit } from "vscode-languageserver-protocol";
import type { Span } from "#lsp-client/protocol/places.ts";
import { comparePositions } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Context } from "../action.ts";
import { FORCE, type Prepared, refusal } from "../actions/write.ts";
import type { Change } from "../render/changes.ts";
import { checkUnsaved, type ErrorChanges, evidenceOf, needsDisk } from "./added-errors.ts";
import { findRebinding } from "./bindings.ts";
import { findLeftovers } from "./leftovers.ts";
import { scopeOf } from "./rename-scope.ts";
import { RenameSites } from "./rename-sites.ts";
import { judgeErrors, verifyOnDisk } from "./verdict.ts";

export interface Rename {
  client: Client;
  oldName: string;
  newName: string;
  declarations: Span[];
  edits: (Span & TextEdit)[];
}

/** Refuses a rename that adds errors or changes what a name means. Otherwise adds what the caller should know. */
export async function checkRename(context: Context, planned: Change, rename: Rename): Promise<Prepared> {
  const { call, params, workspace } = context;
  const { client, oldName, newName, declarations, edits } = rename;
  const { plan, label } = planned;
  const overlay = plan.texts;
  const sites = new RenameSites(workspace, edits, overlay);
  const scope = await scopeOf(context, { ...rename, declaration: declarations[0], edited: [...overlay.keys()] });
  const leftovers = await findLeftovers(context, scope.withOld, { ...rename, sites });
  const { captures, repairs } = await findRebinding(context, { client, newName, scope, sites, overlay });

  const change: Prepared = { ...planned, leftovers, problems: [] };
  const renamed = { from: oldName, to: newName };
  const request = { plan, paths: scope.checked, renamed, isOptional: params.force };
  const judge = (errors: ErrorChanges) =>
    judgeErrors(context, label, errors, {
      ...renamed,
      repairs,
      wrote: (place) => !sites.toBefore(place),
      became: (old, now) => old.path === now.path && comparePositions(old.position, sites.originOf(now).position) === 0,
    });
  const isOnDisk = needsDisk(context, request);
  // Errors come first where there are any, since the compiler's words are the plainer evidence.
  if (!isOnDisk) change.problems = judge(await checkUnsaved(context, request, mayBeMended(scope)));
  if (captures.length > 0) {
    const evidence = evidenceOf(captures);
    if (!params.force) throw refusal(`The ${label} would change what names refer to:\n${evidence}\n${FORCE}`);
    call.notes.add(`It changes what names refer to:\n${evidence}`);
  }
  return isOnDisk ? { ...change, verify: await verifyOnDisk(context, change, request, judge) } : change;
}

function mayBeMended({ checked, withNew }: { checked: string[]; withNew: string[] }): string[] {
  const known = new Set(checked);
  return withNew.filter((path) => known.has(path));
}
