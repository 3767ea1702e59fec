import type { Command, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Place } from "#analysis/queries/places.ts";
import type { Call } from "../call.ts";
import type { Lookup, ServerConfig } from "../config/types.ts";
import type { FileChange } from "../files/tree.ts";
import type { Findings, Problem } from "../protocol/problem.ts";
import type { Client } from "./client.ts";
import type { Overlay } from "./documents.ts";
import type { Server } from "./server.ts";

/** How to start a server. Two equal launches of one configuration share a process. */
export interface Launch {
  command: string;
  args: string[];
  root: string;
  env: Record<string, string>;
  initOptions?: Record<string, unknown> | undefined;
  settings?: Record<string, unknown> | undefined;
  /** The programs and settings that the quirk found and that decide the answers. */
  toolchain?: Record<string, string | undefined>;
  /** Programs that the command runs in turn, which need trust as it does. */
  programs?: string[];
  /** Manifests that may lie where the index does not reach, to be looked at before each call. */
  polled?: string[];
}

export interface Unavailable {
  missing: string;
}

export interface LaunchRequest {
  config: ServerConfig;
  lookup: Lookup;
  /** Takes what was passed over for want of trust. */
  notices: string[];
  find(command: string): string | undefined;
  asConfigured(): Launch | Unavailable;
}

/** A quirk's state for one process. */
export interface Tracker {
  hear?(method: string, params: unknown): void;
  /** Answers a request outside the protocol; undefined leaves it unhandled. */
  answer?(method: string, params: unknown): unknown;
  /** Whether requests would now be answered from the whole project. */
  isReady?(): boolean;
  /** Makes the next request see these changes to source files, whose events are sent. False asks for a restart. */
  catchUp?(changes: FileChange[]): boolean;
  /** These open documents now differ from the disk, by an overlay or a dropped BOM, or match it again. */
  overlayChanged?(paths: string[]): void;
  /** The whole overlay now in force, for a server that reads files which it does not open. */
  showUnsaved?(overlay: Overlay): void;
  /** For a server whose only sign of having loaded is the answer to a request. */
  load?(send: (method: string, params: object) => Promise<unknown>): Promise<unknown>;
  /** Brings an index up to date before a question about the whole workspace. */
  settleIndex?(call: Call): Promise<void>;
}

/** What one server needs beyond the protocol. Every part is optional. */
export interface Quirk {
  /** It is never sent a change: the document is closed, and opened again when it is needed. */
  reopens?: boolean;
  /** Undefined means that the server does not apply to this project. */
  launch?(request: LaunchRequest): Launch | Unavailable | undefined;
  track?(client: Client): Tracker;
  /** It offers this request but has no answer for this file, which then goes to the next server. */
  declines?(method: string, path: string, server: Server): boolean;
  experimental?: object;
  /** It asks for its settings, and would load the project twice if they were also pushed. */
  pullsSettings?: boolean;
  /** It blocks its first request while it loads. */
  loadsOnRequest?: boolean;
  /** A request whose answer shows that it watches all that it has read. File events wait for it, or may be dropped. */
  eventsAfter?: { method: string; params: object };
  /** Methods whose cancellation does it harm. */
  neverCancel?: string[];
  /** A command-line checker with no language server behind it. */
  hasNoServer?: boolean;

  /** Base names, beside the root markers, whose change restarts it. */
  manifests?: string[];
  /** Base names that `diagnostics` accepts although they are not source files. */
  checkedManifests?: string[];
  /** The folders of installed packages that it reads. */
  packageFolders?: string[];
  /** Other files that can alter its answers. */
  alsoReads?: RegExp;
  /** The same, where no pattern describes them. Undefined leaves the change to the rules above. */
  reads?(server: Server, change: FileChange): "update" | "restart" | undefined;
  /** Which of these files the present build leaves out, so that they are not searched. */
  outsideBuild?(server: Server, call: Call, paths: string[]): Promise<string[]>;
  /** A file's diagnostics depend on its imports alone, so those of untouched files can be kept. */
  followsImports?: boolean;

  /** Diagnostics from a command-line program, in place of the server's. */
  check?(server: Server, call: Call, paths: string[], overlay: Overlay | undefined): Promise<Findings>;
  /** Diagnostics from the running server, in place of a plain pull or the quiet period. */
  diagnose?(client: Client, call: Call, paths: string[], hints: boolean): Promise<Findings>;
  /** What is wrong with the manifests of the projects that hold `paths`. */
  manifestProblems?(server: Server, call: Call, paths: string[]): Promise<Problem[]>;
  /** Turns the files routed to it into those that its projects hold, and what only a checker finds in them. */
  projectFiles?(server: Server, call: Call, paths: string[]): Promise<{ paths: string[]; problems?: Problem[] }>;

  /** Loads every project that it serves. Returns the files that it will still search only while they are open. */
  loadProjects?(client: Client, call: Call): Promise<string[]>;
  /** Where some projects use others by a way that the server may not follow: the files that may so use a declaring file. */
  hiddenUsers?(server: Server, call: Call, name: string): ((declaration: string) => string[]) | undefined;
  /** Code that runs can have imports that it cannot resolve, so those of a symbol's module are looked at. */
  importsMayFail?: boolean;
  /** The sources that a generated declaration file stands for; empty for any other file. */
  sourcesOf?(server: Server, path: string): string[];
  /** By method: the protocol's reply, had another way where the server's own falls short. */
  answers?: Record<string, (client: Client, call: Call, params: never) => Promise<unknown>>;
  rename?(client: Client, call: Call, at: Place, oldName: string, newName: string): Promise<WorkspaceEdit | null>;
  /** The edits for a move, in place of `workspace/willRenameFiles`. Undefined leaves it to the server. */
  moveEdits?(server: Server, call: Call, from: string, to: string): Promise<WorkspaceEdit | null | undefined>;
  /** The edit that a code action's command stands for, where running it would write behind the transaction's back. */
  commandEdit?(client: Client, call: Call, command: Command): Promise<WorkspaceEdit | undefined>;
  /** Whether this error keeps other code of its file from being checked. */
  hidesCode?(problem: Problem): boolean;
}

/** Merges objects in depth; later layers win. */
export function layered(...layers: (Record<string, unknown> | undefined)[]): Record<string, unknown> {
  const isObject = (value: unknown): value is Record<string, unknown> =>
    !!value && typeof value === "object" && !Array.isArray(value);
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const earlier = merged.get(key);
    merged.set(key, isObject(earlier) && isObject(value) ? layered(earlier, value) : value);
  }
  return Object.fromEntries(merged);
}

/** The caller's variables whose names match, for `toolchain`. */
export function variables(lookup: Lookup, names: RegExp): Record<string, string | undefined> {
  return Object.fromEntries(
    Object.entries(lookup.env)
      .filter(([name]) => names.test(name))
      .sort(),
  );
}
