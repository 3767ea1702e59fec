// The daemon's program. Its arguments are the workspace's root and the socket's path.
import { writeSync } from "node:fs";
import { createServer } from "node:net";
import { messageOf } from "#lsp-client/errors.ts";
import { READY } from "./protocol.ts";
import { Daemon } from "./server.ts";
import { claim } from "./socket.ts";

function report(outcome: string): void {
  try {
    writeSync(1, `${outcome}\n`);
  } catch {
    // The client that started it has gone; others may come.
  }
}

async function serve([program = "", root = "", socket = ""]: string[]): Promise<void> {
  const listener = createServer();
  const daemon = new Daemon({ root, socket, program, listener, env: { ...process.env } });
  const isFirst = await claim(listener, socket);
  report(READY);
  if (!isFirst) return;
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => daemon.interrupt());
  await daemon.run();
}

serve(process.argv.slice(1)).then(
  () => process.exit(0),
  (error) => {
    report(messageOf(error));
    throw error;
  },
);
