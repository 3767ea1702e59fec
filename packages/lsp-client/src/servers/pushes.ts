import type { Diagnostic } from "vscode-languageserver-protocol";

/** A server that has pushed nothing this long after it was sent a text is not expected to. */
export const SILENCE_MS = 8000;

export interface Push {
  diagnostics: Diagnostic[];
  version: number | undefined;
  at: number;
  /** What is wrong with it. Such a push is no answer, and neither is an earlier one. */
  fault: string | undefined;
}

/** What has passed between Sextant and the server about one document. */
interface Exchange {
  push?: Push | undefined;
  /** The count of changes when its text was last sent. */
  sentAfter: number;
  /** When each message was sent that a push may still answer. */
  unanswered: number[];
}

/** The diagnostics that a server has pushed since each open document was last sent, and the pushes that it still owes. */
export class Pushes {
  /** How long the server last took to answer a text. */
  latency = 0;
  readonly #exchanges = new Map<string, Exchange>();
  #changes = 0;

  has(path: string): boolean {
    return !!this.get(path);
  }

  get(path: string): Push | undefined {
    return this.#exchanges.get(path)?.push;
  }

  delete(path: string): void {
    const exchange = this.#exchanges.get(path);
    if (exchange) exchange.push = undefined;
  }

  /** Whether the document was sent after the last change to any file. */
  isSentSinceChange(path: string): boolean {
    return this.#exchanges.get(path)?.sentAfter === this.#changes;
  }

  /** Whether the last push may answer an earlier message than the last one. */
  isOwed(path: string): boolean {
    return !!this.#exchanges.get(path)?.unanswered.length;
  }

  /** For when it is known that no more pushes will come for what was sent so far. */
  writeOff(path: string): void {
    this.#exchanges.get(path)?.unanswered.splice(0);
  }

  /** Some text, on disk or in a document, is no longer what it was. */
  onChange(): void {
    this.#changes++;
  }

  /** The document was opened, changed or closed. Many servers answer a close with an empty push. */
  onSent(path: string): void {
    const now = performance.now();
    const earlier = this.#exchanges.get(path)?.unanswered.filter((sentAt) => now - sentAt < SILENCE_MS) ?? [];
    this.#exchanges.set(path, { sentAfter: this.#changes, unanswered: [...earlier, now] });
  }

  onPush(path: string, push: Push, isOpen: boolean): void {
    const exchange = this.#exchanges.get(path);
    const sentAt = exchange?.unanswered.shift();
    if (!exchange || !isOpen) return;
    // A server that checks in parallel may finish an earlier version last.
    const isOlder = (push.version ?? Number.POSITIVE_INFINITY) < (exchange.push?.version ?? 0);
    if (!isOlder) exchange.push = push;
    if (sentAt === undefined) return;
    const waited = Math.min(push.at - sentAt, SILENCE_MS);
    this.latency = exchange.unanswered.length > 0 ? Math.max(waited, this.latency) : waited;
  }
}
