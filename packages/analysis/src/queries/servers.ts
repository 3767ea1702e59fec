import { uniqueBy } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { Route } from "#lsp-client/servers/router.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { visitEach } from "../visit.ts";
import type { Scope } from "../workspace.ts";
import { serversFor } from "./navigator.ts";

export interface ServerReport {
  name: string;
  root: string;
  state: Service["state"]["state"] | "not installed";
  reason?: string;
  pid?: number;
  /** The methods that it supports, and its capabilities as it declared them. */
  methods?: string[];
  capabilities?: object;
}

function routesOf({ router, call }: Scope, path: string | undefined): Route[] {
  const ofWorkspace = () => [...router.census().keys(), ...router.checkerCensus().keys()];
  return router.current(call, () => [
    ...new Set(path ? [...router.routes(path), ...router.checkers(path)] : ofWorkspace()),
  ]);
}

function reportOf({ name, root, state }: Service): ServerReport {
  return { name, root, ...state };
}

/** The servers of a file. Without one, those that the workspace's files need and any other that runs. */
export function serverStates(scope: Scope, path: string | undefined): ServerReport[] {
  const routes = routesOf(scope, path);
  const running = path ? [] : scope.workspace.servers.filter((server) => server.state.state !== "not started");
  const installed = [...new Set([...routes.flatMap(({ service }) => service ?? []), ...running])].map(reportOf);
  const missing = routes.flatMap(({ config, projectRoot, missing }): ServerReport[] =>
    missing ? [{ name: config.name, root: projectRoot, state: "not installed", reason: missing }] : [],
  );
  return [...installed, ...uniqueBy(missing, ({ name }) => name)];
}

/** With `isOptional`, a server that does not start is a gap and gives no client. */
async function start({ call }: Scope, server: Server, isOptional: boolean) {
  try {
    return await server.client(call);
  } catch (error) {
    if (!isOptional || !isFailure(error, "crashed", "server", "loading", "unsupported")) throw error;
    call.gaps.add({ kind: "server", cause: error.message });
    return undefined;
  }
}

/** Starts the servers of a file, or of the workspace, to learn what they support. */
export function serverCapabilities(scope: Scope, path: string | undefined): Promise<ServerReport[]> {
  const chosen = path
    ? serversFor(scope, path, { linters: true })
    : [...new Set(routesOf(scope, path).flatMap(({ server }) => server ?? []))];
  return visitEach(scope, new Set(chosen).entries(), async (server) => {
    const { capabilities, settling } = (await start(scope, server, chosen.length > 1)) ?? {};
    await settling?.settle(scope.call, "project");
    return {
      ...reportOf(server),
      ...(capabilities && { methods: capabilities.methods, capabilities: capabilities.declared }),
    };
  });
}

/** Reads the configuration again, and restarts the servers of a file or all that ran. */
export async function restartServers(scope: Scope, path: string | undefined): Promise<void> {
  const { workspace, router } = scope;
  const keyOf = ({ name, root }: Service) => `${name}:${root}`;
  const wereRunning = new Set(workspace.servers.filter((server) => server.state.state !== "not started").map(keyOf));
  router.refresh({ force: true });
  const ofFile = (file: string) => [
    ...serversFor(scope, file, { linters: true }),
    ...router.checkers(file).flatMap(({ server }) => server ?? []),
  ];
  const stopped = path ? [...new Set(ofFile(path))] : workspace.servers;
  await Promise.all(stopped.map((server) => server.stop({ gracefully: !server.running?.traits.isSlowToShutDown })));
  for (const server of stopped) server.forgetFailures();
  const wanted = path
    ? stopped
    : routesOf(scope, path).flatMap(({ server }) => (server && wereRunning.has(keyOf(server)) ? server : []));
  await visitEach(scope, new Set(wanted).entries(), (server) => start(scope, server, !path));
}
