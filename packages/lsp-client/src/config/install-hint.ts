import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { pathOf } from "./executables.ts";
import type { Environment } from "./types.ts";

export type PackageManager = "npm" | "pip" | "go" | "cargo";

/** How each installs a package, in order of preference. `only` names the one platform on which the program is it. */
const SYSTEM_MANAGERS = {
  "apt-get": { command: "sudo apt-get install ", only: "linux" },
  dnf: { command: "sudo dnf install ", only: "linux" },
  pacman: { command: "sudo pacman -S ", only: "linux" },
  zypper: { command: "sudo zypper install ", only: "linux" },
  apk: { command: "sudo apk add ", only: "linux" },
  winget: { command: "winget install ", only: "win32" },
  scoop: { command: "scoop install ", only: "win32" },
  brew: { command: "brew install " },
  nix: { command: "nix profile install nixpkgs#" },
  conda: { command: "conda install -c conda-forge " },
  micromamba: { command: "micromamba install -c conda-forge ", packagesOf: "conda" },
} satisfies Record<string, { command: string; only?: string; packagesOf?: string }>;

type SystemManager = keyof typeof SYSTEM_MANAGERS;

export type Installation =
  /** Goes into Sextant's cache. */
  | { manager: PackageManager; args: string[] }
  /** Belongs to a toolchain, whose own installer this runs. */
  | { toolchain: string[] }
  /** For the user to install: its package in each manager that has one, or else a command for each `process.platform`. */
  | { packages: Partial<Record<SystemManager, string>>; manual?: Record<string, string> };

export interface System {
  platform: string;
  isRoot: boolean;
  has(program: string): boolean;
}

/** Looks each program up once, and only when it is asked for. */
export function systemOf(env: Environment): System {
  const { platform } = process;
  const folders = pathOf(env).filter((folder) => isAbsolute(folder));
  const extensions = platform === "win32" ? [".exe", ".cmd", ".bat"] : [""];
  const known = new Map<string, boolean>();
  const isOnPath = (program: string) =>
    folders.some((folder) => extensions.some((extension) => existsSync(join(folder, program + extension))));
  const has = (program: string) => {
    const isFound = known.get(program) ?? isOnPath(program);
    known.set(program, isFound);
    return isFound;
  };
  return { platform, isRoot: process.getuid?.() === 0, has };
}

/** The command that installs a server on this system, if one is known. */
export function installCommand(name: string, install: Installation, system: System): string | undefined {
  if ("manager" in install) return `sextant install ${name}`;
  if ("toolchain" in install) return install.toolchain.join(" ");
  for (const [program, manager] of Object.entries(SYSTEM_MANAGERS)) {
    const wanted = install.packages[("packagesOf" in manager ? manager.packagesOf : program) as SystemManager];
    if (!wanted || ("only" in manager && manager.only !== system.platform) || !system.has(program)) continue;
    return (system.isRoot ? manager.command.replace("sudo ", "") : manager.command) + wanted;
  }
  return install.manual?.[system.platform];
}
