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
  return isCurrent() ? pushedProblems(client, path) : versionedPush(client, call, path);
}

/** For a server that gives no signal: the last push once it has been quiet. No push is no answer. */
export class QuietPushes {
  readonly #client: Client;
  /** The state of the disk and the documents when each file's push was last asked for. */
  readonly #askedAt = new Map<string, string>();

  constructor(client: Client) {
    this.#client = client;
  }

  check(call: Call, paths: string[]): Promise<Findings> {
    const checkOne = (path: string) => this.#checkOne(call, path, paths.length);
    return this.#client.shared(call, () => checkEach(paths, checkOne, OPEN_DOCUMENTS));
  }

  #checkOne(call: Call, path: string, fileCount: number): Promise<Problem[]> {
    const client = this.#client;
    const { service, documents } = client;
    const state = () => `${service.changedAt}:${documents.revision}:${documents.version(path)}`;
    const wasOpen = documents.has(path);
    return whileOpen(client, call, path, fileCount, async () => {
      if (this.#askedAt.get(path) !== state()) {
        // Whatever it pushed so far may predate a change to this file or another.
        client.pushes.delete(path);
        if (wasOpen) documents.resend(path);
        documents.announceSaved(path);
        this.#askedAt.set(path, state());
        if (wasOpen) await insist(client, call, path);
      }
      await quiet(client, call, path);
      return canPull(client) ? pull(client, call, path) : pushedProblems(client, path);
    });
  }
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

/** The problems of the last push for an open document, which must have had one. */
export function pushedProblems(client: Client, path: string): Problem[] {
  const { diagnostics, fault } = client.pushes.get(path) as Push;
  if (fault) throw client.unreadable(fault);
  return diagnostics.map((diagnostic) => toProblem(path, diagnostic));
}
