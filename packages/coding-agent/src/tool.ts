import { randomUUID } from "node:crypto";
import type { Environment } from "#lsp-client/config/types.ts";
import { Connection } from "./connect.ts";
import type { LspParams } from "./manifest.ts";
import { parameters } from "./manifest.ts";
import description from "./prompt.md" with { type: "text" };
import type { ToolResult } from "./result.ts";
import type { FeedbackEvent } from "./types.ts";

export interface LspToolOptions {
  /** Where a call without a `cwd` of its own works. The tool reaches the repositories here, and their worktrees. */
  cwd: string;
  /** Decides which servers and toolchains are found. The process's own by default. */
  env?: Environment;
  /** Refuses whatever writes. */
  readOnly?: boolean;
  /** Uses the workspace's daemon and its warm servers. By default, servers belong to this tool alone. */
  shared?: boolean;
  /** The most seconds that a call may ask for. */
  maxTimeout?: number;
}

export interface LspTool {
  readonly name: "lsp";
  readonly description: string;
  /** A JSON Schema. */
  readonly parameters: typeof parameters;
  /** Validates its parameters and never rejects: a failure is a result whose `details.certainty` is `failed`. */
  execute(params: LspParams, signal?: AbortSignal, onProgress?: (message: string) => void): Promise<ToolResult>;
  /** What the agent's write broke, or undefined when nothing did. Never rejects. */
  feedback(event: FeedbackEvent): Promise<string | undefined>;
  /** Stops this tool's servers, or leaves the daemons. */
  close(): Promise<void>;
}

/** Starts nothing: servers start with the first call that needs them. */
export function createLspTool(options: LspToolOptions): LspTool {
  if (typeof options?.cwd !== "string") {
    throw new TypeError("createLspTool needs the project's folder, as in createLspTool({ cwd: process.cwd() }).");
  }
  const { cwd, env = process.env, shared = false, readOnly, maxTimeout } = options;
  const connection = new Connection({ cwd, env, shared, readOnly, maxTimeout, id: randomUUID() });
  return {
    name: "lsp",
    description,
    parameters,
    execute: (params, signal, onProgress) => connection.execute(params, { signal, onProgress }),
    feedback: (event) => connection.feedback(event),
    close: () => connection.close(),
  };
}
