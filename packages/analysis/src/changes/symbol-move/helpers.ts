import type { NameUse } from "../../imports/rules.ts";
import { holds } from "../../queries/declared.ts";
import type { Declaration, Extent } from "../../syntax/facts.ts";
import { type ModuleMove, runsAtLoad } from "./move.ts";

/** Moving more names along than these is another change than the one that was asked for. */
export const MOST_ALONG = 5;

/** All that the moved code needs from the source as it runs. None, unless each is private and nothing else there uses it. */
export function ownHelpersOf(move: ModuleMove): Declaration[] {
  const helpers = privateNeedsOf(move, () => true);
  const { uses } = move.files.open(move.source).scope;
  const isShared = ({ name }: Declaration) => uses.some((use) => use.name === name && !leaves(move, helpers, use.at));
  return helpers.some(isShared) ? [] : helpers;
}

/** What the moved code needs from the source as it loads, such as a base class. None, unless each is private. */
export function foundationsOf(move: ModuleMove): Declaration[] {
  return privateNeedsOf(move, ({ at }) => runsAtLoad(move, at));
}

/** The declarations that the uses which count lead to, with those that they need in turn. */
function privateNeedsOf(move: ModuleMove, counts: (use: NameUse) => boolean): Declaration[] {
  const { files, rules, cargo, source, topLevel } = move;
  const uses = files.open(source).scope.uses.filter((use) => !use.isType && counts(use));
  const all = cargo.from.outline.declarations.filter(({ name, owner }) => !owner && !cargo.names.includes(name));
  let helpers: Declaration[] = [];
  for (let size = -1; size !== helpers.length && helpers.length <= MOST_ALONG; ) {
    size = helpers.length;
    const needed = new Set(uses.filter(({ at }) => leaves(move, helpers, at)).map(({ name }) => name));
    helpers = [...new Set([...helpers, ...all.filter(({ name }) => needed.has(name))])];
  }
  const isPrivate = ({ name }: Declaration) =>
    (!rules.offersEverything || name.startsWith("_")) && !topLevel.exports.some(({ local }) => local === name);
  return helpers.length <= MOST_ALONG && helpers.every(isPrivate) ? helpers : [];
}

function leaves({ cargo }: ModuleMove, helpers: Declaration[], at: Extent): boolean {
  return cargo.holds(at) || helpers.some(({ whole }) => holds(whole, at.start));
}
