import { join } from "node:path";
import { DocumentDiagnosticRequest } from "vscode-languageserver-protocol";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { Published } from "#analysis/diagnostics/published.ts";
import { checkOpened } from "#analysis/diagnostics/pull.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import { pinChanges } from "#lsp-client/servers/pinning.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";

/** Its reply is always `unchanged`, but comes once the workspace is loaded and the file's result is pushed. */
const CHECK = DocumentDiagnosticRequest.type;

export const luaLanguageServer: ServerAdapter = {
  programs: ["lua-language-server"],
  traits: { pullsSettings: true },

  launch({ asConfigured }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    // A check of the whole workspace in the background would push halfway results.
    const settings = layered(launch.settings, { Lua: { diagnostics: { workspaceDelay: -1 } } });
    return { ...launch, args: [...launch.args, "--preview"], settings };
  },

  attach(server) {
    // It pushes only what differs from its last push, also across a close, and never for a file that stays clean.
    const published = new Published();
    const sync = (client: Client): Sync => ({
      load: (send) => send(CHECK, { textDocument: { uri: toUri(join(server.root, "none")) } }),
      catchUp: (changes) => pinChanges(client, changes),
      onNotification: (method, params) => published.onNotification(method, params),
    });
    const check = onServer(server, (client, call, paths) =>
      checkOpened(client, call, paths, async (path) => {
        await client.request(call, CHECK, { textDocument: { uri: toUri(path) } });
        return published.of(path);
      }),
    );
    return { sync, checker: { check } };
  },
};
