import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Call } from "../call.ts";
import { groupBy } from "../collections.ts";
import { isDependency } from "../files/paths.ts";
import { toUri } from "../files/uri.ts";
import {
  askRename,
  covers,
  definitionsAt,
  locate,
  type Place,
  type Span,
  spanKey,
  startOf,
  textEditsOf,
} from "../queries/places.ts";
import type { Client } from "../servers/client.ts";

type Edit = Span & TextEdit;

/**
 * TypeScript keeps a module's outward names: from an import it only adds `old as new`, and from the declaration it
 * stops at `export { new as old }`. So start where the name is born, and go on through each export.
 */
export async function renameThroughExports(
  client: Client,
  call: Call,
  at: Place,
  oldName: string,
  newName: string,
): Promise<WorkspaceEdit> {
  const { sources, disk } = client.server;
  const holdsName = ({ path, range }: Span) =>
    !isDependency(disk.root, path) && sources.read(path)?.document.getText(range) === oldName;
  const isAlias = ({ path, range }: Span) =>
    /\bas\s+$/.test(sources.read(path)?.line(range.start.line).slice(0, range.start.character) ?? "");

  const cascadeFrom = async (start: Place): Promise<Edit[]> => {
    const edits = new Map<string, Edit>();
    for (let starts = [start]; starts.length > 0; ) {
      const replies = await Promise.all(starts.map((place) => askRename(client, call, place, newName)));
      starts = [];
      for (const edit of replies.flatMap(textEditsOf)) {
        if (edits.has(spanKey(edit))) continue;
        const keepsOldExport = edit.newText === `${newName} as ${oldName}`;
        edits.set(spanKey(edit), keepsOldExport ? { ...edit, newText: newName } : edit);
        if (keepsOldExport) starts.push(startOf(edit));
      }
    }
    return [...edits.values()];
  };
  const addsAlias = (edits: Edit[]) => edits.some((edit) => edit.newText === `${oldName} as ${newName}`);
  const firstCovering = async (origins: Span[]): Promise<Edit[] | undefined> => {
    for (const origin of origins.filter(holdsName)) {
      const edits = await cascadeFrom(startOf(origin));
      if (covers(edits, at) && !addsAlias(edits)) return edits;
    }
    return undefined;
  };

  let edits = (await firstCovering((await definitionsAt(client, call, at)).slice(0, 1))) ?? (await cascadeFrom(at));
  if (addsAlias(edits))
    edits = (await firstCovering((await locate(client, call, "textDocument/references", at)).filter(isAlias))) ?? edits;
  const byFile = [...groupBy(edits, (edit) => edit.path)];
  return {
    changes: Object.fromEntries(
      byFile.map(([path, edits]) => [toUri(path), edits.map(({ range, newText }) => ({ range, newText }))]),
    ),
  };
}
