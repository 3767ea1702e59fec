import type {
  CallHierarchyIncomingCall,
  CallHierarchyItem,
  CallHierarchyOutgoingCall,
} from "vscode-languageserver-protocol";
import type { Place, Span } from "#analysis/queries/places.ts";
import { askAt, checkedRange, withoutBomSkew } from "#analysis/queries/places.ts";
import type { Call } from "#lsp-client/call.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";

export const PREPARE = "textDocument/prepareCallHierarchy";
export const TOP_LEVEL = "(top level)";

export type Site = Span & { name: string };

/** Undefined where the place is nothing that can be called. */
export async function callSites(
  client: Client,
  call: Call,
  at: Place,
  direction: "incoming" | "outgoing",
): Promise<Site[] | undefined> {
  const [item] = (await askAt<CallHierarchyItem[] | null>(client, call, PREPARE, at)) ?? [];
  const { server } = client;
  if (!item || server.quirk.declines?.(`callHierarchy/${direction}Calls`, fromUri(item.uri) ?? "", server))
    return undefined;
  const ask = async () => {
    const calls = await client.request<(CallHierarchyIncomingCall | CallHierarchyOutgoingCall)[] | null>(
      call,
      `callHierarchy/${direction}Calls`,
      { item },
    );
    return (calls ?? []).flatMap((each) => {
      const [other, uri] = "from" in each ? [each.from, each.from.uri] : [each.to, item.uri];
      const name = other.kind <= 2 && "from" in each ? TOP_LEVEL : other.name;
      return each.fromRanges.map((range) => ({ path: fromUri(uri) ?? uri, range: checkedRange(range), name }));
    });
  };
  return withoutBomSkew(client, call, ask, (sites) => sites);
}
