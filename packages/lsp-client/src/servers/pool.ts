import type { Environment, ServerConfig } from "../config/types.ts";
import type { Adapter } from "./adapter.ts";
import type { Launch } from "./launch.ts";
import { Server } from "./server.ts";
import type { Service, Surroundings } from "./service.ts";
import { CommandLineService } from "./service.ts";

/** How many servers stay running between calls. */
const RUNNING_SERVERS = 8;

/** A workspace's services, kept by what they run and where. */
export class Pool {
  readonly #surroundings: Surroundings;
  readonly #services = new Map<string, Service>();
  #idleDeadline: NodeJS.Timeout | undefined;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
    surroundings.disk.subscribe((changes) => {
      for (const service of this.#services.values()) service.onDiskChanges(changes);
    });
  }

  get services(): Service[] {
    return [...this.#services.values()];
  }

  get servers(): Server[] {
    return this.services.filter((service) => service instanceof Server);
  }

  get(config: ServerConfig, adapter: Adapter, launch: Launch, env: Environment): Service {
    const key = JSON.stringify([config, launch]);
    const { disk, sources, trace } = this.#surroundings;
    const options = { config, launch, inputs: adapter.inputs, env, disk, sources, trace };
    const create = () =>
      "isCommandLine" in adapter ? new CommandLineService(options, adapter.attach) : new Server(options, adapter);
    const service = this.#services.get(key) ?? create();
    this.#services.set(key, service);
    return service;
  }

  /** Stops the servers that are idle too long or too many, never one that a call is using. */
  trim(idleTimeoutMs: number): void {
    clearTimeout(this.#idleDeadline);
    const running = this.servers.filter((server) => server.running);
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
    await Promise.all(this.services.map((service) => service.stop()));
  }
}
