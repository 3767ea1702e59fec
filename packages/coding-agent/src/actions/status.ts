import type { Action, Context } from "../action.ts";
import type { Servers } from "../render/servers.ts";
import { renderServers } from "../render/servers.ts";
import { overview } from "./servers.ts";

export const status: Action<Servers> = {
  name: "status",
  summary: "Each server's state, and why",
  examples: [""],
  takes: ["file"],
  runsOnce: true,
  run,
  render: renderServers,
};

async function run(context: Context): Promise<Servers> {
  const { workspace, caller } = context;
  await workspace.sync();
  return overview(
    context,
    `Running ${caller.runtime ?? "in-process"}. Changes on disk are found by ${workspace.disk.method}.`,
  );
}
