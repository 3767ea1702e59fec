import { serversFor } from "#analysis/queries/navigator.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { Route } from "#lsp-client/servers/router.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Answer, Context } from "../answer.ts";
import type { ServerDetail } from "../result.ts";
import { namedFile } from "../target/files.ts";

function hasFile({ params }: Context): boolean {
  return params.file !== undefined && params.file !== "*";
}

function routesOf(context: Context): Route[] {
  const { router } = context.call;
  const path = hasFile(context) ? namedFile(context).path : undefined;
  return router.current(context.call, () => (path ? router.checkers(path) : [...router.census().keys()]));
}

function describe(server: Server): ServerDetail {
  return {
    name: server.name,
    root: server.root,
    ...server.state,
    ...(server.running?.pid && { pid: server.running.pid }),
  };
}

/** The servers that the workspace's files need, and any other that runs. */
function overview(context: Context, heading: string): Answer {
  const { call, workspace } = context;
  for (const { message } of call.router.config.notices) call.notes.add(message);
  const routes = routesOf(context);
  const running = hasFile(context) ? [] : workspace.servers.filter((server) => server.state.state !== "not started");
  const installed = [...new Set([...routes.flatMap(({ server }) => server ?? []), ...running])].map(describe);
  const missing = routes.flatMap(({ config, projectRoot, missing }): ServerDetail[] =>
    missing ? [{ name: config.name, root: projectRoot, state: "not installed", reason: missing }] : [],
  );
  const servers = [...installed, ...uniqueBy(missing, ({ name }) => name)];
  return {
    kind: "servers",
    servers,
    heading: call.router.config.enabled ? heading : "Language servers are turned off by `enabled: false`.",
  };
}

export async function status(context: Context): Promise<Answer> {
  const { workspace, caller } = context;
  await workspace.sync();
  return overview(
    context,
    `Running ${caller.runtime ?? "in-process"}. Changes on disk are found by ${workspace.disk.method}.`,
  );
}

export async function capabilities(context: Context): Promise<Answer> {
  const { call } = context;
  const chosen = hasFile(context)
    ? serversFor(call, namedFile(context).path, { linters: true })
    : [...new Set(routesOf(context).flatMap(({ server }) => (server && !server.quirk.hasNoServer ? server : [])))];
  const servers = await Promise.all(
    chosen.map(async (server): Promise<ServerDetail> => {
      try {
        const { capabilities } = await server.client(call);
        return { ...describe(server), methods: capabilities.methods, capabilities: capabilities.declared };
      } catch (error) {
        if (chosen.length === 1 || !isFailure(error, "crashed", "server", "loading", "unsupported")) throw error;
        call.gaps.add(error.message);
        return describe(server);
      }
    }),
  );
  return { kind: "servers", servers, heading: "" };
}

export async function reload(context: Context): Promise<Answer> {
  const { call, workspace } = context;
  await workspace.sync();
  const path = hasFile(context) ? namedFile(context).path : undefined;
  const wereRunning = new Set(
    workspace.servers
      .filter((server) => server.state.state !== "not started")
      .map(({ name, root }) => `${name}:${root}`),
  );
  call.router.refresh({ force: true });
  const stopped = path ? serversFor(call, path, { linters: true }) : workspace.servers;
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
      call.gaps.add(error.message);
    });
  await Promise.all([...new Set(wanted)].map(start));
  return overview(context, path ? "Restarted." : "Reloaded the configuration and restarted the servers.");
}
