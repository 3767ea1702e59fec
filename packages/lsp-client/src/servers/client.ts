import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  createMessageConnection,
  type MessageConnection,
  type NotificationType,
  type RequestType,
} from "vscode-jsonrpc/node";
import type { ProgressToken, PublishDiagnosticsParams, WorkspaceEdit } from "vscode-languageserver-protocol";
import {
  DidChangeConfigurationNotification,
  DocumentDiagnosticRequest,
  ExecuteCommandRequest,
  InitializedNotification,
  InitializeRequest,
  PublishDiagnosticsNotification,
} from "vscode-languageserver-protocol";
import type { Call } from "../call.ts";
import { languageIdOf } from "../config/file-types.ts";
import { isFailure, messageOf, SextantError } from "../errors.ts";
import type { FileChange } from "../files/tree.ts";
import { Capabilities, CLIENT_CAPABILITIES, type Feature } from "../protocol/capabilities.ts";
import { faultIn } from "../protocol/replies.ts";
import { fromUri, toUri } from "../protocol/uri.ts";
import { ServerReader, ServerWriter } from "../protocol/wire.ts";
import { Documents } from "./documents.ts";
import { tellOfChanges } from "./file-events.ts";
import { Gate } from "./gate.ts";
import { Interruptions } from "./interruptions.ts";
import { NO_FILE, type Overlay } from "./parts.ts";
import { Program } from "./process.ts";
import { Pushes } from "./pushes.ts";
import { Requests } from "./requests.ts";
import { answerServer } from "./server-requests.ts";
import type { Service } from "./service.ts";
import { Settling } from "./settling.ts";
import type { Sync, Traits } from "./sync.ts";
import { startWithTemporaryFolder } from "./temporary-files.ts";
import { type ProgressReport, Work } from "./work.ts";

const SHUTDOWN_MS = 500;
/** Adapters send commands for checks and to keep projects loaded. */
const SERVE_A_CHECK: string[] = [DocumentDiagnosticRequest.method, ExecuteCommandRequest.method];

/** Answers one method another way, where the server's own reply falls short. */
export interface Substitute {
  method: string;
  answer(client: Client, call: Call, params: unknown): Promise<unknown>;
}

export function substitute<Params, Result>(
  { method }: RequestType<Params, Result, unknown>,
  answer: (client: Client, call: Call, params: Params) => Promise<NoInfer<Result>>,
): Substitute {
  return { method, answer };
}

export interface ClientOptions {
  /** In place of the service's own. */
  args?: string[] | undefined;
  traits?: Traits | undefined;
  sync?(client: Client): Sync | undefined;
  substitutes?: Substitute[] | undefined;
  onAnswer?(): void;
  onEnd?(client: Client, ending: SextantError): void;
}

/** One running language server process. */
export class Client {
  readonly service: Service;
  readonly name: string;
  readonly startedAt = Date.now();
  readonly capabilities: Capabilities;
  readonly documents: Documents;
  readonly pushes = new Pushes();
  readonly work = new Work();
  /** Undefined for a server whose adapter knows better signals than its progress reports. */
  readonly settling: Settling | undefined;
  /** As the server gives it at its start. */
  serverVersion: string | undefined;
  /** Set while a call runs a command, whose edits the server sends back. */
  onApplyEdit: ((edit: WorkspaceEdit) => void) | undefined;
  readonly sync: Sync;
  readonly traits: Traits;
  readonly interruptions = new Interruptions();
  readonly #options: ClientOptions;
  readonly #program: Program;
  readonly #connection: MessageConnection;
  readonly #requests: Requests;
  readonly #gate: Gate;
  readonly #watchers = new Set<() => void>();
  #earlyChanges: [all: FileChange[], relevant: FileChange[]][] | undefined = [];
  /** Takes back an overlay whose work has ended. */
  #lingering: (() => void) | undefined;
  #overlay: Overlay = new Map();
  #delayedEvents = 0;
  #ending: SextantError | undefined;

  constructor(service: Service, options: ClientOptions) {
    const { name, launch, trace } = service;
    this.service = service;
    this.name = name;
    this.#options = options;
    this.traits = options.traits ?? {};
    this.#gate = new Gate(name);
    this.capabilities = new Capabilities(service.root, (path) => languageIdOf(service.config, path));
    this.settling = this.traits.followsProgress ? new Settling(this) : undefined;
    this.documents = new Documents({
      service,
      capabilities: this.capabilities,
      traits: this.traits,
      notify: (type, params) => this.notify(type, params),
      pushes: this.pushes,
      onBomDropped: (path) => this.sync.onUnsavedChange?.([path]),
    });
    this.sync = options.sync?.(this) ?? {};
    const command = service.command(launch.command, options.args ?? launch.args);
    this.#program = this.traits.leavesTemporaryFiles ? startWithTemporaryFolder(command) : new Program(command);
    const { stdout, stdin, stderr, pid } = this.#program.child;
    trace.write("start", { server: name, pid, command: command.command, args: command.args, cwd: command.cwd });
    stderr?.on("data", (text: string) => trace.write("stderr", { server: name, pid, text }));
    this.#connection = createMessageConnection(
      new ServerReader(stdout, (message) => trace.write("received", { server: name, pid, message })),
      new ServerWriter(stdin, (message) => trace.write("sent", { server: name, pid, message })),
    );
    this.#requests = new Requests(this, this.#connection, options.onAnswer);
    this.#connection.onError(([error]) => {
      if (isFailure(error, "limit"))
        this.#end(new SextantError("limit", `${this.name} ${error.message}. Ask for less.`));
      else this.crash(`sent a malformed message: ${error.message}`);
    });
    this.#connection.onRequest((method, params) => {
      setImmediate(() => this.#wake());
      return answerServer(this, method, params);
    });
    this.#connection.onNotification((method, params) => this.#onNotification(method, params));
    // The library keeps progress for handlers by token, unless its own is replaced.
    this.#connection.onNotification("$/progress", (params) => this.#onNotification("$/progress", params));
    this.#connection.listen();
    this.#program.ended.then((how) => this.crash(how));
    this.#initialize().catch((error) => this.crash(`refused to initialise: ${messageOf(error)}`));
  }

  get pid(): number | undefined {
    return this.#program.child.pid;
  }

  /** The unsaved texts that it is being shown. */
  get overlay(): Overlay {
    return this.#overlay;
  }

  get isInitialized(): boolean {
    return !this.#earlyChanges;
  }

  get isReady(): boolean {
    return this.isInitialized && (this.sync.isReady?.() ?? true);
  }

  async ready(call: Call): Promise<void> {
    this.#endLingering();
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
    this.throwIfEnded();
  }

  throwIfEnded(): void {
    if (this.#ending) throw this.#ending;
  }

  /** Waits as `until` does, but for no longer than `ms`. */
  async untilOrAfter(call: Call, isMet: () => boolean, ms: number): Promise<void> {
    let isOver = false;
    const timer = setTimeout(() => {
      isOver = true;
      this.#wake();
    }, ms);
    try {
      await this.until(call, () => isOver || isMet(), this.name, this.work.size > 0 ? "loading" : "timeout");
    } finally {
      clearTimeout(timer);
    }
  }

  /** Whether it supports a method, once it has had the time to register it. */
  async offers(call: Call, method: Feature, path?: string): Promise<boolean> {
    await this.settling?.awaitFeature(call, () => this.capabilities.supports(method, path));
    return this.capabilities.supports(method, path);
  }

  /** A reply that does not have the protocol's shape is the server's failure. */
  async request<Params, Result>(
    call: Call,
    { method }: RequestType<Params, Result, unknown>,
    params: NoInfer<Params>,
  ): Promise<Result> {
    const result = await this.rawRequest(call, method, params);
    const fault = faultIn(method, result);
    if (fault) throw this.unreadable(fault);
    return result as Result;
  }

  unreadable(fault: string): SextantError {
    return new SextantError(
      "malformed",
      `The reply from ${this.name} cannot be read (${fault}). Use reload, or check the server's version.`,
    );
  }

  async rawRequest(call: Call, method: string, params: unknown): Promise<unknown> {
    // Whoever asks for a check knows better which of the files its answer rests on.
    const footprint = SERVE_A_CHECK.includes(method) ? undefined : call.footprint;
    footprint?.addMessage(params);
    const substitute = this.#options.substitutes?.find((each) => each.method === method);
    const send = () => this.shared(call, () => this.#requests.send(call, method, params));
    const result = await (substitute?.answer(this, call, params) ?? this.settling?.ask(call, method, send) ?? send());
    footprint?.addMessage(result);
    return result;
  }

  notify<Params>({ method }: NotificationType<Params>, params: NoInfer<Params>): void {
    this.interruptions.add();
    if (!this.#ending) void this.#connection.sendNotification(method, params);
  }

  /** Keeps other calls' overlays away for the length of `work`. */
  shared<T>(call: Call, work: () => Promise<T>): Promise<T> {
    return this.#gate.pass(call, false, () => {
      this.#endLingering();
      return work();
    });
  }

  /**
   * Runs `work` alone on the server, with these unsaved texts in place of the disk's. If they `linger`, they stay until
   * the server's next use or the call's end. Should they be written by then, the server keeps all that it worked out.
   */
  withOverlay<T>(call: Call, wanted: Overlay, work: () => Promise<T>, { linger = false } = {}): Promise<T> {
    const { blankFile = "" } = this.traits;
    const overlay = new Map([...wanted].map(([path, text]) => [path, text === NO_FILE ? blankFile : text]));
    return this.#gate.pass(call, true, async () => {
      this.#endLingering();
      if (overlay.size > 0 && isDeepStrictEqual(overlay, this.#overlay)) return work();
      const own = new Map([...overlay].filter(([path]) => this.service.handles(path)));
      const outer = this.documents.show(own);
      const paths = [...new Set([...own.keys(), ...outer.keys()])];
      const outerWhole = this.#overlay;
      const announce = (whole: Overlay) => {
        this.#overlay = whole;
        this.sync.showOverlay?.(whole);
        this.sync.onUnsavedChange?.(paths);
      };
      announce(overlay);
      try {
        return await work();
      } finally {
        this.#lingering = () => {
          this.documents.show(outer);
          announce(outerWhole);
        };
        if (linger && outerWhole.size === 0 && !call.hasEnded) call.onEnd(() => this.#endLingering());
        else this.#endLingering();
      }
    });
  }

  #endLingering(): void {
    const takeBack = this.#lingering;
    this.#lingering = undefined;
    takeBack?.();
  }

  /** Tells the server of changes on disk; `relevant` are those that can alter its answers. False if only a restart can. */
  sendFileEvents(changes: FileChange[], relevant: FileChange[]): boolean {
    this.#endLingering();
    if (this.#earlyChanges) {
      this.#earlyChanges.push([changes, relevant]);
      return true;
    }
    return tellOfChanges(this, changes, relevant, ({ method, params }, send) => {
      this.#delayedEvents++;
      const onReply = () => {
        send();
        this.#delayedEvents--;
        this.#wake();
      };
      this.#connection.sendRequest(method, params).then(onReply, onReply);
    });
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
    const { root, launch } = this.service;
    const result = await this.#connection.sendRequest(InitializeRequest.type, {
      processId: process.pid,
      clientInfo: { name: "sextant" },
      rootUri: toUri(root),
      rootPath: root,
      workspaceFolders: [{ uri: toUri(root), name: basename(root) }],
      initializationOptions: this.sync.initOptions?.() ?? launch.initOptions,
      capabilities: { ...CLIENT_CAPABILITIES, experimental: this.traits.experimental },
    });
    const encoding = result.capabilities.positionEncoding ?? "utf-16";
    if (encoding !== "utf-16") throw new Error(`it counts positions in ${encoding}, and only utf-16 was offered`);
    this.capabilities.declared = result.capabilities;
    this.serverVersion = result.serverInfo?.version;
    this.notify(InitializedNotification.type, {});
    if (!this.sync.isReady) this.settling?.onStart();
    if (!this.traits.pullsSettings)
      this.notify(DidChangeConfigurationNotification.type, {
        settings: this.sync.settings?.() ?? launch.settings ?? {},
      });
    await this.sync.load?.(({ method }, params) => this.#connection.sendRequest(method, params));
    const changes = this.#earlyChanges ?? [];
    this.#earlyChanges = undefined;
    if (!changes.every((batch) => this.sendFileEvents(...batch))) this.service.restart();
    this.#wake();
  }

  #onNotification(method: string, params: unknown): void {
    if (method === PublishDiagnosticsNotification.method) {
      const { uri, diagnostics, version } = params as PublishDiagnosticsParams;
      const path = fromUri(uri);
      if (path) {
        const isOpen = this.documents.has(path);
        const fault = isOpen ? faultIn(method, params) : undefined;
        this.pushes.onPush(path, { diagnostics, version: version ?? undefined, at: performance.now(), fault }, isOpen);
      }
    } else if (method === "$/progress") {
      const { token, value } = params as { token: ProgressToken; value?: ProgressReport };
      this.work.report(token, value ?? {});
    }
    this.sync.onNotification?.(method, params);
    this.#wake();
  }

  #wake(): void {
    for (const watcher of this.#watchers) watcher();
  }

  #end(ending: SextantError): void {
    if (this.#ending) return;
    this.#ending = ending;
    this.#program.kill();
    void Promise.allSettled([this.#program.ended.then(() => this.sync.onExit?.())]);
    this.#connection.dispose();
    this.service.trace.write("end", { server: this.name, pid: this.pid, reason: ending.message });
    this.#options.onEnd?.(this, ending);
    this.#wake();
  }
}
