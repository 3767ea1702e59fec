import { parse } from "node:path";
import { pipelined } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Import } from "../syntax/facts.ts";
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
  const { code, sources, searchMemory } = workspace;
  const { service } = client;
  const modules = declaredIn
    .filter((file) => !isDependency(service.disk.root, file))
    .map((file) => code.modulePath(file)?.at(-1) ?? parse(file).name);
  if (modules.length === 0) return false;
  const resolved = searchMemory.of(service).resolvedImports.get(service.layoutChangedAt, () => new Set());

  const hasBrokenImport = async (path: string) => {
    const source = service.handles(path) && sources.read(path);
    if (!source) return false;
    for (const imported of code.links(path, source.text)?.imports ?? []) {
      const offset = offsetToResolve(source.text, imported, name, modules);
      if (offset === undefined) continue;
      const { start, end } = imported.statement;
      const key = `${path}:${offset - start}:${source.text.slice(start, end)}`;
      if (resolved.has(key)) continue;
      const targets = await tryDefinitionsAt(client, call, { path, position: source.document.positionAt(offset) });
      // An import that fails resolves to itself. A module that imports itself resolves to its own start.
      if (targets.every(({ path: at, range: { end } }) => at === path && end.line + end.character > 0)) return true;
      resolved.add(key);
    }
    return false;
  };
  const verdicts = await pipelined(paths, hasBrokenImport);
  const broken = paths.filter((_, index) => verdicts[index]);
  if (broken.length > 0) call.gaps.add({ kind: "unresolved import", paths: broken });
  return broken.length > 0;
}

/** Where an import names the symbol, or else one of its modules. Undefined if it is about something else. */
function offsetToResolve(text: string, { at, names }: Import, name: string, modules: string[]): number | undefined {
  const inSpecifier = (word: string) => offsetsOfWord(text.slice(at.start, at.end), word).map((one) => at.start + one);
  const inNames = (word: string) =>
    names.filter((one) => one.name === word || one.alias?.name === word).map((one) => one.at.start);
  // Of a specifier's parts the last is the surest: a folder before it may be no module.
  const lastOf = (word: string) => inNames(word)[0] ?? inSpecifier(word).at(-1);
  return [name, ...modules].map(lastOf).find((offset) => offset !== undefined);
}
