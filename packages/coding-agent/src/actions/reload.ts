import { serversFor } from "#analysis/queries/navigator.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Action, Context } from "../action.ts";
import type { Servers } from "../render/servers.ts";
import { renderServers } from "../render/servers.ts";
import { namedFile } from "../target/files.ts";
import { hasFile, overview, routesOf } from "./servers.ts";

export const reload: Action<Servers> = {
  name: "reload",
  summary: "Restart a file's server, or all with a fresh configuration",
  examples: ["src/cart.ts", ""],
  takes: ["file"],
  runsOnce: true,
  run,
  render: renderServers,
};

async function run(context: Context): Promise<Servers> {
  const { call, workspace } = context;
  await workspace.sync();
  const path = hasFile(context) ? namedFile(context).path : undefined;
  const wereRunning = new Set(
    workspace.servers
      .filter((server) => server.state.state !== "not started")
      .map(({ name, root }) => `${name}:${root}`),
  );
  context.router.refresh({ force: true });
  const stopped = path ? serversFor(context, path, { linters: true }) : workspace.servers;
  await Promise.all(stopped.map((server) => server.stop()));
  for (const server of stopped) server.forgetFailures();
  const wanted = path
    ? stopped
    : routesOf(context).flatMap(({ server }) =>
        server && wereRunning.has(`${server.name}:${server.root}`) ? server : [],
      );
  const start = (server: Server) =>
    server.client(call).catch((error) => {
      if (path || !isFailure(error, "crashed", "server", "loading", "unsupported")) throw error;
      call.gaps.add({ kind: "server", cause: error.message });
    });
  await Promise.all([...new Set(wanted)].map(start));
  return overview(context, path ? "Restarted." : "Reloaded the configuration and restarted the servers.");
}
