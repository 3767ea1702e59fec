import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { SymbolRename } from "#analysis/language.ts";
import { definitionsAt, locate } from "#analysis/queries/ask.ts";
import { resolveMentions } from "#analysis/queries/mentions.ts";
import { renameFromDeclaration, renamePlaces, spells } from "#analysis/queries/rename.ts";
import { listSome } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, startOf, textEditsOf } from "#lsp-client/protocol/places.ts";

/** gopls keeps an interface and a method together only where the compiler needs it, not for a type assertion. */
export async function renameKeepingInterfaces(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName } = rename;
  const { sources, disk } = client.service;
  const edit = await renameDespiteErrors(rename);
  const edits = textEditsOf(edit);
  const [declaration] = await definitionsAt(client, call, at);
  const line = declaration && sources.read(declaration.path)?.line(declaration.range.start.line);
  if (!declaration || line?.[declaration.range.end.character] !== "(" || line.startsWith(`func ${oldName}`))
    return edit;
  // It answers with an error for a function, which implements nothing.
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

async function usesOf({
  client,
  call,
  code: { imports },
  at,
  oldName: name,
}: SymbolRename): Promise<Place[] | undefined> {
  const { sources, disk } = client.service;
  const lineOf = ({ path, range }: Span) => sources.read(path)?.line(range.start.line) ?? "";
  const [declaration] = await definitionsAt(client, call, at);
  if (!declaration || !spells(client, declaration, name) || /^\s*package\b/.test(lineOf(declaration))) return undefined;

  const isInterfaceMethod =
    lineOf(declaration)[declaration.range.end.character] === "(" && !/^func\b/.test(lineOf(declaration));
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
