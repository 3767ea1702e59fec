import { basename, dirname } from "node:path";
import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { SymbolRename } from "#analysis/language.ts";
import { askRename, definitionsAt } from "#analysis/queries/ask.ts";
import { resolveMentions } from "#analysis/queries/mentions.ts";
import { renameFromDeclaration, renamePlaces, spells } from "#analysis/queries/rename.ts";
import type { Import } from "#analysis/syntax/facts.ts";
import type { Call } from "#lsp-client/call.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, spanKey, startOf, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Service } from "#lsp-client/servers/service.ts";

/** rust-analyzer declines to rename the alias of a `use`, so its uses are found by what they resolve to. */
export async function renameOrAlias(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName, newName } = rename;
  const { sources } = client.service;
  const declarations = await definitionsAt(client, call, at);
  const isOwnName = declarations.some((span) => spells(client, span, oldName));
  const files = isOwnName ? [] : sources.mentioning(client.service.files, oldName);
  const uses = await usesIn(client, call, files, oldName, declarations);
  const aliases = uses.flatMap((place) => {
    const found = aliasingUse(rename, place);
    return found ? [{ path: place.path, isPublic: found.isReexport }] : [];
  });
  const alias = aliases.find(({ path }) => path === at.path) ?? aliases.find(({ isPublic }) => isPublic);
  if (!alias) return renameInEveryCrate(rename);

  // A file that gives the same alias itself keeps it.
  const isReached = ({ path }: Place) =>
    path === alias.path || (alias.isPublic && !aliases.some((other) => other.path === path));
  return renamePlaces(uses.filter(isReached), oldName, newName);
}

/** Several crates can hold one file as a module, as tests do their helpers. rust-analyzer renames in only one of them. */
async function renameInEveryCrate(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName, newName } = rename;
  const { sources, files } = client.service;
  const edit = await renameFromDeclaration(rename);
  const declarations = (await definitionsAt(client, call, at)).filter((span) => spells(client, span, oldName));
  const isShared = declarations.some(({ path }) => isInSeveralCrates(client.service, rename.code, path));
  const movesFiles = edit?.documentChanges?.some((change) => "kind" in change);
  if (!edit || !isShared || movesFiles) return edit;

  let edits = textEditsOf(edit);
  const edited = new Set(edits.map(({ path }) => path));
  const rest = sources.mentioning(files, oldName).filter((path) => !edited.has(path));
  const missed = await usesIn(client, call, rest, oldName, declarations);
  for (const place of missed) {
    // Asked at a `use`, it would only add an alias.
    if (covers(edits, place) || isInUse(rename, place)) continue;
    edits = uniqueBy([...edits, ...textEditsOf(await askRename(client, call, place, newName))], spanKey);
  }
  const imports = textEditsOf(
    renamePlaces(
      missed.filter((place) => !covers(edits, place)),
      oldName,
      newName,
    ),
  );
  return toWorkspaceEdit([...edits, ...imports]);
}

/** Whether more than one file declares this module, or one around it. It goes by names, so it can say yes too often. */
export function isInSeveralCrates({ sources, files, root }: Service, code: CodeIndex, path: string): boolean {
  if (!isInside(root, path)) return false;
  const declarers = (words: string, declares: (found: Import) => boolean) =>
    sources.mentioning(files, words).filter((file) => code.links(file)?.imports.some(declares));
  const byPath = declarers(
    basename(path),
    ({ kind, specifier }) => kind === "path" && basename(specifier) === basename(path),
  );
  const modules = [basename(path, ".rs"), ...[...ancestors(dirname(path), root)].map((folder) => basename(folder))];
  return modules.some((name, index) => {
    const byName = declarers(`mod ${name}`, ({ kind, specifier }) => kind === "mod" && specifier === name);
    return byName.length + (index === 0 ? byPath.length : 0) > 1;
  });
}

async function usesIn(
  client: Client,
  call: Call,
  paths: string[],
  name: string,
  declarations: Span[],
): Promise<Place[]> {
  return (await resolveMentions(client, call, paths, name))
    .filter(([, targets]) => targets.some((target) => covers(declarations, startOf(target))))
    .map(([place]) => place);
}

function offsetOf({ service }: Client, { path, position }: Place): number {
  return service.sources.read(path)?.document.offsetAt(position) ?? -1;
}

function useDeclarations(code: CodeIndex, path: string): Import[] {
  return code.links(path)?.imports.filter(({ kind }) => kind === "use") ?? [];
}

/** The `use` that gives the alias at this place. */
function aliasingUse({ client, code }: SymbolRename, place: Place): Import | undefined {
  const offset = offsetOf(client, place);
  return useDeclarations(code, place.path).find((use) =>
    [use, ...use.names].some(({ alias }) => alias?.at.start === offset),
  );
}

function isInUse({ client, code }: SymbolRename, place: Place): boolean {
  const offset = offsetOf(client, place);
  return useDeclarations(code, place.path).some(({ statement }) => statement.start <= offset && offset < statement.end);
}
