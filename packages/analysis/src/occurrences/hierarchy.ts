import type { CallHierarchyIncomingCall, CallHierarchyOutgoingCall } from "vscode-languageserver-protocol";
import {
  CallHierarchyIncomingCallsRequest,
  CallHierarchyOutgoingCallsRequest,
  CallHierarchyPrepareRequest,
  SymbolKind,
} from "vscode-languageserver-protocol";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { paramsAt, withoutBomSkew } from "../queries/ask.ts";
import type { Scope } from "../workspace.ts";

export const PREPARE = "textDocument/prepareCallHierarchy";
export const TOP_LEVEL = "(top level)";

export type Site = Span & { name: string };

/** Undefined where the place is nothing that can be called. */
export async function callSites(
  { workspace, call }: Scope,
  client: Client,
  at: Place,
  direction: "incoming" | "outgoing",
): Promise<Site[] | undefined> {
  const [item] = (await client.request(call, CallHierarchyPrepareRequest.type, paramsAt(client, call, at))) ?? [];
  const { workarounds } = workspace.serverOf(client).parts;
  if (!item || workarounds?.declines?.(`callHierarchy/${direction}Calls`, fromUri(item.uri) ?? "")) return undefined;
  const ask = async () => {
    const calls: (CallHierarchyIncomingCall | CallHierarchyOutgoingCall)[] | null =
      direction === "incoming"
        ? await client.request(call, CallHierarchyIncomingCallsRequest.type, { item })
        : await client.request(call, CallHierarchyOutgoingCallsRequest.type, { item });
    return (calls ?? []).flatMap((each) => {
      const [other, uri] = "from" in each ? [each.from, each.from.uri] : [each.to, item.uri];
      const name = other.kind <= SymbolKind.Module && "from" in each ? TOP_LEVEL : other.name;
      return each.fromRanges.map((range) => ({ path: fromUri(uri) ?? uri, range, name }));
    });
  };
  return withoutBomSkew(client, call, ask, (sites) => sites);
}
