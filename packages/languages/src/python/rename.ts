import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { SymbolRename } from "#analysis/language.ts";
import { placeOf } from "#analysis/queries/declared.ts";
import { tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import { renameFromDeclaration, renameReferences, spells } from "#analysis/queries/rename.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import { textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import { listedAt } from "./kin.ts";

/** A file that was briefly absent as pyright listed its files stays out of its renames, though not of its references. */
export async function renameInOpenFilesToo(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName } = rename;
  const edit = await renameFromDeclaration({ ...rename, at: outsideString(rename) });
  const edits = textEditsOf(edit);
  const edited = new Set(edits.map(({ path }) => path));
  const { sources, disk } = client.service;
  const { imports } = rename.code;
  const unedited = client.documents.paths.filter((path) => !edited.has(path) && !isDependency(disk.root, path));
  const suspects = new Set(sources.mentioning(unedited, oldName));
  // An alias is its file's own, although references follow it to its namesakes.
  const declarations = suspects.size > 0 ? await tryDefinitionsAt(client, call, at) : [];
  const declared = declarations.filter((span) => spells(client, span, oldName)).map(({ path }) => path);
  if (![...declared, ...imports.dependents(declared)].some((path) => suspects.has(path))) return edit;
  const references = textEditsOf(await renameReferences(rename));
  const missed = references.filter(({ path }) => suspects.has(path));
  return missed.length === 0 ? edit : toWorkspaceEdit(edits.length > 0 ? [...edits, ...missed] : references);
}

/** pyright renames an entry of `__all__` or `__slots__` along with the declaration, but not from the entry. */
function outsideString({ client, code, at, oldName }: SymbolRename): Place {
  const declared = listedAt({ client, code, at, name: oldName });
  return declared ? placeOf(declared) : at;
}
