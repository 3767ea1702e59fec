import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Lock } from "#lsp-client/edits/lock.ts";
import { readSource } from "#lsp-client/files/text.ts";

/** Takes turns in a scratch folder, which checkers for other callers and in other processes use too. */
export class Turns {
  readonly #id = randomUUID();
  readonly #lock: Lock;
  readonly #lastUser: string;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(scratch: string) {
    this.#lock = new Lock(join(scratch, "turns"), "check");
    this.#lastUser = join(scratch, "turns", "last");
  }

  /** Waits for all earlier work, however that ends. `work` hears whether another checker has had a turn meanwhile. */
  take<T>(work: (wasUsedByOther: boolean) => Promise<T>): Promise<T> {
    const result = this.#queue.then(async () => {
      const release = await this.#lock.acquire(undefined);
      try {
        const wasUsedByOther = readSource(this.#lastUser)?.text !== this.#id;
        if (wasUsedByOther) writeFileSync(this.#lastUser, this.#id);
        return await work(wasUsedByOther);
      } finally {
        release();
      }
    });
    this.#queue = Promise.allSettled([result]);
    return result;
  }
}
