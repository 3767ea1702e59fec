import { dirname, join, resolve } from "node:path";
import glob from "fast-glob";
import type { ProgressToken } from "vscode-languageserver-protocol";
import { pipelined } from "../collections.ts";
import { checkEach, whileOpen } from "../diagnostics/pull.ts";
import { versionedPush } from "../diagnostics/push.ts";
import { SextantError } from "../errors.ts";
import { ancestors, canonical, isInside } from "../files/paths.ts";
import { readForSearch } from "../files/sources.ts";
import type { Server } from "../servers/server.ts";
import { type Quirk, variables } from "./quirk.ts";

const DATABASE = "compile_commands.json";
const BUILD_FOLDERS = ["{build,out,builddir,_build,cmake-build-*,build-*,build_*}", "{build,out,out/build}/*"];
const HEADER = /\.(h|hh|hpp|hxx|cuh|inc|inl|ipp|def)$/;
// Each open file is a whole compilation in memory.
const AT_ONCE = 4;

function databaseIn(folder: string): string | undefined {
  const found = glob.sync([DATABASE, ...BUILD_FOLDERS.map((build) => `${build}/${DATABASE}`)], {
    cwd: folder,
    suppressErrors: true,
  });
  const [nearest] = found.sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  return nearest && join(folder, nearest);
}

/** The files that the database compiles and that still exist. */
function compiledFiles(server: Server): Set<string> {
  return server.memo("compiled", server.layoutChangedAt, () => {
    const database = server.launch.toolchain?.database;
    try {
      const entries: { directory: string; file: string }[] = JSON.parse(
        new TextDecoder().decode(readForSearch(database ?? "", Infinity)) || "[]",
      );
      return new Set(
        entries
          .map(({ directory, file }) => canonical(resolve(directory, file)))
          .filter((path) => server.disk.isIndexed(path)),
      );
    } catch {
      throw new SextantError("server", `${database} is not a valid compilation database. Generate it again.`);
    }
  });
}

export const clangd: Quirk = {
  manifests: [DATABASE, "compile_flags.txt", ".clangd"],
  alsoReads: HEADER,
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
    const polled = database ? [database] : folders.map((folder) => join(folder, "build", DATABASE));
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

  diagnose(client, call, paths) {
    const check = async (path: string) => {
      const problems = await whileOpen(client, call, path, paths.length, () => versionedPush(client, call, path));
      // The compiler says nothing of these.
      return problems.map((problem) =>
        /^(unused|missing)-includes$/.test(problem.code ?? "") ? { ...problem, severity: "hint" as const } : problem,
      );
    };
    return client.shared(call, () => checkEach(paths, check, AT_ONCE));
  },

  async projectFiles(server, _, routed) {
    const compiled = compiledFiles(server);
    // A header is checked where it is included, and may not stand alone.
    return { paths: routed.filter((path) => (compiled.size > 0 ? compiled.has(path) : !HEADER.test(path))) };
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
