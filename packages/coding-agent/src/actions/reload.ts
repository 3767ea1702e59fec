import { restartServers } from "#analysis/queries/servers.ts";
import type { Action, Context } from "../action.ts";
import type { Servers } from "../render/servers.ts";
import { renderServers } from "../render/servers.ts";
import { optionalFile } from "../target/files.ts";
import { overview } from "./servers.ts";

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
  await context.workspace.sync();
  const path = optionalFile(context);
  await restartServers(context, path);
  return overview(context, path ? "Restarted." : "Reloaded the configuration and restarted the servers.");
}
