import { dirname, join } from "node:path";
import type { TextDocumentPositionParams } from "vscode-languageserver-protocol";
import { RequestType } from "vscode-languageserver-protocol";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { folderKey } from "#lsp-client/config/folders.ts";
import { workspaceCache } from "#lsp-client/config/workspace-cache.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import { layered, notStarted } from "#lsp-client/servers/launch.ts";
import type { Projects } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { CargoChecker } from "./cargo.ts";
import { CargoInputs, dropFingerprints, scratchOf } from "./cargo-inputs.ts";
import { cargoRootOf } from "./cargo-manifests.ts";
import { restrictionOf } from "./cargo-own-code.ts";
import { BuildWrites } from "./cargo-writes.ts";
import { loadingOf } from "./loading.ts";
import { isInSeveralCrates } from "./rename.ts";

const WITHOUT_BUILDING =
  "Rust was analysed without building it, so most errors are missed, and all that build scripts and macro crates generate.";

const PARENT_MODULE = new RequestType<TextDocumentPositionParams, unknown[] | null, void>("experimental/parentModule");

export const rustAnalyzer = (code: CodeIndex): ServerAdapter => ({
  programs: ["rust-analyzer"],
  launch,
  inputs: {
    manifests: ["Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml"],
    checkedManifests: ["Cargo.toml"],
  },
  traits: { pullsSettings: true, leavesTemporaryFiles: true, experimental: { serverStatusNotification: true } },

  attach(server) {
    const inputs = new CargoInputs(server);
    const writes = new BuildWrites(server, inputs);
    return {
      sync: (client) => syncOf(server, client, inputs),
      checker: new CargoChecker(server, inputs, writes, code),
      projects: projectsOf(server, code),
      effectOf: (change) => inputs.effectOf(change, (isDeclared) => writes.claims(change.path, isDeclared)),
      workarounds: {
        declines: (method, path) => method === "callHierarchy/incomingCalls" && isInSeveralCrates(server, code, path),
      },
    };
  },
});

function launch({ asConfigured, config, lookup, ownCode, find }: LaunchRequest): Launch | Unavailable {
  const found = asConfigured();
  const [cargo, rustc] = [find("cargo"), find("rustc")];
  if (!cargo || !rustc)
    return "missing" in found
      ? found
      : { missing: "Rust needs cargo and rustc, which were not found. Install them from https://rustup.rs." };
  const root = cargoRootOf(lookup.projectRoot, lookup.workspaceRoot);
  const restriction = restrictionOf(root, rustc, lookup, ownCode);
  if (restriction && !restriction.env) return notStarted(config.name, restriction.reason);
  // A target folder of our own, so that no check waits for the user's build or holds it up.
  const scratch = join(workspaceCache(lookup), "cargo", folderKey(root));
  const wanted = layered(config.initOptions, config.settings?.["rust-analyzer"] as Record<string, unknown>, {
    checkOnSave: false,
    cachePriming: { enable: false },
    cargo: { targetDir: join(scratch, "analyzer") },
    files: { watcher: "client" },
    workspace: { symbol: { search: { kind: "all_symbols", limit: 100_000 } } },
  });
  const options = layered(
    wanted,
    restriction && { cargo: { buildScripts: { enable: false } }, procMacro: { enable: false } },
  );
  return {
    // Diagnostics need cargo alone. Navigation then fails to start the server, and says how to install it.
    command: "missing" in found ? join(dirname(cargo), config.command) : found.command,
    args: config.args,
    root,
    env: {
      CARGO_NET_OFFLINE: "true",
      RUSTUP_AUTO_INSTALL: "0",
      // rust-analyzer 1.96 runs `rustup component add rust-src` unasked. With this, that finds nothing to download.
      RUSTUP_DIST_SERVER: toUri(join(scratch, "no-downloads")),
      CARGO_TERM_COLOR: "never",
      CARGO_BUILD_BUILD_DIR: join(scratch, "analyzer"),
      ...config.env,
      ...restriction?.env,
    },
    initOptions: options,
    settings: { "rust-analyzer": options },
    toolchain: { cargo, rustc, scratch },
    programs: [cargo, rustc],
    withheld: restriction && `${WITHOUT_BUILDING} ${restriction.reason}`,
  };
}

function projectsOf(server: Server, code: CodeIndex): Projects {
  return {
    // It searches only one of the crates that hold a file.
    hiddenUsers: {
      arePossible: () => true,
      of: (_, declaringFile) => (isInSeveralCrates(server, code, declaringFile) ? server.files : []),
    },

    async outsideBuild(call, paths) {
      const client = await server.client(call);
      const position = { line: 0, character: 0 };
      // Only a file of no crate has no parent: that of a crate's root is its manifest.
      const parents = await pipelined(paths, (path) =>
        client.request(call, PARENT_MODULE, { textDocument: { uri: toUri(path) }, position }),
      );
      return paths.filter((_, index) => !parents[index]);
    },
  };
}

function syncOf(server: Server, client: Client, inputs: CargoInputs): Sync {
  dropFingerprints(join(scratchOf(server), "analyzer"), inputs.generators);
  return {
    ...loadingOf(server, client),
    // It reads a changed file in the background, so a request can overtake the event. Sent text cannot be overtaken.
    catchUp(changes) {
      for (const { path, type } of changes) {
        if (!server.handles(path) || isInside(scratchOf(server), path)) continue;
        if (!client.documents.hasRoomForPins) return false;
        // A new binary, test or example is a new target, which only a fresh look at the manifest finds.
        if (
          type !== "changed" &&
          /[\\/](bin|tests|examples|benches)[\\/]|[\\/](main|lib|build)\.rs$/.test(path.slice(server.root.length))
        )
          return false;
        client.documents.pin(path, type === "deleted" ? "" : undefined);
      }
      return true;
    },
  };
}
