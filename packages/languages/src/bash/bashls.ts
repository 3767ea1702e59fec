import type { LogMessageParams } from "vscode-languageserver-protocol";
import { byTheProtocol } from "#analysis/diagnostics/on-server.ts";
import { notChecked } from "#lsp-client/protocol/problem.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import { pinChanges } from "#lsp-client/servers/pinning.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";

const NO_SHELLCHECK =
  "bashls finds problems through shellcheck, which is not installed. Install the package shellcheck (apt-get, brew), then use reload.";

export const bashLanguageServer: ServerAdapter = {
  programs: ["bash-language-server"],
  traits: { pullsSettings: true },

  launch({ asConfigured, find }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    const { shellcheckPath: wanted } = (launch.settings?.bashIde ?? {}) as { shellcheckPath?: string };
    const shellcheck = find(wanted || "shellcheck");
    // The line that tells of readiness is logged at this level.
    const own = { shellcheckPath: shellcheck ?? "", logLevel: "info" };
    const settings = layered({ bashIde: { backgroundAnalysisMaxFiles: 10_000 } }, launch.settings, { bashIde: own });
    return { ...launch, settings, toolchain: { shellcheck }, programs: shellcheck ? [shellcheck] : [] };
  },

  attach(server) {
    const withoutShellcheck: Checker = {
      check: async (_, paths) => notChecked(paths, "missing", NO_SHELLCHECK),
    };
    return { sync, checker: server.launch.toolchain?.shellcheck ? byTheProtocol(server) : withoutShellcheck };
  },
};

function sync(client: Client): Sync {
  let hasRead = false;
  return {
    onNotification(method, params) {
      const message = method === "window/logMessage" ? (params as LogMessageParams).message : "";
      hasRead ||= /BackgroundAnalysis: (Completed|skipping as|stopped after|failed resolving)/.test(message);
    },
    isReady: () => hasRead,
    catchUp: (changes) => pinChanges(client, changes),
  };
}
