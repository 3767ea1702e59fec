import type {
  DocumentSymbol,
  Range,
  SymbolInformation,
  SymbolKind,
  WorkspaceSymbol,
} from "vscode-languageserver-protocol";
import { DocumentSymbolRequest, WorkspaceSymbolRequest } from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import { append, uniqueBy } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { isBuildOutput, isDependency } from "#lsp-client/files/paths.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { comparePositions, contains, spanKey } from "#lsp-client/protocol/places.ts";
import { pointAt } from "#lsp-client/protocol/problem.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { visitEach } from "../visit.ts";
import type { Scope } from "../workspace.ts";
import { clientFor } from "./navigator.ts";
import { loadAll, openStrays } from "./strays.ts";

export interface OutlineSymbol {
  name: string;
  kind: SymbolKind;
  detail?: string | undefined;
  range: Range;
  /** The name's own range, or the whole range where the server gives no other. */
  selection: Range;
  children: OutlineSymbol[];
}

export interface ServerSymbol extends Span {
  name: string;
  kind: SymbolKind;
  container?: string | undefined;
}

/** A file's symbols as a tree in source order, from either shape of reply. */
export async function outlineOf(scope: Scope, path: string): Promise<OutlineSymbol[]> {
  return outlineFrom(await clientFor(scope, path, "textDocument/documentSymbol"), scope.call, path);
}

export async function outlineFrom(client: Client, call: Call, path: string): Promise<OutlineSymbol[]> {
  const textDocument = { uri: client.documents.open(call, path) };
  const reply = await client.request(call, DocumentSymbolRequest.type, { textDocument });
  const symbols = convert(reply ?? []);
  return reply?.some((symbol) => "location" in symbol) ? nest(symbols) : symbols;
}

function convert(symbols: (DocumentSymbol | SymbolInformation)[]): OutlineSymbol[] {
  const converted = symbols.map((symbol): OutlineSymbol => {
    const { name, kind } = symbol;
    if ("location" in symbol)
      return { name, kind, range: symbol.location.range, selection: symbol.location.range, children: [] };
    const { detail, range, selectionRange, children } = symbol;
    return {
      name,
      kind,
      detail,
      range,
      selection: selectionRange,
      children: convert(children ?? []),
    };
  });
  return converted.sort(
    (a, b) => comparePositions(a.range.start, b.range.start) || comparePositions(b.range.end, a.range.end),
  );
}

function nest(sorted: OutlineSymbol[]): OutlineSymbol[] {
  const top: OutlineSymbol[] = [];
  let open: OutlineSymbol[] = [];
  for (const symbol of sorted) {
    open = open.filter((outer) => contains(outer.range, symbol.range.start) && contains(outer.range, symbol.range.end));
    (open.at(-1)?.children ?? top).push(symbol);
    open.push(symbol);
  }
  return top;
}

/** Groups files by the server that knows their declarations. A project whose server is missing is a gap. */
export function byServer({ router, call }: Scope, paths: string[]): Map<Server, string[]> {
  const groups = new Map<Server, string[]>();
  for (const path of paths) {
    // Documents and data have servers too, but a key or a heading is no declaration of the workspace.
    const routes = router
      .current(call, () => router.routes(path))
      .filter(({ config }) => !config.isLinter && !config.secondary);
    const route = routes.find(({ server }) => server) ?? routes[0];
    if (route?.server) append(groups, route.server, path);
    else if (route?.isProject)
      call.gaps.add({ kind: "symbols unsearched", where: route.projectRoot, cause: route.missing ?? "" });
  }
  return groups;
}

/**
 * Asks the servers of `paths` for the workspace's symbols. With `exact`, only those of that very name matter.
 * `unsearched` are the paths whose server has no such search.
 */
export async function searchOnServers(
  scope: Scope,
  query: string,
  paths: string[],
  { exact }: { exact: boolean },
): Promise<{ symbols: ServerSymbol[]; unsearched: string[] }> {
  const replies = await visitEach(scope, byServer(scope, paths), async (server, files) => ({
    files,
    symbols: await searchOn(server, scope.call, query, files[0] as string, exact),
  }));
  return {
    symbols: uniqueBy(
      replies.flatMap(({ symbols = [] }) => symbols),
      (symbol) => `${spanKey(symbol)}:${symbol.name}`,
    ),
    unsearched: replies.flatMap(({ files, symbols }) => (symbols ? [] : files)),
  };
}

// Servers cut their list at about this length without saying so.
const CUT_AT = [100, 128, 256];

/** Undefined where the server has no search. `sample` is opened, which makes it load the project. */
async function searchOn(
  server: Server,
  call: Call,
  query: string,
  sample: string,
  exact: boolean,
): Promise<ServerSymbol[] | undefined> {
  try {
    const client = await server.client(call);
    if (!(await client.offers(call, "workspace/symbol"))) return undefined;
    if (client.documents.paths.length === 0) client.documents.open(call, sample);
    const strays = await loadAll(client, call);
    await openStrays(
      client,
      call,
      server.sources.mentioning(
        strays.filter((path) => !isBuildOutput(server.disk.root, path) && !server.disk.isIgnored(path)),
        query,
        { loosely: !exact },
      ),
    );
    const reply: WorkspaceSymbol[] = (await client.request(call, WorkspaceSymbolRequest.type, { query })) ?? [];
    // The best matches come first, so a list that reaches poorer ones has lost none.
    const isWanted = ({ name }: WorkspaceSymbol) =>
      exact ? name.endsWith(query) : name.toLowerCase().includes(query.toLowerCase());
    if (CUT_AT.includes(reply.length) && reply.every(isWanted)) {
      call.gaps.add({ kind: "symbols cut", server: server.name, count: reply.length });
    }
    return reply.flatMap(({ name, kind, containerName, location }) => {
      const path = fromUri(location.uri);
      if (!path || isDependency(server.disk.root, path)) return [];
      return [
        {
          name,
          kind,
          container: containerName || undefined,
          path,
          range: "range" in location ? location.range : pointAt(),
        },
      ];
    });
  } catch (error) {
    if (!isFailure(error, "loading", "timeout", "server", "unsupported")) throw error;
    call.gaps.add({ kind: "symbols unsearched", where: server.name, cause: error.message });
    return [];
  }
}
