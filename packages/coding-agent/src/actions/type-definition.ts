import { type Action, EXAMPLE_PLACE } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import { renderLocations } from "../render/locations.ts";
import { jump } from "./navigation.ts";

export const typeDefinition: Action<Locations> = {
  name: "type_definition",
  summary: "Where a symbol's type is defined",
  examples: [EXAMPLE_PLACE],
  takes: ["file", "line", "symbol"],
  run: jump("typeDefinition", "type definition"),
  render: renderLocations,
};
