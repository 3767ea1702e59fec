import type { Language } from "#analysis/language.ts";
import { bashLanguageServer } from "./bashls.ts";

export const bash: Language = {
  name: "Bash",
  fileTypes: [".sh", ".bash"],
  adapters: () => [bashLanguageServer],
};
