import type { CodeAction } from "vscode-languageserver-protocol";
import { CodeActionRequest, CodeActionResolveRequest } from "vscode-languageserver-protocol";
import { pipelined } from "#lsp-client/collections.ts";
import { applyReplacements, toReplacements } from "#lsp-client/edits/text-edits.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import { type Span, textEditsOf } from "#lsp-client/protocol/places.ts";
import { checkOn } from "../diagnostics/check.ts";
import { definitionsAt } from "../queries/ask.ts";
import { withText } from "../queries/unsaved.ts";
import type { Scope } from "../workspace.ts";
import type { ImportEditor, OpenFile } from "./editor.ts";
import type { Binding, NameUse } from "./rules.ts";

/** For each offset, whether the server finds a definition outside the file. */
export async function areDefined(scope: Scope, file: OpenFile, offsets: number[]): Promise<boolean[] | undefined> {
  if (offsets.length === 0) return [];
  const { path } = file;
  const document = documentOf(file.text);
  return withText(scope, file, "textDocument/definition", (client) =>
    pipelined(offsets, async (offset) => {
      const spans = await definitionsAt(client, scope.call, { path, position: document.positionAt(offset) });
      const name = file.scope.uses.find(({ at }) => at.start === offset)?.name ?? "";
      const isGuess = (span: Span) => file.rules.sources.isGuess?.(file, name, span.path);
      return spans.some((span) => span.path !== path && !isGuess(span));
    }),
  );
}

/** For each use, the imports among the fixes that the server offers there. */
export async function offeredSources(
  scope: Scope,
  editor: ImportEditor,
  file: OpenFile,
  uses: NameUse[],
): Promise<Binding[][]> {
  if (uses.length === 0) return [];
  const { call, workspace } = scope;
  const { path, text } = file;
  const document = documentOf(text);
  const offers = await withText(scope, file, "textDocument/codeAction", async (client) => {
    const overlay = workspace.sources.readIfText(path)?.text === text ? undefined : new Map([[path, text]]);
    const { problems } = await checkOn(scope, workspace.serverOf(client), [path], { overlay, hints: true });
    const textDocument = { uri: client.documents.open(call, path) };
    return pipelined(uses, async ({ name, at }) => {
      const range = { start: document.positionAt(at.start), end: document.positionAt(at.end) };
      const diagnostics = problems
        .filter((problem) => problem.path === path && document.offsetAt(problem.range.start) === at.start)
        .map(({ original, range, message }) => original ?? { range, message });
      if (diagnostics.length === 0) return [];
      const replies = await client.request(call, CodeActionRequest.type, {
        textDocument,
        range,
        context: { diagnostics, only: ["quickfix"] },
      });
      const actions = (replies ?? []).filter(
        (item): item is CodeAction => typeof item.command !== "string" && /import/i.test(item.title),
      );
      const resolved = await pipelined(actions, async (action) =>
        action.edit || !action.data ? action : client.request(call, CodeActionResolveRequest.type, action),
      );
      return resolved.flatMap((action) => importsAddedBy(editor, file, action).filter(({ local }) => local === name));
    });
  });
  return offers ?? uses.map(() => []);
}

/** The bindings that a file has after an action's edit, and not before. */
export function importsAddedBy(editor: ImportEditor, { path, text, scope }: OpenFile, { edit }: CodeAction): Binding[] {
  const edits = edit ? textEditsOf(edit).filter((each) => each.path === path) : [];
  const after =
    edits.length > 0 ? editor.scopeOf(path, applyReplacements(text, toReplacements(text, edits))) : undefined;
  const known = new Set(scope.imports.map(({ local }) => local));
  return (after?.imports ?? [])
    .filter(({ local }) => !known.has(local))
    .map(({ local, specifier, imported, kind }) => ({ local, specifier, imported, kind }));
}
