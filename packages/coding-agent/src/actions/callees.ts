import { calleesOf } from "#analysis/queries/calls.ts";
import type { Action, Context } from "../action.ts";
import { invalid } from "../params.ts";
import type { Locations } from "../render/locations.ts";
import { renderLocations } from "../render/locations.ts";
import { resolveTarget } from "../target/target.ts";
import { withLines } from "./located.ts";

export const callees: Action<Locations> = {
  name: "callees",
  summary: "What a function calls",
  examples: ["--symbol Cart.total"],
  takes: ["file", "line", "symbol"],
  run,
  render: renderLocations,
};

async function run(context: Context): Promise<Locations> {
  const target = await resolveTarget(context);
  const sites = await calleesOf(context, target);
  if (!sites) throw invalid(`${target.name} is not a function or a method, so it calls nothing. Name one that is.`);
  return { noun: "outgoing call", subject: target.name, locations: withLines(context, sites) };
}
