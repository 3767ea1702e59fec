import { matchesMarker } from "#lsp-client/config/roots.ts";
import type { ServerConfig } from "#lsp-client/config/types.ts";
import type { Quirk } from "#lsp-client/servers/adapter.ts";
import { clangd } from "./c/clangd.ts";
import { CATALOGUE_QUIRKS } from "./catalogue.ts";
import { gopls } from "./go/gopls.ts";
import { basedpyright, pyright } from "./python/pyright.ts";
import { rustAnalyzer } from "./rust/rust-analyzer.ts";
import { typescriptLanguageServer, typescriptNative } from "./typescript/servers.ts";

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
