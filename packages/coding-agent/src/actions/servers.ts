import { uniqueBy } from "#lsp-client/collections.ts";
import type { Route } from "#lsp-client/servers/router.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { Context } from "../action.ts";
import type { Servers } from "../render/servers.ts";
import type { ServerDetail } from "../result.ts";
import { namedFile } from "../target/files.ts";

export function hasFile({ params }: Context): boolean {
  return params.file !== undefined && params.file !== "*";
}

export function routesOf(context: Context): Route[] {
  const { router } = context;
  const path = hasFile(context) ? namedFile(context).path : undefined;
  return router.current(context.call, () => (path ? router.checkers(path) : [...router.census().keys()]));
}

export function describe(server: Service): ServerDetail {
  return {
    name: server.name,
    root: server.root,
    ...server.state,
  };
}

/** The servers that the workspace's files need, and any other that runs. */
export function overview(context: Context, heading: string): Servers {
  const { call, workspace } = context;
  for (const { message } of context.router.config.notices) call.notes.add(message);
  const routes = routesOf(context);
  const running = hasFile(context) ? [] : workspace.servers.filter((server) => server.state.state !== "not started");
  const installed = [...new Set([...routes.flatMap(({ service }) => service ?? []), ...running])].map(describe);
  const missing = routes.flatMap(({ config, projectRoot, missing }): ServerDetail[] =>
    missing ? [{ name: config.name, root: projectRoot, state: "not installed", reason: missing }] : [],
  );
  const servers = [...installed, ...uniqueBy(missing, ({ name }) => name)];
  return {
    servers,
    heading: context.router.config.enabled ? heading : "Language servers are turned off by `enabled: false`.",
  };
}
