import type { TextDocumentPositionParams, WorkspaceEdit } from "vscode-languageserver-protocol";
import {
  DefinitionRequest,
  ImplementationRequest,
  ReferencesRequest,
  RenameRequest,
  TypeDefinitionRequest,
} from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { textEditsOf, toSpans } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { originalUri } from "#lsp-client/servers/library-copies.ts";
import { inCopies, outsideArchives } from "./libraries/copies.ts";

/** The requests that are answered with locations. */
const RELATIONS = {
  definition: DefinitionRequest.type,
  typeDefinition: TypeDefinitionRequest.type,
  implementation: ImplementationRequest.type,
};

export type Relation = keyof typeof RELATIONS | "references";

/** Some servers count the BOM of a file that they read themselves. One that we open has none, so ask again. */
export async function withoutBomSkew<T>(
  client: Client,
  call: Call,
  ask: () => Promise<T>,
  spansOf: (reply: T) => Span[],
): Promise<T> {
  const reply = await ask();
  const skewed = spansOf(reply).filter(
    ({ path, range }) =>
      range.start.line === 0 && !client.documents.has(path) && client.service.sources.read(path)?.hasBom,
  );
  for (const { path } of skewed) client.documents.open(call, path);
  if (skewed.length === 0) return reply;
  await client.sync.settleIndex?.(call);
  return ask();
}

/** Opens the place's file, and gives the parameters of a request about it. */
export function paramsAt(client: Client, call: Call, { path, position }: Place): TextDocumentPositionParams {
  return { textDocument: { uri: client.documents.open(call, path) }, position };
}

export async function locate(client: Client, call: Call, relation: Relation, at: Place): Promise<Span[]> {
  if (relation === "references" && client.traits.searchesLibraries) {
    const isCopy = ({ path }: { path: string }) => originalUri(client.service.disk.root, path) !== undefined;
    if (isCopy(at) || (await definitionsAt(client, call, at)).some(isCopy)) return [];
  }
  const ask = async () => {
    const params = paramsAt(client, call, at);
    const spans = toSpans(
      relation === "references"
        ? await client.request(call, ReferencesRequest.type, { ...params, context: { includeDeclaration: true } })
        : await client.request(call, RELATIONS[relation], params),
    );
    const isSearch = relation === "references" || relation === "implementation";
    return isSearch ? outsideArchives(client, call, spans, at.path) : inCopies(client, call, spans);
  };
  const found = await withoutBomSkew(client, call, ask, (spans) => spans);
  return (relation === "definition" && client.sync.trueDefinitions?.(call, at, found)) || found;
}

export function definitionsAt(client: Client, call: Call, at: Place): Promise<Span[]> {
  return locate(client, call, "definition", at);
}

export function askRename(client: Client, call: Call, at: Place, newName: string): Promise<WorkspaceEdit | null> {
  const ask = () => client.request(call, RenameRequest.type, { ...paramsAt(client, call, at), newName });
  return withoutBomSkew(client, call, ask, textEditsOf);
}
