import { serversFor } from "#analysis/queries/navigator.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { isFailure, messageOf, SextantError } from "#lsp-client/errors.ts";
import type { Answer, Context } from "../answer.ts";
import { invalid, required } from "../params.ts";
import { mayWrite } from "../result.ts";
import { namedFile } from "../target/files.ts";
import { resolveTarget } from "../target/target.ts";
import { collectingEdits, write } from "./write.ts";

const OURS = /^(initialized?|shutdown|exit|\$\/.*|(textDocument|notebookDocument)\/(did|willSave).*|workspace\/did.*)$/;
const ECHOED_CHARS = 400;

export function request(context: Context): Promise<Answer> {
  const { call, params, workspace } = context;
  const method = required(params, "query", "an LSP method, such as textDocument/documentHighlight");
  if (OURS.test(method))
    throw invalid(
      `${method} would put the server out of step with the disk, so Sextant alone sends it. To restart a server, use reload.`,
    );
  const payload = params.payload === undefined ? undefined : parsePayload(params.payload);
  return write(context, async () => {
    const path = params.file !== undefined && params.file !== "*" ? namedFile(context).path : undefined;
    const server = path ? serversFor(call, path, { linters: true })[0] : firstServer(context);
    if (!server) throw new SextantError("unsupported", "No server is installed for the files here. See status.");
    const client = await server.client(call);
    const textDocument = path && { uri: client.documents.open(call, path) };
    const position =
      path && !payload && params.line !== undefined ? (await resolveTarget(context)).position : undefined;
    const sent = payload ?? (textDocument ? { textDocument, position } : {});
    const plan = new EditPlan(workspace.root);
    const ask = () => client.request<unknown>(call, method, sent);
    const result = await (mayWrite(params) ? collectingEdits(client, call, plan, ask) : ask()).catch((error) => {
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

function firstServer({ call }: Context) {
  const routes = [...call.router.census().keys()].filter(({ server }) => server && !server.quirk.hasNoServer);
  const order = ({ config }: (typeof routes)[number]) =>
    call.router.config.servers.indexOf(config) + (config.isLinter || config.secondary ? 1000 : 0);
  return routes.sort((a, b) => order(a) - order(b))[0]?.server;
}
