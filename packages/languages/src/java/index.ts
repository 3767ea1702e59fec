import type { Language } from "#analysis/language.ts";
import { jdtls } from "./jdtls.ts";

export const java: Language = {
  name: "Java",
  fileTypes: [".java"],
  adapters: () => [jdtls],
};
