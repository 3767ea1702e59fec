import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { untrustedReason } from "#lsp-client/config/executables.ts";
import { folderKey } from "#lsp-client/config/folders.ts";
import { workspaceCache } from "#lsp-client/config/workspace-cache.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { type Launch, type LaunchRequest, notStarted, type Unavailable } from "#lsp-client/servers/launch.ts";
import { findEnvironment, governingFolders, installedFile, interpreterIn, withheldCode } from "../environment/find.ts";
import { dataOf, iniOf, textOf, valueAt } from "../environment/settings.ts";
import serverSource from "./server.py" with { type: "text" };

/** In mypy's order of preference. */
export const MYPY_FILES = ["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"];

function settingsIn(path: string): unknown {
  if (path.endsWith(".toml")) return textOf(path).includes("mypy") ? valueAt(dataOf(path), "tool", "mypy") : undefined;
  const { DEFAULT, mypy } = iniOf(path);
  return mypy || (basename(path) !== "setup.cfg" && existsSync(path)) ? { ...DEFAULT, ...mypy } : undefined;
}

export function mypyConfigIn(folder: string): string | undefined {
  return MYPY_FILES.map((name) => join(folder, name)).find(settingsIn);
}

export function mypyConfigOf({ lookup }: LaunchRequest): string | undefined {
  return governingFolders(lookup).map(mypyConfigIn).find(Boolean);
}

/** The Python that a `mypy` on PATH runs in. Undefined for a version manager's shim, which may lead nowhere. */
function interpreterOf(program: string): string | undefined {
  const script = canonical(program);
  const prefix = dirname(dirname(script));
  if (installedFile({ prefix }, "mypy")) return interpreterIn(prefix);
  // On Windows the line is inside the launcher.
  const named = /#!"?(.*?python[\d.]*(?:\.exe)?)"?\r?$/m.exec(readForSearch(script)?.toString("latin1") ?? "")?.[1];
  return named && isAbsolute(named) && existsSync(named) ? named : undefined;
}

/** Python puts a script's folder first on its path, so the script has one to itself. */
function serverScript(cache: string): string {
  const path = join(cache, createHash("sha256").update(serverSource).digest("hex").slice(0, 16), "server.py");
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, serverSource);
    renameSync(`${path}.${process.pid}`, path);
  }
  return path;
}

export function launchMypy(request: LaunchRequest): Launch | Unavailable | undefined {
  const { config, lookup, find } = request;
  const configFile = mypyConfigOf(request);
  if (!configFile) return undefined;
  const root = dirname(configFile);
  const environment = findEnvironment(request, root);
  const { python, prefix } = environment;
  const isInstalledThere = !config.customCommand && installedFile(environment, "mypy");
  const program = isInstalledThere ? undefined : find(config.command);
  const command = isInstalledThere ? python : program && interpreterOf(program);
  if (!command || untrustedReason(command, lookup))
    return { missing: `mypy is not installed. Install it in the project's environment.` };
  const hasPlugins = valueAt(settingsIn(configFile), "plugins") !== undefined;
  const withheld = hasPlugins ? withheldCode(request, environment, [configFile]) : undefined;
  if (withheld) return notStarted(config.name, withheld);
  const cache = join(workspaceCache(lookup), "mypy");
  return {
    command,
    args: [
      serverScript(cache),
      join(cache, folderKey(`${root}\0${command}\0${python}`)),
      hasPlugins ? "plugins" : "no-plugins",
      ...["--config-file", configFile],
      // Without it, the configuration could name any program for mypy to run.
      ...["--python-executable", python ?? command],
      ...config.args,
    ],
    root,
    env: config.env,
    toolchain: { python, prefix },
    programs: python ? [python] : [],
  };
}
