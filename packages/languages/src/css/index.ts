import type { Language } from "#analysis/language.ts";
import { cssLanguageServer } from "./css-server.ts";

export const css: Language = {
  name: "CSS",
  fileTypes: [".css", ".scss", ".less"],
  adapters: () => [cssLanguageServer],
};
