import { extname, join } from "node:path";
import { NotificationType } from "vscode-jsonrpc";
import { ancestors, entriesOf } from "#lsp-client/files/paths.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { pinChanges } from "#lsp-client/servers/pinning.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";

const OPEN_SOLUTION = new NotificationType<{ solution: string }>("solution/open");
const OPEN_PROJECTS = new NotificationType<{ projects: string[] }>("project/open");
const LOADED = "workspace/projectInitializationComplete";

/** It loads only the projects that it is told of, and until then takes each file for a program of its own. */
export const roslyn: ServerAdapter = {
  programs: ["roslyn-language-server", "Microsoft.CodeAnalysis.LanguageServer"],
  inputs: { manifests: ["*.csproj", "*.props", "*.targets", "global.json"] },
  traits: { followsProgress: true },
  attach: () => ({ sync }),

  launch({ asConfigured, lookup }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    // The projects of one solution need one server, or references stop at a project's edge.
    const folders = [...ancestors(launch.root, lookup.workspaceRoot)];
    const root = folders.find((folder) => solutionsIn(folder).length > 0) ?? launch.root;
    // Otherwise each of its processes leaves a debugger's pipes in the temporary folder when it is ended.
    return { ...launch, root, env: { DOTNET_EnableDiagnostics: "0", ...launch.env } };
  },
};

function sync(client: Client): Sync {
  let isLoaded = false;
  return {
    async load() {
      const { root } = client.service;
      const [solution] = solutionsIn(root);
      const projects = urisIn(root, [".csproj"]);
      if (solution) client.notify(OPEN_SOLUTION, { solution });
      else if (projects.length > 0) client.notify(OPEN_PROJECTS, { projects });
      else isLoaded = true;
    },
    onNotification(method) {
      isLoaded ||= method === LOADED;
    },
    isReady: () => isLoaded,
    catchUp: (changes) => pinChanges(client, changes),
  };
}

function solutionsIn(folder: string): string[] {
  return urisIn(folder, [".sln", ".slnx"]);
}

function urisIn(folder: string, extensions: string[]): string[] {
  const names = entriesOf(folder).map(({ name }) => name);
  return names
    .filter((name) => extensions.includes(extname(name)))
    .sort()
    .map((name) => toUri(join(folder, name)));
}
