import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { SymbolRename } from "#analysis/language.ts";
import { definitionsAt, locate } from "#analysis/queries/ask.ts";
import { resolveMentions } from "#analysis/queries/mentions.ts";
import { renameFromDeclaration, renamePlaces, spells } from "#analysis/queries/rename.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import { allDeclarations } from "#analysis/syntax/lookup.ts";
import { listSome } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, startOf, textEditsOf } from "#lsp-client/protocol/places.ts";

/** gopls keeps an interface and a method together only where the compiler needs it, not for a type assertion. */
export async function renameKeepingInterfaces(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName } = rename;
  const { disk } = client.service;
  const edit = await renameDespiteErrors(rename);
  const edits = textEditsOf(edit);
  const [declaration] = await definitionsAt(client, call, at);
  if (!declaration || declaredAt(rename, declaration)?.kind !== "method") return edit;
  // An error here leaves the rename as gopls made it.
  const related = await locate(client, call, "implementation", startOf(declaration)).catch((error) =>
    isFailure(error, "server") ? [] : Promise.reject(error),
  );
  const parted = related
    .filter(
      (span) => !isDependency(disk.root, span.path) && spells(client, span, oldName) && !covers(edits, startOf(span)),
    )
    .map(({ path, range }) => `${path}:${range.start.line + 1}`);
  if (parted.length > 0) {
    const cause = `It would no longer match the ${oldName} at ${listSome(parted)}, so a type assertion to the interface would fail.`;
    call.gaps.add({ kind: "name relied on", cause });
  }
  return edit;
}

/** gopls declines to rename an exported name while its package has errors, but still resolves every use. */
async function renameDespiteErrors(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { oldName, newName } = rename;
  try {
    return await renameFromDeclaration(rename);
  } catch (error) {
    if (!isFailure(error, "server") || !/not possible because .* has errors/.test(error.message)) throw error;
    const places = await usesOf(rename);
    if (!places) throw error;
    return renamePlaces(places, oldName, newName);
  }
}

function declaredAt({ client, code }: SymbolRename, { path, range }: Span): Declaration | undefined {
  const offset = client.service.sources.read(path)?.document.offsetAt(range.start);
  return allDeclarations(code.outline(path)?.declarations).find(({ at }) => at.start === offset);
}

/** Only the package clause comes before a file's first import or declaration. */
function isPackageName({ client, code }: SymbolRename, { path, range }: Span): boolean {
  const offset = client.service.sources.read(path)?.document.offsetAt(range.start) ?? 0;
  const first = code.links(path)?.imports[0]?.statement ?? code.outline(path)?.declarations[0]?.whole;
  return !first || offset < first.start;
}

async function usesOf(rename: SymbolRename): Promise<Place[] | undefined> {
  const { client, call, at, oldName: name } = rename;
  const { imports } = rename.code;
  const { sources, disk } = client.service;
  const [declaration] = await definitionsAt(client, call, at);
  if (!declaration || !spells(client, declaration, name) || isPackageName(rename, declaration)) return undefined;

  const declared = declaredAt(rename, declaration);
  const isInterfaceMethod = declared?.kind === "method" && !declared.owner;
  const methods = isInterfaceMethod ? await locate(client, call, "implementation", startOf(declaration)) : [];
  const family = [declaration, ...methods.filter(({ path }) => !isDependency(disk.root, path))];
  const declaredIn = family.map(({ path }) => path);
  const files = sources.mentioning(new Set([...declaredIn, ...imports.dependents(declaredIn)]), name);
  const mentions = await resolveMentions(client, call, files, name);
  const meaning = (spans: Span[]) =>
    mentions
      .filter(([place, targets]) => covers(spans, place) || targets.some((target) => covers(spans, startOf(target))))
      .map(([place]) => place);
  // An embedded type is also a field, which its selectors resolve to.
  return meaning(meaning(family).map(({ path, position }) => ({ path, range: { start: position, end: position } })));
}
