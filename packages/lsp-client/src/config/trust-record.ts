import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { trustRecordPath } from "./locations.ts";
import { worktreesOf } from "./repository.ts";
import type { Environment } from "./types.ts";

/** Keys are paths relative to the workspace's root. */
export interface TrustRecord {
  /** For a configuration file, the entries that can run code, as JSON. */
  configs: Record<string, string>;
  /** For a tracked program, the digest of its content. */
  programs: Record<string, string>;
  /** What the project may turn on although the user has turned it off. See `overridesOf`. */
  overrides: string[];
}

/** A record, and the worktree in which it was granted. */
export interface Grant extends TrustRecord {
  root: string;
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

/** The workspace and the other worktrees of its repository, which share their trust. */
export function sharingTrust(workspaceRoot: string): string[] {
  return [...new Set([workspaceRoot, ...worktreesOf(workspaceRoot)])];
}

/** Empty for a workspace that the user has not trusted. */
export function readGrants(workspaceRoot: string, env: Environment): Grant[] {
  return sharingTrust(workspaceRoot).flatMap((root) => {
    const record = readJson(trustRecordPath(root, env)) as
      | (Partial<TrustRecord> & { version?: number; workspaceRoot?: string })
      | undefined;
    if (record?.version !== VERSION || record.workspaceRoot !== root) return [];
    return [
      { root, configs: record.configs ?? {}, programs: record.programs ?? {}, overrides: record.overrides ?? [] },
    ];
  });
}

export type TrustState = "trusted" | "new" | "changed";

/** How something stands with what the grants hold of it. `current` is asked only if one holds anything. */
export function stateOf(recorded: (string | undefined)[], current: () => string): TrustState {
  if (recorded.every((content) => content === undefined)) return "new";
  return recorded.includes(current()) ? "trusted" : "changed";
}

export function writeTrust(workspaceRoot: string, env: Environment, record: TrustRecord): void {
  writeJson(trustRecordPath(workspaceRoot, env), { version: VERSION, workspaceRoot, ...record });
}

export function revokeTrust(workspaceRoot: string, env: Environment): void {
  for (const root of sharingTrust(workspaceRoot)) rmSync(trustRecordPath(root, env), { force: true });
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
