import type { Extent } from "../../syntax/facts.ts";

/** A set of parts of one text. */
export class Stretches {
  readonly #length: number;
  #marks: Uint8Array | undefined;

  constructor(length: number, extents: Extent[] = []) {
    this.#length = length;
    for (const extent of extents) this.add(extent);
  }

  add({ start, end }: Extent): void {
    this.#marks ??= new Uint8Array(this.#length);
    this.#marks.fill(1, start, end);
  }

  overlaps({ start, end }: Extent): boolean {
    return !!this.#marks?.subarray(start, end).includes(1);
  }
}
