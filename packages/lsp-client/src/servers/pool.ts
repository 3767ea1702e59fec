import type { Environment, ServerConfig } from "../config/types.ts";
import type { Launch, Quirk } from "./adapter.ts";
import { Server, type WorkspaceFiles } from "./server.ts";

/** How many servers stay running between calls. */
const RUNNING_SERVERS = 8;

/** A workspace's servers, kept by what they run and where. */
export class Pool {
  readonly #files: WorkspaceFiles;
  readonly #servers = new Map<string, Server>();
  #idleDeadline: NodeJS.Timeout | undefined;

  constructor(files: WorkspaceFiles) {
    this.#files = files;
    files.disk.subscribe((changes) => {
      for (const server of this.#servers.values()) server.notice(changes);
    });
  }

  get all(): Server[] {
    return [...this.#servers.values()];
  }

  get(config: ServerConfig, quirk: Quirk, launch: Launch, env: Environment): Server {
    const key = JSON.stringify([config, launch]);
    const server = this.#servers.get(key) ?? new Server(config, quirk, launch, env, this.#files);
    this.#servers.set(key, server);
    return server;
  }

  /** Stops the servers that are idle too long or too many, never one that a call is using. */
  trim(idleTimeoutMs: number): void {
    clearTimeout(this.#idleDeadline);
    const running = this.all.filter((server) => server.running);
    const idle = running.filter((server) => server.activeCalls === 0).sort((a, b) => a.lastUsedAt - b.lastUsedAt);
    for (const [index, server] of idle.entries()) {
      const left = idleTimeoutMs > 0 ? server.lastUsedAt + idleTimeoutMs - Date.now() : 2 ** 31 - 1;
      if (left > 0 && running.length - index <= RUNNING_SERVERS) {
        this.#idleDeadline = setTimeout(() => this.trim(idleTimeoutMs), Math.min(left, 2 ** 31 - 1)).unref();
        return;
      }
      void server.stop();
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#idleDeadline);
    await Promise.all(this.all.map((server) => server.stop()));
  }
}
