import { createHash } from "node:crypto";
import { basename } from "node:path";

/** What the small files of a large cache cost beyond their text. */
const ENTRY_WEIGHT = 1000;

/** The facts of recently read texts, by content. A fact's strings may keep its text alive, so texts are what counts. */
export class FactsCache<Facts> {
  readonly #entries = new Map<string, { facts: Facts; weight: number }>();
  readonly #capacity: number;
  #weight = 0;
  #last: { path: string; text: string; facts: Facts } | undefined;

  /** `capacity` is in characters of text. */
  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(path: string, text: string, read: () => Facts): Facts {
    // Many questions in a row are about one file, and a digest costs as much as its length.
    if (this.#last?.path === path && this.#last.text === text) return this.#last.facts;
    const key = `${basename(path)}:${createHash("sha1").update(text).digest("base64")}`;
    let entry = this.#entries.get(key);
    if (entry) this.#entries.delete(key);
    else {
      entry = { facts: read(), weight: text.length + ENTRY_WEIGHT };
      this.#weight += entry.weight;
    }
    this.#entries.set(key, entry);
    for (const [oldest, { weight }] of this.#entries) {
      if (this.#weight <= this.#capacity || oldest === key) break;
      this.#entries.delete(oldest);
      this.#weight -= weight;
    }
    this.#last = { path, text, facts: entry.facts };
    return entry.facts;
  }
}
