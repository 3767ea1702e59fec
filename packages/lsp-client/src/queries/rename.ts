import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Call } from "../call.ts";
import { isDependency } from "../files/paths.ts";
import type { Client } from "../servers/client.ts";
import { askRename, covers, type Place, startOf, textEditsOf } from "./places.ts";
import { tryDefinitionsAt } from "./reach.ts";

/** Asked at an import, some servers only add an alias there. So ask at the declaration, if that rename reaches `at`. */
export async function renameFromDeclaration(
  client: Client,
  call: Call,
  at: Place,
  oldName: string,
  newName: string,
): Promise<WorkspaceEdit | null> {
  const { sources, disk } = client.server;
  const canResolve = client.capabilities.supports("textDocument/definition");
  const declarations = canResolve ? await tryDefinitionsAt(client, call, at) : [];
  const origin = declarations.find(
    ({ path, range }) =>
      !isDependency(disk.root, path) &&
      client.server.handles(path) &&
      sources.read(path)?.document.getText(range) === oldName,
  );
  if (origin && !covers(declarations, at)) {
    const edit = await askRename(client, call, startOf(origin), newName);
    if (covers(textEditsOf(edit), at)) return edit;
  }
  return askRename(client, call, at, newName);
}
