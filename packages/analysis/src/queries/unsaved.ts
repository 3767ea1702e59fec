import { isFailure } from "#lsp-client/errors.ts";
import type { Feature } from "#lsp-client/protocol/capabilities.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Scope } from "../workspace.ts";
import { clientFor } from "./navigator.ts";

/** Asks about a text that may be unsaved. Undefined where no server can answer, which a change's check reports. */
export async function withText<T>(
  scope: Scope,
  { path, text }: { path: string; text: string },
  feature: Feature,
  ask: (client: Client) => Promise<T>,
): Promise<T | undefined> {
  try {
    const client = await clientFor(scope, path, feature);
    const isSaved = scope.workspace.sources.readIfText(path)?.text === text;
    return await (isSaved ? ask(client) : client.withOverlay(scope.call, new Map([[path, text]]), () => ask(client)));
  } catch (error) {
    if (isFailure(error, "unsupported", "server")) return undefined;
    throw error;
  }
}
