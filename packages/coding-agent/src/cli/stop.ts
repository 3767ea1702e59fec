import { findWorkspaceRoot } from "#lsp-client/config/roots.ts";
import { addressOf } from "../daemon/address.ts";
import { Link, LinkLost } from "../daemon/link.ts";

/** Returns once the daemon has finished its calls and stopped its servers. */
export async function runStop(): Promise<number> {
  const root = findWorkspaceRoot(process.cwd(), process.env);
  const link = await Link.open(addressOf(root, process.env).socket);
  await link?.retire().catch((error) => {
    if (error instanceof LinkLost && error.kind !== "silent") return;
    throw new Error(`The daemon did not stop: ${error.message}. End the process that runs "daemon.js ${root}".`);
  });
  await link?.outlast();
  console.log(link ? `Stopped the daemon of ${root}.` : `No daemon is running for ${root}.`);
  return 0;
}
