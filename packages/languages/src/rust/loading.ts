import { DidChangeConfigurationNotification } from "vscode-languageserver-protocol";
import type { Client } from "#lsp-client/servers/client.ts";
import { layered, reportWithheld } from "#lsp-client/servers/launch.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { selfContainedLibrary } from "./standard-library.ts";

/**
 * Follows rust-analyzer as it loads a workspace. Unless Cargo's cache happens to hold the crates that the standard
 * library depends on, 1.96 loads a library in which not even `Vec` resolves. It is then given one that needs none.
 */
export function loadingOf(server: Server, client: Client): Sync {
  let status: { quiescent?: boolean; health?: string; message?: string } = {};
  let settings = server.launch.settings;
  let hasSwitched = false;
  const libraryFailed = () => status.message?.includes("with dependencies for sysroot") ?? false;

  /** It loads the workspace again when this setting changes. */
  async function switchLibrary(): Promise<void> {
    hasSwitched = true;
    const sysrootSrc = await selfContainedLibrary(server);
    if (!sysrootSrc) return client.crash("could not load the standard library. Set RUST_SRC_PATH to its sources");
    settings = layered(settings, { "rust-analyzer": { cargo: { sysrootSrc } } });
    client.notify(DidChangeConfigurationNotification.type, { settings });
  }

  return {
    settings: () => settings,
    onNotification(method, params) {
      if (method !== "experimental/serverStatus") return;
      status = params as typeof status;
      if (hasSwitched || !libraryFailed()) return;
      switchLibrary().catch((error) => client.crash(`has no standard library: ${server.trace.explain(error)}`));
    },
    isReady: () => status.quiescent === true && !libraryFailed(),
    async settleIndex(call) {
      reportWithheld(server, call);
      const isBlind = status.health === "error" || /failed to (read|load|run)|no-deps/i.test(status.message ?? "");
      if (!isBlind) return;
      const reason = status.message?.split("\n").slice(0, 3).join(" ").slice(0, 300);
      call.gaps.add({ kind: "server", cause: `rust-analyzer could not load the whole project: ${reason}` });
    },
  };
}
