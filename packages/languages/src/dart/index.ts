import type { Language } from "#analysis/language.ts";
import { dartServer } from "./dart-server.ts";

export const dart: Language = {
  name: "Dart",
  fileTypes: [".dart"],
  adapters: () => [dartServer],
};
