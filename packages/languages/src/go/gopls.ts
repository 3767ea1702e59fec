import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { checkEach, pull } from "#analysis/diagnostics/pull.ts";
import type { Call } from "#lsp-client/call.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { look } from "#lsp-client/files/stamps.ts";
import { type Findings, notChecked, type Problem, pointAt } from "#lsp-client/protocol/problem.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import { layered, type Quirk, variables } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { mayBeConstrained, outsideBuild, readsOnLoad, watchLocalModules, wordsOfManifest } from "./inputs.ts";
import { packageMoveEdits } from "./move.ts";
import { renameKeepingInterfaces } from "./rename.ts";

/** The go.work above a module, if it uses the module; else the module. */
function rootOf(module: string, workspaceRoot: string): string {
  const work = [...ancestors(module, workspaceRoot)].find((folder) => existsSync(join(folder, "go.work")));
  const words = work ? wordsOfManifest(join(work, "go.work")) : [];
  return work && (work === module || words.some((word) => resolve(work, word) === module)) ? work : module;
}

/** As `./...` does. */
function isSkipped(server: Server, path: string): boolean {
  return relative(server.root, path)
    .split(sep)
    .some((name) => /^[._]|^(testdata|vendor)$/.test(name));
}

/** A broken import is reported on one file of its package, and the others that have it come back clean. */
async function importsBrokenIn(
  client: Client,
  path: string,
  reported: (path: string) => Promise<Problem[]>,
): Promise<Problem[]> {
  const { sources, disk } = client.server;
  const packages = client.server.memo("packages", disk.layoutVersion, () => new Map<string, string[]>());
  const siblings =
    packages.get(dirname(path)) ??
    disk.filesUnder(dirname(path)).filter((file) => dirname(file) === dirname(path) && file.endsWith(".go"));
  packages.set(dirname(path), siblings);
  const textOf = (file: string) => client.documents.text(file) ?? sources.read(file)?.text ?? "";
  const header = textOf(path).split(/^(?:func|type|var|const)\b/m, 1)[0] ?? "";
  const broken: Problem[] = [];
  // The type checker takes files in the order of their names, tests last, and reports at the first.
  const order = (file: string) => `${file.endsWith("_test.go") ? 1 : 0}${file}`;
  const earlier = siblings.filter((file) => order(file) < order(path)).sort((a, b) => (order(a) < order(b) ? -1 : 1));
  for (const { 0: quoted, index } of header.matchAll(/"[^"\n]+"/g)) {
    for (const first of earlier.filter((file) => textOf(file).includes(quoted))) {
      const problems = await reported(first).catch((error) =>
        isFailure(error, "server") ? undefined : Promise.reject(error),
      );
      if (!problems) continue;
      const problem = problems.find(
        ({ code, message }) => code === "BrokenImport" && message.includes(`import ${quoted.slice(1, -1)} `),
      );
      const lines = header.slice(0, index).split("\n");
      if (problem) broken.push({ ...problem, path, range: pointAt(lines.length, (lines.at(-1)?.length ?? 0) + 1) });
      break;
    }
  }
  return broken;
}

function diagnose(client: Client, call: Call, paths: string[]): Promise<Findings> {
  const { server, documents } = client;
  const pulled = new Map<string, Promise<Problem[]>>();
  const reported = (path: string) =>
    pulled.get(path) ?? (pulled.set(path, pull(client, call, path)).get(path) as Promise<Problem[]>);
  const check = async (path: string) => {
    try {
      const [own, broken] = await Promise.all([reported(path), importsBrokenIn(client, path, reported)]);
      return [...own, ...broken];
    } catch (error) {
      if (!isFailure(error, "server") || !error.message.includes("no package metadata")) throw error;
      if (!mayBeConstrained(server, path) || (await manifestProblems(server, call)).length > 0)
        throw new SextantError("server", "gopls could not load its package. Check go.mod, and run `go mod download`.");
      const reason = "Its name or build tags leave it out of this build. Set gopls's buildFlags to check it.";
      return notChecked([path], "excluded", reason);
    }
  };
  // Until the disk or an unsaved text changes, gopls would say the same again.
  const state = `${server.changedAt}:${documents.revision}`;
  const kept = server.memo("results", state, () => new Map<string, Problem[] | Findings>());
  return checkEach(paths, async (path) => {
    // Opening gives a loose file, or one for another system, a build of its own.
    if (paths.length === 1) documents.open(call, path);
    if (paths.length === 1 || !server.disk.isIndexed(path)) return check(path);
    const result = kept.get(path) ?? (await check(path));
    kept.set(path, result);
    return result;
  });
}

export const gopls: Quirk = {
  loadsOnRequest: true,
  pullsSettings: true,
  manifests: ["go.mod", "go.work", "go.sum", "modules.txt"],
  checkedManifests: ["go.mod", "go.work"],
  reads: readsOnLoad,
  outsideBuild,
  moveEdits: packageMoveEdits,
  rename: renameKeepingInterfaces,
  hidesCode: ({ source }) => source === "syntax",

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
      { staticcheck: false },
      launch.initOptions,
      launch.settings?.gopls as Record<string, unknown>,
      { pullDiagnostics: true, symbolScope: "workspace" },
    );
    return {
      ...launch,
      root,
      env: { GOPROXY: "off", ...(isOutsideWork && { GOWORK: "off" }), ...launch.env },
      initOptions: options,
      settings: { gopls: options },
      toolchain: {
        go,
        ...variables(lookup, /^(GO(FLAGS|OS|ARCH|PATH|ROOT|WORK|TOOLCHAIN|EXPERIMENT|MODCACHE)|CGO_\w+)$/),
      },
    };
  },

  track(client) {
    const unloaded = new Set<string>();
    watchLocalModules(client.server);
    return {
      catchUp(changes) {
        for (const { path, type } of changes) {
          if (!client.server.handles(path)) continue;
          if (type === "deleted") unloaded.delete(path);
          else if (type === "created" && !isSkipped(client.server, path)) unloaded.add(path);
          // It keeps a file's text for as long as inode and mtime stay, unless that mtime was under 2 s old.
          const stats = look(path);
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
            await client.request(call, "textDocument/diagnostic", { textDocument: { uri: toUri(path) } });
            unloaded.delete(path);
          } catch (error) {
            // It is in no package now, but an edit may bring it into one.
            if (!isFailure(error, "server")) throw error;
          }
        });
      },
    };
  },

  diagnose: (client, call, paths) => client.shared(call, () => diagnose(client, call, paths)),

  manifestProblems,

  async projectFiles(server, _, routed) {
    return { paths: routed.filter((path) => !isSkipped(server, path)) };
  },
};

function manifestProblems(server: Server, call: Call): Promise<Problem[]> {
  const manifest = ["go.work", "go.mod"].map((name) => join(server.root, name)).find(existsSync);
  if (!manifest) return Promise.resolve([]);
  const problems = server.memo("manifest", 0, async (): Promise<Problem[]> => {
    const { code, stderr, ending } = await server.run(server.launch.toolchain?.go ?? "go", ["list", "-m"]);
    if (code === 0) return [];
    if (code !== 1 || !stderr.trim()) throw new SextantError("server", `go list failed ${ending}`);
    const located = [...stderr.matchAll(/^\s*(.*?go\.(?:mod|work)):(\d+)(?::(\d+))?: (.*)/gm)];
    const lines = located.length > 0 ? located : [["", manifest, "1", "1", stderr.trim()]];
    return lines.map(([, file = "", line, column, message = ""]) => ({
      path: resolve(server.root, file),
      range: pointAt(line, column),
      severity: "error",
      message,
      source: "go",
    }));
  });
  return call.wait(problems, "go list");
}
