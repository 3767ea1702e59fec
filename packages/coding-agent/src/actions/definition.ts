import { type Action, EXAMPLE_PLACE } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import { renderLocations } from "../render/locations.ts";
import { jump } from "./navigation.ts";

export const definition: Action<Locations> = {
  name: "definition",
  summary: "Where a symbol is defined",
  examples: [EXAMPLE_PLACE, "--symbol Cart.total"],
  takes: ["file", "line", "symbol"],
  run: jump("definition", "definition"),
  render: renderLocations,
};
