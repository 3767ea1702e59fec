import type { Span } from "#analysis/queries/places.ts";
import type { FoundSymbol, OutlineSymbol } from "#analysis/queries/symbols.ts";
import type { Workspace } from "#analysis/workspace.ts";
import type { Call } from "#lsp-client/call.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import type { Params } from "./params.ts";
import type { CodeActionDetail, ServerDetail } from "./result.ts";
import type { Caller } from "./types.ts";

export interface Context {
  workspace: Workspace;
  call: Call;
  caller: Caller;
  params: Params;
  /** The code actions last listed at each place, so that a number keeps its meaning. */
  listings: Map<string, string[]>;
}

/** A location with its source, read while the disk was known to be still. */
export interface Located extends Span {
  line: string;
  /** The declaration up to its body, where it runs over several lines. */
  signature?: string;
  name?: string;
}

export interface Change {
  /** What it is, to follow "Applied": "rename of a to b". */
  label: string;
  plan: EditPlan;
  /** Set once it is written. */
  id?: string;
  /** Errors that it adds or uncovers, and that did not stop it. */
  problems?: Problem[];
  leftovers?: Located[];
  /** What a raw request answered. */
  result?: unknown;
}

/** What an action found. Only render/ turns it into words. */
export type Answer =
  | ({ kind: "diagnostics"; checked: number } & Findings)
  | { kind: "locations"; noun: string; subject: string; locations: Located[] }
  | { kind: "hover"; subject: string; text: string }
  | { kind: "outline"; path: string; symbols: OutlineSymbol[] }
  | { kind: "symbols"; query: string; symbols: FoundSymbol[] }
  | { kind: "source"; excerpts: { path: string; firstLine: number; lines: string[] }[] }
  | ({ kind: "change" } & Change)
  | { kind: "unchanged"; reason: string }
  | { kind: "undone"; id: string; label: string; paths: string[] }
  | { kind: "code actions"; actions: CodeActionDetail[]; wasAskedToApply: boolean }
  | { kind: "servers"; servers: ServerDetail[]; heading: string }
  | { kind: "reply"; server: string; method: string; result: unknown };
