import { basename, dirname, extname } from "node:path";
import { pipelined } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { importStatements } from "../index/import-syntax.ts";
import type { Scope } from "../workspace.ts";
import { tryDefinitionsAt } from "./mentions.ts";

/** A file whose import of a name, or of its module, leads nowhere may use it unseen. True if that made a gap. */
export async function noteBrokenImports(
  { workspace, call }: Scope,
  client: Client,
  paths: string[],
  name: string,
  declaredIn: string[],
): Promise<boolean> {
  const { service: server } = client;
  const modules = declaredIn
    .filter((file) => !isDependency(server.disk.root, file))
    .map((file) =>
      /^(index|__init__)\./.test(basename(file)) ? basename(dirname(file)) : basename(file, extname(file)),
    );
  const resolved = workspace.searchMemory.of(server).resolvedImports.get(server.layoutChangedAt, () => new Set());
  const isBroken = async (path: string) => {
    const source = server.sources.read(path);
    for (const { 0: statement, index } of modules.length > 0 && source ? importStatements(source.text) : []) {
      // The module is named last in a script's specifier, which resolves even where a namespace does not.
      const offset =
        offsetsOfWord(statement, name)[0] ?? modules.flatMap((module) => offsetsOfWord(statement, module)).at(-1);
      const key = `${path}:${offset}:${statement}`;
      if (!source || offset === undefined || resolved.has(key)) continue;
      const targets = await tryDefinitionsAt(client, call, {
        path,
        position: source.document.positionAt(index + offset),
      });
      // An import that fails resolves to itself. A module that imports itself resolves to its own start.
      if (targets.every(({ path: at, range: { end } }) => at === path && end.line + end.character > 0)) return [path];
      resolved.add(key);
    }
    return [];
  };
  const broken = (await pipelined(paths, isBroken)).flat();
  if (broken.length === 0) return false;
  call.gaps.add({ kind: "unresolved import", paths: broken });
  return true;
}
