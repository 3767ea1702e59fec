import { once } from "node:events";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import spawn from "cross-spawn";
import { closest } from "../closest.ts";
import { messageOf, SextantError } from "../errors.ts";
import { CATALOGUE } from "./catalogue.ts";
import { ENVIRONMENT_BIN, findExecutable } from "./executables.ts";
import { homeFolder } from "./folders.ts";
import { installCommand, type PackageManager, systemOf } from "./install-hint.ts";
import { installFolder } from "./locations.ts";
import type { Environment } from "./types.ts";

interface Step {
  command: string[];
  env?: Environment;
}

const PYTHON = process.platform === "win32" ? "python" : "python3";

const STEPS: Record<PackageManager, (folder: string, args: string[]) => Step[]> = {
  npm: (folder, args) => [{ command: ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", ...args] }],
  pip: (folder, args) => [
    { command: [PYTHON, "-m", "venv", folder] },
    { command: [join(folder, ENVIRONMENT_BIN, "python"), "-m", "pip", "install", ...args] },
  ],
  go: (folder, args) => [{ command: ["go", "install", ...args], env: { GOBIN: join(folder, "bin") } }],
  cargo: (folder, args) => [{ command: ["cargo", "install", "--root", folder, ...args] }],
};

/** Runs outside the project, whose `.npmrc` or `go.mod` could otherwise change what is installed. */
async function run(step: Step, cwd: string, env: Environment, onStep: (command: string) => void): Promise<void> {
  const [program = "", ...args] = step.command;
  const shown = step.command.join(" ");
  const folder = installFolder(program, env);
  const found = findExecutable(program, { projectRoot: folder, workspaceRoot: folder, env });
  if (found.status === "missing") {
    throw new SextantError("unsupported", `\`${shown}\` needs ${program}, which is not on PATH. Install it first.`);
  }
  onStep(shown);
  const child = spawn(found.path, args, { cwd, env: { ...env, ...step.env }, stdio: ["ignore", 2, 2] });
  const [code, signal] = await once(child, "close");
  if (code !== 0) throw new SextantError("server", `\`${shown}\` failed (${signal ?? `exit code ${code}`}).`);
}

/** Python environments hold their own path, so the work is done in place and the earlier version set aside. */
async function replaceFolder(folder: string, fill: () => Promise<void>): Promise<void> {
  const earlier = `${folder}.earlier`;
  // One that is already there was left by an interrupted run, and is the last that worked.
  if (existsSync(folder) && !existsSync(earlier)) renameSync(folder, earlier);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  try {
    await fill();
    rmSync(earlier, { recursive: true, force: true });
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    if (existsSync(earlier)) renameSync(earlier, folder);
    throw new SextantError("server", `${messageOf(error)} Nothing was installed.`, { cause: error });
  }
}

/** Installs a default server and returns its program's path. The installer's own progress goes to stderr. */
export async function installServer(
  name: string,
  env: Environment,
  onStep: (command: string) => void,
): Promise<string> {
  const entry = CATALOGUE.get(name) ?? [...CATALOGUE.values()].find((other) => other.command === name);
  if (!entry) {
    const near = closest(name, CATALOGUE.keys());
    const hint = near ? `Did you mean ${near}?` : `The servers are: ${[...CATALOGUE.keys()].join(", ")}.`;
    throw new SextantError("input", `No default server is named "${name}". ${hint}`);
  }
  const { install, command, homepage } = entry;
  if ("packages" in install) {
    const hint = installCommand(name, install, systemOf(env));
    const how = hint ? `Run \`${hint}\`, or see ${homepage}` : `See ${homepage}`;
    throw new SextantError("unsupported", `${name} has no package that installs into a user's cache. ${how}`);
  }
  const folder = installFolder(command, env);
  const cwd = "toolchain" in install ? homeFolder(env) : folder;
  const perform = async (steps: Step[]) => {
    for (const step of steps) await run(step, cwd, env, onStep);
  };
  if ("toolchain" in install) await perform([{ command: install.toolchain }]);
  else await replaceFolder(folder, () => perform(STEPS[install.manager](folder, install.args)));
  const found = findExecutable(command, { projectRoot: folder, workspaceRoot: folder, env });
  if (found.status === "found") return found.path;
  throw new SextantError("server", `The installer finished, but ${command} is not on PATH. Add its folder to PATH.`);
}
