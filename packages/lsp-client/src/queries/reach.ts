import { extname } from "node:path";
import type { Call } from "../call.ts";
import { listSome, pipelined } from "../collections.ts";
import { isFailure } from "../errors.ts";
import { hasImportSyntax } from "../files/import-syntax.ts";
import { isDependency } from "../files/paths.ts";
import { offsetsOfWord } from "../files/sources.ts";
import type { Client } from "../servers/client.ts";
import { OPEN_DOCUMENTS } from "../servers/documents.ts";
import type { Route } from "../servers/router.ts";
import type { Server } from "../servers/server.ts";
import { covers, definitionsAt, type Place, type Span, startOf } from "./places.ts";

/** A symbol as it is written at one place. */
export interface Mention extends Place {
  name: string;
}

export interface Question<Reply> {
  ask(client: Client, at: Place): Promise<Reply>;
  spansOf(reply: Reply): Span[];
}

/**
 * Asks a question about a symbol of the whole workspace. A server searches only the projects that it has loaded, and
 * says nothing of the rest, so this loads them, opens files outside them, and asks the servers of other projects.
 * The first reply is `client`'s. What stays out of reach becomes a gap of the call.
 */
export async function askEverywhere<Reply>(
  client: Client,
  call: Call,
  at: Mention,
  question: Question<Reply>,
): Promise<Reply[]> {
  const { server } = client;
  const replies = [await askWholeServer(client, call, at, question)];
  const candidates = otherProjects(call, server, at);
  const hiddenUsers = server.quirk.hiddenUsers?.(server);
  if (candidates.length === 0 && !hiddenUsers) return replies;

  const declarations: Span[] = await definitionsAt(client, call, at).catch((error) => {
    if (isFailure(error, "unsupported")) return [];
    throw error;
  });
  if (declarations.length === 0) declarations.push({ path: at.path, range: { start: at.position, end: at.position } });
  for (const { path } of declarations) {
    if (server.quirk.sourcesOf?.(server, path).length) call.gaps.add(builtGap(path, at.path));
    const users = server.sources.mentioning(hiddenUsers?.(path) ?? [], at.name);
    if (users.length > 0) candidates.push([{ server }, users]);
  }
  const declaredIn = declarations.map(({ path }) => path);
  for (const [{ server: other, missing }, paths] of candidates) {
    if (!other) {
      const importers = new Set(server.imports.dependents(declaredIn));
      const users = paths.filter((path) => importers.has(path) || !hasImportSyntax(path));
      if (users.length > 0) call.gaps.add(`${listSome(users)} may use it too, and could not be searched: ${missing}`);
      continue;
    }
    try {
      const found = new Set(replies.flatMap(question.spansOf).map(({ path }) => path));
      const unseen = paths.filter((path) => !found.has(path));
      if (unseen.length === 0) continue;
      const otherClient = await other.client(call);
      for (const [place, targets] of await resolveMentions(otherClient, call, unseen, at.name)) {
        if (targets.some((target) => covers(declarations, startOf(target)))) {
          if (covers(replies.flatMap(question.spansOf), place)) continue;
          replies.push(await askWholeServer(otherClient, call, { ...place, name: at.name }, question));
          if (other !== server && !covers(question.spansOf(replies.at(-1) as Reply), place)) break;
        }
        const built = targets.find(({ path }) =>
          server.quirk.sourcesOf?.(server, path).some((source) => declaredIn.includes(source)),
        );
        if (built) call.gaps.add(builtGap(built.path, place.path));
      }
    } catch (error) {
      if (!isFailure(error, "loading", "timeout", "server", "unsupported")) throw error;
      call.gaps.add(`${listSome(paths)} may use it too, and could not be searched: ${error.message}`);
    }
  }
  return replies;
}

function builtGap(built: string, user: string): string {
  return `${user} knows this symbol only through the built ${built}, which the server cannot link to its source. Link the packages by project references or paths.`;
}

/** Readies a server for a question about all its files. Returns those that it searches only while they are open. */
export async function loadAll(client: Client, call: Call): Promise<string[]> {
  const strays = (await client.server.quirk.loadProjects?.(client, call)) ?? [];
  await client.tracker.settleIndex?.(call);
  return strays;
}

/** Returns whether any was not open before. */
export async function openStrays(client: Client, call: Call, paths: string[]): Promise<boolean> {
  if (paths.length > OPEN_DOCUMENTS) {
    const rest = paths.slice(OPEN_DOCUMENTS);
    call.gaps.add(
      `${listSome(rest)} belong to no project and are too many to search. Add them to a project, or have git ignore them.`,
    );
  }
  const wanted = paths.slice(0, OPEN_DOCUMENTS);
  const isNew = wanted.some((path) => !client.documents.has(path));
  for (const path of wanted) client.documents.open(call, path);
  if (isNew) await client.tracker.settleIndex?.(call);
  return isNew;
}

async function askWholeServer<Reply>(
  client: Client,
  call: Call,
  at: Mention,
  { ask, spansOf }: Question<Reply>,
): Promise<Reply> {
  const { server } = client;
  client.documents.open(call, at.path);
  const strays = await loadAll(client, call);
  const reply = await ask(client, at);
  const mentioning = server.sources
    .mentioning(connected(server, strays, at.path), at.name)
    .filter((path) => path !== at.path);
  if (mentioning.length === 0) return reply;
  const known = new Set([at.path, ...spansOf(reply).map(({ path }) => path)]);
  const importers = new Set(server.imports.dependents(known));
  // Scripts outside any project share their globals with each other alone.
  const sharesGlobals = (path: string) => server.imports.isGlobal(path) && strays.includes(at.path);
  const users = mentioning.filter(
    (path) => known.has(path) || importers.has(path) || !hasImportSyntax(path) || sharesGlobals(path),
  );
  return (await openStrays(client, call, users)) ? ask(client, at) : reply;
}

/** Leaves out strays that import nothing from the projects, such as committed build output. */
function connected(server: Server, strays: string[], asked: string): string[] {
  if (strays.length <= OPEN_DOCUMENTS || strays.includes(asked)) return strays;
  return server.memo("connected strays", `${server.layoutChangedAt}:${server.graph.edgesVersion}`, () => {
    const outside = new Set(strays);
    const members = server.disk.files().filter((path) => server.handles(path) && !outside.has(path));
    return server.imports.dependents(members).filter((path) => outside.has(path));
  });
}

/** Files that hold the name and belong to another project of this language, or to a language that can use this one. */
function otherProjects(
  call: Call,
  server: Server,
  { path, name }: Mention,
): [Pick<Route, "server" | "missing">, string[]][] {
  const family = server.config.group ?? server.name;
  const isRelated = ({ config, server: other }: Route) =>
    other !== server &&
    !config.isLinter &&
    ((config.group ?? config.name) === family ||
      [...config.fileTypes, ...config.uses].some((type) => server.config.uses.includes(type)) ||
      config.uses.includes(extname(path)));
  return [...call.router.census()].flatMap(([route, files]) => {
    const paths = isRelated(route)
      ? server.sources.mentioning(files, name).filter((file) => !isDependency(server.disk.root, file))
      : [];
    return paths.length > 0 ? [[route, paths] as [Route, string[]]] : [];
  });
}

export function mentionsIn(client: Client, path: string, name: string): Place[] {
  const source = client.server.sources.read(path);
  return source
    ? offsetsOfWord(source.text, name).map((offset) => ({ path, position: source.document.positionAt(offset) }))
    : [];
}

/** What each occurrence of a name in these files refers to. */
export function resolveMentions(client: Client, call: Call, paths: string[], name: string): Promise<[Place, Span[]][]> {
  const places = paths.flatMap((path) => mentionsIn(client, path, name));
  return pipelined(
    places,
    async (place): Promise<[Place, Span[]]> => [place, await tryDefinitionsAt(client, call, place)],
  );
}

/** Some servers answer with an error where there is no identifier, as in a comment. */
export function tryDefinitionsAt(client: Client, call: Call, place: Place): Promise<Span[]> {
  return definitionsAt(client, call, place).catch((error) => {
    if (isFailure(error, "server")) return [];
    throw error;
  });
}
