import { join } from "node:path";
import { type PublishDiagnosticsParams, WorkspaceSymbolRequest } from "vscode-languageserver-protocol";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { Published } from "#analysis/diagnostics/published.ts";
import { checkEach, whileOpen } from "#analysis/diagnostics/pull.ts";
import type { Call } from "#lsp-client/call.ts";
import { workspaceCache } from "#lsp-client/config/workspace-cache.ts";
import { notChecked } from "#lsp-client/protocol/problem.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";

/** Each opening cancels the check under way. */
const AT_ONCE = 4;
const DEFAULT_MAX_BYTES = 1_000_000;

/**
 * For intelephense 1.18. Its pushes have no version, and it does not look at a caller again when only the callee has
 * changed. But it answers each close with a push marked `isClear`, and each opening with exactly one verdict.
 */
export const intelephense: ServerAdapter = {
  programs: ["intelephense"],
  inputs: { manifests: ["composer.lock"] },
  // A change to an open document reaches other files only after a pause, of which there is no sign.
  traits: { followsProgress: true, pullsSettings: true, reopens: true },

  launch({ asConfigured, lookup }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    // Its stored index goes by modification times, and would miss what changed while it was not running.
    const storage = { storagePath: join(workspaceCache(lookup), "intelephense"), clearCache: true };
    return { ...launch, initOptions: layered(storage, launch.initOptions) };
  },

  attach(server) {
    const verdicts = new Published();
    /** Files whose pushes are about an earlier state, until the one that answers their close. */
    const closing = new Set<string>();
    const { files } = (server.launch.settings?.intelephense ?? {}) as { files?: { maxSize?: number } };

    const sync = (client: Client): Sync => ({
      // It answers from what it has so far, and announces its first indexing only after a pause.
      isReady: () => client.work.endedAt > 0,
      // Its index holds a closed document's last text until it hears of the file.
      onUnsavedChange(paths) {
        const closed = paths.filter((path) => !client.documents.has(path));
        client.sendFileEvents(
          closed.map((path) => ({ path, kind: "file", type: "changed" })),
          [],
        );
      },
      onNotification(method, params) {
        if (method !== "textDocument/publishDiagnostics") return;
        const { uri, isClear } = params as PublishDiagnosticsParams & { isClear?: boolean };
        const path = fromUri(uri) ?? uri;
        if (isClear) closing.delete(path);
        else if (!closing.has(path)) verdicts.onNotification(method, params);
      },
    });

    async function checkOne(client: Client, call: Call, path: string, fileCount: number) {
      const text = client.overlay.get(path) ?? server.sources.read(path)?.text ?? "";
      if (Buffer.byteLength(text) > (files?.maxSize ?? DEFAULT_MAX_BYTES))
        return notChecked([path], "failed", "It is over the size in the setting intelephense.files.maxSize.");
      const wasOpen = client.documents.has(path);
      verdicts.delete(path);
      return whileOpen(client, call, path, fileCount, async () => {
        if (wasOpen) {
          closing.add(path);
          client.documents.discard([path]);
        }
        await client.until(call, () => verdicts.has(path), `${server.name} to publish diagnostics`);
        return verdicts.of(path);
      });
    }

    const check = onServer(server, (client, call, paths) =>
      client.shared(call, async () => {
        // The reply follows its indexing, and the pushes about documents that have been closed since.
        await client.request(call, WorkspaceSymbolRequest.type, { query: "" });
        return checkEach(paths, (path) => checkOne(client, call, path, paths.length), AT_ONCE);
      }),
    );
    return { sync, checker: { check } };
  },
};
