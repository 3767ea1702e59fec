import type { Call } from "#lsp-client/call.ts";
import { type Findings, mergeFindings } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Checker, CheckRequest } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { canPull, pullOpened } from "./pull.ts";
import { QuietPushes } from "./quiet-pushes.ts";

/** Gets the diagnostics of source files from a process that is ready, and that has been shown the overlay. */
export type Diagnose = (client: Client, call: Call, paths: string[], request: CheckRequest) => Promise<Findings>;

/** A checker's `check` that asks the running server. */
export function onServer(server: Server, diagnose: Diagnose): Checker["check"] {
  return async (call, paths, request) => {
    const sources = paths.filter((path) => server.handles(path));
    if (sources.length === 0) return mergeFindings([]);
    const client = await server.client(call);
    if (sources.length > 1) call.progress(`Checking ${sources.length} files with ${server.name}`);
    const ask = () => diagnose(client, call, sources, request);
    return request.overlay?.size ? client.withOverlay(call, request.overlay, ask, { linger: true }) : ask();
  };
}

/** For a server of which nothing more is known: a pull where it offers one, else its last push. */
export function byTheProtocol(server: Server): Checker {
  const pushes = new WeakMap<Client, QuietPushes>();
  const diagnose: Diagnose = async (client, call, paths, { overlay }) => {
    const own = pushes.get(client) ?? new QuietPushes(client);
    pushes.set(client, own);
    const pulled = paths.filter((path) => canPull(client, path));
    const pushed = paths.filter((path) => !canPull(client, path));
    return mergeFindings([await pullOpened(client, call, pulled), await own.check(call, pushed, overlay)]);
  };
  return { check: onServer(server, diagnose) };
}
