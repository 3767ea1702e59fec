import type { Relation } from "#analysis/queries/ask.ts";
import { related, searchEverywhere } from "#analysis/queries/navigation.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import { resolveTarget } from "../target/target.ts";
import { withLines, withSignature } from "./located.ts";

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

/** Runs a request that finds places all over the workspace. */
export function search(relation: Relation, noun: string) {
  return async (context: Context): Promise<Locations> => {
    const target = await resolveTarget(context);
    return {
      noun,
      subject: target.name,
      locations: withLines(context, await searchEverywhere(context, target, relation)),
    };
  };
}
