import { once } from "node:events";
import { chmodSync, linkSync, renameSync, rmSync } from "node:fs";
import { createConnection, type Server, type Socket } from "node:net";
import { codeOf } from "#lsp-client/errors.ts";

/** Undefined where nothing listens. */
export async function dial(path: string): Promise<Socket | undefined> {
  const socket = createConnection(path);
  try {
    await once(socket, "connect");
    return socket;
  } catch (error) {
    if (["ENOENT", "ECONNREFUSED", "ENOTSOCK"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** Makes `server` the one listener at `path`. False when another process is, or is about to be. */
export async function claim(server: Server, path: string): Promise<boolean> {
  if (process.platform === "win32") {
    // A named pipe has one owner and goes away with it.
    return once(server.listen(path), "listening").then(
      () => true,
      (error) => (codeOf(error) === "EADDRINUSE" ? false : Promise.reject(error)),
    );
  }
  // Listening comes first and the name second, so a socket that refuses is always a dead one.
  const own = `${path}.${process.pid.toString(36)}`;
  rmSync(own, { force: true });
  await once(server.listen(own), "listening");
  try {
    chmodSync(own, 0o600);
    return await takeName(own, path);
  } finally {
    rmSync(own, { force: true });
  }
}

async function takeName(own: string, name: string): Promise<boolean> {
  try {
    linkSync(own, name);
    return true;
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  if (await answers(name)) return false;
  // Only the holder of the lock may replace a dead socket. The lock is a socket too, so it cannot go stale unseen.
  const lock = `${name}~`;
  if (!(await takeName(own, lock))) return false;
  if (await answers(name)) {
    rmSync(lock);
    return false;
  }
  renameSync(lock, name);
  return true;
}

async function answers(path: string): Promise<boolean> {
  const socket = await dial(path);
  socket?.destroy();
  return socket !== undefined;
}
