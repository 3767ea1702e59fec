import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import { resolveMentions } from "#analysis/queries/mentions.ts";
import {
  covers,
  definitionsAt,
  locate,
  type Place,
  type Span,
  startOf,
  textEditsOf,
} from "#analysis/queries/places.ts";
import { renameFromDeclaration, renamePlaces, spells } from "#analysis/queries/rename.ts";
import type { Call } from "#lsp-client/call.ts";
import { listSome } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Client } from "#lsp-client/servers/client.ts";

/** gopls keeps an interface and a method together only where the compiler needs it, not for a type assertion. */
export async function renameKeepingInterfaces(
  client: Client,
  call: Call,
  at: Place,
  oldName: string,
  newName: string,
): Promise<WorkspaceEdit | null> {
  const { sources, disk } = client.server;
  const edit = await renameDespiteErrors(client, call, at, oldName, newName);
  const edits = textEditsOf(edit);
  const [declaration] = await definitionsAt(client, call, at);
  const line = declaration && sources.read(declaration.path)?.line(declaration.range.start.line);
  if (!declaration || line?.[declaration.range.end.character] !== "(" || line.startsWith(`func ${oldName}`))
    return edit;
  // It answers with an error for a function, which implements nothing.
  const related = await locate(client, call, "textDocument/implementation", startOf(declaration)).catch((error) =>
    isFailure(error, "server") ? [] : Promise.reject(error),
  );
  const parted = related
    .filter(
      (span) => !isDependency(disk.root, span.path) && spells(client, span, oldName) && !covers(edits, startOf(span)),
    )
    .map(({ path, range }) => `${path}:${range.start.line + 1}`);
  if (parted.length > 0) {
    call.gaps.add(
      `It would no longer match the ${oldName} at ${listSome(parted)}, so a type assertion to the interface would fail.`,
    );
  }
  return edit;
}

/** gopls declines to rename an exported name while its package has errors, but still resolves every use. */
async function renameDespiteErrors(
  client: Client,
  call: Call,
  at: Place,
  oldName: string,
  newName: string,
): Promise<WorkspaceEdit | null> {
  try {
    return await renameFromDeclaration(client, call, at, oldName, newName);
  } catch (error) {
    if (!isFailure(error, "server") || !/not possible because .* has errors/.test(error.message)) throw error;
    const places = await usesOf(client, call, at, oldName);
    if (!places) throw error;
    return renamePlaces(places, oldName, newName);
  }
}

async function usesOf(client: Client, call: Call, at: Place, name: string): Promise<Place[] | undefined> {
  const { sources, imports, disk } = client.server;
  const lineOf = ({ path, range }: Span) => sources.read(path)?.line(range.start.line) ?? "";
  const [declaration] = await definitionsAt(client, call, at);
  if (!declaration || !spells(client, declaration, name) || /^\s*package\b/.test(lineOf(declaration))) return undefined;

  const isInterfaceMethod =
    lineOf(declaration)[declaration.range.end.character] === "(" && !/^func\b/.test(lineOf(declaration));
  const methods = isInterfaceMethod
    ? await locate(client, call, "textDocument/implementation", startOf(declaration))
    : [];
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
