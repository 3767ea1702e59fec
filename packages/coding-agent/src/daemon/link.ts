import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { CancellationTokenSource, ErrorCodes, type MessageConnection, ResponseError } from "vscode-jsonrpc/node";
import type { Environment } from "#lsp-client/config/types.ts";
import type { ToolResult } from "../result.ts";
import type { Caller, CallOptions, FeedbackEvent } from "../types.ts";
import { proofFor } from "./proof.ts";
import { Execute, Feedback, Goodbye, Hello, messagesOver, Progress, Prove, RETIRED, Retire } from "./protocol.ts";
import { dial } from "./socket.ts";

const HELLO_MS = 15_000;
/** Replies that arrived with the end of the stream are still in the library's queue. */
const LAST_REPLIES_MS = 100;

/** Why a request got no reply. Only after `retired` is it certain that the daemon began nothing. */
export class LinkLost extends Error {
  readonly kind: "retired" | "ended" | "silent";

  constructor(kind: LinkLost["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

/** One connection to a daemon. It holds the process open only while a request is under way. */
export class Link {
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #messages: MessageConnection;
  readonly #listeners = new Map<number, CallOptions["onProgress"]>();
  #calls = 0;
  #isOpen = true;

  static async open(path: string): Promise<Link | undefined> {
    const socket = await dial(path);
    return socket && new Link(socket);
  }

  private constructor(socket: Socket) {
    this.#socket = socket.unref();
    this.#messages = messagesOver(socket);
    this.#messages.onNotification(Progress, ({ progress, message }) => this.#listeners.get(progress)?.(message));
    this.#messages.onNotification(Goodbye, () => {
      this.#isOpen = false;
    });
    this.closed = new Promise((resolve) => {
      socket.once("close", () => {
        this.#isOpen = false;
        setTimeout(() => this.#messages.dispose(), LAST_REPLIES_MS).unref();
        resolve();
      });
    });
    this.#messages.listen();
  }

  hello(): Promise<{ version: string; pid: number }> {
    return this.#ask(HELLO_MS, () => this.#messages.sendRequest(Hello));
  }

  /** Whether the daemon runs as this user. */
  async isOwn(env: Environment): Promise<boolean> {
    const challenge = randomUUID();
    const proof = await this.#ask(HELLO_MS, () => this.#messages.sendRequest(Prove, { challenge }));
    return proof === proofFor(challenge, env);
  }

  async retire(): Promise<void> {
    await this.#ask(HELLO_MS, () => this.#messages.sendRequest(Retire));
  }

  async execute(params: unknown, caller: Caller, options: CallOptions, limitMs: number): Promise<ToolResult> {
    const { signal, onProgress, isTextOnly } = options;
    const call = ++this.#calls;
    const cancellation = new CancellationTokenSource();
    const { token } = cancellation;
    const cancel = () => cancellation.cancel();
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    this.#listeners.set(call, onProgress);
    try {
      const request = { params, caller, progress: onProgress && call, isTextOnly };
      return await this.#ask(limitMs, () => this.#messages.sendRequest(Execute, request, token));
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#listeners.delete(call);
    }
  }

  async feedback(event: FeedbackEvent, caller: Caller, limitMs: number): Promise<string | undefined> {
    return (await this.#ask(limitMs, () => this.#messages.sendRequest(Feedback, { event, caller }))) ?? undefined;
  }

  /** Keeps the process alive until the daemon has gone. */
  async outlast(limitMs: number): Promise<void> {
    const deadline = new AbortController();
    const late = delay(limitMs, "late", { signal: deadline.signal });
    const outcome = await Promise.race([this.closed, late]).finally(() => deadline.abort());
    if (outcome === "late") throw new LinkLost("silent", `it was still running after ${limitMs / 1000} s`);
  }

  close(): void {
    this.#isOpen = false;
    this.#socket.destroy();
    this.#messages.dispose();
  }

  async #ask<T>(limitMs: number, send: () => Promise<T>): Promise<T> {
    if (!this.#isOpen) throw new LinkLost("retired", "it had stopped");
    let isSilent = false;
    const deadline = setTimeout(() => {
      isSilent = true;
      this.close();
    }, limitMs);
    try {
      return await send();
    } catch (error) {
      if (isSilent) throw new LinkLost("silent", `it did not answer within ${limitMs / 1000} s`);
      if (!(error instanceof ResponseError)) throw error;
      if (error.code === RETIRED) throw new LinkLost("retired", "it was stopping");
      const isLost = error.code === ErrorCodes.PendingResponseRejected || error.code === ErrorCodes.MessageWriteError;
      throw isLost ? new LinkLost("ended", "it ended without an answer") : error;
    } finally {
      clearTimeout(deadline);
    }
  }
}
