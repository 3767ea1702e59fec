import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { FileMove } from "#analysis/language.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Server } from "#lsp-client/servers/server.ts";

/** A package's import path is its module's path plus its folder. */
function importPathOf(server: Server, folder: string): string | undefined {
  const module = [...ancestors(dirname(folder), server.disk.root)].find((above) => existsSync(join(above, "go.mod")));
  const name = module && /^\s*module\s+"?([^\s"]+)/m.exec(server.sources.read(join(module, "go.mod"))?.text ?? "")?.[1];
  return module && name ? `${name}/${relative(module, folder).replaceAll(sep, "/")}` : undefined;
}

/** gopls offers no edit for a moved folder. */
export async function packageMoveEdits({ server, from, to }: FileMove): Promise<WorkspaceEdit | null> {
  const files = server.disk.files();
  const [before, after] = [importPathOf(server, from), importPathOf(server, to)];
  if (from.endsWith(".go") || !before || !after || existsSync(join(from, "go.mod"))) return null;
  // A module inside the folder keeps its own path.
  const nested = files
    .filter((path) => isInside(from, path) && path.endsWith(`${sep}go.mod`))
    .map((path) => importPathOf(server, dirname(path)));
  const isUnder = (path: string, prefix: string | undefined) => path === prefix || path.startsWith(`${prefix}/`);
  const changes: Record<string, TextEdit[]> = {};
  for (const path of server.sources.mentioning(
    files.filter((file) => server.handles(file)),
    before,
  )) {
    const source = server.sources.read(path);
    if (!source) continue;
    const edits = [...source.text.matchAll(/^import\s*(?:\((?:\/\/.*|[^)])*\)|.*)/gm)].flatMap((block) =>
      [...block[0].matchAll(/["`]([^"`\n]+)["`]/g)]
        .filter(([, imported = ""]) => isUnder(imported, before) && !nested.some((module) => isUnder(imported, module)))
        .map(({ index }) => {
          const start = block.index + index + 1;
          return {
            range: { start: source.document.positionAt(start), end: source.document.positionAt(start + before.length) },
            newText: after,
          };
        }),
    );
    if (edits.length > 0) changes[toUri(path)] = edits;
  }
  return { changes };
}
