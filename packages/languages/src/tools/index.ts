import type { Language } from "#analysis/language.ts";
import { biome } from "./biome.ts";
import { swiftlint } from "./swiftlint.ts";

/** Command-line linters, which may serve several languages. */
export const tools: Language = {
  name: "Tools",
  fileTypes: [],
  adapters: () => [biome, swiftlint],
};
