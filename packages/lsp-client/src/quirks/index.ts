import { matchesMarker } from "../config/index.ts";
import type { ServerConfig } from "../config/types.ts";
import { CATALOGUE_QUIRKS } from "./catalogue.ts";
import { clangd } from "./clangd.ts";
import { gopls } from "./gopls.ts";
import { basedpyright, pyright } from "./pyright.ts";
import type { Quirk } from "./quirk.ts";
import { rustAnalyzer } from "./rust-analyzer.ts";
import { typescriptLanguageServer, typescriptNative } from "./typescript.ts";

const QUIRKS: Record<string, Quirk> = {
  ...CATALOGUE_QUIRKS,
  "typescript-native": typescriptNative,
  "typescript-language-server": typescriptLanguageServer,
  basedpyright,
  pyright,
  gopls,
  "rust-analyzer": rustAnalyzer,
  clangd,
};

const CHECKED_MANIFESTS = Object.values(QUIRKS).flatMap((quirk) => quirk.checkedManifests ?? []);

export function isCheckedManifest(baseName: string): boolean {
  return matchesMarker(CHECKED_MANIFESTS, baseName);
}

export function quirkFor(config: ServerConfig): Quirk {
  return (Object.hasOwn(QUIRKS, config.name) && QUIRKS[config.name]) || {};
}
