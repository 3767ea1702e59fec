import { astro } from "./astro.ts";
import { biome } from "./biome.ts";
import { deno } from "./deno.ts";
import { eslint } from "./eslint.ts";
import { jdtls } from "./jdtls.ts";
import type { Quirk } from "./quirk.ts";
import { ruff } from "./ruff.ts";
import { svelte } from "./svelte.ts";
import { swiftlint } from "./swiftlint.ts";
import { vueLanguageServer, vueTypescript } from "./vue.ts";

/** The quirks of servers beyond the core languages, by server name. */
export const CATALOGUE_QUIRKS: Record<string, Quirk> = {
  astro,
  biome,
  denols: deno,
  eslint,
  jdtls,
  ruff,
  svelte,
  swiftlint,
  "vue-language-server": vueLanguageServer,
  "vue-typescript": vueTypescript,
};
