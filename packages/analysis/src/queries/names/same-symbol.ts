import { pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { covers, type Place, type Span, startOf } from "#lsp-client/protocol/places.ts";
import type { Scope } from "../../workspace.ts";
import { isLocal, placeOf } from "../declared.ts";
import { mentionsIn, tryDefinitionsAt } from "../mentions.ts";
import { clientFor } from "../navigator.ts";
import { type NamedSymbol, namesOf } from "./matching.ts";

interface Resolved<Item> {
  item: Item;
  /** Its own places and its definitions. */
  spans: Span[];
  /** Whether it is its own definition. */
  isOrigin: boolean;
}

async function resolve<Item>(
  scope: Scope,
  item: Item,
  places: Place[],
): Promise<Resolved<Item> & { isKnown: boolean }> {
  const first = places[0] as Place;
  const definitions = await tryDefinitionsAt(
    await clientFor(scope, first.path, "textDocument/definition"),
    scope.call,
    first,
  );
  const own = places.map(({ path, position }) => ({ path, range: { start: position, end: position } }));
  return {
    item,
    spans: [...own, ...definitions],
    isOrigin: covers(definitions, first),
    isKnown: definitions.length > 0,
  };
}

/** Groups the items that share a definition, with the definition itself first. */
function byDefinition<Item>(resolved: Resolved<Item>[]): Item[][] {
  const groups: { items: Item[]; spans: Span[] }[] = [];
  for (const { item, spans } of resolved.toSorted((a, b) => Number(b.isOrigin) - Number(a.isOrigin))) {
    const group = groups.find((each) => spans.some((span) => covers(each.spans, startOf(span))));
    if (!group) groups.push({ items: [item], spans });
    else {
      group.items.push(item);
      group.spans = group.spans.concat(spans);
    }
  }
  return groups.map(({ items }) => items);
}

/** One use of each symbol that a file names so. */
export async function usedIn(scope: Scope, path: string, name: string): Promise<Place[]> {
  const client = await clientFor(scope, path, "textDocument/definition");
  const resolved = await pipelined(mentionsIn(client, path, name), (place) => resolve(scope, place, [place]));
  return byDefinition(resolved.filter(({ isKnown }) => isKnown)).flatMap(([first]) => first ?? []);
}

/**
 * Joins the symbols that only a server knows to be one: a global type that several files add to, and what a server's
 * outline lists although it is an import or a prototype. Without a server they stay apart.
 */
export async function joinedByServers(scope: Scope, symbols: NamedSymbol[]): Promise<NamedSymbol[]> {
  const { code } = scope.workspace;
  // A method's definition can be the one that it implements, which is another symbol.
  const mayJoin = ([first]: NamedSymbol) => !isLocal(first) && (namesOf(first).length === 1 || isType([first]));
  const isType = ([{ declaration }]: NamedSymbol) => declaration.role === "type" || declaration.role === "namespace";
  const isGlobalType = (symbol: NamedSymbol) =>
    isType(symbol) && !symbol[0].file.namespace && code.links(symbol[0].file.path)?.isGlobal;
  const open = symbols.filter(mayJoin);
  const isUnsure = open.filter(isGlobalType).length > 1 || open.some(([{ file }]) => !code.outline(file.path)?.isClean);
  if (open.length < 2 || !isUnsure) return symbols;
  const resolved = await pipelined(
    open,
    (symbol): Promise<Resolved<NamedSymbol>> =>
      resolve(scope, symbol, symbol.map(placeOf)).catch((error) => {
        if (!isFailure(error, "unsupported")) throw error;
        return { item: symbol, spans: [], isOrigin: false };
      }),
  );
  const joined = byDefinition(resolved).map((group) => group.flat() as NamedSymbol);
  return [...joined, ...symbols.filter((symbol) => !open.includes(symbol))];
}
