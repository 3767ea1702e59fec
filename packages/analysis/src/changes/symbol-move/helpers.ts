import { holds } from "../../queries/declared.ts";
import type { Declaration, Extent } from "../../syntax/facts.ts";
import type { ModuleMove } from "./move.ts";

/** Moving more names along than these is another change than the one that was asked for. */
export const MOST_ALONG = 5;

/**
 * The declarations that the moved code needs from the source as it runs, with those that they need. None, unless all
 * are private to the source and nothing else there uses them.
 */
export function privateHelpersOf({ files, rules, cargo, source, topLevel }: ModuleMove): Declaration[] {
  const { uses } = files.open(source).scope;
  const all = cargo.from.outline.declarations.filter(({ name, owner }) => !owner && !cargo.names.includes(name));
  const helpers = new Set<Declaration>();
  const leaves = (at: Extent) => cargo.holds(at) || [...helpers].some(({ whole }) => holds(whole, at.start));
  for (let size = -1; size !== helpers.size && helpers.size <= MOST_ALONG; ) {
    size = helpers.size;
    const needed = new Set(uses.filter(({ at, isType }) => !isType && leaves(at)).map(({ name }) => name));
    for (const each of all) if (needed.has(each.name)) helpers.add(each);
  }
  const isPrivate = ({ name }: Declaration) =>
    (!rules.offersEverything || name.startsWith("_")) &&
    !topLevel.exports.some(({ local }) => local === name) &&
    uses.every((use) => use.name !== name || leaves(use.at));
  return helpers.size <= MOST_ALONG && [...helpers].every(isPrivate) ? [...helpers] : [];
}
