/** Counts a server's notifications and failed requests. After any of them, it may work everything out anew. */
export class Interruptions {
  #count = 0;
  #countAtLastWork = 0;
  #requests = 0;
  #replies = 0;

  get count(): number {
    return this.#count;
  }

  /** A number for the present time without requests. Undefined while one awaits its reply. */
  get lull(): number | undefined {
    return this.#replies === this.#requests ? this.#requests : undefined;
  }

  /** Whether it has had nothing to answer since the first interruption after `count`. */
  noWorkFollowed(count: number): boolean {
    return this.#countAtLastWork === count;
  }

  add(): void {
    this.#count++;
    if (this.lull === undefined) this.#countAtLastWork = this.#count;
  }

  onRequest(reply: Promise<unknown>): void {
    const onReply = () => this.#replies++;
    reply.then(onReply, onReply);
    this.#requests++;
    this.#countAtLastWork = this.#count;
  }
}
