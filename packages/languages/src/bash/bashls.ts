import type { LogMessageParams } from "vscode-languageserver-protocol";
import { quietPushes } from "#analysis/diagnostics/push.ts";
import { notChecked } from "#lsp-client/protocol/problem.ts";
import { layered, type Quirk } from "#lsp-client/servers/adapter.ts";
import { pinChanges } from "#lsp-client/servers/pinning.ts";

const NO_SHELLCHECK =
  "bashls finds problems through shellcheck, which is not installed. Install the package shellcheck (apt-get, brew), then use reload.";

export const bash: Quirk = {
  pullsSettings: true,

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

  track(client) {
    let hasRead = false;
    return {
      hear(method, params) {
        const message = method === "window/logMessage" ? (params as LogMessageParams).message : "";
        hasRead ||= /BackgroundAnalysis: (Completed|skipping as|stopped after|failed resolving)/.test(message);
      },
      isReady: () => hasRead,
      catchUp: (changes) => pinChanges(client, changes),
    };
  },

  async diagnose(client, call, paths) {
    if (!client.server.launch.toolchain?.shellcheck) return notChecked(paths, "missing", NO_SHELLCHECK);
    return quietPushes(client, call, paths);
  },
};
