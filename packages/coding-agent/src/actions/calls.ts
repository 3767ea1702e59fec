import type {
  CallHierarchyIncomingCall,
  CallHierarchyItem,
  CallHierarchyOutgoingCall,
} from "vscode-languageserver-protocol";
import type { Mention } from "#analysis/queries/mentions.ts";
import { clientFor } from "#analysis/queries/navigator.ts";
import type { Place, Span } from "#analysis/queries/places.ts";
import { askAt, checkedRange, contains, withoutBomSkew } from "#analysis/queries/places.ts";
import { outlineOf } from "#analysis/queries/symbols.ts";
import type { Call } from "#lsp-client/call.ts";
import { groupBy, pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Answer, Context } from "../answer.ts";
import { invalid } from "../params.ts";
import { enclosing, isCallable } from "../target/outline.ts";
import { resolveTarget } from "../target/target.ts";
import { withLines } from "./located.ts";
import { askOfTarget, searchEverywhere } from "./navigation.ts";

const PREPARE = "textDocument/prepareCallHierarchy";
const TOP_LEVEL = "(top level)";

type Site = Span & { name: string };

/** Undefined where the place is nothing that can be called. */
async function callSites(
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

async function fromHierarchy(context: Context, target: Mention): Promise<Site[] | undefined> {
  const { call } = context;
  try {
    const client = await clientFor(call, target.path, PREPARE);
    const replies = await askOfTarget(context, client, target, {
      ask: (asked, at) => callSites(asked, call, at, "incoming"),
      spansOf: (sites) => sites ?? [],
    });
    return replies[0] === undefined ? undefined : replies.flatMap((sites) => sites ?? []);
  } catch (error) {
    if (isFailure(error, "unsupported", "server")) return undefined;
    throw error;
  }
}

/** Each reference but the declaration, under the symbol that holds it. */
async function fromReferences(context: Context, target: Mention): Promise<Site[]> {
  const byFile = groupBy(await searchEverywhere(context, target, "textDocument/references"), (span) => span.path);
  const sites = await pipelined([...byFile], async ([path, spans]) => {
    const outline = await outlineOf(context.call, path);
    return spans.flatMap((span) => {
      const around = enclosing(outline, span.range.start);
      const innermost = around.at(-1);
      const isDeclaration =
        innermost?.name === target.name &&
        innermost.selection.start.line === span.range.start.line &&
        contains(innermost.selection, span.range.start);
      return isDeclaration ? [] : [{ ...span, name: (around.findLast(isCallable) ?? around[0])?.name ?? TOP_LEVEL }];
    });
  });
  context.call.notes.add(
    "The server has no call hierarchy for this, so these are all its references, by the symbol that holds them.",
  );
  return sites.flat();
}

export async function callers(context: Context): Promise<Answer> {
  const target = await resolveTarget(context);
  const sites = (await fromHierarchy(context, target)) ?? (await fromReferences(context, target));
  return { kind: "locations", noun: "call", subject: target.name, locations: withLines(context, sites) };
}

export async function callees(context: Context): Promise<Answer> {
  const target = await resolveTarget(context);
  const sites = await callSites(await clientFor(context.call, target.path, PREPARE), context.call, target, "outgoing");
  if (!sites) throw invalid(`${target.name} is not a function or a method, so it calls nothing. Name one that is.`);
  return { kind: "locations", noun: "outgoing call", subject: target.name, locations: withLines(context, sites) };
}
