import { randomUUID } from "node:crypto";
import { McpServer, type ServerContext, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../../../../package.json";
import { Connection, type ConnectOptions } from "../connect.ts";
import { type LspParams, parameters } from "../manifest.ts";
import description from "../prompt.md" with { type: "text" };
import { ClientRoots } from "./client-roots.ts";

/** Serves the tool for the current folder until the host closes stdin or sends a signal. */
export async function serveMcp(options: Pick<ConnectOptions, "readOnly" | "shared">): Promise<void> {
  const caller = { cwd: process.cwd(), env: process.env, id: randomUUID() };
  const connection = new Connection({ ...caller, ...options, needsProject: true });
  const ended = new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  const server = serveStdio(() => serverFor(connection, options.readOnly === true));
  await ended;
  await server.close();
  await connection.close();
}

function serverFor(connection: Connection, isReadOnly: boolean): McpServer {
  const server = new McpServer({ name: "sextant", version });
  const roots = new ClientRoots(server.server);
  const definition = {
    description,
    inputSchema: unchecked(parameters),
    annotations: { readOnlyHint: isReadOnly, openWorldHint: false },
    // Without this, Claude Code hides the tool behind its tool search.
    _meta: { "anthropic/alwaysLoad": true },
  };
  server.registerTool("lsp", definition, async (params, context) => {
    const clientRoots = connection.needsClientRoots(params) ? await roots.get(context) : [];
    if (!Array.isArray(clientRoots)) return clientRoots;
    const options = { signal: context.mcpReq.signal, onProgress: progressReporter(context), clientRoots };
    const { content, details } = await connection.execute(params, { ...options, isTextOnly: true });
    // Text alone: given structured content too, hosts show the model that and drop the text.
    return { content, isError: details.certainty === "failed" };
  });
  return server;
}

/** Publishes the schema and leaves checking to the tool, which reads `null` as absent and names the next step. */
function unchecked(schema: object): StandardSchemaWithJSON<LspParams> {
  const published = () => ({ ...schema });
  return {
    "~standard": {
      version: 1,
      vendor: "sextant",
      jsonSchema: { input: published, output: published },
      validate: (value) => ({ value: value as LspParams }),
    },
  };
}

function progressReporter({ mcpReq }: ServerContext): ((message: string) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (message) => {
    const params = { progressToken, progress: ++progress, message };
    // It fails only when the host has gone, which also cancels the call.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}
