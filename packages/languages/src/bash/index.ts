import type { Language } from "#analysis/language.ts";
import { bashLanguageServer } from "./bashls.ts";
import { bashUses } from "./uses.ts";

export const bash: Language = {
  name: "Bash",
  fileTypes: [".sh", ".bash"],
  sigil: "$",
  adapters: () => [bashLanguageServer],
  uses: bashUses,
};
