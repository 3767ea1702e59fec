import type { Call } from "#lsp-client/call.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, startOf } from "#lsp-client/protocol/places.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import { checkFiles } from "../diagnostics/check.ts";
import { locate } from "../queries/ask.ts";
import { tryDefinitionsAt } from "../queries/mentions.ts";
import type { Scope } from "../workspace.ts";
import type { RenameScope } from "./rename-scope.ts";
import type { RenameSites } from "./rename-sites.ts";

const RENAMED = "renamed";

export interface Rebinding {
  /** Identifiers that would refer to something else although the code may still compile. */
  captures: Problem[];
  /** Whether a name that was unresolved becomes resolved. */
  repairs: boolean;
}

interface Rename {
  client: Client;
  newName: string;
  reach: RenameScope;
  sites: RenameSites;
  overlay: Overlay;
}

/** An occurrence of the new name, in the new text, that would mean something else. */
interface Suspect {
  place: Place;
  /** Where it is now; undefined for one that the rename writes. */
  old: Place | undefined;
  /** What it refers to now or, for one that the rename writes, what it would be taken for. */
  other: Span[];
}

/** Compares what each occurrence of the new name refers to, before and after. */
export async function findRebinding(scope: Scope, rename: Rename): Promise<Rebinding> {
  const { call } = scope;
  const { client, newName, reach } = rename;
  const checked = new Set(reach.checked);
  const canResolve = (path: string) =>
    client.service.handles(path) && client.capabilities.supports("textDocument/definition");
  const blind = reach.withNew.filter((path) => checked.has(path) && !canResolve(path));
  if (blind.length > 0) call.gaps.add({ kind: "clash unchecked", paths: blind, name: newName });
  if (!reach.withNew.some(canResolve)) return { captures: [], repairs: false };

  const suspects = await findSuspects(scope, rename);
  // An import of a name that does not exist resolves to itself, so only its error shows that it is unresolved.
  const paths = suspects.flatMap(({ old, other }) => (old ? [old, ...other] : [])).map(({ path }) => path);
  const own = [...new Set(paths)].filter((path) => !isDependency(scope.workspace.root, path));
  const errors = (await checkFiles(scope, own, { linters: false })).problems.filter(
    ({ severity }) => severity === "error",
  );
  const unresolved = errors.filter(({ message }) => message.includes(newName));
  const isRepaired = ({ old, other }: Suspect) =>
    !!old && other.every((span) => span.path === old.path && covers(unresolved, startOf(span)));
  const captures = suspects.filter((suspect) => !isRepaired(suspect));
  return {
    captures: captures.map((suspect) => toCapture(suspect, newName)),
    repairs: captures.length < suspects.length,
  };
}

async function findSuspects({ call, workspace }: Scope, rename: Rename): Promise<Suspect[]> {
  const { client, newName, reach, sites, overlay } = rename;
  const documents = new Map<string, ReturnType<typeof documentOf>>();
  const documentAt = (path: string) => {
    const document = documents.get(path) ?? documentOf(overlay.get(path) ?? workspace.sources.read(path)?.text ?? "");
    documents.set(path, document);
    return document;
  };
  const isNamesake = ({ path, range }: Span) =>
    isDependency(workspace.root, path) || documentAt(path).getText(range) === newName;
  const holdsNew = new Set(reach.withNew);
  const places = reach.checked
    .filter((path) => (holdsNew.has(path) || overlay.has(path)) && client.service.handles(path))
    .flatMap((path) =>
      offsetsOfWord(documentAt(path).getText(), newName).map(
        (offset): Place => ({ path, position: documentAt(path).positionAt(offset) }),
      ),
    );
  const resolve = (place: Place) => tryDefinitionsAt(client, call, place);
  const { after, references } = await client.withOverlay(call, overlay, async () => {
    const after = await pipelined(places, resolve);
    await client.sync.settleIndex?.(call);
    return { after, references: await referencesAfter(client, call, rename) };
  });
  // An index may still hold the unsaved text.
  await client.sync.settleIndex?.(call);

  const suspects: Suspect[] = [];
  const olds = new Map<string, { place: Place; old: Place; now?: Span[] }>();
  for (const [index, place] of places.entries()) {
    const [now = [], old] = [after[index], sites.toBefore(place)];
    const other = now.filter((span) => sites.toBefore(startOf(span)) && isNamesake(span));
    if (old) olds.set(keyOf(place), { place, old, now });
    else if (other.length > 0) suspects.push({ place, old, other });
  }
  // An override, or a C function of another file, joins the symbol although no definition changes.
  const joined = new Set<string>();
  for (const span of references) {
    const [place, old] = [startOf(span), sites.toBefore(startOf(span))];
    if (!old || documentAt(span.path).getText(span.range) !== newName) continue;
    joined.add(keyOf(place));
    if (!olds.has(keyOf(place))) olds.set(keyOf(place), { place, old });
  }
  await pipelined([...olds.values()], async ({ place, old, now = [] }) => {
    const isJoined = joined.has(keyOf(place));
    if (now.length === 0 && !isJoined) return;
    const was = await resolve(old);
    const known = new Set(was.map(startOf).map((at) => keyOf(sites.isRenamed(at) ? undefined : at)));
    const hasGained = now.some((span) => !known.has(keyOf(sites.toBefore(startOf(span)))));
    if (hasGained || (isJoined && !known.has(RENAMED))) suspects.push({ place, old, other: was });
  });
  return suspects;
}

async function referencesAfter(client: Client, call: Call, { newName, sites }: Rename): Promise<Span[]> {
  const sample = sites.sample(newName, (path) => client.service.handles(path));
  if (!sample || !client.capabilities.supports("textDocument/references")) return [];
  // Some servers fail on a name that is now declared twice, which the other checks see.
  return locate(client, call, "references", sample).catch((error) =>
    isFailure(error, "server") ? [] : Promise.reject(error),
  );
}

function keyOf(place: Place | undefined): string {
  return place ? `${place.path}:${place.position.line}:${place.position.character}` : RENAMED;
}

function toCapture({ place: { path, position }, old, other: [first] }: Suspect, newName: string): Problem {
  const other = `the ${newName} declared at ${first?.path}:${(first?.range.start.line ?? 0) + 1}`;
  const message = old
    ? `this means ${other}, and would come to mean the renamed symbol`
    : `the renamed symbol would be taken for ${other}`;
  return { path, range: { start: position, end: position }, severity: "error", message };
}
