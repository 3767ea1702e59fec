import { dirname } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import { spanKey, startOf } from "#lsp-client/protocol/places.ts";
import type { FreeName } from "../../imports/editor.ts";
import type { Binding, NameUse, Splice } from "../../imports/rules.ts";
import { tryDefinitionsAt } from "../../queries/mentions.ts";
import { clientFor } from "../../queries/navigator.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import type { Cargo } from "./cargo.ts";
import { commentImportsOf } from "./comment-imports.ts";
import { partedCommentTypes } from "./comment-types.ts";
import type { Files } from "./files.ts";
import { unqualified, variableBehind } from "./homecoming.ts";
import type { ModuleMove } from "./move.ts";
import { type Probe, probesOf, takenIn } from "./probes.ts";
import { moduleImport, qualifiedIn, renamed } from "./qualified.ts";
import type { CommentImport } from "./rules.ts";

/** What the moved code takes from around it. */
export interface Needs {
  names: FreeName[];
  /** For the destination. */
  imports: Binding[];
  /** The names that the source must now export. */
  exports: string[];
  /** In the moved code. */
  edits: Splice[];
  /** To repeat above the moved code. */
  probes: Probe[];
  commentImports: CommentImport[];
}

export function freeNamesOf(files: Files, cargo: Cargo): FreeName[] {
  const { path, text } = cargo.from;
  const all = cargo.pieces.flatMap((piece) => files.imports.namesIn(path, text, piece));
  // A Go method may have the name of a package that it uses.
  return [...groupBy(all, ({ name }) => name)]
    .map(([name, same]) => ({
      name,
      isTypeOnly: same.every((each) => each.isTypeOnly),
      isDeclared: same.some((each) => each.isDeclared),
      uses: same.flatMap((each) => each.uses),
      bindings: [...new Set(same.flatMap((each) => each.bindings))],
    }))
    .filter(
      ({ name, bindings }) =>
        !cargo.names.includes(name) || (bindings.length > 0 && cargo.declarations.every(({ owner }) => owner)),
    );
}

export async function needsOf(move: ModuleMove): Promise<Needs> {
  const { files, rules, cargo, source, destination, topLevel } = move;
  const [from, to] = [files.open(source), files.open(destination)];
  const names = freeNamesOf(files, cargo);
  const needs: Needs = {
    names,
    imports: [],
    exports: [],
    edits: respelled(move),
    probes: probesFor(move, names),
    commentImports: commentImportsOf(move),
  };
  const probed = [...cargo.probes, ...needs.probes].flatMap((probe) => probe.names);
  const ofDestination = qualifiedIn(move, from).filter(
    ({ modules, qualifier, member }) => modules.includes(destination) && member && cargo.holds(qualifier),
  );
  needs.edits.push(...ofDestination.flatMap((use) => unqualified(move, from, use)));
  needs.edits.push(...partedCommentTypes(move, source));

  for (const need of needs.names) {
    const { name, bindings, isDeclared } = need;
    const uses = need.uses.filter(({ at }) => !ofDestination.some(({ qualifier }) => contains(qualifier, at)));
    const end = topLevel.definedFrom.get(name) ?? 0;
    const isForChecker = topLevel.lazyImports.some((guard) => guard.start < end && end <= guard.end);
    const isTypeOnly = need.isTypeOnly && (rules.erasesTypes || (isDeclared && isForChecker));
    const [first] = bindings;
    if (uses.length === 0 || probed.includes(name)) continue;
    if (first?.imported && !isDeclared && files.targetsOf(source, first.specifier)[0] === destination) {
      const entry = files.topLevel(rules, destination).exports.find(({ exported }) => exported === first.imported);
      const own = entry?.local ?? first.imported;
      if (to.scope.declared.includes(own) || to.scope.imports.some(({ local }) => local === own)) {
        needs.edits.push(...renamed(move, from, uses, own));
        continue;
      }
    }
    const isWhole = first && !first.imported && files.targetsOf(source, first.specifier)[0] === destination;
    if (isWhole && !isDeclared && variableBehind(move, "") === name) continue;
    const wanted: Binding[] = [];
    if (isDeclared || bindings.some(({ isConditional }) => isConditional)) {
      const entries = topLevel.exports.filter(({ local }) => local === name);
      const entry = entries.find(({ exported }) => exported === name) ?? entries[0];
      if (!entry && !rules.offersEverything) needs.exports.push(name);
      const specifier = files.specifierOf(destination, source);
      const binding = { local: name, specifier, imported: (entry?.exported ?? name) || undefined, isTypeOnly };
      if (topLevel.partlyBound?.has(name) && !need.isTypeOnly) {
        reachThroughModule(move, needs, binding, uses);
        continue;
      }
      wanted.push({ ...binding, isTypeOnly: isTypeOnly || topLevel.partlyBound?.has(name) });
    } else {
      for (const binding of bindings.length > 0 ? bindings : fromWildcards(move, name)) {
        const carried = files.imports.carry(binding, source, destination, to.text);
        if (carried) wanted.push({ ...carried, isTypeOnly: carried.isTypeOnly || isTypeOnly });
      }
    }
    needs.imports.push(...(await besideOwnNames(move, need, wanted)));
  }
  const hasTypes = cargo.pieces.some((piece) =>
    from.scope.uses.some(({ isType, at }) => isType && contains(piece, at)),
  );
  if (hasTypes || files.get(destination).original === undefined)
    needs.imports.unshift(...(rules.pragmasOf?.(from) ?? []));
  objectToState(move, needs.names);
  return needs;
}

/** A name that a probe may leave undefined cannot be imported, so the destination runs the probe too. */
function probesFor({ files, cargo, destination, topLevel }: ModuleMove, needed: FreeName[]): Probe[] {
  const isNeeded = (name: string) =>
    topLevel.partlyBound?.has(name) && needed.some((each) => each.name === name && !each.isTypeOnly);
  return probesOf(topLevel).filter(
    (probe) => !cargo.holds(probe) && probe.names.some(isNeeded) && takenIn(files, destination, probe).length === 0,
  );
}

/** An import of a name that exists only on some platform, say, would fail on the others. `module.name` waits until it is used. */
function reachThroughModule(move: ModuleMove, needs: Needs, like: Binding, uses: NameUse[]): void {
  const { files, cargo, source, destination } = move;
  const { binding, qualifier } = moduleImport(move, files.open(destination), like, source, cargo.textWith([]));
  needs.imports.push(binding);
  needs.edits.push(...uses.map(({ at }) => ({ ...at, text: `${qualifier}.${like.local}` })));
}

/** The specifiers inside the moved code, as the destination must write them. */
function respelled({ files, cargo, source, destination }: ModuleMove): Splice[] {
  const inside = files.workspace.code.links(source)?.imports.filter(({ at }) => cargo.holds(at)) ?? [];
  const to = files.open(destination);
  return inside.map(({ at, specifier }) => ({ ...at, text: to.rules.respell?.(to, specifier, source) ?? specifier }));
}

/** The import that names what `import *` gave without naming it. */
function fromWildcards({ files, source }: ModuleMove, name: string): Binding[] {
  const { code } = files.workspace;
  const offers = (path: string, seen: Set<string>): boolean => {
    if (seen.has(path)) return false;
    const scope = files.imports.open(path)?.scope;
    if (scope?.declared.includes(name) || scope?.imports.some(({ local }) => local === name)) return true;
    return starsOf(path).some((star) => files.targetsOf(path, star).some((each) => offers(each, seen.add(path))));
  };
  const starsOf = (path: string) =>
    (code.links(path)?.imports ?? []).flatMap(({ names, specifier }) => (names[0]?.name === "*" ? specifier : []));
  if (!files.open(source).scope.hasWildcard) return [];
  const specifier = starsOf(source).findLast((star) =>
    files.targetsOf(source, star).some((path) => offers(path, new Set([source]))),
  );
  return specifier ? [{ local: name, imported: name, specifier }] : [];
}

/** The imports to add, given what the name already means in the destination. */
async function besideOwnNames(move: ModuleMove, { name, uses }: FreeName, wanted: Binding[]): Promise<Binding[]> {
  const { files, rules, source, destination } = move;
  const { scope } = files.open(destination);
  const object = (why: string) => {
    move.obstacles.push({ ...files.spanOf(source, uses[0]?.at as Extent), why });
    return [];
  };
  const present = scope.imports.filter(({ local }) => local === name);
  if (scope.declared.includes(name)) return object(`${destination} declares another ${name}`);
  const [own] = present;
  if (!own) {
    const isGlobalThere = !scope.hasWildcard && scope.uses.some((use) => use.name === name && !use.isDoubtful);
    return wanted.length > 0 && isGlobalThere ? object(`${destination} uses a global ${name}`) : wanted;
  }
  const moduleOf = (binding: Binding) => rules.moduleOf({ ...binding, imported: undefined }, []) ?? binding.specifier;
  const placeOf = (binding: Binding) => files.targetsOf(destination, moduleOf(binding))[0] ?? moduleOf(binding);
  const isSame = (binding: Binding) => binding.imported === own.imported && placeOf(binding) === placeOf(own);
  if (wanted.length > 0 && wanted.every(isSame))
    return wanted.map((each) => (each.imported ? { ...each, specifier: own.specifier } : each));

  // One symbol can come by two ways, as from its module and from an index.
  const there = scope.uses.find((use) => use.name === name)?.at ?? own.at;
  const [a, b] = [await meaningAt(move, source, uses[0]?.at as Extent), await meaningAt(move, destination, there)];
  if (!a.some((key) => b.includes(key))) return object(`${destination} imports another ${name}`);
  return wanted.slice(0, 1).map(({ isTypeOnly }) => ({ ...own, isTypeOnly }));
}

async function meaningAt({ scope, files }: ModuleMove, path: string, at: Extent): Promise<string[]> {
  const client = await clientFor(scope, path, "textDocument/definition");
  return (await tryDefinitionsAt(client, scope.call, startOf(files.spanOf(path, at)))).map(spanKey);
}

/** No import can be assigned to, and one that copies its value misses every later assignment. */
function objectToState(
  { files, cargo, source, destination, topLevel, obstacles }: ModuleMove,
  needs: FreeName[],
): void {
  const { writes, deferred, placeBound, hasLiveImports } = topLevel;
  const staying = new Set(needs.flatMap(({ name, isDeclared }) => (isDeclared ? name : [])));
  const usedHere = files.open(source).scope.uses.filter(({ at, isType }) => !isType && !cargo.holds(at));
  for (const { name, at } of writes) {
    const [isMoved, isInside] = [cargo.names.includes(name), cargo.holds(at)];
    const isRead = isMoved ? usedHere.some((use) => use.name === name) : staying.has(name);
    const goesStale = isRead && !hasLiveImports && deferred.some((code) => contains(code, at));
    if (!(isMoved || staying.has(name)) || (isMoved === isInside && !goesStale)) continue;
    const why =
      isMoved === isInside
        ? `${name} is assigned here, and an import of it would keep its first value`
        : `${name} is assigned here, and would belong to another module`;
    obstacles.push({ ...files.spanOf(source, at), why: `${why}. Move it together with all that uses it` });
  }
  for (const { name, at, to } of placeBound) {
    if (cargo.holds(at) && (to === "file" || dirname(source) !== dirname(destination)))
      obstacles.push({ ...files.spanOf(source, at), why: `${name} would mean something else in another ${to}` });
  }
}
