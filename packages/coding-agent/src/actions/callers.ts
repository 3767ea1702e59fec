import type { Mention } from "#analysis/queries/mentions.ts";
import { clientFor } from "#analysis/queries/navigator.ts";
import { outlineOf } from "#analysis/queries/symbols.ts";
import { groupBy, pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { contains } from "#lsp-client/protocol/places.ts";
import type { Action, Context } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import { renderLocations } from "../render/locations.ts";
import { enclosing, isCallable } from "../target/outline.ts";
import { resolveTarget } from "../target/target.ts";
import { callSites, PREPARE, type Site, TOP_LEVEL } from "./calls.ts";
import { withLines } from "./located.ts";
import { askOfTarget, searchEverywhere } from "./navigation.ts";

export const callers: Action<Locations> = {
  name: "callers",
  summary: "What calls a function",
  examples: ["--symbol Cart.total"],
  takes: ["file", "line", "symbol"],
  run,
  render: renderLocations,
};

async function fromHierarchy(context: Context, target: Mention): Promise<Site[] | undefined> {
  try {
    const client = await clientFor(context, target.path, PREPARE);
    const replies = await askOfTarget(context, client, target, {
      ask: (asked, at) => callSites(context, asked, at, "incoming"),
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
  const byFile = groupBy(await searchEverywhere(context, target, "references"), (span) => span.path);
  const sites = await pipelined([...byFile], async ([path, spans]) => {
    const outline = await outlineOf(context, path);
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

async function run(context: Context): Promise<Locations> {
  const target = await resolveTarget(context);
  const sites = (await fromHierarchy(context, target)) ?? (await fromReferences(context, target));
  return { noun: "call", subject: target.name, locations: withLines(context, sites) };
}
