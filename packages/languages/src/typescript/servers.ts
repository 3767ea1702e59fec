import { ExecuteCommandRequest } from "vscode-languageserver-protocol";
import { pull } from "#analysis/diagnostics/pull.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Inputs } from "#lsp-client/servers/parts.ts";
import { effectOfBuiltManifests } from "./built-manifests.ts";
import { typescriptChecker } from "./checker.ts";
import { launchNative, launchWrapper } from "./launch.ts";
import { Layouts } from "./layouts.ts";
import { archivedFileAt, LOADERS } from "./plug-and-play.ts";
import { TypeScriptProjects } from "./projects.ts";
import { moveToFile, refactoringEdit, syncWrapper, tsserverCommand, tsserverDiagnostics } from "./tsserver.ts";
import { acrossProjects } from "./tsserver-search.ts";

export const TYPESCRIPT_INPUTS: Inputs = {
  manifests: [
    "tsconfig*.json",
    "jsconfig*.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    ...LOADERS,
  ],
  checkedManifests: ["tsconfig*.json", "jsconfig.json", "package.json"],
  packageFolders: ["node_modules"],
  alsoReads: /\.json$/,
  variables: /^(NODE_(OPTIONS|PATH)|TSS_\w+|GO(GC|MEMLIMIT|MAXPROCS))$/,
};

/** TypeScript 7's own server. */
export function typescriptNative(code: CodeIndex): ServerAdapter {
  return {
    programs: ["tsc", "tsgo"],
    launch: launchNative,
    inputs: TYPESCRIPT_INPUTS,
    traits: {
      loadsOnRequest: true,
      pullsSettings: true,
      // After a flood of events, 7.1 keeps a changed file's old text for its importers if the file is opened before
      // any request has made it take the events in.
      afterManyEvents: { method: "workspace/symbol", params: { query: "\0" } },
    },
    attach(server) {
      const layouts = new Layouts(server, code);
      return {
        // tsserver 5.9, in contrast, puts a file that is not on disk in no project.
        checker: { ...typescriptChecker(server, code, layouts, pull), drafts: "new files" },
        projects: new TypeScriptProjects(server, code, layouts),
        effectOf: effectOfBuiltManifests(server, code),
      };
    },
  };
}

/** The wrapper around the tsserver of TypeScript 6 and older. */
export function typescriptLanguageServer(code: CodeIndex) {
  return {
    programs: ["typescript-language-server"],
    launch: launchWrapper,
    inputs: TYPESCRIPT_INPUTS,
    traits: {
      loadsOnRequest: true,
      leavesTemporaryFiles: true,
      // Version 5.3 drops the events of a file that tsserver has read but not yet asked to have watched.
      // Once tsserver answers a ping, it has asked.
      eventsAfter: { method: ExecuteCommandRequest.method, params: tsserverCommand("status", {}) },
    },
    attach(server) {
      const layouts = new Layouts(server, code);
      return {
        checker: typescriptChecker(server, code, layouts, tsserverDiagnostics),
        projects: new TypeScriptProjects(server, code, layouts),
        effectOf: effectOfBuiltManifests(server, code),
        sync: (client) => ({
          ...syncWrapper(client, code),
          filelessCode: (call, path) => archivedFileAt(client, call, path),
        }),
        workarounds: { substitutes: acrossProjects(), commandEdit: refactoringEdit, moveToFile },
      };
    },
  } satisfies ServerAdapter;
}
