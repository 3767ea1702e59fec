import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { delimiter, dirname, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { homeFolder } from "#lsp-client/config/folders.ts";
import { GIT_SETTINGS_VARIABLES } from "#lsp-client/config/repository.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import type { Address } from "./address.ts";
import { READY } from "./protocol.ts";

const START_MS = 15_000;
/** On Windows, any user could make these folders. */
const SYSTEM_PROGRAMS = process.platform === "win32" ? [] : ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"];

/** Starts a daemon, and resolves once it or a rival holds the address. */
export async function launch(root: string, address: Address, env: Environment): Promise<void> {
  const program = fileURLToPath(new URL(`daemon${extname(import.meta.url)}`, import.meta.url));
  const log = openSync(address.log, "a", 0o600);
  const child = spawn(process.execPath, [program, root, address.socket], {
    cwd: dirname(address.log),
    env: ownEnvironment(env),
    stdio: ["ignore", "pipe", log],
    detached: true,
    windowsHide: true,
  });
  closeSync(log);
  child.unref();
  const deadline = setTimeout(() => child.kill("SIGKILL"), START_MS);
  try {
    await once(child, "spawn");
    const report = await new Promise<string>((resolve) => {
      child.stdout?.once("data", (data) => resolve(String(data).trim())).once("close", () => resolve(""));
    });
    if (report !== READY) throw new Error(report || `it ended before it was ready (see ${address.log})`);
  } finally {
    clearTimeout(deadline);
    child.stdout?.destroy();
  }
}

/** Nothing of the first caller's that could alter a later one's answers. */
function ownEnvironment(env: Environment): Environment {
  // These are part of the address, so every caller has the same.
  const agreed = ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", ...GIT_SETTINGS_VARIABLES];
  // Inside a host that was compiled with Bun or Electron, `execPath` is that host unless told otherwise.
  const asRuntime = { BUN_BE_BUN: "1", ELECTRON_RUN_AS_NODE: "1" };
  // Serves only to find git, and the system's comes first. Servers are found and run by their caller's PATH.
  const PATH = [...SYSTEM_PROGRAMS, env.PATH].filter(Boolean).join(delimiter);
  return { HOME: homeFolder(env), PATH, ...Object.fromEntries(agreed.map((name) => [name, env[name]])), ...asRuntime };
}
