import type { Call } from "../call.ts";
import { deferred } from "../collections.ts";
import type { Environment, ServerConfig } from "../config/types.ts";
import type { Adapter } from "./adapter.ts";
import { environmentFor } from "./environment.ts";
import type { Launch } from "./launch.ts";
import { Server } from "./server.ts";
import { CommandLineService, type Service, type Surroundings } from "./service.ts";

/** How many servers run at once, and how many of those for one entry of the configuration. */
export const RUNNING = { servers: 8, ofOneKind: 4 } as const;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A workspace's services, kept by what they run and where, and the bound on those that run. */
export class Pool {
  readonly #surroundings: Surroundings;
  readonly #services = new Map<string, Service>();
  /** How many visits to each service are under way. */
  readonly #visits = new Map<Service, number>();
  /** Settles when a visit or a call next ends, which may leave a server idle. */
  #vacancy = deferred();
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

  get(config: ServerConfig, adapter: Adapter, launch: Launch, callersEnv: Environment): Service {
    // The user's own command may be a script that reads anything.
    const reads = config.customCommand ? undefined : adapter.inputs?.variables;
    const { given, deciding } = environmentFor(callersEnv, reads);
    const key = JSON.stringify([config, launch, deciding]);
    const { disk, sources, trace } = this.#surroundings;
    const options = { config, launch, inputs: adapter.inputs, env: given, disk, sources, trace };
    const create = () =>
      "isCommandLine" in adapter
        ? new CommandLineService(options, adapter.attach)
        : new Server(options, adapter, (server, call) => this.#makeRoom(server, call));
    const service = this.#services.get(key) ?? create();
    this.#services.set(key, service);
    return service;
  }

  /**
   * Uses a service for the length of `work` only, where a call would otherwise hold it to its end. A call that goes
   * through many projects does so by visits, and so keeps to the bound.
   */
  async visit<T>(service: Service, call: Call, work: () => Promise<T>): Promise<T> {
    const wasHeld = service.isHeldBy(call);
    service.use(call);
    this.#visits.set(service, (this.#visits.get(service) ?? 0) + 1);
    try {
      return await work();
    } finally {
      const left = (this.#visits.get(service) ?? 1) - 1;
      if (left > 0) this.#visits.set(service, left);
      else this.#visits.delete(service);
      if (!wasHeld) service.release(call);
      this.#announceVacancy();
    }
  }

  /** Suspends the servers that are idle too long or too many, never one that a call is using. */
  trim(idleTimeoutMs: number): void {
    clearTimeout(this.#idleDeadline);
    this.#announceVacancy();
    const timeLeft = (server: Server) => server.lastUsedAt + idleTimeoutMs - Date.now();
    for (const server of this.#idle()) {
      if (timeLeft(server) <= 0 || this.#rivalsOf(server, (other) => !!other.running).length > 0) void server.suspend();
    }
    const [oldest] = this.#idle();
    if (!oldest) return;
    const delay = Math.min(timeLeft(oldest), LONGEST_TIMER_MS);
    this.#idleDeadline = setTimeout(() => this.trim(idleTimeoutMs), delay).unref();
  }

  /** Forgets the services that are at rest and that no router can hand out any more. */
  keepOnly(wanted: Set<Service>): void {
    for (const [key, service] of this.#services) {
      const isAtRest = !service.isHeld && !(service instanceof Server && service.hasProcess);
      if (isAtRest && !wanted.has(service)) this.#services.delete(key);
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#idleDeadline);
    await Promise.all(this.services.map((service) => service.stop()));
  }

  /**
   * Undefined if `server` may start now; else what to wait for before asking again. Where every other server is held
   * to the end of some call it may start too, since those calls could be waiting for each other.
   */
  #makeRoom(server: Server, call: Call): Promise<void> | undefined {
    const rivals = this.#rivalsOf(server, (other) => other.hasProcess);
    const isEnding = (rival: Server) => !rival.running;
    const idle = rivals.some(isEnding) ? undefined : this.#idle().find((other) => rivals.includes(other));
    void idle?.suspend();
    const ending = rivals.filter(isEnding).map((rival) => rival.ended());
    if (ending.length === 0 && !rivals.some((rival) => this.#visits.has(rival))) return undefined;
    return call.wait(Promise.race([...ending, this.#vacancy.promise]), server.name, "loading");
  }

  /** The other servers that fill a bound which `server` counts against; none while there is room. */
  #rivalsOf(server: Server, counts: (other: Server) => boolean): Server[] {
    const others = this.servers.filter((other) => other !== server && counts(other));
    const alike = others.filter(({ name }) => name === server.name);
    if (alike.length >= RUNNING.ofOneKind) return alike;
    return others.length >= RUNNING.servers ? others : [];
  }

  /** Least recently used first. */
  #idle(): Server[] {
    return this.servers
      .filter((server) => server.running && !server.isHeld && !this.#visits.has(server))
      .sort((a, b) => a.lastUsedAt - b.lastUsedAt);
  }

  #announceVacancy(): void {
    this.#vacancy.resolve();
    this.#vacancy = deferred();
  }
}
