import type { Call } from "#lsp-client/call.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { OPEN_DOCUMENTS } from "#lsp-client/servers/documents.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { graphOf } from "../index/service-graph.ts";
import type { Workspace } from "../workspace.ts";
import type { Mention } from "./mentions.ts";

// An export that its importers may know by another name.
const RENAMING = /\bexport\s+default\b|\bmodule\.exports\b|^\s*(export\b.*)?\b[\w$]+\s+as\s+[\w$]+\s*(,|\}|$)/;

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
  const candidates = connected(workspace, server, strays, at.path);
  if (candidates.length === 0) return [];
  const { sources, code } = workspace;
  const { imports } = code;
  const renaming = hits.filter(({ path, range }) => RENAMING.test(sources.read(path)?.line(range.start.line) ?? ""));
  const mentioning = new Set(sources.mentioning(candidates, at.name));
  if (mentioning.size === 0 && renaming.length === 0) return [];
  const known = new Set([at.path, ...hits.map(({ path }) => path)]);
  const [importers, renamers] = [
    imports.dependents(known),
    imports.dependents(
      renaming.map(({ path }) => path),
      1,
    ),
  ].map((paths) => new Set(paths));
  // Scripts outside any project share their globals with each other alone.
  const sharesGlobals = (path: string) => imports.isGlobal(path) && strays.includes(at.path);
  const mayReach = (path: string) =>
    known.has(path) || importers?.has(path) || !code.tracesImports(path) || sharesGlobals(path);
  return candidates.filter(
    (path) => path !== at.path && (renamers?.has(path) || (mentioning.has(path) && mayReach(path))),
  );
}

/** Leaves out strays that import nothing from the projects, such as committed build output. */
function connected({ code, searchMemory }: Workspace, server: Service, strays: string[], asked: string): string[] {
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
