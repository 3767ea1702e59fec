import type { Language } from "#analysis/language.ts";
import { intelephense } from "./intelephense.ts";
import { phpSyntax } from "./syntax.ts";

export const php: Language = {
  name: "PHP",
  fileTypes: [".php", ".phtml"],
  syntax: phpSyntax,
  adapters: () => [intelephense],
  memberOrder: "last base first",
};
