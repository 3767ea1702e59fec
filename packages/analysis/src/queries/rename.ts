import { isDeepStrictEqual } from "node:util";
import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, startOf, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { SymbolRename } from "../language.ts";
import { askRename, locate } from "./ask.ts";
import { mentionsIn, tryDefinitionsAt } from "./mentions.ts";

/** Asked at an import, some servers only add an alias there. So ask at the declaration, if that rename reaches `at`. */
export async function renameFromDeclaration(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName, newName } = rename;
  const { service } = client;
  const canResolve = client.capabilities.supports("textDocument/definition");
  const declarations = canResolve ? await tryDefinitionsAt(client, call, at) : [];
  const origin = declarations.find(
    (span) =>
      !isDependency(service.disk.root, span.path) && service.handles(span.path) && spells(client, span, oldName),
  );
  // A name in a string, as in Python's `__all__`, may resolve to nothing and yet be renamed with its namesake.
  const namesakes = () => mentionsIn(client, at.path, oldName).slice(0, 1);
  const [start] = origin ? [startOf(origin)] : declarations.length === 0 ? namesakes() : [];
  if (start && !isDeepStrictEqual(start, { path: at.path, position: at.position })) {
    const edit = await askRename(client, call, start, newName);
    if (covers(textEditsOf(edit), at)) return edit;
  }
  return askRename(client, call, at, newName);
}

/** For a rename that is forced although the server declines it: replaces each reference that spells the name. */
export async function renameReferences({ client, call, at, oldName, newName }: SymbolRename): Promise<WorkspaceEdit> {
  const references = await locate(client, call, "references", at);
  const spelt = references.filter((span) => spells(client, span, oldName));
  return renamePlaces(spelt.map(startOf), oldName, newName);
}

export function renamePlaces(places: Place[], oldName: string, newName: string): WorkspaceEdit {
  const editAt = ({ path, position: start }: Place) => ({
    path,
    range: { start, end: { ...start, character: start.character + oldName.length } },
    newText: newName,
  });
  return toWorkspaceEdit(places.map(editAt));
}

export function spells({ service }: Client, { path, range }: Span, name: string): boolean {
  return service.sources.read(path)?.document.getText(range) === name;
}
