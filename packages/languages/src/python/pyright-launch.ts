import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { basename, dirname, join } from "node:path";
import { canonical, isInside } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { bundled, nodeProgram } from "../typescript/launch.ts";
import { findEnvironment, governingFolders, installedFile, type PythonEnvironment } from "./environment/find.ts";
import { readPyrightConfig, standardConfigFile } from "./pyright-config.ts";

const SHIM_BYTES = 8192;
const SCRIPT = "langserver.index.js";
const LARGE_PROJECT_FILES = 300;

/** A requirements.txt in docs/ or tests/ makes no project; a configuration above, or a package's manifest, does. */
function rootOf({ lookup }: LaunchRequest): string {
  const candidates = governingFolders(lookup);
  const isPackage = (folder: string) =>
    ["pyproject.toml", "setup.py", "setup.cfg"].some((name) => existsSync(join(folder, name)));
  return (
    candidates.find((folder) => readPyrightConfig(folder).settings) ?? candidates.find(isPackage) ?? lookup.projectRoot
  );
}

/** Whether the project has a configuration for pyright itself. basedpyright serves the others in any case. */
export function setsUpPyright(request: LaunchRequest): boolean {
  const root = rootOf(request);
  const { settings, isBased } = readPyrightConfig(root);
  if (!settings || isBased) return false;
  const program = programOf(request, findEnvironment(request, root), false, false);
  return "missing" in program || !leadsToBasedpyright(program.command);
}

/** npm's basedpyright installs a program of pyright's name too: a link or, on Windows and under pnpm, a short script. */
function leadsToBasedpyright(command: string): boolean {
  const isLinked = basename(dirname(canonical(command))) === "basedpyright";
  return isLinked || !!readForSearch(command, SHIM_BYTES)?.toString().replaceAll("\\", "/").includes("/basedpyright/");
}

function programOf(request: LaunchRequest, environment: PythonEnvironment, isBased: boolean, isForBased: boolean) {
  const { config } = request;
  const inNode = (script: string) => ({ command: nodeProgram(request), args: [script, ...config.args] });
  if (config.customCommand) return request.asConfigured();
  // PyPI's packages hold the server beside a script, which may download Node or another version.
  if (isBased) {
    const own = isForBased ? installedFile(environment, "basedpyright", SCRIPT) : undefined;
    return inNode(own ?? join(bundled("basedpyright"), SCRIPT));
  }
  const own = installedFile(environment, "pyright", "dist", SCRIPT);
  return own ? inNode(own) : request.asConfigured();
}

export function launchPyright(request: LaunchRequest, isBased: boolean): Launch | Unavailable {
  const { config, lookup } = request;
  const root = rootOf(request);
  const own = readPyrightConfig(root);
  const environment = findEnvironment(request, root);
  const { python, prefix } = environment;
  const program = programOf(request, environment, isBased, !!own.isBased);
  if ("missing" in program) return program;
  const configFilePath = isBased ? standardConfigFile(root, own, lookup) : undefined;
  const analysis = layered(
    { typeCheckingMode: "standard", autoSearchPaths: true, baselineMode: "discard", configFilePath },
    (config.settings?.python as { analysis?: Record<string, unknown> } | undefined)?.analysis,
    (config.settings?.basedpyright as { analysis?: Record<string, unknown> } | undefined)?.analysis,
    // Unopened files come back clean in any other mode, and only its log tells when it is ready and what it has read.
    { diagnosticMode: "workspace", logLevel: "Trace" },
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
    toolchain: { python, prefix },
    programs: python ? [python] : [],
  };
}

/** A larger young heap halves the time that it spends collecting garbage. It would double a small project's memory. */
export function argumentsOf({ config, launch: { args }, files, root }: Service): string[] {
  const isInNode = !config.customCommand && args[0]?.endsWith(SCRIPT);
  const isLarge = files.filter((path) => isInside(root, path)).length >= LARGE_PROJECT_FILES;
  return isInNode && isLarge ? ["--max-semi-space-size=64", ...args] : args;
}
