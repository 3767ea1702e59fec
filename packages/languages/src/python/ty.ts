import { dirname } from "node:path";
import { statIfExists, TICK_MS } from "#lsp-client/files/stamps.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";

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

  attach: () => ({ sync }),
};

function sync(client: Client): Sync {
  let toldAt = client.startedAt;
  return {
    // Until it has registered for pulls, it would be taken for a server that pushes.
    isReady: () => client.capabilities.supports("textDocument/diagnostic"),
    // A folder that was removed and made again between two of our looks may have been gone when it listed it, and
    // it lists a folder again only when a file comes or goes.
    catchUp(changes) {
      const folders = new Set(changes.filter(({ type }) => type === "changed").map(({ path }) => dirname(path)));
      const wasReplaced = [...folders].some((folder) => (statIfExists(folder)?.birthtimeMs ?? 0) > toldAt - TICK_MS);
      toldAt = Date.now();
      return !wasReplaced;
    },
  };
}
