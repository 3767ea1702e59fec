import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import { layered } from "#lsp-client/servers/launch.ts";

/** For ty 1.5. It follows file events at once, and holds requests back until it has loaded. */
export const ty: ServerAdapter = {
  programs: ["ty"],
  inputs: { manifests: ["ty.toml"], packageFolders: ["site-packages"] },
  traits: { pullsSettings: true },

  launch({ asConfigured, ownCode }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    // This keeps it from starting any program that the project names.
    return { ...launch, initOptions: layered(launch.initOptions, { untrustedWorkspace: !ownCode.isTrusted }) };
  },

  attach: () => ({
    // Until it has registered for pulls, it would be taken for a server that pushes.
    sync: (client) => ({ isReady: () => client.capabilities.supports("textDocument/diagnostic") }),
  }),
};
