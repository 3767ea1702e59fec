import type { Environment } from "./config/types.ts";
import { SextantError } from "./errors.ts";
import { Footprint } from "./footprint.ts";
import { Gaps } from "./gaps.ts";

export interface RunOptions {
  cwd: string;
  env: Environment;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /** That of the call which this one is a part of. */
  footprint?: Footprint;
  onProgress?: ((message: string) => void) | undefined;
}

/** One request's deadline, and what it could not establish. */
export class Call {
  readonly cwd: string;
  readonly env: Environment;
  readonly timeoutMs: number;
  /** On the clock of `performance.now()`. */
  readonly deadline: number;
  readonly gaps = new Gaps();
  readonly footprint: Footprint;
  /** What the caller should know although the answer stands. */
  readonly notes = new Set<string>();
  /** What a change does besides the obvious. They become notes only once it is made or previewed. */
  readonly effects = new Set<string>();
  readonly progress: (message: string) => void;
  readonly #controller = new AbortController();
  readonly #waiters = new Set<() => void>();
  readonly #cleanups: (() => void)[] = [];
  readonly #seconds: number;
  readonly #endsAt: number;
  #timedOut = false;
  #hasEnded = false;

  constructor(options: RunOptions) {
    this.cwd = options.cwd;
    this.env = options.env;
    this.timeoutMs = options.timeoutMs;
    this.deadline = performance.now() + options.timeoutMs;
    this.footprint = options.footprint ?? new Footprint();
    this.progress = options.onProgress ?? (() => {});
    this.#seconds = Math.round(options.timeoutMs / 1000);
    this.#endsAt = performance.now() + options.timeoutMs;
    const deadline = setTimeout(() => {
      this.#timedOut = !this.signal.aborted;
      this.abort();
    }, options.timeoutMs);
    const abort = () => this.abort();
    options.signal?.addEventListener("abort", abort);
    if (options.signal?.aborted) abort();
    this.onEnd(() => {
      clearTimeout(deadline);
      options.signal?.removeEventListener("abort", abort);
    });
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get remainingMs(): number {
    return this.#endsAt - performance.now();
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Waits for `promise` until the deadline or an abort. `what` completes "timed out waiting for". */
  wait<T>(promise: Promise<T>, what: string, kind: "timeout" | "loading" = "timeout"): Promise<T> {
    return new Promise((resolve, reject) => {
      const interrupt = () => reject(this.#interruption(what, kind));
      if (this.signal.aborted) interrupt();
      else this.#waiters.add(interrupt);
      promise.then(resolve, reject).finally(() => this.#waiters.delete(interrupt));
    });
  }

  throwIfOver(what: string): void {
    if (this.signal.aborted) throw this.#interruption(what, "timeout");
  }

  /** Returns the way back to the gaps and notes as they are now, for an attempt that is thrown away. */
  checkpoint(): () => void {
    const [gaps, notes] = [[...this.gaps], [...this.notes]];
    return () => {
      this.gaps.clear();
      this.notes.clear();
      for (const gap of gaps) this.gaps.add(gap);
      for (const note of notes) this.notes.add(note);
    };
  }

  abort(): void {
    this.#controller.abort();
    for (const interrupt of this.#waiters) interrupt();
  }

  onEnd(cleanup: () => void): void {
    this.#cleanups.push(cleanup);
  }

  /** Also cancels whatever a failure left under way. */
  end(): void {
    this.#hasEnded = true;
    if (this.#waiters.size > 0) this.abort();
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
  }

  #interruption(what: string, kind: "timeout" | "loading"): SextantError {
    if (!this.#timedOut) return new SextantError("cancelled", "Cancelled.");
    return new SextantError(
      kind,
      kind === "loading"
        ? `${what} is still loading after ${this.#seconds} s. It goes on loading: call again, or pass a longer timeout.`
        : `Timed out after ${this.#seconds} s waiting for ${what}. Pass a longer timeout, or use reload if it hangs.`,
    );
  }
}
