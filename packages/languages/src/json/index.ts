import type { Language } from "#analysis/language.ts";
import { jsonLanguageServer } from "./json-server.ts";
import { yamlLanguageServer } from "./remote-schemas.ts";
import { taplo, tombi } from "./toml-servers.ts";

export const json: Language = {
  name: "JSON",
  fileTypes: [".json", ".jsonc"],
  adapters: () => [jsonLanguageServer, yamlLanguageServer, taplo, tombi],
};
