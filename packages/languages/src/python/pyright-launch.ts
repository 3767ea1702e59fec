import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { untrustedReason } from "#lsp-client/config/executables.ts";
import { VIRTUAL_ENVIRONMENTS } from "#lsp-client/config/tracked.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import { bundled, nodeProgram } from "../typescript/launch.ts";
import { readPyrightConfig, standardConfigFile } from "./pyright-config.ts";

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

export function launchPyright(request: LaunchRequest, isBased: boolean): Launch | Unavailable {
  const { config, lookup } = request;
  const program =
    isBased && !config.customCommand
      ? { command: nodeProgram(request), args: [join(bundled("basedpyright"), "langserver.index.js"), ...config.args] }
      : request.asConfigured();
  if ("missing" in program) return program;
  const root = rootOf(request);
  const python = interpreterOf(request, root);
  const configFilePath = isBased ? standardConfigFile(root, readPyrightConfig(root), lookup) : undefined;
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
    programs: python ? [python] : [],
  };
}
