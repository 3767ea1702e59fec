import type { Location, LocationLink, Position, Range, TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";

export interface Place {
  path: string;
  position: Position;
}

export interface Span {
  /** For a location that is no file, such as a class in an archive, its URI. */
  path: string;
  range: Range;
}

export type LocationReply = Location | (Location | LocationLink)[] | null;

/** Replies come from other programs; a range that is not one must not become a position in a user's file. */
export function checkedRange(range: Range): Range {
  const { start, end } = range;
  if ([start.line, start.character, end.line, end.character].every((value) => Number.isInteger(value) && value >= 0))
    return range;
  throw new TypeError(`${JSON.stringify(range)} is not a range`);
}

export function startOf({ path, range }: Span): Place {
  return { path, position: range.start };
}

export function spanKey({ path, range }: Span): string {
  return `${path}:${range.start.line}:${range.start.character}`;
}

export function comparePositions(a: Position, b: Position): number {
  return a.line - b.line || a.character - b.character;
}

export function contains(range: Range, position: Position): boolean {
  return comparePositions(range.start, position) <= 0 && comparePositions(position, range.end) <= 0;
}

export function covers(spans: Span[], { path, position }: Place): boolean {
  return spans.some((span) => span.path === path && contains(span.range, position));
}

export function toSpans(reply: LocationReply): Span[] {
  const paths = new Map<string, string>();
  const spans = [reply ?? []].flat().map((location) => {
    const [uri, range] =
      "targetUri" in location ? [location.targetUri, location.targetSelectionRange] : [location.uri, location.range];
    const path = paths.get(uri) ?? fromUri(uri) ?? uri;
    paths.set(uri, path);
    return { path, range: checkedRange(range) };
  });
  return uniqueBy(spans, spanKey);
}

/** The text edits of either form, without the file operations. */
export function textEditsOf(edit: WorkspaceEdit | null | undefined): (Span & TextEdit)[] {
  const byUri = edit?.documentChanges
    ? edit.documentChanges.flatMap((change) =>
        "textDocument" in change ? [[change.textDocument.uri, change.edits] as const] : [],
      )
    : Object.entries(edit?.changes ?? {});
  return byUri.flatMap(([uri, edits]) => {
    const path = fromUri(uri) ?? uri;
    return edits.flatMap((edit) =>
      "newText" in edit ? [{ path, range: checkedRange(edit.range), newText: edit.newText }] : [],
    );
  });
}

/** Some servers count the BOM of a file that they read themselves. One that we open has none, so ask again. */
export async function withoutBomSkew<T>(
  client: Client,
  call: Call,
  ask: () => Promise<T>,
  spansOf: (reply: T) => Span[],
): Promise<T> {
  const reply = await ask();
  const skewed = spansOf(reply).filter(
    ({ path, range }) =>
      range.start.line === 0 && !client.documents.has(path) && client.server.sources.read(path)?.hasBom,
  );
  for (const { path } of skewed) client.documents.open(call, path);
  if (skewed.length === 0) return reply;
  await client.tracker.settleIndex?.(call);
  return ask();
}

export function askAt<Result>(
  client: Client,
  call: Call,
  method: string,
  at: Place,
  extras: object = {},
): Promise<Result> {
  const uri = client.documents.open(call, at.path);
  return client.request<Result>(call, method, { textDocument: { uri }, position: at.position, ...extras });
}

export function locate(client: Client, call: Call, method: string, at: Place): Promise<Span[]> {
  const extras = method === "textDocument/references" ? { context: { includeDeclaration: true } } : {};
  const ask = async () => toSpans(await askAt<LocationReply>(client, call, method, at, extras));
  return withoutBomSkew(client, call, ask, (spans) => spans);
}

export function definitionsAt(client: Client, call: Call, at: Place): Promise<Span[]> {
  return locate(client, call, "textDocument/definition", at);
}

export function askRename(client: Client, call: Call, at: Place, newName: string): Promise<WorkspaceEdit | null> {
  const ask = () => askAt<WorkspaceEdit | null>(client, call, "textDocument/rename", at, { newName });
  return withoutBomSkew(client, call, ask, textEditsOf);
}
