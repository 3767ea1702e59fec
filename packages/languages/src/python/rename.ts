import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { SymbolRename } from "#analysis/language.ts";
import { askRename } from "#analysis/queries/ask.ts";
import { tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import { renameFromDeclaration, renameReferences, spells } from "#analysis/queries/rename.ts";
import { pipelined, uniqueBy } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { covers, spanKey, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import { type Class, Hierarchy } from "./hierarchy.ts";

/** pyright renames a method without its overrides, which still compiles, and they are then no longer called. */
export async function renameWithOverrides(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, oldName, newName } = rename;
  const { disk, sources } = client.service;
  const edit = await renameInOpenFilesToo(rename);
  const edits = textEditsOf(edit);
  const hierarchy = new Hierarchy(rename);
  const declaring = (paths: string[]) =>
    paths
      .filter((path) => client.service.handles(path))
      .flatMap((path) => hierarchy.classesIn(path))
      .filter(({ member }) => member);

  // Most names are no members, which the declaring file shows without parsing every file that uses them.
  const declaredIn = (await tryDefinitionsAt(client, call, rename.at)).map(({ path }) => path);
  if (declaredIn.length > 0 && declaring(declaredIn).length === 0) return edit;

  const owners = declaring([...new Set(edits.map(({ path }) => path))]);
  const family = new Set(owners.filter(({ member }) => member && covers(edits, member)));
  if (family.size === 0) return edit;
  if (/^__.+__$/.test(oldName))
    call.gaps.add({
      kind: "name relied on",
      cause: `Python uses ${oldName} by its name, in places that no reference shows.`,
    });
  // A name that starts with two underscores is private to its class.
  if (oldName.startsWith("__")) return edit;

  const candidates = declaring(sources.mentioning(client.service.files, oldName));
  const lineages = await pipelined([...new Set([...family, ...candidates])], (each) => hierarchy.lineageOf(each));
  const isOwn = ({ path }: Class) => !isDependency(disk.root, path);
  for (const relative of family) {
    for (const lineage of lineages.filter((classes) => isOwn(relative) && classes.includes(relative))) {
      for (const each of lineage) if (each.member) family.add(each);
    }
  }
  const more: (typeof edits)[] = [];
  for (const relative of family) {
    const { member, name, path } = relative;
    if (!isOwn(relative))
      call.gaps.add({
        kind: "name relied on",
        cause: `It overrides ${name}.${oldName} of a dependency, ${path}.`,
      });
    else if (member && !covers(edits, member)) more.push(textEditsOf(await askRename(client, call, member, newName)));
  }
  return more.length > 0 ? toWorkspaceEdit(uniqueBy([edits, ...more].flat(), spanKey)) : edit;
}

/** A file that was briefly absent as pyright listed its files stays out of its renames, though not of its references. */
async function renameInOpenFilesToo(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName } = rename;
  const edit = await renameFromDeclaration(rename);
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
