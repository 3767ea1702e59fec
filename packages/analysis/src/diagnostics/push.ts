import type { Call } from "#lsp-client/call.ts";
import { type Findings, type Problem, toProblem } from "#lsp-client/protocol/problem.ts";
import type { Client, Push } from "#lsp-client/servers/client.ts";
import { OPEN_DOCUMENTS } from "#lsp-client/servers/documents.ts";
import { checkEach, pull, whileOpen } from "./pull.ts";

const QUIET_MS = 700;

function waitingFor(client: Client): string {
  return `${client.name} to publish diagnostics (it may be slow, or may not check this file)`;
}

/** The push for the open document's present version, from a server that sends exactly one. */
export async function versionedPush(client: Client, call: Call, path: string): Promise<Problem[]> {
  const isCurrent = () =>
    client.pushes.has(path) && client.pushes.get(path)?.version === client.documents.version(path);
  await client.until(call, () => isCurrent() || !client.documents.has(path), waitingFor(client));
  if (!isCurrent()) client.documents.open(call, path);
  return isCurrent() ? problemsOf(client, path) : versionedPush(client, call, path);
}

/** For a server that gives no signal: the last push once it has been quiet. No push is no answer. */
export function quietPushes(client: Client, call: Call, paths: string[]): Promise<Findings> {
  const { server, documents } = client;
  const askedAt = server.memo("asked", client, () => new Map<string, string>());
  const state = (path: string) => `${server.changedAt}:${documents.revision}:${documents.version(path)}`;
  const check = (path: string) => {
    const wasOpen = documents.has(path);
    return whileOpen(client, call, path, paths.length, async () => {
      if (askedAt.get(path) !== state(path)) {
        // Whatever it pushed so far may predate a change to this file or another.
        client.pushes.delete(path);
        if (wasOpen) documents.resend(path);
        documents.announceSaved(path);
        askedAt.set(path, state(path));
        if (wasOpen) await insist(client, call, path);
      }
      await quiet(client, call, path);
      return canPull(client) ? pull(client, call, path) : problemsOf(client, path);
    });
  };
  return client.shared(call, () => checkEach(paths, check, OPEN_DOCUMENTS));
}

/** Some servers ignore a change that leaves the text as it was. One that stays quiet gets a real change, and its undoing. */
async function insist(client: Client, call: Call, path: string): Promise<void> {
  await call.wait(new Promise((resolve) => setTimeout(resolve, QUIET_MS)), waitingFor(client));
  if (client.pushes.has(path) || client.work.size > 0) return;
  client.documents.resend(path, "\n");
  client.documents.resend(path);
}

/** A server can register for pulls after its first check was asked for, and then never pushes. */
function canPull(client: Client): boolean {
  return client.capabilities.supports("textDocument/diagnostic");
}

async function quiet(client: Client, call: Call, path: string): Promise<void> {
  const current = (): Push | undefined => {
    const push = client.pushes.get(path);
    return push && (push.version === undefined || push.version === client.documents.version(path)) ? push : undefined;
  };
  for (;;) {
    await client.until(call, () => canPull(client) || (!!current() && client.work.size === 0), waitingFor(client));
    if (canPull(client)) return;
    const left = Math.max(current()?.at ?? performance.now(), client.lastWorkAt) + QUIET_MS - performance.now();
    if (left <= 0) return;
    await call.wait(new Promise((resolve) => setTimeout(resolve, left)), waitingFor(client));
  }
}

function problemsOf(client: Client, path: string): Problem[] {
  return (client.pushes.get(path) as Push).diagnostics.map((diagnostic) => toProblem(path, diagnostic));
}
