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

/** Those of the private declarations that the moved code needs as it runs which nothing that stays uses. */
export function unsharedHelpersOf(move: ModuleMove): Declaration[] {
  const { uses } = move.files.open(move.source).scope;
  const staying = new Set<string>();
  for (;;) {
    const helpers = privateNeedsOf(move, ({ name }) => !staying.has(name) && isPrivate(move, name), Infinity);
    const names = new Set(helpers.map(({ name }) => name));
    const shared = uses.filter(({ name, at }) => names.has(name) && !leaves(move, helpers, at));
    if (shared.length === 0) return helpers.length <= MOST_ALONG ? helpers : [];
    for (const { name } of shared) staying.add(name);
  }
}

/** What the moved code needs from the source as it loads, such as a base class. None, unless each is private. */
export function foundationsOf(move: ModuleMove): Declaration[] {
  return privateNeedsOf(move, ({ at }) => runsAtLoad(move, at));
}

/** The declarations that the uses which count lead to, with those that they need in turn. */
function privateNeedsOf(move: ModuleMove, counts: (use: NameUse) => boolean, most = MOST_ALONG): Declaration[] {
  const { files, cargo, source } = move;
  const uses = files.open(source).scope.uses.filter((use) => !use.isType && counts(use));
  const all = cargo.from.outline.declarations.filter(({ name, owner }) => !owner && !cargo.names.includes(name));
  let helpers: Declaration[] = [];
  for (let size = -1; size !== helpers.length && helpers.length <= most; ) {
    size = helpers.length;
    const needed = new Set(uses.filter(({ at }) => leaves(move, helpers, at)).map(({ name }) => name));
    helpers = [...new Set([...helpers, ...all.filter(({ name }) => needed.has(name))])];
  }
  return helpers.length <= most && helpers.every(({ name }) => isPrivate(move, name)) ? helpers : [];
}

function isPrivate({ rules, topLevel }: ModuleMove, name: string): boolean {
  return (!rules.offersEverything || name.startsWith("_")) && !topLevel.exports.some(({ local }) => local === name);
}

function leaves({ cargo }: ModuleMove, helpers: Declaration[], at: Extent): boolean {
  return cargo.holds(at) || helpers.some(({ whole }) => holds(whole, at.start));
}
