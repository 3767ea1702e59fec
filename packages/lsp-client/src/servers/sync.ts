import type { RequestType } from "vscode-jsonrpc";
import type { Call } from "../call.ts";
import type { FileChange } from "../files/tree.ts";
import type { Place, Span } from "../protocol/places.ts";
import type { FilelessCode } from "./library-copies.ts";
import type { Overlay } from "./parts.ts";

/** Where a server departs from the protocol in ways that data can describe. */
export interface Traits {
  /** Its progress reports are the only sign that it is loading, so requests wait for them. True of any unknown server. */
  followsProgress?: boolean;
  /** A line that it is sure to find fault with, to probe a file of which it says nothing. */
  faultyLine?: string;
  /** It is not told of saves, each of which would start work of its own. */
  noSaves?: boolean;
  /** It is sent no file events, which it would take badly. Its `catchUp` does their work. */
  noFileEvents?: boolean;
  /** It is never sent a change: the document is closed, and opened again when it is needed. */
  reopens?: boolean;
  /** It asks for its settings, and would load the project twice if they were also pushed. */
  pullsSettings?: boolean;
  /** It blocks its first request while it loads. */
  loadsOnRequest?: boolean;
  /** A request that must be answered before file events are sent, because the server drops them while it reads. */
  eventsAfter?: { method: string; params: object };
  /** A request that must be answered after hundreds of file events at once, before anything else is asked. */
  afterManyEvents?: { method: string; params: object };
  /** It looks for the uses of a library's symbol in the libraries too, so the workspace's text is searched in its place. */
  searchesLibraries?: boolean;
  /** It has nothing to save, and answers `shutdown` only after its background work. So `reload` does not wait for that. */
  isSlowToShutDown?: boolean;
  /** It leaves files in the temporary folder when it is ended. */
  leavesTemporaryFiles?: boolean;
  /** Methods whose cancellation does it harm. */
  neverCancel?: string[];
  /** What stands in for a deleted file in an overlay, if an empty text would be an error. */
  blankFile?: string;
  /** The client capabilities of its own extensions. */
  experimental?: object;
}

/** Sends a request without waiting for the server to be ready. */
export type EarlyRequest = <Params, Result>(
  type: RequestType<Params, Result, unknown>,
  params: Params,
) => Promise<Result>;

/** Keeps one server process true to the disk, and knows when it is ready. */
export interface Sync {
  onNotification?(method: string, params: unknown): void;
  /** In place of the launch's, where a failure has shown that those cannot work. */
  initOptions?(): Record<string, unknown> | undefined;
  /** Answers its requests for settings, where those of the launch must change while it runs. */
  settings?(): Record<string, unknown> | undefined;
  /** Whether requests would now be answered from the whole project. */
  isReady?(): boolean;
  /** For a server whose only sign of having loaded is the answer to a request. */
  load?(send: EarlyRequest): Promise<unknown>;
  /** Makes the next request see these changes to source files, whose events are sent. False asks for a restart. */
  catchUp?(changes: FileChange[]): boolean;
  /** These open documents now differ from the disk, by an overlay or a dropped BOM, or match it again. */
  onUnsavedChange?(paths: string[]): void;
  /** The whole overlay now in force, for a server that reads files which it does not open. */
  showOverlay?(overlay: Overlay): void;
  /** Brings an index up to date before a question about the whole workspace. */
  settleIndex?(call: Call): Promise<void>;
  /** The code at a location that is no file, such as a class in an archive. Undefined for any other location. */
  filelessCode?(call: Call, location: string): FilelessCode | undefined;
  /** Those of the definitions that it gave for a place which are no guess. */
  trueDefinitions?(call: Call, at: Place, found: Span[]): Promise<Span[]>;
  /** Tidies up once its process is gone. Nobody waits for an answer then, so a failure is dropped. */
  onExit?(): void;
}
