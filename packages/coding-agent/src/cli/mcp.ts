import { McpServer, type ServerContext, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../../../../package.json";
import type { LspParams } from "../manifest.ts";
import { createLspTool, type LspTool, type LspToolOptions } from "../tool.ts";

/** Serves the tool for the current folder until the host closes stdin or sends a signal. */
export async function serveMcp(options: Pick<LspToolOptions, "readOnly" | "shared">): Promise<void> {
  const tool = createLspTool({ cwd: process.cwd(), ...options });
  const ended = new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  const server = serveStdio(() => serverFor(tool, options.readOnly === true));
  await ended;
  await server.close();
  await tool.close();
}

function serverFor(tool: LspTool, isReadOnly: boolean): McpServer {
  const server = new McpServer({ name: "sextant", version });
  const definition = {
    description: tool.description,
    inputSchema: unchecked(tool.parameters),
    annotations: { readOnlyHint: isReadOnly, openWorldHint: false },
    // Without this, Claude Code hides the tool behind its tool search.
    _meta: { "anthropic/alwaysLoad": true },
  };
  server.registerTool(tool.name, definition, async (params, context) => {
    const { content, details } = await tool.execute(params, context.mcpReq.signal, progressReporter(context));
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
