import { isDeepStrictEqual } from "node:util";
import type { Call } from "../call.ts";
import type { Capabilities } from "../protocol/capabilities.ts";
import { QUIET_MS, type Task, type Work } from "./work.ts";

/** Whether an answer rests on one place, or on all that the server has read. */
export type Extent = "local" | "project";

/** Requests that change nothing, and so can be sent twice. */
const QUESTIONS = /^(textDocument|callHierarchy|typeHierarchy)\/|^workspace\/(symbol|willRenameFiles)$/;
const ABOUT_THE_PROJECT = /\/(references|rename|implementation|incomingCalls|subtypes|symbol|willRenameFiles)$/;
const ABOUT_THE_TEXT = /\/(documentSymbol|formatting|codeAction)$/;
/** How long a question about one place waits for a task. */
const LOCAL_MS = 8000;
/** How long after its start, or its last registration, a server may still register a feature. */
const REGISTERING_MS = 3000;
const MAX_REPEATS = 3;

interface Host {
  name: string;
  work: Work;
  capabilities: Capabilities;
  untilOrAfter(call: Call, isMet: () => boolean, ms: number): Promise<void>;
}

/** Keeps questions from being answered by a server that is half loaded, where progress reports are its only signal. */
export class Settling {
  readonly #host: Host;
  /** Set until the server has been quiet once. Loading may take several tasks, with pauses between them. */
  #isStarting = false;
  #setUpAt = Number.NEGATIVE_INFINITY;
  #fileEventsAt = Number.NEGATIVE_INFINITY;

  constructor(host: Host) {
    this.#host = host;
  }

  onStart(): void {
    this.#isStarting = true;
    this.#setUpAt = performance.now();
  }

  onRegistration(): void {
    if (this.#isStarting) this.#setUpAt = performance.now();
  }

  onFileEvents(): void {
    this.#fileEventsAt = performance.now();
  }

  /** Waits for the server's work, but leaves the call time to ask: some work never ends. */
  async settle(call: Call, extent: Extent): Promise<void> {
    await this.#waitUntil(call, () => this.#busyUntil(call, extent));
    if (extent === "project") this.#isStarting = false;
  }

  /** Waits for a feature for as long as the server may still be setting itself up. */
  async awaitFeature(call: Call, isOffered: () => boolean): Promise<void> {
    const lastChance = () => Math.max(this.#setUpAt + REGISTERING_MS, this.#busyUntil(call, "project"));
    await this.#waitUntil(call, () => (isOffered() ? 0 : lastChance()));
  }

  /** Makes the answer partial if the server is still at work. */
  noteUnfinished(call: Call): void {
    const [task] = this.#host.work.begun;
    if (!task) return;
    const what = task.title ? `"${task.title.slice(0, 80)}"` : "its work";
    const cause = `${this.#host.name} has not finished ${what}, so it may not know the whole project yet. Call again, or pass a longer timeout.`;
    call.gaps.add({ kind: "server", cause });
  }

  /** Sends a request once the server is idle, and again if work turns out to have been under way at its reply. */
  async ask(call: Call, method: string, send: () => Promise<unknown>): Promise<unknown> {
    const { work } = this.#host;
    let extent = this.#extentOf(method);
    await this.settle(call, extent);
    if (!QUESTIONS.test(method)) return send();
    let last: { result: unknown; raised: Task[] } | undefined;
    for (let repeats = 0; ; repeats++) {
      const askedAt = performance.now();
      const result = await send();
      const repliedAt = performance.now();
      const raised = [...work.begun, ...work.announced].filter((task) => task.announcedAt > askedAt);
      if (last && raised.length > 0 && isDeepStrictEqual(result, last.result)) work.markRoutine(last.raised);
      // That a name leads nowhere is a claim about the whole project.
      const isEmpty = result === null || (Array.isArray(result) && result.length === 0);
      if (isEmpty && !ABOUT_THE_TEXT.test(method)) extent = "project";
      await this.settle(call, extent);
      const hasWorked = work.endedAt > repliedAt || raised.some((task) => work.matters(task));
      if (hasWorked && repeats < MAX_REPEATS) {
        last = { result, raised };
        continue;
      }
      if (extent === "project") this.noteUnfinished(call);
      return result;
    }
  }

  #extentOf(method: string): Extent {
    if (method !== "textDocument/diagnostic") return ABOUT_THE_PROJECT.test(method) ? "project" : "local";
    return this.#host.capabilities.checksFilesAlone && this.#host.work.size === 0 ? "local" : "project";
  }

  /** The time up to which there is reason to wait, as things stand. */
  #busyUntil(call: Call, extent: Extent): number {
    const { work } = this.#host;
    // Counted from the task's own start, so that one which never ends delays only the first calls.
    const patience = Math.min(call.timeoutMs / 2, extent === "local" ? LOCAL_MS : Number.POSITIVE_INFINITY);
    const times = [
      ...work.begun.map(({ advancedAt }) => advancedAt + patience),
      ...work.announced.map((task) => work.lapsesAt(task)),
    ];
    if (extent === "project") {
      if (this.#isStarting) times.push(Math.max(this.#setUpAt, work.endedAt) + QUIET_MS);
      // A server that has reported work before may be about to report some for these files.
      if (work.endedAt > 0 && work.endedAt < this.#fileEventsAt) times.push(this.#fileEventsAt + QUIET_MS);
    }
    return Math.max(0, ...times);
  }

  async #waitUntil(call: Call, time: () => number): Promise<void> {
    const lastMoment = call.deadline - call.timeoutMs / 4;
    for (;;) {
      const wanted = time();
      const left = Math.min(wanted, lastMoment) - performance.now();
      if (left <= 0) return;
      if (this.#host.work.size > 0) call.progress(`Loading ${this.#host.name}`);
      await this.#host.untilOrAfter(call, () => time() < wanted, left);
    }
  }
}
