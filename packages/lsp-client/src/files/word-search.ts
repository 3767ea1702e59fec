import { LIMITS } from "../limits.ts";
import type { Disk } from "./disk.ts";
import { isDependency } from "./paths.ts";
import { utf16Of } from "./text.ts";
import type { FileChange } from "./tree.ts";
import { WordFilters } from "./word-filters.ts";

const KEPT_SEARCHES = 32;
const [UNKNOWN, ABSENT, PRESENT] = [0, 1, 2];
/** The number of a file whose changes would go unnoticed, so that nothing about it may be kept. */
const UNWATCHED = -1;

export interface WordQuery {
  /** Names the query, so that its results are kept. */
  key: string;
  /** A text whose words a file must all have; undefined where a part of a word will do. */
  wholeWords: string | undefined;
  isIn(bytes: Buffer): boolean;
  /** For a file that is too large to be read at once. Without it, such a file holds nothing. */
  isInUnread?(path: string): boolean;
}

/** Which files hold a word. A file is read again only after it changed, or if its filter cannot rule the word out. */
export class WordSearch {
  readonly #disk: Disk;
  readonly #read: (path: string) => Buffer | undefined;
  readonly #filters = new WordFilters();
  readonly #numbers = new Map<string, number>();
  readonly #dependencies = new Set<number>();
  /** The numbers of the files in each of the disk's listings, which spares a look-up for each path. */
  #listings = new WeakMap<object, Int32Array>();
  /** For the numbers of a listing: each file's place in it, counted from 1. */
  readonly #places = new WeakMap<Int32Array, Int32Array>();
  /** What each recent query found, by file number. The least recently used comes first. */
  readonly #results = new Map<string, Uint8Array>();

  /** What `read` gives need last only until it is called again. */
  constructor(disk: Disk, read: (path: string) => Buffer | undefined) {
    this.#disk = disk;
    this.#read = read;
  }

  find(given: Iterable<string>, query: WordQuery): string[] {
    const paths: string[] = Array.isArray(given) ? given : [...given];
    const numbers = this.#numbersOf(paths);
    const results = this.#resultsOf(query.key);
    const hashes = query.wholeWords ? this.#filters.hashesOf(query.wholeWords) : [];
    const found: string[] = [];
    const likely = hashes.length > 0 && this.#listings.has(paths) ? this.#likelyIn(numbers, hashes) : undefined;
    for (let step = 0; step < (likely ?? paths).length; step++) {
      const index = likely?.[step] ?? step;
      const file = numbers[index] as number;
      let result = file === UNWATCHED ? UNKNOWN : results[file];
      if (result === UNKNOWN) {
        const mayHold = file === UNWATCHED || this.#filters.mayHold(file, hashes);
        const bytes = mayHold ? this.#read(paths[index] as string) : undefined;
        const holds = bytes ? query.isIn(bytes) : mayHold && query.isInUnread?.(paths[index] as string);
        result = holds ? PRESENT : ABSENT;
        if (file !== UNWATCHED) results[file] = result;
        if (bytes && file !== UNWATCHED && hashes.length > 0 && !utf16Of(bytes) && !this.#filters.has(file))
          this.#filters.add(file, bytes);
      }
      if (result === PRESENT) found.push(paths[index] as string);
    }
    return found;
  }

  /** Takes in the rest of each huge file that a search has begun on, a part at each step, so that later ones skip it. */
  *finishingFilters(): Generator<void> {
    if (!this.#filters.hasUnfinished) return;
    const { version } = this.#disk;
    for (const [path, file] of this.#numbers) {
      if (!this.#filters.isUnfinished(file)) continue;
      const read = this.#read(path);
      const bytes = read && Buffer.from(read);
      while (bytes && this.#filters.isUnfinished(file)) {
        this.#filters.add(file, bytes);
        yield;
        if (version !== this.#disk.version) return;
      }
    }
  }

  onDiskChanges(changes: FileChange[]): void {
    const unlisted = changes.filter(({ kind }) => kind === "unlisted");
    const isOwnUnlisted = unlisted.some(({ path }) => !isDependency(this.#disk.root, path));
    // A deleted file keeps its number, so the numbers could grow for ever.
    if (isOwnUnlisted || this.#numbers.size > LIMITS.workspaceFiles) this.#clear();
    if (unlisted.length > 0) for (const file of this.#dependencies) this.#forget(file);
    for (const { path } of changes) {
      const file = this.#numbers.get(path);
      if (file !== undefined) this.#forget(file);
    }
  }

  /** The places in a listing, in order, of the files that no run's filter rules out. */
  #likelyIn(numbers: Int32Array, hashes: number[]): Int32Array {
    const places = this.#places.get(numbers) ?? new Int32Array(this.#numbers.size);
    if (!this.#places.has(numbers)) {
      for (let index = 0; index < numbers.length; index++) places[numbers[index] as number] = index + 1;
      this.#places.set(numbers, places);
    }
    const listed = this.#filters.candidates(hashes, places.length).filter((file) => places[file]);
    return Int32Array.from(listed, (file) => (places[file] as number) - 1).sort();
  }

  #numbersOf(paths: string[]): Int32Array {
    const known = this.#listings.get(paths);
    if (known) return known;
    const isListing = this.#disk.isListing(paths);
    const numbers = new Int32Array(paths.length);
    for (let index = 0; index < paths.length; index++) {
      const path = paths[index] as string;
      numbers[index] =
        this.#numbers.get(path) ?? (isListing || this.#disk.isIndexed(path) ? this.#add(path) : UNWATCHED);
    }
    if (isListing) this.#listings.set(paths, numbers);
    return numbers;
  }

  #add(path: string): number {
    const file = this.#numbers.size;
    this.#numbers.set(path, file);
    if (isDependency(this.#disk.root, path)) this.#dependencies.add(file);
    return file;
  }

  #resultsOf(key: string): Uint8Array {
    let results = this.#results.get(key) ?? new Uint8Array(this.#numbers.size);
    if (results.length < this.#numbers.size) {
      const longer = new Uint8Array(this.#numbers.size);
      longer.set(results);
      results = longer;
    }
    this.#results.delete(key);
    this.#results.set(key, results);
    if (this.#results.size > KEPT_SEARCHES) this.#results.delete(this.#results.keys().next().value ?? "");
    return results;
  }

  #forget(file: number): void {
    this.#filters.delete(file);
    for (const results of this.#results.values()) if (file < results.length) results[file] = UNKNOWN;
  }

  #clear(): void {
    this.#filters.clear();
    this.#numbers.clear();
    this.#dependencies.clear();
    this.#listings = new WeakMap();
    this.#results.clear();
  }
}
