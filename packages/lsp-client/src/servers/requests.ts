import { CancellationTokenSource, ErrorCodes, type MessageConnection, ResponseError } from "vscode-jsonrpc/node";
import { LSPErrorCodes } from "vscode-languageserver-protocol";
import type { Call } from "../call.ts";
import { messageOf, SextantError } from "../errors.ts";
import type { Interruptions } from "./interruptions.ts";
import type { Settling } from "./settling.ts";
import type { Traits } from "./sync.ts";
import type { Work } from "./work.ts";

const ASK_AGAIN: number[] = [
  LSPErrorCodes.RequestCancelled,
  LSPErrorCodes.ContentModified,
  LSPErrorCodes.ServerCancelled,
];
const MAX_ASKS = 25;
const ASKS_AT_ONCE = 3;
const LONGEST_PAUSE_MS = 1000;
const REASON_CHARS = 600;

interface Host {
  name: string;
  traits: Traits;
  work: Work;
  interruptions: Interruptions;
  settling: Settling | undefined;
  ready(call: Call): Promise<void>;
  untilOrAfter(call: Call, isMet: () => boolean, ms: number): Promise<void>;
  throwIfEnded(): void;
}

/** Sends a server its requests, and sends again those that it gave up on because it was busy. */
export class Requests {
  readonly #host: Host;
  readonly #connection: MessageConnection;
  readonly #onAnswer: (() => void) | undefined;
  #hasAnswered = false;

  constructor(host: Host, connection: MessageConnection, onAnswer: (() => void) | undefined) {
    this.#host = host;
    this.#connection = connection;
    this.#onAnswer = onAnswer;
  }

  async send(call: Call, method: string, params: unknown): Promise<unknown> {
    const host = this.#host;
    for (let asks = 1; ; asks++) {
      await host.ready(call);
      call.throwIfOver(host.name);
      try {
        return await this.#sendOnce(call, method, params);
      } catch (error) {
        host.throwIfEnded();
        if (!ASK_AGAIN.includes(codeOf(error)) || asks === MAX_ASKS) throw failureOf(host.name, method, error);
        await this.#beforeAskingAgain(call, asks);
      }
    }
  }

  async #sendOnce(call: Call, method: string, params: unknown): Promise<unknown> {
    const { name, traits, work, interruptions } = this.#host;
    const cancellation = new CancellationTokenSource();
    const reply = this.#connection.sendRequest(method, params, cancellation.token);
    interruptions.onRequest(reply);
    // Servers with no signal of their own load a project inside the first request.
    const isLoading = work.size > 0 || (!this.#hasAnswered && traits.loadsOnRequest);
    const waiting = isLoading ? call.wait(reply, name, "loading") : call.wait(reply, `${name} to answer ${method}`);
    const result = await waiting.catch((error) => {
      this.#host.throwIfEnded();
      if (error instanceof SextantError && !traits.neverCancel?.includes(method)) cancellation.cancel();
      interruptions.add();
      throw error;
    });
    this.#host.throwIfEnded();
    this.#hasAnswered = true;
    this.#onAnswer?.();
    return result;
  }

  /** The end of the server's work is the signal. Where it reports none, the pauses grow. */
  async #beforeAskingAgain(call: Call, asks: number): Promise<void> {
    const { work, settling } = this.#host;
    const { endedAt } = work;
    if (!work.isIdle) await settling?.settle(call, "project");
    if (asks < ASKS_AT_ONCE) return;
    await this.#host.untilOrAfter(call, () => work.endedAt > endedAt, Math.min(2 ** asks, LONGEST_PAUSE_MS));
  }
}

const codeOf = (error: unknown) => (error instanceof ResponseError ? error.code : 0);

function failureOf(server: string, method: string, error: unknown): SextantError {
  if (error instanceof SextantError) return error;
  if (codeOf(error) === ErrorCodes.MethodNotFound)
    return new SextantError("unsupported", `${server} does not support ${method}.`);
  const [withoutStack = ""] = messageOf(error).split(/\n\s+at /);
  return new SextantError("server", `${server} failed on ${method}: ${withoutStack.slice(0, REASON_CHARS)}`, {
    cause: error,
  });
}
