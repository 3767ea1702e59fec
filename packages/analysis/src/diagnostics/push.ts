import type { Call } from "#lsp-client/call.ts";
import { type Problem, toProblem } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Push } from "#lsp-client/servers/pushes.ts";

function waitingFor(client: Client): string {
  return `${client.name} to publish diagnostics (it may be slow, or may not check this file)`;
}

/** The push for the open document's present version, from a server that sends exactly one. */
export async function versionedPush(client: Client, call: Call, path: string): Promise<Problem[]> {
  const isCurrent = () =>
    client.pushes.has(path) && client.pushes.get(path)?.version === client.documents.version(path);
  await client.until(call, () => isCurrent() || !client.documents.has(path), waitingFor(client));
  if (!isCurrent()) client.documents.open(call, path);
  return isCurrent() ? pushedProblems(client, path) : versionedPush(client, call, path);
}

/** The problems of the last push for an open document, which must have had one. */
export function pushedProblems(client: Client, path: string): Problem[] {
  const { diagnostics, fault } = client.pushes.get(path) as Push;
  if (fault) throw client.unreadable(fault);
  return diagnostics.map((diagnostic) => toProblem(path, diagnostic));
}
