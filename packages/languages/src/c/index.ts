import type { Language } from "#analysis/language.ts";
import { clangd } from "./clangd.ts";

export const c: Language = {
  name: "C and C++",
  fileTypes: [".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"],
  adapters: (code) => [clangd(code)],
};
