import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { DocumentDiagnosticRequest } from "vscode-languageserver-protocol";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import type { Projects } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { Build } from "./build.ts";
import { GoChecker } from "./checker.ts";
import { withoutUpdates } from "./flags.ts";
import { effectOfLoadedFiles, isSkipped, watchLocalModules } from "./inputs.ts";
import { readDirectives } from "./manifest.ts";

/** The go.work above a module, if it uses the module; else the module. */
function rootOf(module: string, workspaceRoot: string): string {
  const work = [...ancestors(module, workspaceRoot)].find((folder) => existsSync(join(folder, "go.work")));
  const words = work ? readDirectives(join(work, "go.work")).flat() : [];
  return work && (work === module || words.some((word) => resolve(work, word) === module)) ? work : module;
}

export const gopls = (code: CodeIndex): ServerAdapter => ({
  programs: ["gopls"],
  inputs: {
    manifests: ["go.mod", "go.work", "go.sum", "modules.txt"],
    checkedManifests: ["go.mod", "go.work"],
    variables: /^(GO[A-Z0-9]+|CGO_\w+|CC|CXX|C?PATH|\w+_INCLUDE_PATH|PKG_CONFIG\w*|SDKROOT)$/,
  },
  traits: {
    loadsOnRequest: true,
    pullsSettings: true,
    isSlowToShutDown: true,
    leavesTemporaryFiles: true,
    blankFile: "//go:build ignore\n\npackage ignored\n",
  },
  attach: (server) => ({
    sync: (client) => syncOf(server, client),
    checker: new GoChecker(server, code),
    projects: projectsOf(server, code),
    effectOf: effectOfLoadedFiles(server, code),
  }),

  launch({ asConfigured, lookup, find }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    const go = find("go");
    if (!go) return { missing: "gopls needs the go command, which was not found. Install Go from https://go.dev/dl/." };
    const root = rootOf(lookup.projectRoot, lookup.workspaceRoot);
    const isOutsideWork =
      !existsSync(join(root, "go.work")) &&
      [...ancestors(root, lookup.workspaceRoot)].some((folder) => existsSync(join(folder, "go.work")));
    // go vet, which is the project's judge, has none of staticcheck's rules.
    const options = layered(
      // Otherwise each unsaved text would start a second check, beside the one that is asked for.
      { staticcheck: false, diagnosticsTrigger: "Save" },
      launch.initOptions,
      launch.settings?.gopls as Record<string, unknown>,
      { pullDiagnostics: true, symbolScope: "workspace" },
    );
    return {
      ...launch,
      root,
      env: { GOPROXY: "off", ...(isOutsideWork && { GOWORK: "off" }), ...launch.env, ...withoutUpdates(lookup.env) },
      initOptions: options,
      settings: { gopls: options },
      toolchain: {
        go,
        gofmt: find("gofmt"),
      },
    };
  },
});

function projectsOf(server: Server, code: CodeIndex): Projects {
  const build = new Build(server, code);
  return {
    // Once a file for another system has been opened, gopls would check that system's build too.
    async files(call, routed) {
      const paths = routed.filter((path) => !isSkipped(server, path));
      const outside = new Set(await build.leavesOut(call, paths));
      // A module that is all for another system has no build here to keep to.
      return { paths: outside.size < paths.length ? paths.filter((path) => !outside.has(path)) : paths };
    },
    outsideBuild: (call, paths) => build.leavesOut(call, paths),
  };
}

function syncOf(server: Server, client: Client): Sync {
  const unloaded = new Set<string>();
  watchLocalModules(server);
  return {
    catchUp(changes) {
      for (const { path, type } of changes) {
        if (!server.handles(path)) continue;
        if (type === "deleted") unloaded.delete(path);
        else if (type === "created" && !isSkipped(server, path)) unloaded.add(path);
        // It keeps a file's text for as long as inode and mtime stay, unless that mtime was under 2 s old.
        const stats = statIfExists(path);
        if (!stats || stats.ctimeMs - stats.mtimeMs < 1500) continue;
        if (!client.documents.hasRoomForPins) return false;
        client.documents.pin(path);
      }
      return true;
    },
    // A new package stays out of references until something is asked about one of its files.
    async settleIndex(call) {
      await pipelined([...unloaded], async (path) => {
        try {
          await client.request(call, DocumentDiagnosticRequest.type, { textDocument: { uri: toUri(path) } });
          unloaded.delete(path);
        } catch (error) {
          // It is in no package now, but an edit may bring it into one.
          if (!isFailure(error, "server")) throw error;
        }
      });
    },
  };
}
