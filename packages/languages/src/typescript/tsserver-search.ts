import {
  CallHierarchyIncomingCallsRequest,
  ImplementationRequest,
  type Position,
  SymbolKind,
  WorkspaceSymbolRequest,
} from "vscode-languageserver-protocol";
import { Cached } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { fromUri, toUri } from "#lsp-client/protocol/uri.ts";
import type { Client, Substitute } from "#lsp-client/servers/client.ts";
import { substitute } from "#lsp-client/servers/client.ts";
import { askTsserver, rangeOf, type TextSpan } from "./tsserver.ts";

const SYMBOL_KINDS: Record<string, SymbolKind> = {
  script: SymbolKind.File,
  module: SymbolKind.Module,
  class: SymbolKind.Class,
  type: SymbolKind.Class,
  method: SymbolKind.Method,
  getter: SymbolKind.Property,
  setter: SymbolKind.Property,
  property: SymbolKind.Property,
  enum: SymbolKind.Enum,
  interface: SymbolKind.Interface,
  function: SymbolKind.Function,
  "local function": SymbolKind.Function,
  const: SymbolKind.Constant,
  "enum member": SymbolKind.EnumMember,
};

type Found = TextSpan & { file: string };

type Named = Found & { name: string; kind: string; containerName?: string };

interface Incoming {
  from: { name: string; kind: string; file: string; span: TextSpan; selectionSpan: TextSpan };
  fromSpans: TextSpan[];
}

/** Puts one question to each project that the open files keep loaded. */
class EachProject {
  readonly #configByFile = new Cached<Map<string, string>>();

  async ask<Item>(client: Client, call: Call, command: string, uri: string, position: Position): Promise<Item[]> {
    const place = { file: fromUri(uri), line: position.line + 1, offset: position.character + 1 };
    const isElsewhere = (error: unknown) =>
      isFailure(error, "server") && error.message.includes("Could not find source file");
    const replies = await pipelined(await this.#loaded(client, call), (projectFileName) =>
      askTsserver<Item[]>(client, call, command, { ...place, projectFileName }).catch((error) =>
        isElsewhere(error) ? [] : Promise.reject(error),
      ),
    );
    return replies.flat();
  }

  async #loaded(client: Client, call: Call): Promise<string[]> {
    const known = this.#configByFile.get(client.service.layoutChangedAt, () => new Map());
    const names = await pipelined(client.documents.paths, async (path) => {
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
}

/** Through the wrapper (5.3), each of these searches only the project of one file. */
export function acrossProjects(): Substitute[] {
  const projects = new EachProject();
  return [
    substitute(WorkspaceSymbolRequest.type, async (client, call, { query }) => {
      const items = await askTsserver<Named[]>(client, call, "navto", { searchValue: query });
      return items
        .filter((item) => item.kind !== "alias")
        .map((item) => ({
          name: item.name,
          kind: SYMBOL_KINDS[item.kind] ?? SymbolKind.Variable,
          containerName: item.containerName,
          location: { uri: toUri(item.file), range: rangeOf(item) },
        }));
    }),

    substitute(ImplementationRequest.type, async (client, call, { textDocument, position }) => {
      const found = await projects.ask<Found>(client, call, "implementation", textDocument.uri, position);
      return found.map((span) => ({ uri: toUri(span.file), range: rangeOf(span) }));
    }),

    substitute(CallHierarchyIncomingCallsRequest.type, async (client, call, { item }) => {
      const command = "provideCallHierarchyIncomingCalls";
      const calls = await projects.ask<Incoming>(client, call, command, item.uri, item.selectionRange.start);
      return calls.map(({ from, fromSpans }) => ({
        from: {
          name: from.name,
          kind: SYMBOL_KINDS[from.kind] ?? SymbolKind.Function,
          uri: toUri(from.file),
          range: rangeOf(from.span),
          selectionRange: rangeOf(from.selectionSpan),
        },
        fromRanges: fromSpans.map(rangeOf),
      }));
    }),
  ];
}
