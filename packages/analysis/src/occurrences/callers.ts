import { groupBy, pipelined } from "#lsp-client/collections.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { covers, type Span, startOf } from "#lsp-client/protocol/places.ts";
import { enclosing, holds } from "../queries/declared.ts";
import { tryDefinitionsAt, wordAt } from "../queries/mentions.ts";
import type { Target } from "../queries/navigation.ts";
import { clientFor } from "../queries/navigator.ts";
import { outlinedFile, parsedFile } from "../queries/outline.ts";
import type { Scope } from "../workspace.ts";
import { callSites, PREPARE, type Site, TOP_LEVEL } from "./hierarchy.ts";
import { askOfSubject, besides, type Occurrences, usesOf } from "./occurrences.ts";
import type { Possible } from "./rules.ts";
import type { Subject } from "./subject.ts";
import { subjectOf } from "./subject.ts";
import { extentOf, isCalled, mayBeAliased } from "./text.ts";

const MOST_ASKED = 16;

export interface Callers extends Occurrences {
  confirmed: Site[];
}

/** The calls that can run a function: its own, and those of what it overrides or implements. */
export async function callersOf(scope: Scope, target: Target): Promise<Callers> {
  const subject = await subjectOf(scope, await clientFor(scope, target.path, "textDocument/references"), target);
  const given = await fromHierarchy(scope, subject);
  if (!given) {
    scope.call.notes.add(
      "The server has no call hierarchy for this, so these are all its references, by the symbol that holds them.",
    );
    const uses = await usesOf(scope, subject);
    return { ...uses, confirmed: await sitesOf(scope, subject, uses.confirmed) };
  }
  const uses = (await usesBesides(scope, subject, given)) ?? (await usesOf(scope, subject));
  const listed = groupBy(given, ({ path }) => path);
  const unlisted = uses.confirmed.filter((span) => !covers(listed.get(span.path) ?? [], startOf(span)));
  const missed = await sitesOf(
    scope,
    subject,
    unlisted.filter((span) => isCall(scope, span)),
  );
  const confirmed = [...given, ...(await withoutRelatives(scope, subject, missed))];
  // A function that is only handed to others is not dead.
  const handed = confirmed.length > 0 ? [] : unlisted.filter((span) => !isCall(scope, span) && !isImport(scope, span));
  const values = (await sitesOf(scope, subject, handed)).map(
    ({ path, range }): Possible => ({ path, range, reason: { kind: "value" } }),
  );
  return { ...uses, confirmed, possible: [...values, ...uses.possible.filter((use) => !isImport(scope, use))] };
}

/** Asks about the few occurrences that are no listed call, which is quicker than a search. Undefined if one is needed. */
async function usesBesides(scope: Scope, subject: Subject, given: Site[]): Promise<Occurrences | undefined> {
  let left = given.length > 0 ? MOST_ASKED : -1;
  const uses = await besides(scope, subject, given, (occurrence) => {
    if (mayBeAliased(occurrence)) left = -1;
    return !isImport(scope, occurrence) && --left >= 0;
  });
  if (left < 0) return undefined;
  // Outside a function, a use as a value may export it under another name.
  const values = uses.confirmed.filter((span) => !isCall(scope, span));
  const isInFunction = ({ path, range }: Span) => {
    const file = parsedFile(scope.workspace, path);
    const offset = file?.source.document.offsetAt(range.start) ?? 0;
    const around = enclosing(file?.declarations ?? [], offset, scope.workspace.code.stretches);
    return around.some(({ role }) => role === "callable");
  };
  return values.every(isInFunction) ? uses : undefined;
}

async function fromHierarchy(scope: Scope, subject: Subject): Promise<Site[] | undefined> {
  try {
    const client = await clientFor(scope, subject.at.path, PREPARE);
    const kin = subject.kin.filter(({ relation }) => relation === "twin" || relation === "base");
    const replies = await askOfSubject(
      scope,
      { ...subject, client, kin },
      { ask: (asked, at) => callSites(scope, asked, at, "incoming"), spansOf: (sites) => sites ?? [] },
    );
    return replies[0] && replies.flatMap((sites) => sites ?? []).filter(({ path }) => !isNotebook(path));
  } catch (error) {
    if (isFailure(error, "unsupported", "server")) return undefined;
    throw error;
  }
}

function isCall({ workspace }: Scope, span: Span): boolean {
  const source = workspace.sources.readIfText(span.path);
  const at = source && extentOf(source, span);
  return (
    !!source && !!at && isCalled({ source, at }) && (workspace.code.classify(span.path, at.start) ?? "code") === "code"
  );
}

function isImport({ workspace }: Scope, { path, range }: Span): boolean {
  const offset = workspace.sources.readIfText(path)?.document.offsetAt(range.start) ?? 0;
  const imports = workspace.code.links(path)?.imports ?? [];
  return imports.some(({ names }) =>
    names.some(({ at, alias }) => holds(at, offset) || (alias && holds(alias.at, offset))),
  );
}

/** Each use that is no declaration, under the symbol that holds it. */
async function sitesOf(scope: Scope, { name }: Subject, uses: Span[]): Promise<Site[]> {
  const sites = await pipelined([...groupBy(uses, ({ path }) => path)], async ([path, spans]) => {
    const file = parsedFile(scope.workspace, path) ?? (await outlinedFile(scope, path));
    return spans.flatMap(({ range }) => {
      const offset = file?.source.document.offsetAt(range.start) ?? 0;
      const around = enclosing(file?.declarations ?? [], offset, scope.workspace.code.stretches);
      const innermost = around.at(-1);
      if (innermost?.name === name && innermost.role !== "block" && holds(innermost.at, offset)) return [];
      return {
        path,
        range,
        name: (around.findLast(({ role }) => role === "callable") ?? around[0])?.name ?? TOP_LEVEL,
      };
    });
  });
  return sites.flat();
}

/** Leaves out the calls that go to an override or a sibling, which share the name and never run this one. */
async function withoutRelatives({ call }: Scope, { client, kin, name }: Subject, sites: Site[]): Promise<Site[]> {
  const others = kin
    .filter(({ relation }) => relation === "override" || relation === "sibling")
    .map((each) => wordAt(each, name));
  if (others.length === 0) return sites;
  const kept = await pipelined(sites, async (site) => {
    const canAsk = client.service.handles(site.path) && !isNotebook(site.path);
    const definitions = canAsk ? await tryDefinitionsAt(client, call, startOf(site)) : [];
    return definitions.length > 0 && definitions.every((span) => covers(others, startOf(span))) ? [] : [site];
  });
  return kept.flat();
}
