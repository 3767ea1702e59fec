import { collectingEdits } from "#analysis/changes/server-edits.ts";
import { serversFor } from "#analysis/queries/navigator.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { isFailure, messageOf, SextantError } from "#lsp-client/errors.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";
import type { Action, Context } from "../action.ts";
import { invalid, required } from "../params.ts";
import { refuseToQuote } from "../quote.ts";
import type { Change } from "../render/changes.ts";
import { renderChange } from "../render/changes.ts";
import type { Rendered } from "../render/view.ts";
import { optionalFile } from "../target/files.ts";
import { resolveTarget } from "../target/target.ts";
import { write } from "./write.ts";

const OURS = /^(initialized?|shutdown|exit|\$\/.*|(textDocument|notebookDocument)\/(did|willSave).*|workspace\/did.*)$/;
const ECHOED_CHARS = 400;

/** Commands and unknown methods may write. */
const READING_METHOD =
  /^(textDocument\/(declaration|definition|typeDefinition|implementation|references|hover|documentSymbol|documentHighlight|documentLink|documentColor|colorPresentation|completion|signatureHelp|codeAction|codeLens|foldingRange|selectionRange|inlayHint|inlineValue|moniker|linkedEditingRange|diagnostic|rename|prepare(Rename|CallHierarchy|TypeHierarchy)|(range|onType)?[fF]ormatting|semanticTokens\/(full|range))|callHierarchy\/(incoming|outgoing)Calls|typeHierarchy\/(super|sub)types|workspace\/(symbol|diagnostic|will(Create|Rename|Delete)Files)|(completionItem|codeAction|codeLens|documentLink|inlayHint|workspaceSymbol)\/resolve)$/;

interface Reply {
  kind: "reply";
  server: string;
  method: string;
  result: unknown;
}

export const request: Action<Change | Reply> = {
  name: "request",
  summary: "Send a raw LSP request",
  examples: ["src/cart.ts --query textDocument/foldingRange"],
  takes: ["file", "line", "symbol", "query", "payload", "apply"],
  writes: { readingQueries: READING_METHOD.source },
  run,
  render: (answer, view) => (answer.kind === "reply" ? renderReply(answer) : renderChange(answer, view)),
};

function run(context: Context): Promise<Change | Reply> {
  const { call, params, workspace } = context;
  const method = required(params, "query", "an LSP method, such as textDocument/documentHighlight");
  if (OURS.test(method))
    throw invalid(
      `${method} would put the server out of step with the disk, so Sextant alone sends it. To restart a server, use reload.`,
    );
  const payload = params.payload === undefined ? undefined : parsePayload(params.payload);
  const isWrite = !READING_METHOD.test(method);
  if (isWrite && payload && (params.line ?? params.symbol) !== undefined)
    throw invalid("payload is sent as it is, so line and symbol would be ignored. Put the position in payload.");
  if (isWrite && params.line === undefined && params.symbol !== undefined)
    throw invalid("request would ignore symbol without line. Pass file and line too, or leave symbol out.");
  if (isWrite && params.line !== undefined && (params.file ?? "*") === "*")
    throw invalid("request would ignore line without file. Pass file too, or leave line out.");
  return write<Reply>(context, async () => {
    const path = optionalFile(context);
    for (const named of [...(path ? [path] : []), ...filesIn(payload)]) refuseToQuote(named);
    const server = path ? serversFor(context, path, { linters: true })[0] : firstServer(context);
    if (!server) throw new SextantError("unsupported", "No server is installed for the files here. See status.");
    const client = await server.client(call);
    const textDocument = path && { uri: client.documents.open(call, path) };
    const position =
      path && !payload && params.line !== undefined ? (await resolveTarget(context)).position : undefined;
    const sent = payload ?? (textDocument ? { textDocument, position } : {});
    const plan = new EditPlan(workspace.root);
    const ask = () => client.rawRequest(call, method, sent);
    const result = await (isWrite ? collectingEdits(client, call, plan, ask) : ask()).catch((error: unknown) => {
      if (!isFailure(error, "server", "unsupported")) throw error;
      throw new SextantError(
        error.kind,
        `${error.message}\nParameters: ${JSON.stringify(sent).slice(0, ECHOED_CHARS)}`,
      );
    });
    return plan.isEmpty
      ? { kind: "reply", server: server.name, method, result }
      : { kind: "change", label: `edit from ${method}`, plan, result };
  });
}

function parsePayload(payload: string): object {
  let value: unknown;
  try {
    value = JSON.parse(payload);
  } catch (error) {
    throw invalid(`payload is not valid JSON: ${messageOf(error).slice(0, 200)}`);
  }
  if (!value || typeof value !== "object") throw invalid("payload must be a JSON object or array.");
  return value;
}

/** The files that a payload names by their URI, at any depth. */
function filesIn(payload: object | undefined): string[] {
  const values: unknown[] = [payload];
  for (const value of values)
    if (value && typeof value === "object") for (const [key, member] of Object.entries(value)) values.push(key, member);
  const uris = values.filter(
    (value): value is string => typeof value === "string" && /^file:\/(?!\/\/\/)/i.test(value),
  );
  return uris.flatMap((uri) => fromUri(uri) ?? []);
}

function firstServer({ router }: Context) {
  const routes = [...router.census().keys()].filter(({ server }) => server);
  const order = ({ config }: (typeof routes)[number]) =>
    router.config.servers.indexOf(config) + (config.isLinter || config.secondary ? 1000 : 0);
  return routes.sort((a, b) => order(a) - order(b))[0]?.server;
}

function renderReply({ server, method, result }: Reply): Rendered {
  const json = JSON.stringify(result ?? null);
  return {
    head: `${server} answered ${method}:`,
    rows: (json.match(/.{1,2000}/gsu) ?? []).map((text) => ({ text })),
    details: { result },
  };
}
