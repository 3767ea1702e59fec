import { implementationsOf } from "#analysis/occurrences/implementations.ts";
import type { Action } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import { renderLocations } from "../render/locations.ts";
import { search } from "./navigation.ts";

export const implementation: Action<Locations> = {
  name: "implementation",
  summary: "What implements an interface or method",
  examples: ["--symbol Discount"],
  takes: ["file", "line", "symbol"],
  run: search(implementationsOf, "implementation"),
  render: renderLocations,
};
