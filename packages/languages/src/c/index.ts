import type { Language } from "#analysis/language.ts";
import { clangd } from "./clangd.ts";
import { cUses } from "./kin.ts";
import { includeModules } from "./modules.ts";
import { includePaths } from "./paths.ts";
import { cSyntax } from "./syntax.ts";

export const c: Language = {
  name: "C and C++",
  fileTypes: [".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"],
  syntax: cSyntax,
  dotMeansUse: true,
  layout: { indent: "    ", isParserUnsure: true },
  modules: includeModules,
  adapters: (code) => [clangd(code)],
  selectsWithArrow: true,
  hasPrototypes: true,
  hasDistinctOverloads: true,
  paths: [includePaths],
  uses: cUses,
};
