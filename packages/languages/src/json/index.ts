import type { Language } from "#analysis/language.ts";
import { jsonLanguageServer } from "./json-server.ts";

export const json: Language = {
  name: "JSON",
  fileTypes: [".json", ".jsonc"],
  adapters: () => [jsonLanguageServer],
};
