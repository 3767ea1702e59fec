import type { Language } from "#analysis/language.ts";
import { gleamServer } from "./gleam-server.ts";

export const gleam: Language = {
  name: "Gleam",
  fileTypes: [".gleam"],
  adapters: () => [gleamServer],
};
