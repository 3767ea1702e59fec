import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { trustRecordPath } from "./locations.ts";
import type { Environment } from "./types.ts";

/** Keys are paths relative to the workspace's root. */
export interface TrustRecord {
  /** For a configuration file, the entries that can run code, as JSON. */
  configs: Record<string, string>;
  /** For a tracked program, the digest of its content. */
  programs: Record<string, string>;
}

const VERSION = 1;

export const HOW_TO_TRUST = "To allow it, the user runs `sextant trust` in the workspace.";

function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    // Absent or damaged, it grants nothing.
    return undefined;
  }
}

function writeJson(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
  renameSync(draft, path);
}

export function readTrust(workspaceRoot: string, env: Environment): TrustRecord {
  const record = readJson(trustRecordPath(workspaceRoot, env)) as
    | (Partial<TrustRecord> & { version?: number; workspaceRoot?: string })
    | undefined;
  const applies = record?.version === VERSION && record.workspaceRoot === workspaceRoot;
  return { configs: (applies && record.configs) || {}, programs: (applies && record.programs) || {} };
}

export function writeTrust(workspaceRoot: string, env: Environment, record: TrustRecord): void {
  writeJson(trustRecordPath(workspaceRoot, env), { version: VERSION, workspaceRoot, ...record });
}

export function revokeTrust(workspaceRoot: string, env: Environment): void {
  rmSync(trustRecordPath(workspaceRoot, env), { force: true });
}

function skippedPath(workspaceRoot: string, env: Environment): string {
  return `${trustRecordPath(workspaceRoot, env)}.skipped`;
}

/** The programs that were passed over, so that `sextant trust` can offer each, however it was found. */
export function readSkipped(workspaceRoot: string, env: Environment): string[] {
  const paths = readJson(skippedPath(workspaceRoot, env));
  return Array.isArray(paths) ? paths.filter((path) => typeof path === "string") : [];
}

export function noteSkipped(path: string, workspaceRoot: string, env: Environment): void {
  const known = readSkipped(workspaceRoot, env);
  if (known.includes(path)) return;
  try {
    writeJson(skippedPath(workspaceRoot, env), [...known, path]);
  } catch {
    // With a read-only state folder no trust could be recorded either; the program stays skipped.
  }
}
