import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder, configFolder, folderKey, homeFolder, stateFolder } from "#lsp-client/config/folders.ts";
import { GIT_SETTINGS_VARIABLES } from "#lsp-client/config/repository.ts";
import type { Environment } from "#lsp-client/config/types.ts";

/** macOS allows 103 bytes, and claiming an address adds a suffix of up to 8. */
const MAX_SOCKET_PATH = 95;

export interface Address {
  /** A Unix socket or a named pipe. */
  socket: string;
  /** Receives what a daemon prints when it crashes. */
  log: string;
}

/**
 * Callers share a daemon when they agree on the workspace and on where configuration, trust, the journal and
 * git's settings live, and on what a process inherits and cannot pass on. The rest of their environment travels with each call.
 */
export function addressOf(root: string, env: Environment): Address {
  const folders = [root, homeFolder(env), configFolder(env), stateFolder(env), cacheFolder(env)];
  const key = folderKey([...folders, ...GIT_SETTINGS_VARIABLES.map((name) => env[name]), ...confinement()].join("\0"));
  const uid = process.getuid?.();
  if (uid === undefined) {
    mkdirSync(stateFolder(env), { recursive: true });
    return { socket: `\\\\.\\pipe\\sextant-${key}`, log: join(stateFolder(env), "daemon.log") };
  }
  const folder = socketFolder(env, uid, key);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid || stats.mode & 0o077) {
    throw new Error(`${folder} is not a folder that only you can reach. Remove it, or set XDG_RUNTIME_DIR.`);
  }
  return { socket: join(folder, key), log: join(folder, "daemon.log") };
}

/**
 * A daemon writes with the umask of whoever started it, and inside that one's sandbox. On Linux a sandbox shows as a view
 * of the disk of its own, or as a process that can gain no privileges.
 */
function confinement(): string[] {
  if (process.platform === "win32") return [];
  if (!existsSync("/proc/self/ns/mnt")) return [String(process.umask())];
  const status = readFileSync("/proc/self/status", "latin1");
  return [readlinkSync("/proc/self/ns/mnt"), ...(status.match(/^(Umask|NoNewPrivs):.*/gm) ?? [])];
}

/** Some hosts pass on only HOME and PATH, so the defaults are what a login would set, and TMPDIR has no say. */
function socketFolder(env: Environment, uid: number, key: string): string {
  const runtime = env.XDG_RUNTIME_DIR || `/run/user/${uid}`;
  const folder = join(runtime, "sextant");
  const isUsable = existsSync(runtime) && Buffer.byteLength(join(folder, key)) <= MAX_SOCKET_PATH;
  return isUsable ? folder : `/tmp/sextant-${uid}`;
}
