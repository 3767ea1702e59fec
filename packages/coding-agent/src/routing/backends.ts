import { existsSync } from "node:fs";
import type { Environment } from "#lsp-client/config/types.ts";
import { DaemonClient } from "../daemon/client.ts";
import type { Backend } from "../daemon/protocol.ts";
import type { Caller, CallOptions, FeedbackEvent } from "../types.ts";

/** Without a daemon, each open workspace holds an index and its own servers. */
const KEPT_WORKSPACES = 4;

interface Open {
  backend: Backend;
  calls: number;
  /** The agents whose writes it has been told of and has yet to report on. */
  awaitedBy: Set<string>;
}

/** One caller's open workspaces: a link to each one's daemon, or the workspace itself in this process. */
export class Backends {
  readonly #env: Environment;
  readonly #usesDaemon: boolean;
  /** The least recently used comes first. */
  readonly #open = new Map<string, Open>();
  readonly #closing = new Set<Promise<void>>();
  #isClosed = false;

  constructor(env: Environment, usesDaemon: boolean) {
    this.#env = env;
    this.#usesDaemon = usesDaemon;
  }

  execute(root: string, params: unknown, caller: Caller, options: CallOptions) {
    return this.#use(root, ({ backend }) => backend.execute(params, caller, options));
  }

  feedback(root: string, event: FeedbackEvent, caller: Caller) {
    return this.#use(root, ({ backend, awaitedBy }) => {
      const isAwaited = event?.type === "before" ? !!event.files : event?.type === "after" && event.defer;
      if (isAwaited) awaitedBy.add(event.agent);
      else awaitedBy.delete(event?.agent);
      return backend.feedback(event, caller);
    });
  }

  /** Closes the workspaces that were removed, and the least recently used past the bound. None that is in use. */
  #trim(): void {
    if (this.#open.size <= 1) return;
    const idle = [...this.#open].filter(([, { calls }]) => calls === 0);
    for (const [root] of idle) if (!existsSync(root)) this.#close(root);
    for (const [root, { awaitedBy }] of idle) {
      if (this.#open.size > KEPT_WORKSPACES && awaitedBy.size === 0) this.#close(root);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const root of [...this.#open.keys()]) this.#close(root);
    await Promise.all(this.#closing);
  }

  async #use<T>(root: string, work: (open: Open) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw new Error("This tool was closed. Create a new one.");
    const open = this.#open.get(root) ?? { backend: this.#create(root), calls: 0, awaitedBy: new Set<string>() };
    this.#open.delete(root);
    this.#open.set(root, open);
    open.calls++;
    this.#trim();
    try {
      return await work(open);
    } finally {
      open.calls--;
    }
  }

  #create(root: string): Backend {
    const here = (runtime: string) => inProcess(root, this.#env, runtime);
    const withoutDaemon = (reason: string) => here(`in-process, because the daemon could not start: ${reason}`);
    return this.#usesDaemon ? new DaemonClient(root, this.#env, withoutDaemon) : here("in-process");
  }

  #close(root: string): void {
    const backend = this.#open.get(root)?.backend;
    if (!backend) return;
    this.#open.delete(root);
    // Nobody is waiting for an answer from it, so a failure to close has nobody to be told to.
    const closing: Promise<void> = backend
      .close()
      .catch(() => {})
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}

/** Only this loads the core. */
function inProcess(root: string, env: Environment, runtime: string): Backend {
  const session = import("../session.ts").then(({ Session }) => new Session(root, env));
  return {
    execute: async (params, caller, options) => (await session).execute(params, { ...caller, runtime }, options),
    feedback: async (event, caller) => (await session).feedback(event, { ...caller, runtime }),
    close: async () => (await session).close(),
  };
}
