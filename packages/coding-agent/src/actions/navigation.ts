import type { Occurrences } from "#analysis/occurrences/occurrences.ts";
import type { Target } from "#analysis/queries/navigation.ts";
import { related } from "#analysis/queries/navigation.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import { resolveTarget } from "../target/target.ts";
import { quoted, withLines, withSignature } from "./located.ts";

/** Runs a request that leads from a symbol to its declarations. */
export function jump(relation: "definition" | "typeDefinition", noun: string) {
  return async (context: Context): Promise<Locations> => {
    const target = await resolveTarget(context);
    const all = withLines(context, await related(context, target, relation));
    const isForeign = ({ path }: Span) => isDependency(context.workspace.root, path);
    // A library can reopen one declaration in many files, as the standard one does for Array.
    const found = [
      ...all.filter((span) => !isForeign(span)),
      ...uniqueBy(all.filter(isForeign), ({ path, line }) => line || path),
    ];
    return {
      noun,
      subject: target.name,
      locations: found.map((located) => withSignature(context, located)),
    };
  };
}

type Found = Pick<Occurrences, "confirmed" | "possible"> & Partial<Pick<Occurrences, "mentions">>;

/** Runs a search that finds places all over the workspace. */
export function search(find: (context: Context, target: Target) => Promise<Found>, noun: string) {
  return async (context: Context): Promise<Locations> => {
    const target = await resolveTarget(context);
    const { confirmed, possible, mentions } = await find(context, target);
    const isForeign = ({ path }: Span) => Number(isDependency(context.workspace.root, path));
    return {
      noun,
      subject: target.name,
      // The first page is for the workspace's own code.
      locations: withLines(context, confirmed).sort((a, b) => isForeign(a) - isForeign(b)),
      unconfirmed: { possible: quoted(context, possible), mentions: mentions ?? [] },
    };
  };
}
