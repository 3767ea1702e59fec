import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import type { Author } from "#lsp-client/edits/author.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import type { Client } from "#lsp-client/servers/client.ts";

/** Adds a server's edit to a plan. Throws "stale" unless the server had the texts that the plan has. */
export function stageEdit(client: Client, call: Call, plan: EditPlan, edit: WorkspaceEdit): void {
  plan.add(edit, authorOf(client, call, "saved"));
}

/** Makes a gap of the notebooks that a server wanted to edit. */
export function reportNotebooks(call: Call, paths: Iterable<string>): void {
  const notebooks = [...paths];
  if (notebooks.length > 0) call.gaps.add({ kind: "notebooks unedited", paths: notebooks });
}

/** Stages the edits that a server sends while `run` is under way, so that they land with the rest or not at all. */
export function collectingEdits<T>(client: Client, call: Call, plan: EditPlan, run: () => Promise<T>): Promise<T> {
  return client.withOverlay(call, plan.texts, async () => {
    let failure: { error: unknown } | undefined;
    client.onApplyEdit = (edit) => {
      try {
        plan.add(edit, authorOf(client, call, "unsaved"));
        reportNotebooks(call, plan.skippedNotebooks);
        client.documents.show(new Map([...plan.texts].filter(([path]) => client.service.handles(path))));
      } catch (error) {
        failure ??= { error };
        throw error;
      }
    };
    try {
      // A server that was told why its edit was turned down may fail for that, in vaguer words.
      const result = await run().catch((error) => Promise.reject(failure?.error ?? error));
      if (failure) throw failure.error;
      return result;
    } finally {
      client.onApplyEdit = undefined;
    }
  });
}

/** An overlay that is in force outside `collectingEdits` is another call's, and this call's request never saw it. */
function authorOf({ documents, service }: Client, call: Call, texts: "saved" | "unsaved"): Author {
  return {
    shown: (path) => documents.shown(path, texts),
    show(path) {
      if (!service.handles(path)) return false;
      service.sources.reread(path);
      documents.open(call, path);
      return true;
    },
  };
}
