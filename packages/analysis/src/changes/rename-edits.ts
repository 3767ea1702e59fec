import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { joinEdits } from "#lsp-client/edits/text-edits.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { type Span, spanKey, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Scope, Workspace } from "../workspace.ts";
import { stageEdit } from "./server-edits.ts";
import { refusal } from "./verdict.ts";

export type Edit = Span & TextEdit;

export interface Reply {
  client: Client;
  edit: WorkspaceEdit;
}

/** An edit that several servers ask for lands once. Files are created, moved and deleted as the first server says. */
export function stageReplies({ workspace, call }: Scope, replies: Reply[]): EditPlan {
  const plans = replies.map(({ client, edit }) => {
    const plan = new EditPlan(workspace.root);
    stageEdit(client, call, plan, edit);
    return plan;
  });
  if (plans.length === 1 && plans[0]) return plans[0];
  return stageLists(
    workspace,
    plans.map(({ textEdits }) => textEdits),
    replies,
  );
}

/** Where two lists word one site's edit differently, the first one's holds. */
export function stageLists({ root }: Workspace, lists: Edit[][], replies: Reply[]): EditPlan {
  const plan = new EditPlan(root);
  plan.add(toWorkspaceEdit(joinEdits(lists, spanKey)));
  plan.add({ documentChanges: replies[0]?.edit.documentChanges?.filter((change) => "kind" in change) });
  return plan;
}

/** Some servers send one edit from a file's first use to its last. This gives one for each use, where that is all it does. */
export function splitByUse({ sources }: Workspace, edit: Edit, oldName: string, newName: string): Edit[] {
  const document = edit.newText === newName ? undefined : sources.read(edit.path)?.document;
  if (!document) return [edit];
  const [old, base] = [document.getText(edit.range), document.offsetAt(edit.range.start)];
  const edits: Edit[] = [];
  let [read, rebuilt] = [0, ""];
  for (const offset of offsetsOfWord(old, oldName)) {
    rebuilt += old.slice(read, offset);
    read = offset + oldName.length;
    const isRenamed = edit.newText.startsWith(newName + old.charAt(read), rebuilt.length);
    rebuilt += isRenamed ? newName : oldName;
    const range = { start: document.positionAt(base + offset), end: document.positionAt(base + read) };
    if (isRenamed) edits.push({ path: edit.path, range, newText: newName });
  }
  return rebuilt + old.slice(read) === edit.newText ? edits : [edit];
}

/** The last defence against positions that were worked out on other text than the disk's. */
export function refuseMisplaced({ sources }: Workspace, client: Client, edits: Span[], oldName: string): void {
  // A template may spell the name in another case, as `tone-name` for `toneName`.
  const letters = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  const misplaced = edits.find(({ path, range: { start, end } }) => {
    const line = start.line === end.line && start.character < end.character && sources.read(path)?.line(start.line);
    return typeof line === "string" && !line.includes(oldName) && !letters(line).includes(letters(oldName));
  });
  if (!misplaced) return;
  // A server that has the file open was given the disk's text, so a fresh one would answer alike.
  const next = client.documents.has(misplaced.path)
    ? `${client.name} has that file's present text, so this is its own fault. Rename by hand, at the places that references gives.`
    : "Use reload, then try again.";
  throw refusal(
    `The server would edit ${misplaced.path}:${misplaced.range.start.line + 1}, where there is no ${oldName}. ${next}`,
  );
}
