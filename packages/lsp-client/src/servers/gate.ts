import type { Call } from "../call.ts";

interface Waiter {
  call: Call;
  exclusive: boolean;
  admit(): void;
}

/** Lets calls share a server, except while one of them shows it text that is not on disk. First come, first served. */
export class Gate {
  readonly #holds = new Map<Call, number>();
  #owner: Call | undefined;
  #queue: Waiter[] = [];
  readonly #name: string;

  constructor(name: string) {
    this.#name = name;
  }

  /** A call that is inside may pass again, but must not ask for more than it has. */
  async pass<T>(call: Call, exclusive: boolean, work: () => Promise<T>): Promise<T> {
    let isInside = false;
    const enter = () => {
      isInside = true;
      this.#holds.set(call, (this.#holds.get(call) ?? 0) + 1);
      if (exclusive) this.#owner = call;
    };
    let waiter: Waiter | undefined;
    try {
      if (this.#holds.has(call) || (this.#queue.length === 0 && this.#isFree(exclusive))) enter();
      else {
        const admitted = new Promise<void>((resolve) => {
          waiter = { call, exclusive, admit: () => resolve(enter()) };
          this.#queue.push(waiter);
        });
        await call.wait(admitted, `${this.#name}, which is busy with another call`);
      }
      return await work();
    } finally {
      if (isInside) this.#leave(call);
      else this.#queue = this.#queue.filter((other) => other !== waiter);
      while (this.#queue[0] && this.#isFree(this.#queue[0].exclusive)) this.#queue.shift()?.admit();
    }
  }

  #isFree(exclusive: boolean): boolean {
    return exclusive ? this.#holds.size === 0 : !this.#owner;
  }

  #leave(call: Call): void {
    const holds = (this.#holds.get(call) ?? 1) - 1;
    if (holds > 0) return void this.#holds.set(call, holds);
    this.#holds.delete(call);
    if (this.#owner === call) this.#owner = undefined;
  }
}
