import { existsSync } from "node:fs";
import { join } from "node:path";
import { ENVIRONMENT_BIN, untrustedReason } from "#lsp-client/config/executables.ts";
import type { Withheld } from "#lsp-client/config/own-code.ts";
import { VIRTUAL_ENVIRONMENTS } from "#lsp-client/config/tracked.ts";
import type { Lookup } from "#lsp-client/config/types.ts";
import { ancestors, entriesOf, isInside } from "#lsp-client/files/paths.ts";
import type { LaunchRequest } from "#lsp-client/servers/launch.ts";
import { conda, MANAGERS, type Manager, pyenv, Search, uv } from "./managers.ts";

const isWindows = process.platform === "win32";
const INTERPRETERS = isWindows ? [join("Scripts", "python.exe"), "python.exe"] : [join("bin", "python")];

export interface PythonEnvironment {
  python: string | undefined;
  /** Its folder. Undefined where the interpreter is merely the one on PATH. */
  prefix?: string;
  /** Whether a tool keeps it under a name made from the project's path, so that the user surely made it for this one. */
  isMadeByTool?: boolean;
}

export function interpreterIn(prefix: string): string | undefined {
  return INTERPRETERS.map((name) => join(prefix, name)).find(existsSync);
}

export function sitePackagesOf(prefix: string | undefined): string[] {
  if (!prefix) return [];
  const libraries = isWindows ? ["Lib"] : entriesOf(join(prefix, "lib")).map(({ name }) => join("lib", name));
  return libraries.map((library) => join(prefix, library, "site-packages")).filter(existsSync);
}

/** A file of an installed package, by its path in site-packages. */
export function installedFile({ prefix }: Pick<PythonEnvironment, "prefix">, ...path: string[]): string | undefined {
  return sitePackagesOf(prefix)
    .map((folder) => join(folder, ...path))
    .find(existsSync);
}

export function installedProgram({ prefix }: PythonEnvironment, name: string): string | undefined {
  const path = prefix && join(prefix, ENVIRONMENT_BIN, isWindows ? `${name}.exe` : name);
  return path && existsSync(path) ? path : undefined;
}

/** The folders whose configuration may govern a project, nearest first. One with its own environment is the last. */
export function governingFolders({ projectRoot, workspaceRoot }: Lookup): string[] {
  const folders = [...ancestors(projectRoot, workspaceRoot)];
  const last = folders.findIndex((folder) => VIRTUAL_ENVIRONMENTS.some((name) => interpreterIn(join(folder, name))));
  return last < 0 ? folders : folders.slice(0, last + 1);
}

/** In the project, then the activated one, then the one that a tool keeps for it, then the user's usual Python. */
export function findEnvironment(request: LaunchRequest, root: string): PythonEnvironment {
  const { env, workspaceRoot } = request.lookup;
  const searches = [...ancestors(root, workspaceRoot)].map((folder) => new Search(request, folder));
  const by = (managers: Manager[]) => searches.flatMap((search) => managers.flatMap((manager) => manager(search)));
  const inProject: Manager = ({ folder }) => VIRTUAL_ENVIRONMENTS.map((name) => join(folder, name));
  // Most users of conda have its base environment active all the time.
  const isBase = env.CONDA_DEFAULT_ENV === "base";
  const ofTools = () => firstUsable(request, by(MANAGERS));
  const found =
    firstUsable(request, by([uv, inProject])) ??
    firstUsable(request, [env.VIRTUAL_ENV, isBase ? undefined : env.CONDA_PREFIX]) ??
    ofTools() ??
    firstUsable(request, [...by([conda]), ...by([pyenv]), env.CONDA_PREFIX]);
  if (!found) return { python: request.find("python3") ?? request.find("python") };
  return { ...found, isMadeByTool: !isInside(workspaceRoot, found.prefix) && found.prefix === ofTools()?.prefix };
}

/** Why a checker may not yet run what these configuration files name. Making the project's environment is consent. */
export function withheldCode(
  { ownCode, lookup }: LaunchRequest,
  environment: PythonEnvironment,
  files: string[],
): Withheld | undefined {
  const build = {
    evidence: [`{${VIRTUAL_ENVIRONMENTS.join()}}/{pyvenv.cfg,conda-meta}`],
    action: "creates its environment",
    isDoneElsewhere: () => !!environment.isMadeByTool,
  };
  return ownCode.withheld(files, build, lookup.projectRoot);
}

function firstUsable({ lookup, notices, watch }: LaunchRequest, prefixes: (string | undefined)[]) {
  for (const prefix of prefixes) {
    if (!prefix) continue;
    for (const name of INTERPRETERS) watch(join(prefix, name));
    const python = interpreterIn(prefix);
    if (!python) continue;
    const reason = untrustedReason(python, lookup);
    if (reason) {
      if (!notices.includes(reason)) notices.push(reason);
      continue;
    }
    // A checker may be installed into it later.
    watch(join(prefix, ENVIRONMENT_BIN));
    return { python, prefix };
  }
  return undefined;
}
