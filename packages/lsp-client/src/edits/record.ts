import {
  closeSync,
  fdatasyncSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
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
  /** Its caller's key. A record may lack it. */
  owner?: string;
  steps: Step[];
  outcome: Outcome[];
}

/**
 * A record on disk: a line with the version and the cursor, a line of JSON, then the bytes of its entries in order.
 * The cursor counts the steps that may have been begun. It is overwritten in place, which needs no free space.
 */
export class RecordFile {
  #path: string;
  #descriptor: number;
  #record: ChangeRecord;
  #cursor: number;

  private constructor(path: string, descriptor: number, record: ChangeRecord, cursor: number) {
    this.#path = path;
    this.#descriptor = descriptor;
    this.#record = record;
    this.#cursor = cursor;
  }

  /** Synced before it returns, so the old bytes are safe before any is overwritten. */
  static create(path: string, record: ChangeRecord, cursor = 0): RecordFile {
    const descriptor = openSync(path, "wx", 0o600);
    try {
      writeFileSync(descriptor, encode(record, cursor));
      fdatasyncSync(descriptor);
      return new RecordFile(path, descriptor, record, cursor);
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
    return new RecordFile(path, openSync(path, "r+"), record, cursor);
  }

  get path(): string {
    return this.#path;
  }

  get record(): ChangeRecord {
    return this.#record;
  }

  get cursor(): number {
    return this.#cursor;
  }

  moveCursor(cursor: number): void {
    writeSync(this.#descriptor, digitsOf(cursor), PREFIX.length);
    this.#cursor = cursor;
  }

  moveTo(path: string): void {
    if (path !== this.#path) renameSync(this.#path, path);
    this.#path = path;
  }

  /** Replaces the steps in one rename, so a kill leaves the old record or the new. */
  rewrite(steps: Step[]): void {
    const spare = join(dirname(this.#path), "spare");
    rmSync(spare, { force: true });
    const next = RecordFile.create(spare, { ...this.#record, steps }, this.#cursor);
    // Windows does not replace a file that is open.
    this.close();
    this.#descriptor = next.#descriptor;
    next.moveTo(this.#path);
    this.#record = next.record;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

function digitsOf(cursor: number): string {
  return String(cursor).padStart(CURSOR_DIGITS, "0");
}

function encode(record: ChangeRecord, cursor: number): Buffer {
  const blobs: Buffer[] = [];
  const json = JSON.stringify(record, (key, value) => {
    if (!value || (key !== "before" && key !== "after")) return value;
    const { bytes } = value as Entry;
    blobs.push(bytes);
    return { ...value, bytes: bytes.length };
  });
  return Buffer.concat([Buffer.from(`${PREFIX}${digitsOf(cursor)}\n${json}\n`), ...blobs]);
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
