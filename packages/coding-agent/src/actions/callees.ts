import type { Callees } from "#analysis/occurrences/callees.ts";
import { calleesOf } from "#analysis/occurrences/callees.ts";
import type { Target } from "#analysis/queries/navigation.ts";
import type { Action, Context } from "../action.ts";
import { invalid } from "../params.ts";
import type { Locations } from "../render/locations.ts";
import { renderLocations } from "../render/locations.ts";
import { search } from "./navigation.ts";

export const callees: Action<Locations> = {
  name: "callees",
  summary: "What a function calls",
  examples: ["--symbol Cart.total"],
  takes: ["file", "line", "symbol"],
  run: search(find, "outgoing call"),
  render: renderLocations,
};

async function find(context: Context, target: Target): Promise<Callees> {
  const found = await calleesOf(context, target);
  if (!found) throw invalid(`${target.name} is not a function or a method, so it calls nothing. Name one that is.`);
  return found;
}
