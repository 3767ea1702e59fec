import { rmSync } from "node:fs";
import type { Server, Socket } from "node:net";
import { setImmediate, setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { type CancellationToken, type MessageConnection, ResponseError } from "vscode-jsonrpc/node";
import type { Environment } from "#lsp-client/config/types.ts";
import { version } from "../../../../package.json";
import type { Session } from "../session.ts";
import type { Caller } from "../types.ts";
import { pin, pinSocket } from "./pin.ts";
import { proofFor } from "./proof.ts";
import { Execute, Feedback, Goodbye, Hello, messagesOver, Progress, Prove, RETIRED, Retire } from "./protocol.ts";

const CHECK_MS = 1000;
const GOODBYE_MS = 2000;
const ROOMY_BYTES = 100 * 1024 * 1024;

interface DaemonOptions {
  root: string;
  socket: string;
  /** The daemon's own file, which an upgrade replaces. */
  program: string;
  listener: Server;
  env: Environment;
}

interface Call {
  client: MessageConnection;
  abort: AbortController;
  done: Promise<unknown>;
}

/** Serves one workspace's session to any number of clients, until it is idle, stopped or out of date. */
export class Daemon {
  readonly #options: DaemonOptions;
  readonly #clients = new Set<MessageConnection>();
  readonly #calls = new Set<Call>();
  readonly #hasWorkspace: () => boolean;
  readonly #isCurrent: () => boolean;
  #hasAddress = () => true;
  #session: Promise<Session> | undefined;
  #lastUse = performance.now();
  #isRetired = false;
  #onRetired = () => {};

  constructor(options: DaemonOptions) {
    this.#options = options;
    this.#hasWorkspace = pin(options.root);
    this.#isCurrent = pin(options.program);
    options.listener.on("connection", (socket) => this.#accept(socket));
  }

  /** Call once the address is claimed. Resolves when the servers have stopped and every client is told. */
  async run(): Promise<void> {
    const { root, socket, env } = this.#options;
    if (process.platform !== "win32") this.#hasAddress = pinSocket(socket);
    const retired = new Promise<void>((resolve) => {
      this.#onRetired = resolve;
    });
    const [session, { idleLimit }] = await Promise.all([this.#open(), import("./idle.ts")]);
    const idleMs = idleLimit(root, env);
    const checks = setInterval(() => {
      this.#retireIfOutdated();
      boundGarbage();
      if (this.#calls.size === 0 && performance.now() - this.#lastUse > idleMs()) this.#retire();
    }, CHECK_MS);
    await retired;
    await Promise.allSettled([...this.#calls].map((call) => call.done));
    clearInterval(checks);
    await session.close();
    // Messages leave in order, so once this one is out, every reply is.
    await setImmediate();
    const goodbyes = [...this.#clients].map(async (client) => client.sendNotification(Goodbye));
    await Promise.race([Promise.allSettled(goodbyes), setTimeout(GOODBYE_MS)]);
  }

  /** Retires without waiting for answers. A write under way still finishes or rolls back. */
  interrupt(): void {
    this.#retire();
    for (const call of this.#calls) call.abort.abort();
  }

  /** The core loads only in the one that won the address, of all the daemons that started at once. */
  #open(): Promise<Session> {
    const { root, env } = this.#options;
    this.#session ??= import("../session.ts").then(({ Session }) => new Session(root, env));
    return this.#session;
  }

  #accept(socket: Socket): void {
    const client = messagesOver(socket);
    this.#clients.add(client);
    socket.once("close", () => {
      this.#clients.delete(client);
      for (const call of this.#calls) if (call.client === client) call.abort.abort();
      client.dispose();
    });
    client.onRequest(Hello, () => {
      this.#admit();
      return { version, pid: process.pid };
    });
    client.onRequest(Prove, ({ challenge }) => proofFor(challenge, this.#options.env));
    client.onRequest(Retire, () => {
      this.#retire();
      return null;
    });
    client.onRequest(Execute, ({ params, caller, progress, isTextOnly }, token) => {
      const onProgress = (message: string) => {
        if (progress === undefined || socket.destroyed) return;
        client.sendNotification(Progress, { progress, message }).catch(() => socket.destroy());
      };
      return this.#call(client, token, (session, signal) =>
        session.execute(params, inDaemon(caller), { signal, onProgress, isTextOnly }),
      );
    });
    client.onRequest(Feedback, ({ event, caller }, token) =>
      this.#call(client, token, async (session) => (await session.feedback(event, inDaemon(caller))) ?? null),
    );
    client.listen();
  }

  async #call<T>(
    client: MessageConnection,
    token: CancellationToken,
    work: (session: Session, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    this.#admit();
    const abort = new AbortController();
    if (token.isCancellationRequested) abort.abort();
    else token.onCancellationRequested(() => abort.abort());
    const call = { client, abort, done: this.#open().then((session) => work(session, abort.signal)) };
    this.#calls.add(call);
    try {
      return await call.done;
    } finally {
      this.#calls.delete(call);
      this.#lastUse = performance.now();
    }
  }

  #admit(): void {
    this.#retireIfOutdated();
    if (this.#isRetired) throw new ResponseError(RETIRED, "The daemon is stopping.");
    this.#lastUse = performance.now();
  }

  #retireIfOutdated(): void {
    if (!this.#hasWorkspace()) this.interrupt();
    else if (!this.#isCurrent() || !this.#hasAddress()) this.#retire();
  }

  /** Frees the address at once, so that a successor can start while this one finishes its calls. */
  #retire(): void {
    if (this.#isRetired) return;
    this.#isRetired = true;
    if (process.platform !== "win32" && this.#hasAddress()) rmSync(this.#options.socket, { force: true });
    this.#options.listener.close();
    this.#onRetired();
  }
}

/** V8 lets garbage reach three times what is alive. Setting a flag at the start would void Node's cache of compiled code. */
function boundGarbage(): void {
  if (!process.versions.bun && process.memoryUsage.rss() > ROOMY_BYTES) setFlagsFromString("--heap-growing-percent=40");
}

function inDaemon(caller: Caller): Caller {
  return { ...caller, runtime: `in the shared daemon (pid ${process.pid})` };
}
