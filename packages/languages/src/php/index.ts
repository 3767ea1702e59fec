import type { Language } from "#analysis/language.ts";
import { phpSyntax } from "./syntax.ts";

export const php: Language = {
  name: "PHP",
  fileTypes: [".php", ".phtml"],
  syntax: phpSyntax,
  memberOrder: "last base first",
};
