import { HoverRequest } from "vscode-languageserver-protocol";
import { type Diagnose, onServer } from "#analysis/diagnostics/on-server.ts";
import { Published } from "#analysis/diagnostics/published.ts";
import { checkEach, inBatches } from "#analysis/diagnostics/pull.ts";
import { mergeFindings, notChecked } from "#lsp-client/protocol/problem.ts";
import { fromUri, toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import { pinChanges } from "#lsp-client/servers/pinning.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";

/** Sent for each open file that it has analysed, also for a clean one, which gets no diagnostics. */
const ANALYSED = "dart/textDocument/publishClosingLabels";
const EXCLUDED = "Dart does not analyse it. See `exclude` in analysis_options.yaml.";

/** For Dart 3.12. It watches the disk by itself, with no sign of having caught up. */
export const dartServer: ServerAdapter = {
  programs: ["dart"],
  inputs: { manifests: ["analysis_options.yaml", "pubspec.lock", "package_config.json"] },
  traits: { followsProgress: true, noFileEvents: true, pullsSettings: true },

  launch({ asConfigured }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    return { ...launch, initOptions: layered(launch.initOptions, { closingLabels: true }) };
  },

  attach(server) {
    const published = new Published();
    const analysed = new Set<string | undefined>();
    const sync = (client: Client): Sync => ({
      // It registers all its features at once, when it has read its settings.
      isReady: () => client.capabilities.supports("textDocument/hover"),
      catchUp: (changes) => pinChanges(client, changes),
      onNotification(method, params) {
        published.onNotification(method, params);
        if (method === ANALYSED) analysed.add(fromUri((params as { uri: string }).uri));
      },
    });
    const diagnose: Diagnose = (client, call, paths) =>
      inBatches(client, call, paths, (batch) =>
        client.shared(call, async () => {
          // The reply comes once the file is resolved, and the end of its work once the results are pushed.
          const { unchecked } = await checkEach(batch, async (path) => {
            const params = { textDocument: { uri: toUri(path) }, position: { line: 0, character: 0 } };
            await client.request(call, HoverRequest.type, params);
            return [];
          });
          await client.until(call, () => client.work.isIdle, server.name, "loading");
          const resolved = batch.filter((path) => !unchecked.some((file) => file.path === path));
          return mergeFindings([
            { problems: resolved.flatMap((path) => published.of(path)), unchecked },
            notChecked(
              resolved.filter((path) => !analysed.has(path)),
              "excluded",
              EXCLUDED,
            ),
          ]);
        }),
      );
    return { sync, checker: { check: onServer(server, diagnose) } };
  },
};
