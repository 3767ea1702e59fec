import type { Readable, Writable } from "node:stream";
import {
  AbstractMessageReader,
  AbstractMessageWriter,
  type DataCallback,
  type Disposable,
  type Message,
} from "vscode-jsonrpc/node";
import { SextantError } from "../errors.ts";
import { LIMITS, megabytes } from "../limits.ts";

const HEADER = /content-length: *(\d+)\r\n(?:[\w-]+:[^\r\n]*\r\n)*\r\n/i;
const HEADER_BYTES = 512;

/** The library's own reader stalls on a stray line of output and buffers a message of any size. */
export class ServerReader extends AbstractMessageReader {
  readonly #stream: Readable;
  readonly #observe: (message: Message) => void;
  #chunks: Buffer[] = [];
  #buffered = 0;
  #expected: number | undefined;

  constructor(stream: Readable, observe: (message: Message) => void) {
    super();
    this.#observe = observe;
    this.#stream = stream;
  }

  listen(deliver: DataCallback): Disposable {
    const onData = (chunk: Buffer) => {
      this.#chunks.push(chunk);
      this.#buffered += chunk.length;
      if (this.#buffered < (this.#expected ?? 0)) return;
      try {
        const rest = this.#drain(this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks), deliver);
        this.#chunks = rest.length > 0 ? [rest] : [];
        this.#buffered = rest.length;
      } catch (error) {
        this.#stream.off("data", onData);
        this.fireError(error);
      }
    };
    this.#stream.on("data", onData);
    return { dispose: () => this.#stream.off("data", onData) };
  }

  #drain(buffer: Buffer, deliver: DataCallback): Buffer {
    let rest = buffer;
    for (;;) {
      if (this.#expected === undefined) {
        const header = HEADER.exec(rest.toString("latin1", 0, 2 * HEADER_BYTES));
        if (!header && rest.length <= 2 * HEADER_BYTES) return rest;
        rest = rest.subarray(header ? header.index + header[0].length : HEADER_BYTES);
        if (!header) continue;
        this.#expected = Number(header[1]);
        if (this.#expected > LIMITS.messageBytes) {
          throw new SextantError("limit", `sent a message over the limit of ${megabytes(LIMITS.messageBytes)}`);
        }
      }
      if (rest.length < this.#expected) return rest;
      const message = JSON.parse(rest.toString("utf8", 0, this.#expected));
      rest = rest.subarray(this.#expected);
      this.#expected = undefined;
      if (!message || typeof message !== "object") continue;
      this.#observe(message);
      deliver(message);
    }
  }
}

/** Writes each message at once and in one piece. A broken pipe is reported by the process's end. */
export class ServerWriter extends AbstractMessageWriter {
  readonly #stream: Writable;
  readonly #observe: (message: Message) => void;

  constructor(stream: Writable, observe: (message: Message) => void) {
    super();
    this.#observe = observe;
    this.#stream = stream;
  }

  async write(message: Message): Promise<void> {
    this.#observe(message);
    const body = JSON.stringify(message);
    if (this.#stream.writable) this.#stream.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  end(): void {
    this.#stream.end();
  }
}
