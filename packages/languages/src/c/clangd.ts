import { basename, dirname, join } from "node:path";
import type { ProgressToken } from "vscode-languageserver-protocol";
import type { Diagnose } from "#analysis/diagnostics/on-server.ts";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { whileOpen } from "#analysis/diagnostics/pull.ts";
import { versionedPush } from "#analysis/diagnostics/push.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { folderKey } from "#lsp-client/config/folders.ts";
import { workspaceCache } from "#lsp-client/config/workspace-cache.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import type { Projects } from "#lsp-client/servers/parts.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import type { ClangProject } from "./check.ts";
import { AT_ONCE, ClangCheck, KeptParses } from "./check.ts";
import { copyDatabase, DATABASE, Database, databaseIn, databaseNamedIn, HEADER } from "./database.ts";
import { explainGuesses, lackOfDatabase } from "./guessed-flags.ts";

const SETTINGS = [DATABASE, "compile_flags.txt", ".clangd"];

export function clangd(code: CodeIndex): ServerAdapter {
  return {
    programs: ["clangd"],
    launch,
    inputs: {
      manifests: SETTINGS,
      buildFiles: SETTINGS,
      alsoReads: HEADER,
      variables: /^(C?PATH|\w+_INCLUDE_PATH|CLANGD_\w+|SDKROOT|DEVELOPER_DIR|INCLUDE|CUDA_\w+)$/i,
    },
    // In clangd 19, a change or a save while a file's first build is under way, and then a close, deadlocks all workers.
    traits: { reopens: true, leavesTemporaryFiles: true },
    attach(server) {
      const database = new Database(server);
      const project = { server, code, database, parses: new KeptParses(server, code) };
      const diagnose: Diagnose = (client, call, paths, request) =>
        client.shared(call, () => new ClangCheck(project, client, call, client.overlay).check(paths, request));
      return {
        sync: (client) => syncOf(project, client),
        projects: projectsOf(project),
        checker: {
          check: async (call, paths, request) =>
            explainGuesses(server, await onServer(server, diagnose)(call, paths, request)),
          environmentProblem: async () => lackOfDatabase(server),
          errorsStopBuild: true,
          drafts: "new files",
          isSyntaxError: ({ code }) => /^(expected|extraneous_closing)/.test(code ?? ""),
          hidesCode: ({ code }) => /^(expected|pp_file_not_found|fatal_too_many_errors)/.test(code ?? ""),
        },
        effectOf: ({ path, type }) =>
          type === "created" && server.running && database.isIncludeFolder(path) ? "restart" : undefined,
      };
    },
  };
}

function launch({ asConfigured, lookup }: LaunchRequest): Launch | Unavailable {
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
  // It writes its index beside the database, so it is given a copy of that outside the project.
  const copy = database && join(workspaceCache(lookup), "clangd", folderKey(root), DATABASE);
  if (copy) args.push(`--compile-commands-dir=${dirname(copy)}`);
  const isSet = (arg: string) => launch.args.some((own) => own.split("=")[0] === arg.split("=")[0]);
  const named = folders.flatMap((folder) => databaseNamedIn(folder) ?? []);
  const polled = [...named, ...(database ? [database] : folders.map((folder) => join(folder, "build", DATABASE)))];
  return {
    ...launch,
    root,
    args: [...launch.args, ...args.filter((arg) => !isSet(arg))],
    toolchain: { database, copy },
    polled,
  };
}

function syncOf({ server, code, database }: ClangProject, client: Client): Sync {
  const { documents } = client;
  copyDatabase(server);
  const unindexed = new Set<string>();
  let hasIndexed = false;
  database.watchIncludeFolders();
  // It ignores file events, and would first answer from the headers as they were. A document opened afresh does neither.
  const outdate = (paths: string[]) => {
    const affected = [...paths, ...code.imports.dependents(paths)].filter((path) => server.handles(path));
    for (const path of affected) unindexed.add(path);
    documents.discard(paths.some((path) => HEADER.test(path)) ? documents.paths : affected);
  };
  return {
    onNotification(method, params) {
      const { token, value } = (params ?? {}) as { token?: ProgressToken; value?: { kind?: string } };
      hasIndexed ||= method === "$/progress" && token === "backgroundIndexProgress" && value?.kind === "end";
    },
    onUnsavedChange: outdate,
    catchUp(changes) {
      outdate(changes.map(({ path }) => path));
      // Nothing takes a deleted file out of its index.
      return changes.every(({ type }) => type !== "deleted");
    },
    async settleIndex(call) {
      const [sample] = database.compiledFiles;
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
}

function projectsOf({ server, database }: ClangProject): Projects {
  return {
    async files(_, routed) {
      const compiled = database.compiledFiles;
      // A header is checked where it is included, and so is a source file that another includes.
      if (compiled.size === 0) return { paths: routed.filter((path) => !HEADER.test(path)) };
      const isIncluded = (path: string) => server.sources.mentioning(compiled, `${basename(path)}"`).length > 0;
      const added = database.newerSources(routed).filter((path) => !isIncluded(path));
      return { paths: [...routed.filter((path) => compiled.has(path)), ...added] };
    },

    async load(call) {
      const compiled = database.compiledFiles;
      const files = server.disk.files().filter((path) => server.handles(path) && isInside(server.root, path));
      if (compiled.size === 0 && files.length > 1) {
        const cause = `There is no ${DATABASE}, so clangd has to guess how files are compiled. Generate one (for CMake: -DCMAKE_EXPORT_COMPILE_COMMANDS=ON).`;
        call.gaps.add({ kind: "server", cause });
      }
      return files.filter((path) => !compiled.has(path) && (compiled.size === 0 || !HEADER.test(path)));
    },
  };
}
