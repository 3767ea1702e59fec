import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { dirname, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { type Environment, homeFolder } from "../../../lsp-client/src/light.ts";
import type { Address } from "./address.ts";
import { READY } from "./protocol.ts";

const START_MS = 15_000;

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

/** Only what all of its callers have in common, so that the first one's variables reach nobody else. */
function ownEnvironment(env: Environment): Environment {
  const { XDG_CONFIG_HOME, XDG_STATE_HOME, XDG_CACHE_HOME } = env;
  // Inside a host that was compiled with Bun or Electron, `execPath` is that host unless told otherwise.
  const asRuntime = { BUN_BE_BUN: "1", ELECTRON_RUN_AS_NODE: "1" };
  return { HOME: homeFolder(env), XDG_CONFIG_HOME, XDG_STATE_HOME, XDG_CACHE_HOME, ...asRuntime };
}
