import { covers, type Span, startOf } from "#lsp-client/protocol/places.ts";
import type { Binding } from "../../imports/rules.ts";
import type { Occurrences } from "../../occurrences/occurrences.ts";
import type { Possible } from "../../occurrences/rules.ts";
import { extentOf } from "../../occurrences/text.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import { objectToHiddenArrivals } from "./homecoming.ts";
import { type Importer, importersOf } from "./importers.ts";
import { objectToEarlierChanges, objectToLaterChanges } from "./later-changes.ts";
import type { ModuleMove } from "./move.ts";
import { type Needs, needsOf } from "./needs.ts";
import { takenIn } from "./probes.ts";
import type { Qualified } from "./qualified.ts";
import type { Raising } from "./raising.ts";
import { mocksOf, namingsOf, patchesOf, type Respellable, unconfirmedOf } from "./strings.ts";
import { type WholeExport, wholeExportOf } from "./whole-export.ts";

/** What a move between modules will do, before the caller has said which unconfirmed places it takes along. */
export interface Decisions {
  needs: Needs;
  importers: Importer[];
  /** Whether the source goes on offering the moved names, for users that cannot be led elsewhere. */
  isForwarded: boolean;
  /** The moved names that code in the source still uses. */
  stillUsed: string[];
  /** The destination's present export, if it must make room for the moved names. */
  wholeExport: WholeExport | undefined;
  /** Set if the code goes among the destination's imports. */
  raising?: Raising | undefined;
  qualified: Set<Qualified>;
  strings: Respellable[];
  possible: Respellable<Possible>[];
  mentions: Respellable[];
}

export async function decide(move: ModuleMove, found: Occurrences[]): Promise<Decisions> {
  const { files, rules, cargo, source, topLevel, exported } = move;
  const from = files.open(source);
  const needs = await needsOf(move);
  const confirmed = found.flatMap((each) => each.confirmed);
  objectToNamesakes(move, confirmed);
  objectToLaterChanges(move);
  const { importers, canAllFollow } = importersOf(
    move,
    confirmed,
    found.flatMap((each) => each.possible),
  );
  const entries = topLevel.exports.flatMap(({ entry, exported: name }) => (entry && name !== "" ? entry : []));
  const staying = from.scope.uses.filter(({ at }) => !cargo.holds(at) && !entries.some((each) => contains(each, at)));
  const isUsedHere = (name: string) => staying.some((use) => use.name === name);
  const stillUsed = cargo.names.filter(isUsedHere);
  if (stillUsed.length > 0 || !needs.names.some(({ isDeclared }) => isDeclared)) objectToEarlierChanges(move);
  const { paths, possible, mentions } = unconfirmedOf(move, found);
  const through = importers.flatMap((each) => each.qualified.map((use) => ({ use, path: each.file.path })));

  // A patch of the source reaches the code that stays only while it, and all that it is meant for, go through the source.
  const patched = [
    ...patchesOf(move, stillUsed).map(({ name }) => name),
    ...through.flatMap(({ use }) => (use.replaces && use.member?.name) || []),
  ];
  const isPatchedHere = patched.some((name) => stillUsed.includes(name));
  // A call that nothing uses the result of is there for its effect, which needs the new module to be loaded.
  const isUnused = stillUsed.length === 0 && confirmed.every(({ path }) => path === source);
  const effect = isUnused ? callAtLoad(move) : undefined;
  const isOffered =
    (!!effect && rules.offersEverything) ||
    cargo.names.some((name) => topLevel.registered.includes(name) || rules.isPublic(from, name));
  if (effect && exported.size === 0)
    move.obstacles.push({
      ...files.spanOf(source, effect),
      why: "this runs as the module loads, and nothing would load the new one",
    });
  const isForwarded = exported.size > 0 && (!canAllFollow || isOffered || isPatchedHere || isListed(move, found));
  const isMoved = ({ member }: Qualified) => !!member && exported.has(member.name);
  const qualified = new Set(isPatchedHere ? [] : through.map(({ use }) => use).filter(isMoved));
  objectToHiddenArrivals(move, importers, qualified);
  const strings = isPatchedHere ? [] : paths;

  // A patch of something that the moved code uses must go where that code goes.
  const used = needs.names.filter(({ isTypeOnly }) => !isTypeOnly).map(({ name }) => name);
  const reason = {
    kind: "convention",
    detail: "this replaces a name that the moved code uses, in its old module",
  } as const;
  const missed: Possible[] = [];
  for (const patch of patchesOf(move, used)) {
    if (isUsedHere(patch.name)) missed.push({ path: patch.path, range: patch.range, reason });
    else strings.push(patch);
  }
  for (const { use, path } of through) {
    const { member, replaces } = use;
    if (!member || !replaces || !used.includes(member.name)) continue;
    if (isUsedHere(member.name) || replaces === "by assignment")
      missed.push({ ...files.spanOf(path, member.at), reason });
    else qualified.add(use);
  }
  const hasValue = [...exported.values()].some(({ local }) => topLevel.definedFrom.has(local));
  const traced = through.flatMap(({ use, path }) => (use.member ? files.spanOf(path, use.member.at) : []));
  const remaining = possible
    .filter((use) => !covers(traced, startOf(use)))
    .filter((use) => !isForwarded || (use.reason.kind === "convention" && !isOffered));
  const namings = namingsOf(move, used.includes("__name__"));
  strings.push(...namings.filter(({ edit }) => edit));
  const all = [
    ...missed,
    ...(hasValue ? mocksOf(move, importers) : []),
    ...namings.filter(({ edit }) => !edit),
    ...remaining,
  ];
  const wholeExport = exported.size > 0 || stillUsed.length > 0 ? await wholeExportOf(move, importers) : undefined;
  return { needs, importers, isForwarded, stillUsed, wholeExport, qualified, strings, possible: all, mentions };
}

/** A table of names in the module, besides its exports, can serve to take them from it at run time. */
function isListed({ files, rules, cargo, source, topLevel }: ModuleMove, found: Occurrences[]): boolean {
  const text = files.workspace.sources.read(source);
  if (!rules.offersEverything || !text) return false;
  return found
    .flatMap(({ possible }) => possible)
    .filter(({ path, reason }) => path === source && reason.kind === "string")
    .map((use) => extentOf(text, use))
    .some((at) => !cargo.holds(at) && !topLevel.deferred.some((code) => contains(code, at)));
}

function callAtLoad({ cargo, topLevel: { invoked, deferred } }: ModuleMove): Extent | undefined {
  const calls = [...invoked].map((start) => ({ start, end: start + 1 }));
  const values = cargo.declarations.filter(({ role }) => role === "value");
  return calls.find(
    (at) => values.some(({ whole }) => contains(whole, at)) && !deferred.some((code) => contains(code, at)),
  );
}

/** The destination may import the moved names, and must not mean anything else by them. */
function objectToNamesakes(
  { files, cargo, source, destination, exported, obstacles }: ModuleMove,
  confirmed: Span[],
): void {
  const { scope } = files.open(destination);
  const isFromSource = ({ specifier, imported, local }: Binding) =>
    files.targetsOf(destination, specifier)[0] === source && exported.get(imported ?? "")?.local === local;
  for (const { name, at } of cargo.declarations) {
    const imported = scope.imports.find(({ local }) => local === name);
    const isOther = imported
      ? !covers(confirmed, startOf(files.spanOf(destination, imported.at))) && !isFromSource(imported)
      : scope.declared.includes(name) ||
        (!scope.hasWildcard && scope.uses.some((use) => use.name === name && !use.isDoubtful));
    if (isOther) obstacles.push({ ...files.spanOf(source, at), why: `${destination} has another ${name}` });
  }
  for (const probe of cargo.probes) {
    for (const name of takenIn(files, destination, probe).filter((each) => !cargo.names.includes(each)))
      obstacles.push({ ...files.spanOf(source, probe), why: `${destination} has another ${name}` });
  }
}
