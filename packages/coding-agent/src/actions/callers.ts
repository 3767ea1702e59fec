import { callersOf } from "#analysis/queries/calls.ts";
import type { Action, Context } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import { renderLocations } from "../render/locations.ts";
import { resolveTarget } from "../target/target.ts";
import { withLines } from "./located.ts";

export const callers: Action<Locations> = {
  name: "callers",
  summary: "What calls a function",
  examples: ["--symbol Cart.total"],
  takes: ["file", "line", "symbol"],
  run,
  render: renderLocations,
};

async function run(context: Context): Promise<Locations> {
  const target = await resolveTarget(context);
  const sites = await callersOf(context, target);
  return { noun: "call", subject: target.name, locations: withLines(context, sites) };
}
