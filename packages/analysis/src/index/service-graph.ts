import type { Service } from "#lsp-client/servers/service.ts";
import type { CodeIndex } from "./code-index.ts";
import type { ImportGraph } from "./import-graph.ts";

/** The import graph of the language that a service is for. */
export function graphOf(code: CodeIndex, { config }: Service): ImportGraph {
  return code.imports.of(config.fileTypes.find((type) => code.tracesImports(type)) ?? "");
}
