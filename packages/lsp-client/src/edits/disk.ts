import { createHash } from "node:crypto";
import { type BigIntStats, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { codeOf } from "../errors.ts";
import { LIMITS } from "../limits.ts";

export type EntryKind = "file" | "link" | "folder" | "special";

/** What a path holds. A link's bytes are its target; a folder has none. */
export interface Entry {
  kind: EntryKind;
  bytes: Buffer;
  /** Absent for a new entry, which takes the umask's. */
  mode?: number;
}

/** Does not follow a final link. Big integers, because inode numbers can pass 2^53. */
export function statEntry(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function kindOf(stats: BigIntStats): EntryKind {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "folder";
  return stats.isSymbolicLink() ? "link" : "special";
}

export function readEntry(path: string, stats = statEntry(path)): Entry | undefined {
  if (!stats) return undefined;
  const kind = kindOf(stats);
  if (kind === "file") return { kind, bytes: readFileSync(path) };
  return { kind, bytes: Buffer.from(kind === "link" ? readlinkSync(path) : "") };
}

/** Whether an entry has exactly this name, which `stat` cannot tell on a disk that ignores case. */
export function isListed(path: string): boolean {
  return statEntry(path) !== undefined && readdirSync(dirname(path)).includes(basename(path));
}

export function digestOf({ kind, bytes }: Entry): string {
  return createHash("sha256").update(kind).update(bytes).digest("base64url");
}

/** Identifies what a path holds. A file too large to be a source is known by its size and time. */
export function digestAt(path: string): string | undefined {
  const stats = statEntry(path);
  if (stats && stats.size > LIMITS.sourceBytes) return `${stats.size} ${stats.mtimeNs}`;
  const entry = readEntry(path, stats);
  return entry && digestOf(entry);
}
