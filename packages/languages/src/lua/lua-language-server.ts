import { join } from "node:path";
import type { Diagnostic, PublishDiagnosticsParams } from "vscode-languageserver-protocol";
import { checkEach, whileOpen } from "#analysis/diagnostics/pull.ts";
import { toProblem } from "#lsp-client/protocol/problem.ts";
import { fromUri, toUri } from "#lsp-client/protocol/uri.ts";
import { layered, type Quirk } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { pinChanges } from "#lsp-client/servers/pinning.ts";

/** Its reply is always `unchanged`, but comes once the workspace is loaded and the file's result is pushed. */
const CHECK = "textDocument/diagnostic";

/** It pushes only what differs from its last push, also across a close, and never for a file that stays clean. */
const published = (client: Client) => client.server.memo("published", client, () => new Map<string, Diagnostic[]>());

export const lua: Quirk = {
  pullsSettings: true,

  launch({ asConfigured }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    // A check of the whole workspace in the background would push halfway results.
    const settings = layered(launch.settings, { Lua: { diagnostics: { workspaceDelay: -1 } } });
    return { ...launch, args: [...launch.args, "--preview"], settings };
  },

  track: (client) => ({
    load: (send) => send(CHECK, { textDocument: { uri: toUri(join(client.server.root, "none")) } }),
    catchUp: (changes) => pinChanges(client, changes),
    hear(method, params) {
      if (method !== "textDocument/publishDiagnostics") return;
      const { uri, diagnostics } = params as PublishDiagnosticsParams;
      published(client).set(fromUri(uri) ?? uri, diagnostics);
    },
  }),

  diagnose(client, call, paths) {
    const check = async (path: string) => {
      await client.request(call, CHECK, { textDocument: { uri: toUri(path) } });
      return (published(client).get(path) ?? []).map((diagnostic) => toProblem(path, diagnostic));
    };
    return checkEach(paths, (path) => whileOpen(client, call, path, paths.length, () => check(path)));
  },
};
