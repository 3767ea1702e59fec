import { basename, dirname } from "node:path";
import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { SymbolRename } from "#analysis/language.ts";
import { askRename, definitionsAt } from "#analysis/queries/ask.ts";
import { resolveMentions } from "#analysis/queries/mentions.ts";
import { renameFromDeclaration, renamePlaces, spells } from "#analysis/queries/rename.ts";
import type { Call } from "#lsp-client/call.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, spanKey, startOf, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Service } from "#lsp-client/servers/service.ts";

const BEFORE_ALIAS = /(?:^|[\s;{}])(pub\b[^;]*?)?\buse\s[^;]*\sas\s+$/;
const IN_USE = /\buse\s[\s\p{ID_Continue}:{},*#]*$/u;
const LONGEST_USE = 4000;

/** rust-analyzer declines to rename the alias of a `use`, so its uses are found by what they resolve to. */
export async function renameOrAlias(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName, newName } = rename;
  const { sources } = client.service;
  const declarations = await definitionsAt(client, call, at);
  const isOwnName = declarations.some((span) => spells(client, span, oldName));
  const files = isOwnName ? [] : sources.mentioning(client.service.files, oldName);
  const uses = await usesIn(client, call, files, oldName, declarations);
  const aliases = uses.flatMap((place) => {
    const statement = BEFORE_ALIAS.exec(textBefore(client, place));
    return statement ? [{ path: place.path, isPublic: !!statement[1] }] : [];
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
  const isShared = declarations.some(({ path }) => isInSeveralCrates(client.service, path));
  const movesFiles = edit?.documentChanges?.some((change) => "kind" in change);
  if (!edit || !isShared || movesFiles) return edit;

  let edits = textEditsOf(edit);
  const edited = new Set(edits.map(({ path }) => path));
  const rest = sources.mentioning(files, oldName).filter((path) => !edited.has(path));
  const missed = await usesIn(client, call, rest, oldName, declarations);
  for (const place of missed) {
    // Asked at a `use`, it would only add an alias.
    const isImport = IN_USE.test(textBefore(client, place));
    if (covers(edits, place) || isImport) continue;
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

export function isInSeveralCrates({ sources, files, root }: Service, path: string): boolean {
  const modules = [basename(path, ".rs"), ...[...ancestors(dirname(path), root)].map((folder) => basename(folder))];
  return isInside(root, path) && modules.some((name) => sources.mentioning(files, `mod ${name};`).length > 1);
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

function textBefore({ service }: Client, { path, position }: Place): string {
  const source = service.sources.read(path);
  const offset = source?.document.offsetAt(position) ?? 0;
  return source?.text.slice(Math.max(0, offset - LONGEST_USE), offset) ?? "";
}
