import type {
  CallHierarchyIncomingCallsParams,
  Position,
  SymbolKind,
  TextDocumentPositionParams,
  WorkspaceSymbolParams,
} from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { fromUri, toUri } from "#lsp-client/protocol/uri.ts";
import type { Quirk } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { askTsserver, rangeOf, type TextSpan } from "./tsserver.ts";

const SYMBOL_KINDS: Record<string, SymbolKind> = {
  module: 2,
  class: 5,
  type: 5,
  method: 6,
  getter: 7,
  setter: 7,
  property: 7,
  enum: 10,
  interface: 11,
  function: 12,
  "local function": 12,
  const: 14,
  "enum member": 22,
};

type Found = TextSpan & { file: string };

/** The projects that the open files keep loaded. */
async function loadedProjects(client: Client, call: Call): Promise<string[]> {
  const { server, documents } = client;
  const known = server.memo("project names", server.layoutChangedAt, () => new Map<string, string>());
  const names = await pipelined(documents.paths, async (path) => {
    const args = { file: toUri(path), needFileNameList: false };
    const name =
      known.get(path) ??
      (await askTsserver<{ configFileName: string }>(client, call, "projectInfo", args)).configFileName;
    // The projects of loose files come and go.
    if (name.endsWith(".json")) known.set(path, name);
    return name;
  });
  return [...new Set(names)];
}

async function askEachProject<Item>(
  client: Client,
  call: Call,
  command: string,
  uri: string,
  { line, character }: Position,
): Promise<Item[]> {
  const replies = await pipelined(await loadedProjects(client, call), (projectFileName) =>
    askTsserver<Item[]>(client, call, command, {
      file: fromUri(uri),
      line: line + 1,
      offset: character + 1,
      projectFileName,
    }).catch((error) =>
      isFailure(error, "server") && error.message.includes("Could not find source file") ? [] : Promise.reject(error),
    ),
  );
  return replies.flat();
}

/** Through the wrapper, each of these searches only the project of one file. */
export const ACROSS_PROJECTS: Quirk["answers"] = {
  async "workspace/symbol"(client, call, { query }: WorkspaceSymbolParams) {
    type Item = Found & { name: string; kind: string; containerName?: string };
    const items = await askTsserver<Item[]>(client, call, "navto", { searchValue: query });
    return items
      .filter((item) => item.kind !== "alias")
      .map((item) => ({
        name: item.name,
        kind: SYMBOL_KINDS[item.kind] ?? 13,
        containerName: item.containerName,
        location: { uri: toUri(item.file), range: rangeOf(item) },
      }));
  },

  async "textDocument/implementation"(client, call, { textDocument, position }: TextDocumentPositionParams) {
    const found = await askEachProject<Found>(client, call, "implementation", textDocument.uri, position);
    return found.map((span) => ({ uri: toUri(span.file), range: rangeOf(span) }));
  },

  async "callHierarchy/incomingCalls"(client, call, { item }: CallHierarchyIncomingCallsParams) {
    type Incoming = {
      from: { name: string; kind: string; file: string; span: TextSpan; selectionSpan: TextSpan };
      fromSpans: TextSpan[];
    };
    const calls = await askEachProject<Incoming>(
      client,
      call,
      "provideCallHierarchyIncomingCalls",
      item.uri,
      item.selectionRange.start,
    );
    return calls.map(({ from, fromSpans }) => ({
      from: {
        name: from.name,
        kind: from.kind === "script" ? 1 : (SYMBOL_KINDS[from.kind] ?? 12),
        uri: toUri(from.file),
        range: rangeOf(from.span),
        selectionRange: rangeOf(from.selectionSpan),
      },
      fromRanges: fromSpans.map(rangeOf),
    }));
  },
};
