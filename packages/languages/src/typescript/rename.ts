import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { SymbolRename } from "#analysis/language.ts";
import { askRename, definitionsAt, locate } from "#analysis/queries/ask.ts";
import { spells } from "#analysis/queries/rename.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { contains, covers, spanKey, startOf, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";

type Edit = Span & TextEdit;

/**
 * TypeScript keeps a module's outward names: from an import it only adds `old as new`, and from the declaration it
 * stops at `export { new as old }`. So start where the name is born, and go on through each export.
 */
export async function renameThroughExports(rename: SymbolRename): Promise<WorkspaceEdit> {
  const { client, call, at, oldName, newName } = rename;
  const { sources, disk } = client.service;
  const holdsName = (span: Span) => !isDependency(disk.root, span.path) && spells(client, span, oldName);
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
  const isAliasing = (edit: Edit) => edit.newText === `${oldName} as ${newName}`;
  const addsAlias = (edits: Edit[]) => edits.some(isAliasing);
  const firstCovering = async (origins: Span[]): Promise<Edit[] | undefined> => {
    for (const origin of origins.filter(holdsName)) {
      const edits = await cascadeFrom(startOf(origin));
      if (covers(edits, at) && !addsAlias(edits)) return edits;
    }
    return undefined;
  };

  // From the shorthand `{ name }` the definition is the import, and from there the declaration.
  const [near] = await definitionsAt(client, call, at);
  const isImport = near?.path === at.path && holdsName(near) && !contains(near.range, at.position);
  const far = isImport ? (await definitionsAt(client, call, startOf(near))).slice(0, 1) : [];
  let edits = await firstCovering(uniqueBy([...far, ...(near ? [near] : [])], spanKey));
  if (!edits) {
    const fromImport = isImport ? await cascadeFrom(startOf(near)) : [];
    edits = covers(fromImport, at) ? fromImport : await cascadeFrom(at);
  }
  if (addsAlias(edits)) {
    const references = await locate(client, call, "references", startOf(edits.find(isAliasing) as Edit));
    edits = await firstCovering(references.filter(isAlias));
  }
  if (!edits) {
    throw new SextantError(
      "refused",
      `${oldName} is imported from a dependency, or from a module that does not export it. Import it under an alias instead.`,
    );
  }
  return toWorkspaceEdit(edits);
}
