import type { Language } from "#analysis/language.ts";
import { luaLanguageServer } from "./lua-language-server.ts";

export const lua: Language = {
  name: "Lua",
  fileTypes: [".lua"],
  adapters: () => [luaLanguageServer],
};
