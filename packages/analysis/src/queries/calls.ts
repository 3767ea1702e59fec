import type { CallHierarchyIncomingCall, CallHierarchyOutgoingCall } from "vscode-languageserver-protocol";
import {
  CallHierarchyIncomingCallsRequest,
  CallHierarchyOutgoingCallsRequest,
  CallHierarchyPrepareRequest,
  SymbolKind,
} from "vscode-languageserver-protocol";
import { groupBy, pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Scope } from "../workspace.ts";
import { paramsAt, withoutBomSkew } from "./ask.ts";
import { enclosing, holds } from "./declared.ts";
import type { Target } from "./navigation.ts";
import { askOfTarget, searchEverywhere } from "./navigation.ts";
import { clientFor } from "./navigator.ts";
import { outlinedFile } from "./outline.ts";

const PREPARE = "textDocument/prepareCallHierarchy";
const TOP_LEVEL = "(top level)";

export type Site = Span & { name: string };

/** Undefined where the place is nothing that can be called. */
async function callSites(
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

async function fromHierarchy(scope: Scope, target: Target): Promise<Site[] | undefined> {
  try {
    const client = await clientFor(scope, target.path, PREPARE);
    const replies = await askOfTarget(scope, client, target, {
      ask: (asked, at) => callSites(scope, asked, at, "incoming"),
      spansOf: (sites) => sites ?? [],
    });
    return replies[0] === undefined ? undefined : replies.flatMap((sites) => sites ?? []);
  } catch (error) {
    if (isFailure(error, "unsupported", "server")) return undefined;
    throw error;
  }
}

/** Each reference but the declaration, under the symbol that holds it. */
async function fromReferences(scope: Scope, target: Target): Promise<Site[]> {
  const byFile = groupBy(await searchEverywhere(scope, target, "references"), (span) => span.path);
  const sites = await pipelined([...byFile], async ([path, spans]) => {
    const file = await outlinedFile(scope, path);
    return spans.flatMap((span) => {
      const offset = file?.source.document.offsetAt(span.range.start) ?? 0;
      const around = enclosing(file?.declarations ?? [], offset);
      const innermost = around.at(-1);
      if (innermost?.name === target.name && innermost.role !== "block" && holds(innermost.at, offset)) return [];
      return { ...span, name: (around.findLast(({ role }) => role === "callable") ?? around[0])?.name ?? TOP_LEVEL };
    });
  });
  scope.call.notes.add(
    "The server has no call hierarchy for this, so these are all its references, by the symbol that holds them.",
  );
  return sites.flat();
}

export async function callersOf(scope: Scope, target: Target): Promise<Site[]> {
  return (await fromHierarchy(scope, target)) ?? fromReferences(scope, target);
}

/** Undefined where the target is nothing that can be called. */
export async function calleesOf(scope: Scope, target: Target): Promise<Site[] | undefined> {
  return callSites(scope, await clientFor(scope, target.path, PREPARE), target, "outgoing");
}
