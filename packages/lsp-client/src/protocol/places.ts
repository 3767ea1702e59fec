import type { Location, LocationLink, Position, Range, TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import { groupBy, uniqueBy } from "../collections.ts";
import { fromUri, toUri } from "./uri.ts";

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
    return { path, range };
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
    return edits.flatMap((edit) => ("newText" in edit ? [{ path, range: edit.range, newText: edit.newText }] : []));
  });
}

export function toWorkspaceEdit(edits: (Span & TextEdit)[]): WorkspaceEdit {
  const documentChanges = [...groupBy(edits, ({ path }) => path)].map(([path, own]) => ({
    textDocument: { uri: toUri(path), version: null },
    edits: own.map(({ range, newText }) => ({ range, newText })),
  }));
  return { documentChanges };
}
