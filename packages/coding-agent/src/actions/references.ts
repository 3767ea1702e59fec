import { occurrences } from "#analysis/occurrences/occurrences.ts";
import { type Action, EXAMPLE_PLACE } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import { renderLocations } from "../render/locations.ts";
import { search } from "./navigation.ts";

export const references: Action<Locations> = {
  name: "references",
  summary: "Every use of a symbol",
  examples: ["--symbol Cart.total", EXAMPLE_PLACE, "src/cart.ts --line 12 --symbol 'total#2'"],
  takes: ["file", "line", "symbol"],
  run: search(occurrences, "reference"),
  render: renderLocations,
};
