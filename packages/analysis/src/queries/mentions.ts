import type { Call } from "#lsp-client/call.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Workspace } from "../workspace.ts";
import { definitionsAt } from "./ask.ts";

/** A symbol as it is written at one place. */
export interface Mention extends Place {
  name: string;
}

export function mentionsIn(client: Client, path: string, name: string): Place[] {
  const source = client.service.sources.read(path);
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

/** Some servers answer with an error where there is no identifier, as in a comment. A file may be one that no server can be sent. */
export function tryDefinitionsAt(client: Client, call: Call, place: Place): Promise<Span[]> {
  return definitionsAt(client, call, place).catch((error) => {
    if (isFailure(error, "server", "input", "limit")) return [];
    throw error;
  });
}

export function wordAt({ path, position }: Place, word: string): Span {
  return { path, range: { start: position, end: { ...position, character: position.character + word.length } } };
}

/** The word in a definition that declares it. Some servers give a whole declaration, or a key with its quotes. */
export function nameIn({ sources }: Workspace, { path, range }: Span, word: string): Span | undefined {
  const line = sources.readIfText(path)?.line(range.start.line) ?? "";
  const { character } = range.start;
  const isOneLine = range.end.line === range.start.line;
  const end = isOneLine ? Math.max(range.end.character, character + word.length) : line.length;
  const column = offsetsOfWord(line, word).find((at) => at >= character && at + word.length <= end);
  return column === undefined ? undefined : wordAt({ path, position: { ...range.start, character: column } }, word);
}
