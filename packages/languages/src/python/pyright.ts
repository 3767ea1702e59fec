import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import type { LogMessageParams } from "vscode-languageserver-protocol";
import { checkEach, openIfUnknown, pull, whileOpen } from "#analysis/diagnostics/pull.ts";
import { untrustedReason } from "#lsp-client/config/executables.ts";
import { VIRTUAL_ENVIRONMENTS } from "#lsp-client/config/tracked.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { look } from "#lsp-client/files/stamps.ts";
import { notChecked } from "#lsp-client/protocol/problem.ts";
import {
  type Launch,
  type LaunchRequest,
  layered,
  type Quirk,
  type Unavailable,
  variables,
} from "#lsp-client/servers/adapter.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { bundled, nodeProgram } from "../typescript/launch.ts";
import { moduleMoveEdits } from "./move.ts";
import { fileRules, readPyrightConfig, standardConfigFile } from "./pyright-config.ts";
import { renameWithOverrides } from "./rename.ts";

const INTERPRETERS =
  process.platform === "win32" ? [join("Scripts", "python.exe"), "python.exe"] : [join("bin", "python")];

function interpretersIn(prefixes: (string | undefined)[]): string[] {
  return prefixes
    .flatMap((prefix) => (prefix ? INTERPRETERS.map((name) => join(prefix, name)) : []))
    .filter(existsSync);
}

function ownInterpreters(folder: string): string[] {
  return interpretersIn(VIRTUAL_ENVIRONMENTS.map((name) => join(folder, name)));
}

/** A requirements.txt in docs/ or tests/ makes no project; a configuration above, or a package's manifest, does. */
function rootOf({ lookup }: LaunchRequest): string {
  const folders = [...ancestors(lookup.projectRoot, lookup.workspaceRoot)];
  const withEnvironment = folders.findIndex((folder) => ownInterpreters(folder).length > 0);
  const candidates = withEnvironment < 0 ? folders : folders.slice(0, withEnvironment + 1);
  const isPackage = (folder: string) =>
    ["pyproject.toml", "setup.py", "setup.cfg"].some((name) => existsSync(join(folder, name)));
  return (
    candidates.find((folder) => readPyrightConfig(folder).settings) ?? candidates.find(isPackage) ?? lookup.projectRoot
  );
}

function interpreterOf({ lookup, notices, find }: LaunchRequest, root: string): string | undefined {
  const own = [...ancestors(root, lookup.workspaceRoot)].flatMap(ownInterpreters);
  for (const path of [...own, ...interpretersIn([lookup.env.VIRTUAL_ENV, lookup.env.CONDA_PREFIX])]) {
    const reason = untrustedReason(path, lookup);
    if (!reason) return path;
    notices.push(reason);
  }
  return find("python3") ?? find("python");
}

function launch(request: LaunchRequest, isBased: boolean): Launch | Unavailable {
  const { config, lookup } = request;
  const program =
    isBased && !config.customCommand
      ? { command: nodeProgram(request), args: [join(bundled("basedpyright"), "langserver.index.js"), ...config.args] }
      : request.asConfigured();
  if ("missing" in program) return program;
  const root = rootOf(request);
  const python = interpreterOf(request, root);
  const configFilePath = isBased ? standardConfigFile(root, readPyrightConfig(root), lookup.env) : undefined;
  const analysis = layered(
    { typeCheckingMode: "standard", autoSearchPaths: true, baselineMode: "discard", configFilePath },
    (config.settings?.python as { analysis?: Record<string, unknown> } | undefined)?.analysis,
    (config.settings?.basedpyright as { analysis?: Record<string, unknown> } | undefined)?.analysis,
    // Unopened files come back clean in any other mode, and the line that tells of readiness is logged at this level.
    { diagnosticMode: "workspace", logLevel: "Information" },
  );
  // Without a path, basedpyright runs the project's .venv, trusted or not.
  const defaults = { python: { pythonPath: python ?? devNull } };
  return {
    command: program.command,
    args: program.args,
    root,
    env: config.env,
    initOptions: config.initOptions,
    settings: layered(defaults, config.settings, { python: { analysis }, basedpyright: { analysis } }),
    toolchain: variables(lookup, /^PYTHON(PATH|HOME)$/),
    programs: python ? [python] : [],
  };
}

function rulesOf(server: Server) {
  return server.memo("rules", 0, () => {
    const config = readPyrightConfig(server.root);
    return { ...fileRules(server.root, config), problem: config.problem };
  });
}

const shared: Quirk = {
  pullsSettings: true,
  // One of these, cancelled before it began, makes every later one fail. The next one cancels it instead.
  neverCancel: ["textDocument/references", "textDocument/implementation", "workspace/executeCommand"],
  followsImports: true,
  manifests: ["pyrightconfig*.json", "py.typed"],
  checkedManifests: ["pyrightconfig.json"],
  packageFolders: ["site-packages", "dist-packages"],
  alsoReads: /\.pth$/,
  rename: renameWithOverrides,
  // Only syntax errors have no rule.
  hidesCode: ({ code }) => !code,

  async moveEdits(server, call, from, to) {
    const canAsk = async () => (await server.client(call)).capabilities.supports("workspace/willRenameFiles");
    return dirname(from) === dirname(to) && (await canAsk()) ? undefined : moduleMoveEdits(server, from, to);
  },

  track(client) {
    let listedAt = 0;
    let toldAt = client.startedAt;
    return {
      // Until this line it searches only the open files. Its progress ends earlier.
      hear(method, params) {
        const message = method === "window/logMessage" ? (params as LogMessageParams).message : "";
        if (/^(Found \d+|No) source files?/.test(message)) listedAt = Date.now();
      },
      isReady: () => listedAt > 0 && client.capabilities.supports("textDocument/diagnostic"),
      // It lists new files some time later, and hears late of files that it does not track. Open ones count at once.
      catchUp(changes) {
        const { server } = client;
        const { isTracked } = rulesOf(server);
        const sources = changes.filter(({ path }) => server.handles(path));
        // Opening does not help for another project's file, which it takes for a library's and rereads seconds later.
        const foreign = sources.map(({ path }) => path).filter((path) => !isInside(server.root, path));
        if (foreign.length > 0 && server.imports.dependents(foreign).some((path) => isInside(server.root, path)))
          return false;
        for (const { path, type } of sources.filter(({ path }) => isInside(server.root, path))) {
          // A file that was removed and made again between two of our looks may have been gone when it listed them.
          const wasMissed = listedAt > toldAt && (look(path)?.birthtimeMs ?? 0) > toldAt;
          if (type !== "created" && isTracked(path) && !wasMissed) continue;
          if ((type !== "changed" && !isTracked(path)) || !client.documents.hasRoomForPins) return false;
          client.documents.pin(path);
        }
        toldAt = Date.now();
        return true;
      },
    };
  },

  diagnose(client, call, paths) {
    const { isTracked, isIgnored } = rulesOf(client.server);
    return checkEach(paths, async (path) => {
      if (isIgnored(path))
        return notChecked([path], "excluded", `The project's pyright configuration lists it under "ignore".`);
      const ask = () => pull(client, call, path);
      return paths.length === 1 || !isTracked(path)
        ? whileOpen(client, call, path, paths.length, ask)
        : openIfUnknown(client, call, path, paths.length, ask);
    });
  },

  async manifestProblems(server) {
    const { problem } = rulesOf(server);
    return problem ? [problem] : [];
  },

  async projectFiles(server, _, routed) {
    const { isTracked, isIgnored } = rulesOf(server);
    return { paths: routed.filter((path) => isTracked(path) && !isIgnored(path)) };
  },

  async loadProjects({ server }) {
    const { isTracked } = rulesOf(server);
    return server.memo("strays", server.files, () =>
      server.files.filter((path) => isInside(server.root, path) && !isTracked(path)),
    );
  },

  // An import that needs pytest's pythonpath, or a sibling that is not installed, resolves to nothing.
  importsMayFail: true,
};

export const basedpyright: Quirk = { ...shared, launch: (request) => launch(request, true) };
export const pyright: Quirk = { ...shared, launch: (request) => launch(request, false) };
