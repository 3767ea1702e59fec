import type { Quirk } from "#lsp-client/servers/adapter.ts";
import { bash } from "./bash/bashls.ts";
import { jdtls } from "./java/jdtls.ts";
import { json } from "./json/json-server.ts";
import { lua } from "./lua/lua-language-server.ts";
import { ruff } from "./python/ruff.ts";
import { biome } from "./tools/biome.ts";
import { swiftlint } from "./tools/swiftlint.ts";
import { deno } from "./typescript/deno.ts";
import { eslint } from "./typescript/eslint.ts";
import { astro } from "./web/astro.ts";
import { svelte } from "./web/svelte.ts";
import { vueLanguageServer, vueTypescript } from "./web/vue.ts";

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
