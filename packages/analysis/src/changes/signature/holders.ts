// Follows a function into the names that it is given: `const sum = total`, `form_class = Form`, `return { total }`.

import { isDependency } from "#lsp-client/files/paths.ts";
import { type Span, spanKey, startOf } from "#lsp-client/protocol/places.ts";
import { occurrences } from "../../occurrences/occurrences.ts";
import { filesHolding } from "../../occurrences/subject.ts";
import { extentOf, hasReceiver, occurrencesIn } from "../../occurrences/text.ts";
import type { Scope } from "../../workspace.ts";
import { isAtPrompt } from "./doc-tests.ts";
import { isSign, spanOf } from "./places.ts";
import type { Holder, Site } from "./rules.ts";

/** Each name takes a search of its own. */
const MOST_HOLDERS = 20;

export interface HolderSearch {
  scope: Scope;
  read<Found extends Span>(spans: Found[]): (Found & Site)[];
  /** Whether a call by such a name takes the same arguments as one by the function's own. */
  isFollowed(holder: Holder): boolean;
}

interface Uses {
  sites: Site[];
  /** Whether each of them can mean nothing but the function. */
  isCertain: boolean;
}

/** The place that gives the function another name, and the calls by that name if all of them can be rewritten. */
export async function throughHolder(search: HolderSearch, site: Site): Promise<Site[]> {
  const holder = site.usage.kind === "value" && site.usage.holder;
  const uses = holder && (await usesBehind(search, site, holder));
  if (!uses) return [site];
  const calls = uses.sites.flatMap(({ usage }) => (usage.kind === "call" ? usage : []));
  // A name that the project never calls is there for someone else to call.
  if (!uses.isCertain || calls.length === 0) return [{ ...site, usage: { kind: "value", calls } }];
  return [{ ...site, usage: { kind: "name" } }, ...uses.sites];
}

/** Undefined if the function gets away to where its calls cannot be seen. */
async function usesBehind(search: HolderSearch, start: Site, first: Holder): Promise<Uses | undefined> {
  const all: Uses = { sites: [], isCertain: true };
  const holders = new Map([[spanKey(spanOf(start, first.at)), { site: start, holder: first }]]);
  for (const { site, holder } of holders.values()) {
    if (holders.size > MOST_HOLDERS || !search.isFollowed(holder)) return undefined;
    const uses = holder.kind === "key" ? readsOfKey(search, site, holder) : await usesOf(search, site, holder);
    if (!uses) return undefined;
    all.isCertain &&= uses.isCertain;
    for (const use of uses.sites.filter((each) => !holders.has(spanKey(each)) || isUnpacked(each))) {
      const { usage } = use;
      const next = isUnpacked(use) ? unpackedAt(use, holder) : usage.kind === "value" ? usage.holder : undefined;
      if (next) holders.set(spanKey(spanOf(use, next.at)), { site: use, holder: next });
      else if (usage.kind === "call" || usage.kind === "name") all.sites.push(use);
      else if (usage.kind === "declaration") all.isCertain = false;
      else return undefined;
    }
  }
  return all;
}

const isUnpacked = ({ usage }: Site) => (usage.kind === "name" || usage.kind === "value") && !!usage.isUnpacked;

/** `const { total } = cart` makes a variable of the key. */
function unpackedAt(use: Site, { name }: Holder): Holder | undefined {
  return use.usage.kind === "name" ? { kind: "variable", name, at: extentOf(use.source, use) } : undefined;
}

/** Undefined if a library or a framework may use the name. */
async function usesOf({ scope, read }: HolderSearch, site: Site, { name, at }: Holder): Promise<Uses | undefined> {
  const { confirmed, possible, mentions } = await occurrences(scope, { ...startOf(spanOf(site, at)), name });
  if (confirmed.some(({ path }) => isDependency(scope.workspace.root, path)) || possible.some(isSign)) return undefined;
  return {
    sites: read([...confirmed, ...possible]),
    isCertain: possible.length === 0 && !read(mentions).some(isAtPrompt),
  };
}

/** Objects fit each other by their keys, so every read of a key of this name counts, whatever it is read from. */
function readsOfKey({ scope, read }: HolderSearch, home: Site, { name: key }: Holder): Uses {
  const { workspace } = scope;
  const rulesOf = (path: string) => workspace.languageOfFile(path)?.signatures;
  const written = filesHolding(scope, key).flatMap((path) => {
    const source = rulesOf(path) === rulesOf(home.path) && workspace.sources.readIfText(path);
    return source ? occurrencesIn(workspace, { path, source }, key, []) : [];
  });
  const sites = read(written).filter((site) => {
    const [lead, next] = [site.source.text.charAt(site.at.start - 1), site.source.text.charAt(site.at.end)];
    if (site.kind === "string") return lead === next && `"'\``.includes(lead);
    return site.kind === "code" && (hasReceiver(site) || isUnpacked(site));
  });
  return { sites, isCertain: false };
}
