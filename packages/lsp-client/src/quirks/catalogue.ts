import { astro } from "./astro.ts";
import { bash } from "./bash.ts";
import { biome } from "./biome.ts";
import { deno } from "./deno.ts";
import { eslint } from "./eslint.ts";
import { jdtls } from "./jdtls.ts";
import { json } from "./json.ts";
import { lua } from "./lua.ts";
import type { Quirk } from "./quirk.ts";
import { ruff } from "./ruff.ts";
import { svelte } from "./svelte.ts";
import { swiftlint } from "./swiftlint.ts";
import { vueLanguageServer, vueTypescript } from "./vue.ts";

/** The quirks of servers beyond the core languages, by server name. */
export const CATALOGUE_QUIRKS: Record<string, Quirk> = {
  astro,
  bashls: bash,
  biome,
  denols: deno,
  eslint,
  jdtls,
  "lua-language-server": lua,
  ruff,
  svelte,
  swiftlint,
  "vscode-json-language-server": json,
  "vue-language-server": vueLanguageServer,
  "vue-typescript": vueTypescript,
};
