import { serverStates } from "#analysis/queries/servers.ts";
import type { Context } from "../action.ts";
import type { Servers } from "../render/servers.ts";
import { optionalFile } from "../target/files.ts";

/** The servers' states under a heading, with whatever in the configuration did not take effect. */
export function overview(context: Context, heading: string): Servers {
  const { notices, enabled } = context.router.config;
  for (const { message } of notices) context.call.notes.add(message);
  return {
    servers: serverStates(context, optionalFile(context)),
    heading: enabled ? heading : "Language servers are turned off by `enabled: false`.",
  };
}
