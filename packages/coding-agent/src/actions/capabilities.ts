import { serverCapabilities } from "#analysis/queries/servers.ts";
import type { Action, Context } from "../action.ts";
import type { Servers } from "../render/servers.ts";
import { renderServers } from "../render/servers.ts";
import { optionalFile } from "../target/files.ts";

export const capabilities: Action<Servers> = {
  name: "capabilities",
  summary: "What a file's server, or every server, supports",
  examples: ["src/cart.ts"],
  takes: ["file"],
  run,
  render: renderServers,
};

async function run(context: Context): Promise<Servers> {
  return { servers: await serverCapabilities(context, optionalFile(context)), heading: "" };
}
