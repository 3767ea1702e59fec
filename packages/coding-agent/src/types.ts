import type { Environment } from "#lsp-client/config/types.ts";

/** Who is calling. Plain data, so that it can cross to the daemon. */
export interface Caller {
  /** Paths in and out are relative to this folder. */
  cwd: string;
  /** Decides which servers and toolchains are found. */
  env: Environment;
  /** Names one tool instance, for `undo`. The CLI has none, and undoes the workspace's last change. */
  id?: string;
  readOnly?: boolean;
  /** The most seconds that a call may ask for. */
  maxTimeout?: number;
  /** Where the call runs, as `status` prints it. */
  runtime?: string;
}

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
  /** Lets `details` lack a file's outline, which can be megabytes long, where only the text will be read. */
  isTextOnly?: boolean | undefined;
}

export interface WrittenFile {
  /** Absolute, or relative to the caller's folder. */
  path: string;
  /** The text before the write: null for a new file, absent where the host does not pass it. */
  before?: string | null;
}

/** A command is also watched in the other worktrees that these name. */
interface ShellCommand {
  command?: string;
  /** Where it starts, if not in the caller's folder. */
  cwd?: string;
}

/** What a host tells Sextant of an agent's writes. `agent` tells apart agents that share a workspace. */
export type FeedbackEvent =
  /** The agent starts, or is about to write `files` or, without them, to run a command that may write anything. */
  | ({ type: "before"; agent: string; files?: string[] } & ShellCommand)
  /** It wrote `files` or, without them, ran a command. With `defer` the report waits for the turn's end. */
  | ({ type: "after"; agent: string; files?: WrittenFile[]; defer?: boolean } & ShellCommand)
  | { type: "turn-end"; agent: string };
