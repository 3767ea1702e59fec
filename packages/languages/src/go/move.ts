import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { FileMove } from "#analysis/language.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { readDirectives } from "./manifest.ts";

/** A package's import path is its module's path plus its folder. */
function importPathOf(server: Server, folder: string): string | undefined {
  const module = [...ancestors(dirname(folder), server.disk.root)].find((above) => existsSync(join(above, "go.mod")));
  const name = module && readDirectives(join(module, "go.mod")).find(([verb]) => verb === "module")?.[1];
  return module && name ? `${name}/${relative(module, folder).replaceAll(sep, "/")}` : undefined;
}

/** gopls 0.20 offers no edit for a moved folder. */
export async function packageMoveEdits({ server, code, from, to }: FileMove): Promise<WorkspaceEdit | null> {
  const files = server.disk.files();
  const [before, after] = [importPathOf(server, from), importPathOf(server, to)];
  if (from.endsWith(".go") || !before || !after || existsSync(join(from, "go.mod"))) return null;
  // A module inside the folder keeps its own path.
  const nested = files
    .filter((path) => isInside(from, path) && path.endsWith(`${sep}go.mod`))
    .map((path) => importPathOf(server, dirname(path)));
  const isUnder = (path: string, prefix: string | undefined) => path === prefix || path.startsWith(`${prefix}/`);
  const importers = server.sources.mentioning(server.files, before);
  const edits = importers.flatMap((path) => {
    const document = server.sources.read(path)?.document;
    if (!document) return [];
    return (code.links(path)?.imports ?? [])
      .filter(({ specifier }) => isUnder(specifier, before) && !nested.some((module) => isUnder(specifier, module)))
      .map(({ at: { start } }) => ({
        path,
        range: { start: document.positionAt(start), end: document.positionAt(start + before.length) },
        newText: after,
      }));
  });
  return toWorkspaceEdit(edits);
}
