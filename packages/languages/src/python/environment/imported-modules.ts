import type { CodeIndex } from "#analysis/index/code-index.ts";
import { inPacedBatches, pacer } from "#analysis/pacing.ts";
import type { Call } from "#lsp-client/call.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import type { Service } from "#lsp-client/servers/service.ts";

/** The top-level modules that a project's files import. */
export async function importedModules(call: Call, service: Service, code: CodeIndex): Promise<string[]> {
  const paths = code.files().filter((path) => service.handles(path) && isInside(service.root, path));
  const modulesOf = (path: string) =>
    (code.links(path)?.imports ?? []).map(({ specifier }) => specifier.split(".")[0] ?? "");
  const modules = await inPacedBatches(paths, pacer(call), (batch) => batch.flatMap(modulesOf));
  return [...new Set(modules)].filter(Boolean);
}
