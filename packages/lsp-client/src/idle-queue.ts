/** How long the work may hold the event loop at a time. */
const SLICE_MS = 3;

/** Work that nobody waits for, done in short slices between other events. It keeps no process alive. */
export class IdleQueue<Item> {
  readonly #items = new Set<Item>();
  readonly #work: (item: Item) => void;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(work: (item: Item) => void) {
    this.#work = work;
  }

  get size(): number {
    return this.#items.size;
  }

  add(items: Item[]): void {
    for (const item of items) this.#items.add(item);
    if (!this.#timer) this.#schedule();
  }

  /** Does all that is left, at once. */
  finish(): void {
    clearTimeout(this.#timer);
    this.#run(Number.POSITIVE_INFINITY);
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #schedule(): void {
    this.#timer = this.#items.size > 0 && !this.#isClosed ? setTimeout(() => this.#run(SLICE_MS)).unref() : undefined;
  }

  #run(mostMs: number): void {
    const end = performance.now() + mostMs;
    for (const item of this.#items) {
      if (performance.now() > end) break;
      this.#items.delete(item);
      try {
        this.#work(item);
      } catch {
        // The call that needs this item does the work again, and reports the failure.
      }
    }
    this.#schedule();
  }
}
