import { basename, dirname, join } from "node:path";
import type { ProgressToken } from "vscode-languageserver-protocol";
import { whileOpen } from "#analysis/diagnostics/pull.ts";
import { versionedPush } from "#analysis/diagnostics/push.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { type Quirk, variables } from "#lsp-client/servers/adapter.ts";
import type { Overlay } from "#lsp-client/servers/documents.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { AT_ONCE, ClangCheck, wholeProjectCalls } from "./check.ts";
import {
  compiledFiles,
  DATABASE,
  databaseIn,
  databaseNamedIn,
  HEADER,
  isIncludeFolder,
  newerThanDatabase,
  watchIncludeFolders,
} from "./database.ts";

function unsaved(server: Server): { overlay: Overlay } {
  return server.memo("unsaved", 0, () => ({ overlay: new Map() }));
}

export const clangd: Quirk = {
  manifests: [DATABASE, "compile_flags.txt", ".clangd"],
  alsoReads: HEADER,
  reads: (server, { path, type }) =>
    type === "created" && server.running && isIncludeFolder(server, path) ? "restart" : undefined,
  hidesCode: ({ code }) => /^(expected|pp_file_not_found|fatal_too_many_errors)/.test(code ?? ""),
  // A change or a save while a file's first build is under way, and then a close, deadlocks all its workers.
  reopens: true,

  launch({ asConfigured, lookup }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    const folders = [...ancestors(lookup.projectRoot, lookup.workspaceRoot)];
    const root = folders.find(databaseIn) ?? lookup.projectRoot;
    const database = databaseIn(root);
    const args = [
      "--background-index",
      "--limit-references=0",
      "--limit-results=0",
      "--rename-file-limit=0",
      "--use-dirty-headers",
      "--log=error",
    ];
    if (database) args.push(`--compile-commands-dir=${dirname(database)}`);
    const isSet = (arg: string) => launch.args.some((own) => own.split("=")[0] === arg.split("=")[0]);
    const named = folders.flatMap((folder) => databaseNamedIn(folder) ?? []);
    const polled = [...named, ...(database ? [database] : folders.map((folder) => join(folder, "build", DATABASE)))];
    return {
      ...launch,
      root,
      args: [...launch.args, ...args.filter((arg) => !isSet(arg))],
      toolchain: { database, ...variables(lookup, /^(CPATH|C(PLUS)?_INCLUDE_PATH)$/) },
      polled,
    };
  },

  track(client) {
    const { server, documents } = client;
    const unindexed = new Set<string>();
    let hasIndexed = false;
    watchIncludeFolders(server);
    // It ignores file events, and would first answer from the headers as they were. A document opened afresh does neither.
    const outdate = (paths: string[]) => {
      const affected = [...paths, ...server.imports.dependents(paths)].filter((path) => server.handles(path));
      for (const path of affected) unindexed.add(path);
      documents.discard(paths.some((path) => HEADER.test(path)) ? documents.paths : affected);
    };
    return {
      hear(method, params) {
        const { token, value } = (params ?? {}) as { token?: ProgressToken; value?: { kind?: string } };
        hasIndexed ||= method === "$/progress" && token === "backgroundIndexProgress" && value?.kind === "end";
      },
      overlayChanged: outdate,
      showUnsaved(overlay) {
        if (server.running === client) unsaved(server).overlay = overlay;
      },
      catchUp(changes) {
        outdate(changes.map(({ path }) => path));
        // Nothing takes a deleted file out of its index.
        return changes.every(({ type }) => type !== "deleted");
      },
      async settleIndex(call) {
        const [sample] = compiledFiles(server);
        if (sample) {
          // Indexing starts with the first open file.
          if (!hasIndexed) documents.open(call, sample);
          await client.until(call, () => hasIndexed && client.work.size === 0, "clangd's index", "loading");
        }
        const paths = [...new Set([...unindexed, ...documents.paths])].filter(
          (path) => documents.has(path) || server.disk.isIndexed(path),
        );
        const index = (path: string) =>
          whileOpen(client, call, path, paths.length, () => versionedPush(client, call, path));
        await client.shared(call, () => pipelined(paths, index, AT_ONCE));
        for (const path of paths) unindexed.delete(path);
      },
    };
  },

  diagnose: (client, call, paths) =>
    client.shared(call, () => new ClangCheck(client, call, unsaved(client.server).overlay).check(paths)),

  async projectFiles(server, call, routed) {
    wholeProjectCalls(server).add(call);
    const compiled = compiledFiles(server);
    // A header is checked where it is included, and so is a source file that another includes.
    if (compiled.size === 0) return { paths: routed.filter((path) => !HEADER.test(path)) };
    const isIncluded = (path: string) => server.sources.mentioning(compiled, `${basename(path)}"`).length > 0;
    const added = newerThanDatabase(server, routed).filter((path) => !isIncluded(path));
    return { paths: [...routed.filter((path) => compiled.has(path)), ...added] };
  },

  async loadProjects({ server }, call) {
    const compiled = compiledFiles(server);
    const files = server.disk.files().filter((path) => server.handles(path) && isInside(server.root, path));
    if (compiled.size === 0 && files.length > 1) {
      call.gaps.add(
        `There is no ${DATABASE}, so clangd has to guess how files are compiled. Generate one (for CMake: -DCMAKE_EXPORT_COMPILE_COMMANDS=ON).`,
      );
    }
    return files.filter((path) => !compiled.has(path) && (compiled.size === 0 || !HEADER.test(path)));
  },
};
