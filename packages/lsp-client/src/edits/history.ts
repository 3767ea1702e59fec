import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { folderKey } from "../config/folders.ts";
import type { RecordFile } from "./record.ts";

export const KEPT = { changes: 100, bytes: 256 * 1024 * 1024, days: 14 } as const;

const NAME = /^(\d+)\.(\w+)\.(\w+)$/;
const SAVED = "saved";

export interface HistoryItem {
  path: string;
  sequence: number;
  id: string;
  /** Its caller's key, or `saved` for a folder of texts that could not be put back. */
  owner: string;
}

/** One workspace's folder of records. Their names alone say their order, id and caller. */
export class History {
  readonly folder: string;
  /** The record of a change that is being written. */
  readonly pending: string;
  /** The record of a change that is written in full and being checked. */
  readonly written: string;
  /** The record of a change that is being taken back. */
  readonly undoing: string;

  constructor(folder: string) {
    this.folder = folder;
    this.pending = join(folder, "pending");
    this.written = join(folder, "written");
    this.undoing = join(folder, "undoing");
  }

  /** The records of changes that have not come to an end. */
  get unfinished(): string[] {
    return [this.pending, this.written, this.undoing].filter((path) => existsSync(path));
  }

  /** The newest change with this id, or else by this caller, or else by anyone. */
  find(id: string | undefined, caller: string | undefined): HistoryItem | undefined {
    const changes = this.#items().filter((item) => item.owner !== SAVED);
    if (id !== undefined) return changes.find((item) => item.id === id);
    return changes.find((item) => caller === undefined || item.owner === ownerKey(caller));
  }

  /** Commits a change, by giving its record the next name in the sequence. */
  keep(file: RecordFile): void {
    file.moveTo(this.#nextPath(file.record.id, file.record.owner ?? ownerKey(undefined)));
  }

  /** Keeps texts by their relative paths, and returns the folder that holds them. */
  save(id: string, files: { name: string; bytes: Buffer }[]): string {
    const folder = this.#nextPath(id, SAVED);
    for (const { name, bytes } of files) {
      mkdirSync(dirname(join(folder, name)), { recursive: true, mode: 0o700 });
      writeFileSync(join(folder, name), bytes, { mode: 0o600 });
    }
    return folder;
  }

  /** Drops what is past the bounds. The newest may be of any size. */
  prune(): void {
    let bytes = 0;
    for (const [index, { path }] of this.#items().entries()) {
      const { size, mtimeMs } = statSync(path);
      bytes += size;
      const isKept = index < KEPT.changes && (bytes <= KEPT.bytes || index === 0) && !isExpired(mtimeMs);
      if (!isKept) rmSync(path, { recursive: true });
    }
  }

  /** Whether nothing has happened here for longer than records are kept. */
  get isAbandoned(): boolean {
    const stats = statSync(this.folder, { throwIfNoEntry: false });
    return stats !== undefined && isExpired(stats.mtimeMs) && this.unfinished.length === 0;
  }

  #nextPath(id: string, owner: string): string {
    return join(this.folder, [(this.#items()[0]?.sequence ?? 0) + 1, id, owner].join("."));
  }

  /** Newest first. */
  #items(): HistoryItem[] {
    return readdirSync(this.folder)
      .flatMap((name) => {
        const [, sequence, id, owner] = NAME.exec(name) ?? [];
        return id && owner ? [{ path: this.folder + sep + name, sequence: Number(sequence), id, owner }] : [];
      })
      .sort((a, b) => b.sequence - a.sequence);
  }
}

export function ownerKey(caller: string | undefined): string {
  return folderKey(caller ?? "");
}

function isExpired(time: number): boolean {
  return Date.now() - time > KEPT.days * 24 * 60 * 60 * 1000;
}
