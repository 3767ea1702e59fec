import { closeSync, fdatasyncSync, openSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import type { Entry } from "./disk.ts";
import type { Outcome } from "./stage.ts";
import type { Step } from "./steps.ts";

const VERSION = 1;
const PREFIX = `sextant-journal ${VERSION} `;
const CURSOR_DIGITS = 10;
const FIRST_LINE_LENGTH = PREFIX.length + CURSOR_DIGITS + 1;

/** One change, with all that it takes to make it or to take it back. */
export interface ChangeRecord {
  id: string;
  label: string;
  steps: Step[];
  outcome: Outcome[];
}

/**
 * A record on disk: a line with the version and the cursor, a line of JSON, then the bytes of its entries in order.
 * The cursor counts the steps that may have been begun. It is overwritten in place, which needs no free space.
 */
export class RecordFile {
  readonly record: ChangeRecord;
  readonly #descriptor: number;
  #cursor: number;

  private constructor(descriptor: number, record: ChangeRecord, cursor: number) {
    this.#descriptor = descriptor;
    this.record = record;
    this.#cursor = cursor;
  }

  /** Synced before it returns, so the old bytes are safe before any is overwritten. */
  static create(path: string, record: ChangeRecord): RecordFile {
    const descriptor = openSync(path, "wx", 0o600);
    try {
      writeFileSync(descriptor, encode(record));
      fdatasyncSync(descriptor);
      return new RecordFile(descriptor, record, 0);
    } catch (error) {
      closeSync(descriptor);
      throw error;
    }
  }

  /** Undefined where no step was begun: such a record may be incomplete, and there is nothing to take back. */
  static open(path: string): RecordFile | undefined {
    const bytes = readFileSync(path);
    const firstLine = bytes.toString("latin1", 0, FIRST_LINE_LENGTH);
    if (`${PREFIX}${digitsOf(0)}\n`.startsWith(firstLine)) return undefined;
    if (!firstLine.startsWith(PREFIX)) throw new Error(`${path} is not a journal record of version ${VERSION}`);
    const record = decode(bytes.subarray(FIRST_LINE_LENGTH));
    const cursor = Number(firstLine.slice(PREFIX.length));
    if (!record || !(cursor <= record.steps.length)) throw new Error(`${path} is damaged`);
    return new RecordFile(openSync(path, "r+"), record, cursor);
  }

  get cursor(): number {
    return this.#cursor;
  }

  moveCursor(cursor: number): void {
    writeSync(this.#descriptor, digitsOf(cursor), PREFIX.length);
    this.#cursor = cursor;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

function digitsOf(cursor: number): string {
  return String(cursor).padStart(CURSOR_DIGITS, "0");
}

function encode(record: ChangeRecord): Buffer {
  const blobs: Buffer[] = [];
  const json = JSON.stringify(record, (key, value) => {
    if (!value || (key !== "before" && key !== "after")) return value;
    const { bytes } = value as Entry;
    blobs.push(bytes);
    return { ...value, bytes: bytes.length };
  });
  return Buffer.concat([Buffer.from(`${PREFIX}${digitsOf(0)}\n${json}\n`), ...blobs]);
}

function decode(bytes: Buffer): ChangeRecord | undefined {
  let offset = bytes.indexOf("\n") + 1;
  try {
    const record: ChangeRecord = JSON.parse(bytes.toString("utf8", 0, offset), (key, value) => {
      if (key !== "bytes") return value;
      offset += value;
      return bytes.subarray(offset - value, offset);
    });
    return offset === bytes.length ? record : undefined;
  } catch {
    return undefined;
  }
}
