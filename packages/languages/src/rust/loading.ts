import { DidChangeConfigurationNotification } from "vscode-languageserver-protocol";
import type { Client } from "#lsp-client/servers/client.ts";
import { layered, reportWithheld } from "#lsp-client/servers/launch.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { findLibrary, selfContainedLibrary } from "./standard-library.ts";

const LIBRARY_FAILED = /with dependencies for sysroot|can't load standard library/;
const NO_LIBRARY =
  "The sources of Rust's standard library are not installed, so its types are unknown. Run `rustup component add rust-src`, and call reload.";

/**
 * Follows rust-analyzer as it loads a workspace. Unless Cargo's cache happens to hold the crates that the standard
 * library depends on, 1.96 loads a library in which not even `Vec` resolves. It is then given one that needs none.
 */
export function loadingOf(server: Server, client: Client): Sync {
  let status: { quiescent?: boolean; health?: string; message?: string } = {};
  let settings = server.launch.settings;
  let hasSwitched = false;
  let hasNoLibrary = false;
  const libraryFailed = () => !hasNoLibrary && LIBRARY_FAILED.test(status.message ?? "");

  /** It loads the workspace again when this setting changes. */
  async function switchLibrary(): Promise<void> {
    hasSwitched = true;
    const sysrootSrc = await selfContainedLibrary(server);
    if (!sysrootSrc) return;
    settings = layered(settings, { "rust-analyzer": { cargo: { sysrootSrc } } });
    client.notify(DidChangeConfigurationNotification.type, { settings });
  }

  return {
    settings: () => settings,
    async load() {
      hasNoLibrary = !(await findLibrary(server));
    },
    onNotification(method, params) {
      if (method !== "experimental/serverStatus") return;
      status = params as typeof status;
      if (hasSwitched || !libraryFailed()) return;
      switchLibrary().catch((error) => client.crash(`has no standard library: ${server.trace.explain(error)}`));
    },
    isReady: () => status.quiescent === true && !libraryFailed(),
    async settleIndex(call) {
      reportWithheld(server, call);
      if (LIBRARY_FAILED.test(status.message ?? "")) call.notes.add(NO_LIBRARY);
      const isBlind = status.health === "error" || /failed to (read|load|run)|no-deps/i.test(status.message ?? "");
      if (!isBlind) return;
      const reason = status.message?.split("\n").slice(0, 3).join(" ").slice(0, 300);
      call.gaps.add({ kind: "server", cause: `rust-analyzer could not load the whole project: ${reason}` });
    },
  };
}
