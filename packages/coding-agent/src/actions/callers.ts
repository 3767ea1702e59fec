import { callersOf } from "#analysis/occurrences/callers.ts";
import type { Action } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import { renderLocations } from "../render/locations.ts";
import { search } from "./navigation.ts";

export const callers: Action<Locations> = {
  name: "callers",
  summary: "What calls a function",
  examples: ["--symbol Cart.total"],
  takes: ["file", "line", "symbol"],
  run: search(callersOf, "call"),
  render: renderLocations,
};
