import { basename } from "node:path";
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import type { Diagnostic, InitializeResult, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Call } from "../call.ts";
import { languageIdOf } from "../config/file-types.ts";
import { isFailure, messageOf, SextantError } from "../errors.ts";
import type { FileChange } from "../files/tree.ts";
import { Capabilities, CLIENT_CAPABILITIES } from "../protocol/capabilities.ts";
import { fromUri, toUri } from "../protocol/uri.ts";
import { ServerReader, ServerWriter } from "../protocol/wire.ts";
import type { Tracker } from "./adapter.ts";
import { Documents, type Overlay } from "./documents.ts";
import { Gate } from "./gate.ts";
import { Program } from "./process.ts";
import type { Server } from "./server.ts";
import { answerServer } from "./server-requests.ts";

const SHUTDOWN_MS = 500;
const METHOD_NOT_FOUND = -32601;
// RequestCancelled, ContentModified and ServerCancelled: the server asks to be asked again.
const ASK_AGAIN = [-32800, -32801, -32802];
const MAX_ASKS = 20;
const CHANGE_TYPES = { created: 1, changed: 2, deleted: 3 };

export interface Push {
  diagnostics: Diagnostic[];
  version: number | undefined;
  at: number;
}

/** One running language server process. */
export class Client {
  readonly server: Server;
  readonly name: string;
  readonly startedAt = Date.now();
  readonly capabilities = new Capabilities((path) => languageIdOf(this.server.config, path));
  readonly documents = new Documents(this);
  /** The last diagnostics pushed for each open document. */
  readonly pushes = new Map<string, Push>();
  /** Tokens of the work that the server reports as under way. */
  readonly work = new Set<unknown>();
  lastWorkAt = 0;
  /** Set while a call runs a command, whose edits the server sends back. */
  onApplyEdit: ((edit: WorkspaceEdit) => void) | undefined;
  readonly tracker: Tracker;
  readonly #program: Program;
  readonly #connection: MessageConnection;
  readonly #gate: Gate;
  readonly #watchers = new Set<() => void>();
  #earlyChanges: [all: FileChange[], relevant: FileChange[]][] | undefined = [];
  #overlay: Overlay = new Map();
  #delayedEvents = 0;
  #ending: SextantError | undefined;

  constructor(server: Server) {
    this.server = server;
    this.name = server.name;
    this.#gate = new Gate(this.name);
    this.tracker = server.quirk.track?.(this) ?? {};
    this.#program = new Program(server.command(server.launch.command, server.launch.args));
    const { stdout, stdin } = this.#program.child;
    this.#connection = createMessageConnection(new ServerReader(stdout), new ServerWriter(stdin));
    this.#connection.onError(([error]) => {
      if (isFailure(error, "limit"))
        this.#end(new SextantError("limit", `${this.name} ${error.message}. Ask for less.`));
      else this.crash(`sent a malformed message: ${error.message}`);
    });
    this.#connection.onRequest((method, params) => {
      setImmediate(() => this.#wake());
      return answerServer(this, method, params);
    });
    this.#connection.onNotification((method, params) => this.#hear(method, params));
    // The library keeps progress for handlers by token, unless its own is replaced.
    this.#connection.onNotification("$/progress", (params) => this.#hear("$/progress", params));
    this.#connection.listen();
    this.#program.ended.then((how) => this.crash(how));
    this.#initialize().catch((error) => this.crash(`refused to initialise: ${messageOf(error)}`));
  }

  get pid(): number | undefined {
    return this.#program.child.pid;
  }

  get isInitialized(): boolean {
    return !this.#earlyChanges;
  }

  get isReady(): boolean {
    return this.isInitialized && (this.tracker.isReady?.() ?? true);
  }

  async ready(call: Call): Promise<void> {
    if (!this.isReady) call.progress(`Loading ${this.name}`);
    await this.until(call, () => this.isReady && this.#delayedEvents === 0, this.name, "loading");
  }

  /** Waits until a message from the server makes `isMet` true. */
  async until(call: Call, isMet: () => boolean, what: string, kind: "timeout" | "loading" = "timeout"): Promise<void> {
    let watcher = () => {};
    try {
      if (!this.#ending && !isMet()) {
        const met = new Promise<void>((resolve) => {
          watcher = () => (this.#ending || isMet()) && resolve();
        });
        this.#watchers.add(watcher);
        await call.wait(met, what, kind);
      }
    } finally {
      this.#watchers.delete(watcher);
    }
    if (this.#ending) throw this.#ending;
  }

  request<Result>(call: Call, method: string, params: unknown): Promise<Result> {
    const { answers = {} } = this.server.quirk;
    if (Object.hasOwn(answers, method)) return answers[method]?.(this, call, params as never) as Promise<Result>;
    return this.shared(call, async () => {
      for (let asks = 1; ; asks++) {
        await this.ready(call);
        call.throwIfOver(this.name);
        const cancellation = new CancellationTokenSource();
        try {
          const isFirst = !this.server.hasAnswered(this);
          const reply = this.#connection.sendRequest<Result>(method, params, cancellation.token);
          // Servers with no signal of their own load a project inside the first request.
          const isLoading = this.work.size > 0 || (isFirst && this.server.quirk.loadsOnRequest);
          const result = await call.wait(
            reply,
            isLoading ? this.name : `${this.name} to answer ${method}`,
            isLoading ? "loading" : "timeout",
          );
          if (this.#ending) throw this.#ending;
          this.server.noteAnswer(this);
          return result;
        } catch (error) {
          if (this.#ending) throw this.#ending;
          if (error instanceof SextantError) {
            if (!this.server.quirk.neverCancel?.includes(method)) cancellation.cancel();
            throw error;
          }
          const code = error instanceof ResponseError ? error.code : 0;
          if (ASK_AGAIN.includes(code) && asks < MAX_ASKS) continue;
          if (code === METHOD_NOT_FOUND)
            throw new SextantError("unsupported", `${this.name} does not support ${method}.`);
          const reason = messageOf(error)
            .split(/\n\s+at /)[0]
            ?.slice(0, 600);
          throw new SextantError("server", `${this.name} failed on ${method}: ${reason}`, { cause: error });
        }
      }
    });
  }

  notify(method: string, params: object): void {
    if (!this.#ending) void this.#connection.sendNotification(method, params);
  }

  /** Keeps other calls' overlays away for the length of `work`. */
  shared<T>(call: Call, work: () => Promise<T>): Promise<T> {
    return this.#gate.pass(call, false, work);
  }

  /** Runs `work` alone on the server, with these unsaved texts in place of the disk's. */
  withOverlay<T>(call: Call, overlay: Overlay, work: () => Promise<T>): Promise<T> {
    return this.#gate.pass(call, true, async () => {
      const own = new Map([...overlay].filter(([path]) => this.server.handles(path)));
      const outer = this.documents.show(own);
      const paths = [...new Set([...own.keys(), ...outer.keys()])];
      const outerWhole = this.#overlay;
      const announce = (whole: Overlay) => {
        this.#overlay = whole;
        this.tracker.showUnsaved?.(whole);
        this.tracker.overlayChanged?.(paths);
      };
      announce(overlay);
      try {
        return await work();
      } finally {
        this.documents.show(outer);
        announce(outerWhole);
      }
    });
  }

  /** Tells the server of changes on disk; `relevant` are those that can alter its answers. False if only a restart can. */
  tell(changes: FileChange[], relevant: FileChange[]): boolean {
    if (this.#earlyChanges) {
      this.#earlyChanges.push([changes, relevant]);
      return true;
    }
    const wanted = changes.filter((change) => this.server.handles(change.path) || this.capabilities.watches(change));
    for (const { path } of changes) this.documents.refresh(path);
    const event = { changes: wanted.map(({ path, type }) => ({ uri: toUri(path), type: CHANGE_TYPES[type] })) };
    const { eventsAfter } = this.server.quirk;
    if (eventsAfter && wanted.some(({ path, type }) => type !== "changed" || !this.documents.has(path))) {
      this.#delayedEvents++;
      const send = () => {
        this.notify("workspace/didChangeWatchedFiles", event);
        this.#delayedEvents--;
        this.#wake();
      };
      this.#connection.sendRequest(eventsAfter.method, eventsAfter.params).then(send, send);
    } else if (wanted.length > 0) this.notify("workspace/didChangeWatchedFiles", event);
    return relevant.length === 0 || (this.tracker.catchUp?.(relevant) ?? true);
  }

  crash(how: string): void {
    const what = this.isInitialized ? "stopped" : "failed to start";
    this.#end(new SextantError("crashed", `${this.name} ${what} (${how}).${this.#program.lastWords}`));
  }

  /** Calls under way start again on a fresh process. */
  async stop({ gracefully }: { gracefully: boolean }): Promise<void> {
    // The pipes do not keep this process alive, so the deadline does until the server is gone.
    const deadline = setTimeout(() => this.#program.kill(), SHUTDOWN_MS);
    const keepAlive = setTimeout(() => {}, 10 * SHUTDOWN_MS);
    if (gracefully && this.isReady && !this.#ending) {
      await Promise.race([this.#connection.sendRequest("shutdown").catch(messageOf), this.#program.ended]);
      if (!this.#ending) await this.#connection.sendNotification("exit");
    }
    this.#end(new SextantError("stale", `${this.name} was restarted during the call.`));
    await this.#program.ended;
    clearTimeout(deadline);
    clearTimeout(keepAlive);
  }

  async #initialize(): Promise<void> {
    const { root, launch, quirk } = this.server;
    const result = await this.#connection.sendRequest<InitializeResult>("initialize", {
      processId: process.pid,
      clientInfo: { name: "sextant" },
      rootUri: toUri(root),
      rootPath: root,
      workspaceFolders: [{ uri: toUri(root), name: basename(root) }],
      initializationOptions: launch.initOptions,
      capabilities: { ...CLIENT_CAPABILITIES, experimental: quirk.experimental },
    });
    const encoding = result.capabilities.positionEncoding ?? "utf-16";
    if (encoding !== "utf-16") throw new Error(`it counts positions in ${encoding}, and only utf-16 was offered`);
    this.capabilities.declared = result.capabilities;
    this.notify("initialized", {});
    if (!quirk.pullsSettings) this.notify("workspace/didChangeConfiguration", { settings: launch.settings ?? {} });
    await this.tracker.load?.((method, params) => this.#connection.sendRequest(method, params));
    const changes = this.#earlyChanges ?? [];
    this.#earlyChanges = undefined;
    if (!changes.every((batch) => this.tell(...batch))) this.server.restart();
    this.#wake();
  }

  #hear(method: string, params: unknown): void {
    if (method === "textDocument/publishDiagnostics") {
      const { uri, diagnostics, version } = params as {
        uri: string;
        diagnostics: Diagnostic[];
        version?: number | null;
      };
      const path = fromUri(uri);
      if (path && this.documents.has(path))
        this.pushes.set(path, { diagnostics, version: version ?? undefined, at: performance.now() });
    } else if (method === "$/progress") {
      const { token, value } = params as { token: unknown; value?: { kind?: string } };
      if (value?.kind === "begin") this.work.add(token);
      if (value?.kind === "end") this.work.delete(token);
      this.lastWorkAt = performance.now();
    }
    this.tracker.hear?.(method, params);
    this.#wake();
  }

  #wake(): void {
    for (const watcher of this.#watchers) watcher();
  }

  #end(ending: SextantError): void {
    if (this.#ending) return;
    this.#ending = ending;
    this.#program.kill();
    this.#connection.dispose();
    this.server.noteEnd(this, ending);
    this.#wake();
  }
}
