/** What the small files of a large cache cost beyond their text. */
const ENTRY_WEIGHT = 1000;
/** The disk's text, a draft, and the texts that an undo would bring back. */
const TEXTS_PER_FILE = 4;

interface Entry<Facts> {
  path: string;
  text: string;
  facts: Facts;
}

/** The facts of recently read texts, by content. A fact's strings may keep its text alive, so texts are what counts. */
export class FactsCache<Facts> {
  /** The least recently used comes first. */
  readonly #entries = new Set<Entry<Facts>>();
  /** Each file's entries, oldest first. */
  readonly #byPath = new Map<string, Entry<Facts>[]>();
  readonly #capacity: number;
  #weight = 0;

  /** `capacity` is in characters of text. */
  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  has(path: string, text: string): boolean {
    return !!this.#find(path, text);
  }

  hasRoomFor(text: string): boolean {
    return this.#weight + this.#weightOf({ text }) <= this.#capacity;
  }

  get(path: string, text: string, read: () => Facts): Facts {
    const entry = this.#find(path, text) ?? this.#add({ path, text, facts: read() });
    // An equal text is compared letter by letter, and the very same one at once.
    entry.text = text;
    this.#entries.delete(entry);
    this.#entries.add(entry);
    return entry.facts;
  }

  #find(path: string, text: string): Entry<Facts> | undefined {
    return this.#byPath.get(path)?.findLast((entry) => entry.text === text);
  }

  #add(entry: Entry<Facts>): Entry<Facts> {
    for (const old of this.#byPath.get(entry.path)?.slice(0, 1 - TEXTS_PER_FILE) ?? []) this.#drop(old);
    this.#weight += this.#weightOf(entry);
    for (const oldest of this.#entries) {
      if (this.#weight <= this.#capacity) break;
      this.#drop(oldest);
    }
    this.#byPath.set(entry.path, [...(this.#byPath.get(entry.path) ?? []), entry]);
    return entry;
  }

  #drop(entry: Entry<Facts>): void {
    this.#entries.delete(entry);
    this.#weight -= this.#weightOf(entry);
    const others = this.#byPath.get(entry.path)?.filter((other) => other !== entry) ?? [];
    if (others.length > 0) this.#byPath.set(entry.path, others);
    else this.#byPath.delete(entry.path);
  }

  /** A huge text leaves room for others, or each of them would push it out, and it would be parsed again and again. */
  #weightOf({ text }: { text: string }): number {
    return Math.min(text.length + ENTRY_WEIGHT, this.#capacity * 0.6);
  }
}
