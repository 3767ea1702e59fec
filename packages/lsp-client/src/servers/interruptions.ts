/** Counts the notifications and cancellations that a server is sent. After any of them it may work everything out anew. */
export class Interruptions {
  #count = 0;
  #countAtLastRequest = 0;

  get count(): number {
    return this.#count;
  }

  /** Whether it has been asked nothing since the first interruption after `count`. */
  noWorkFollowed(count: number): boolean {
    return this.#countAtLastRequest === count;
  }

  onNotification(): void {
    this.#count++;
  }

  onRequest(): void {
    this.#countAtLastRequest = this.#count;
  }

  /** Other requests may still be in its queue. */
  onCancellation(): void {
    this.#countAtLastRequest = ++this.#count;
  }
}
