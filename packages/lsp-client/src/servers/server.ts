import type { Command, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Call } from "../call.ts";
import { SextantError } from "../errors.ts";
import type { FileChange } from "../files/tree.ts";
import { Client, type Substitute } from "./client.ts";
import type { Parts } from "./parts.ts";
import { Service, type ServiceOptions, type ServiceState } from "./service.ts";
import type { Sync, Traits } from "./sync.ts";

/** Crashes in a row, with no answer between them, after which a server is left stopped. */
const CRASH_BUDGET = 3;

/** Makes up for requests that a server offers and answers badly. */
export interface Workarounds {
  /** It has no answer for this file, which then goes to the next server. */
  declines?(method: string, path: string): boolean;
  substitutes?: Substitute[];
  /** The edit that a code action's command stands for, where running it would write behind the transaction's back. */
  commandEdit?(client: Client, call: Call, command: Command): Promise<WorkspaceEdit | undefined>;
  /** The edit of a command that moves code to a new file, made to use `file`. Undefined for any other command. */
  moveToFile?(client: Client, call: Call, command: Command, file: string): Promise<WorkspaceEdit | undefined>;
}

export interface ServerParts extends Parts {
  /** In place of the launch's own, where they depend on what the project holds. */
  args?(): string[];
  /** Called when the process starts. There is at most one process for each set of parts. */
  sync?(client: Client): Sync;
  workarounds?: Workarounds;
}

interface Behaviour {
  traits?: Traits;
  attach?(server: Server): ServerParts;
}

/** Undefined if the server may start now; else what to wait for before asking again. */
type MakeRoom = (server: Server, call: Call) => Promise<void> | undefined;

/** One language server for one project, across the processes that come and go for it. */
export class Server extends Service<ServerParts> {
  running: Client | undefined;
  readonly #behaviour: Behaviour;
  readonly #makeRoom: MakeRoom;
  #firstStart: { generation: number; time: number } | undefined;
  readonly #stopping = new Set<Promise<void>>();
  #crashes = 0;
  #lastCrash = "";

  constructor(options: ServiceOptions, behaviour: Behaviour, makeRoom: MakeRoom) {
    super(options);
    this.#behaviour = behaviour;
    this.#makeRoom = makeRoom;
  }

  protected attach(): ServerParts {
    return this.#behaviour.attach?.(this) ?? {};
  }

  override get state(): ServiceState {
    if (this.running) return { state: this.running.isReady ? "ready" : "loading", pid: this.running.pid };
    return this.#crashes > 0 ? { state: "failed", reason: this.#lastCrash } : super.state;
  }

  /** The running process, once it is ready. It is started if need be. */
  async client(call: Call): Promise<Client> {
    this.use(call);
    if (this.#crashes >= CRASH_BUDGET) {
      throw new SextantError(
        "server",
        `${this.#lastCrash}\nIt failed ${this.#crashes} times in a row and stays stopped until reload.`,
      );
    }
    call.throwIfOver(this.name);
    while (!this.running) {
      const crowded = this.#makeRoom(this, call);
      if (crowded) await crowded;
      else this.running = this.#start();
    }
    const client = this.running;
    await client.ready(call);
    return client;
  }

  protected override update(changes: FileChange[], relevant: FileChange[]): void {
    const all = changes.concat(this.disk.throughPackageLinks(changes));
    if (this.running?.sendFileEvents(all, relevant) === false) this.restart();
  }

  override async suspend(how = { gracefully: true }): Promise<void> {
    const client = this.running;
    void super.suspend();
    const stopping = client?.stop(how);
    if (stopping) {
      this.#stopping.add(stopping);
      stopping.finally(() => this.#stopping.delete(stopping));
    }
    await this.ended();
  }

  /** Settles once the processes that were told to end have done so. */
  async ended(): Promise<void> {
    await Promise.all(this.#stopping);
  }

  get hasProcess(): boolean {
    return !!this.running || this.#stopping.size > 0;
  }

  /** When it first read the disk, as far as its present answers and those that were kept go. */
  get readingSince(): number | undefined {
    return this.#firstStart?.generation === this.generation ? this.#firstStart.time : undefined;
  }

  forgetFailures(): void {
    this.#crashes = 0;
  }

  protected override detach(): void {
    this.running = undefined;
    super.detach();
  }

  #start(): Client {
    const { parts, generation } = this;
    this.#firstStart = { generation, time: this.readingSince ?? Date.now() };
    return new Client(this, {
      args: parts.args?.(),
      traits: this.#behaviour.traits,
      sync: (client) => parts.sync?.(client),
      substitutes: parts.workarounds?.substitutes,
      onAnswer: () => this.forgetFailures(),
      onEnd: (client, ending) => this.#onEnd(client, ending),
    });
  }

  #onEnd(client: Client, ending: SextantError): void {
    if (this.running !== client) return;
    this.detach();
    if (ending.kind !== "crashed") return;
    const hint = !client.isInitialized && this.config.installHint;
    if (hint) ending.message += `\nTo install or repair it: ${hint}`;
    this.#crashes++;
    this.#lastCrash = ending.message;
  }
}
