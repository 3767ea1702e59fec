import { createHash } from "node:crypto";
import { basename } from "node:path";

/** What the small files of a large cache cost beyond their text. */
const ENTRY_WEIGHT = 1000;
/** The disk's text, a draft, and the texts that an undo would bring back. */
const TEXTS_PER_FILE = 4;

/** The facts of recently read texts, by content. A fact's strings may keep its text alive, so texts are what counts. */
export class FactsCache<Facts> {
  readonly #entries = new Map<string, { facts: Facts; weight: number; path: string }>();
  /** The keys of the entries that were made for each file, oldest first. */
  readonly #keys = new Map<string, Set<string>>();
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
      entry = { facts: read(), weight: text.length + ENTRY_WEIGHT, path };
      this.#weight += entry.weight;
      const keys = this.#keys.get(path) ?? new Set();
      this.#keys.set(path, keys.add(key));
      for (const old of [...keys].slice(0, -TEXTS_PER_FILE)) this.#drop(old);
    }
    this.#entries.set(key, entry);
    for (const oldest of this.#entries.keys()) {
      if (this.#weight <= this.#capacity || oldest === key) break;
      this.#drop(oldest);
    }
    this.#last = { path, text, facts: entry.facts };
    return entry.facts;
  }

  #drop(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.#entries.delete(key);
    this.#weight -= entry.weight;
    const keys = this.#keys.get(entry.path);
    keys?.delete(key);
    if (keys?.size === 0) this.#keys.delete(entry.path);
  }
}
