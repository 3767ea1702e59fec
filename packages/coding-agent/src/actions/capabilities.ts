import { serversFor } from "#analysis/queries/navigator.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { Action, Context } from "../action.ts";
import type { Servers } from "../render/servers.ts";
import { renderServers } from "../render/servers.ts";
import type { ServerDetail } from "../result.ts";
import { namedFile } from "../target/files.ts";
import { describe, hasFile, routesOf } from "./servers.ts";

export const capabilities: Action<Servers> = {
  name: "capabilities",
  summary: "What a file's server, or every server, supports",
  examples: ["src/cart.ts"],
  takes: ["file"],
  run,
  render: renderServers,
};

async function run(context: Context): Promise<Servers> {
  const { call } = context;
  const chosen = hasFile(context)
    ? serversFor(context, namedFile(context).path, { linters: true })
    : [...new Set(routesOf(context).flatMap(({ server }) => server ?? []))];
  const servers = await Promise.all(
    chosen.map(async (server): Promise<ServerDetail> => {
      try {
        const { capabilities } = await server.client(call);
        return { ...describe(server), methods: capabilities.methods, capabilities: capabilities.declared };
      } catch (error) {
        if (chosen.length === 1 || !isFailure(error, "crashed", "server", "loading", "unsupported")) throw error;
        call.gaps.add({ kind: "server", cause: error.message });
        return describe(server);
      }
    }),
  );
  return { servers, heading: "" };
}
