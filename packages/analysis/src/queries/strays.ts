import type { Call } from "#lsp-client/call.ts";
import { groupBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { OPEN_DOCUMENTS } from "#lsp-client/servers/documents.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { graphOf } from "../index/service-graph.ts";
import type { Name } from "../syntax/facts.ts";
import type { Workspace } from "../workspace.ts";
import type { Mention } from "./mentions.ts";

/** Readies a server for a question about all its files. Returns those that it searches only while they are open. */
export async function loadAll(client: Client, call: Call): Promise<string[]> {
  const strays = (await client.service.parts.projects?.load?.(call)) ?? [];
  await client.sync.settleIndex?.(call);
  return strays;
}

/** Returns whether any was not open before. */
export async function openStrays(client: Client, call: Call, paths: string[]): Promise<boolean> {
  if (paths.length > OPEN_DOCUMENTS) call.gaps.add({ kind: "too many strays", paths: paths.slice(OPEN_DOCUMENTS) });
  const wanted = paths.slice(0, OPEN_DOCUMENTS);
  const isNew = wanted.some((path) => !client.documents.has(path));
  for (const path of wanted) client.documents.open(call, path);
  if (isNew) await client.sync.settleIndex?.(call);
  return isNew;
}

/** The strays that may use a symbol of which these places are known. */
export function straysUsing(
  workspace: Workspace,
  server: Service,
  strays: string[],
  at: Mention,
  hits: Span[],
): string[] {
  const candidates = connectedStrays(workspace, server, strays, at.path);
  if (candidates.length === 0) return [];
  const { sources, code } = workspace;
  const { imports } = code;
  const importingAlias = importersOfAliases(workspace, candidates, at.name, hits);
  const mentioning = new Set(sources.mentioning(candidates, at.name));
  const known = new Set([at.path, ...hits.map(({ path }) => path)]);
  const importers = new Set(mentioning.size > 0 ? imports.dependents(known) : []);
  // Scripts outside any project share their globals with each other alone.
  const sharesGlobals = (path: string) => imports.isGlobal(path) && strays.includes(at.path);
  const mayReach = (path: string) =>
    known.has(path) || importers.has(path) || !code.tracesImports(path) || sharesGlobals(path);
  return candidates.filter(
    (path) => path !== at.path && (importingAlias.has(path) || (mentioning.has(path) && mayReach(path))),
  );
}

/** The candidates that import a file which exports the symbol under another name. They need not hold its name. */
function importersOfAliases(workspace: Workspace, candidates: string[], name: string, hits: Span[]): Set<string> {
  const isCandidate = new Set(candidates);
  const importers = [...groupBy(hits, ({ path }) => path)].flatMap(([path, inFile]) => {
    const direct = workspace.code.imports.dependents([path], 1).filter((importer) => isCandidate.has(importer));
    return direct.length > 0 && exportsAlias(workspace, path, name, inFile) ? direct : [];
  });
  return new Set(importers);
}

function exportsAlias({ code, sources }: Workspace, path: string, name: string, hits: Span[]): boolean {
  const [links, document] = [code.links(path), sources.read(path)?.document];
  if (!links || !document) return false;
  if (!links.isClean) return true;
  const offsets = new Set(hits.map(({ range }) => document.offsetAt(range.start)));
  const isSymbol = (written: Name | undefined) => !!written && (written.name === name || offsets.has(written.at.start));
  // Each importer chooses its own name for a default export.
  const isOtherName = (exported: Name) => exported.name !== name || exported.name === "default";
  const passedOn = links.imports.flatMap(({ names, isReexport }) => (isReexport ? names : []));
  if (passedOn.some((one) => isOtherName(one.alias ?? one) && (isSymbol(one) || isSymbol(one.alias)))) return true;
  const declarations = code.outline(path)?.declarations ?? [];
  return declarations.some((one) => isSymbol(one) && one.isExported && (one.exportedAs || isOtherName(one)));
}

/** Leaves out strays that import nothing from the projects, such as committed build output. */
function connectedStrays(
  { code, searchMemory }: Workspace,
  server: Service,
  strays: string[],
  asked: string,
): string[] {
  if (strays.length <= OPEN_DOCUMENTS || strays.includes(asked)) return strays;
  return searchMemory
    .of(server)
    .connectedStrays.get(`${server.layoutChangedAt}:${graphOf(code, server).edgesVersion}`, () => {
      const outside = new Set(strays);
      return code.imports
        .dependents(server.files.filter((path) => !outside.has(path)))
        .filter((path) => outside.has(path));
    });
}
