import { WordGroups } from "./word-groups.ts";

const CHUNK_BYTES = 1 << 20;
/** Filters are made smaller once half of these are full, and files get none once all are. */
const MAX_CHUNKS = 32;
const MAX_FILTER_BYTES = 1 << 16;
/** The words of a longer text are taken in over several searches, since all at once would hold up other calls. */
const PART_BYTES = 1 << 19;
const PROBES = 4;
const RECENT_SLOTS = 1 << 14;
const FNV_BASIS = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

const IS_WORD_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => Number(/[\w$]/.test(String.fromCharCode(byte))));

interface Filter {
  /** Where it starts, counted through all chunks. */
  place: number;
  length: number;
}

/**
 * A Bloom filter of each file's words, which shows of 99 files in 100 that they cannot hold a word, at 12 bits for each
 * of their own. A word is a run of ASCII letters, digits, `_` and `$`, or else two neighbouring bytes beyond ASCII.
 * Files go by number, and their filters share a few large buffers.
 */
export class WordFilters {
  #chunks: Uint8Array[] = [];
  #groups = new WordGroups();
  #end = 0;
  #wasted = 0;
  /** Each file's place in the chunks. A length of 0 means that it has no filter. */
  #starts: number[] = [];
  #lengths: number[] = [];
  /** The filters that have their place, and hold only the words of a text's first `done` bytes so far. */
  readonly #unfinished = new Map<number, Filter & { done: number }>();
  /** Scratch space for `#hashWords`: the hash last seen in each slot, and the text that it was seen in. */
  readonly #recent = new Int32Array(2 * RECENT_SLOTS);
  #texts = 0;
  #hashes = new Int32Array(RECENT_SLOTS);

  has(file: number): boolean {
    return !!this.#lengths[file];
  }

  get hasUnfinished(): boolean {
    return this.#unfinished.size > 0;
  }

  isUnfinished(file: number): boolean {
    return this.#unfinished.has(file);
  }

  hashesOf(text: string): number[] {
    return [...this.#hashWords(Buffer.from(text))];
  }

  /** The hashes of the words in a text, with few repeats. They last until the next call. */
  #hashWords(bytes: Uint8Array): Int32Array {
    let count = 0;
    const [recent, text] = [this.#recent, ++this.#texts];
    for (let at = 0; at < bytes.length; ) {
      let byte = bytes[at++] as number;
      let hash = FNV_BASIS;
      if (IS_WORD_BYTE[byte]) {
        for (;;) {
          hash = Math.imul(hash ^ byte, FNV_PRIME);
          if (at === bytes.length || !IS_WORD_BYTE[bytes[at] as number]) break;
          byte = bytes[at++] as number;
        }
      } else if (byte > 127 && (bytes[at] ?? 0) > 127) hash = (byte << 8) | (bytes[at] as number);
      else continue;
      hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 2;
      const slot = 2 * (hash >>> 16);
      if (recent[slot] === hash && recent[slot + 1] === text) continue;
      recent[slot] = hash;
      recent[slot + 1] = text;
      if (count === this.#hashes.length) {
        const longer = new Int32Array(2 * count);
        longer.set(this.#hashes);
        this.#hashes = longer;
      }
      this.#hashes[count++] = hash;
    }
    return this.#hashes.subarray(0, count);
  }

  /** Takes in a text, or the next part of a long one. A file that `has` no filter afterwards must be added again. */
  add(file: number, bytes: Uint8Array): void {
    const begun = this.#unfinished.get(file);
    if (!begun && this.#end + MAX_FILTER_BYTES > MAX_CHUNKS * CHUNK_BYTES) return;
    const done = endOfPart(bytes, begun?.done ?? 0);
    const hashes = this.#hashWords(bytes.subarray(begun?.done ?? 0, done));
    const { place, length } = begun ?? this.#reserve(done < bytes.length ? Number.POSITIVE_INFINITY : hashes.length);
    const [chunk, start] = [this.#chunkAt(place), place % CHUNK_BYTES];
    for (const hash of hashes) {
      for (let probe = 0; probe < PROBES; probe++) {
        const bit = bitOf(hash, probe, length);
        chunk[start + (bit >>> 3)] = (chunk[start + (bit >>> 3)] as number) | (1 << (bit & 7));
      }
    }
    this.#groups.add(file, hashes, { isLastPart: done === bytes.length });
    if (done < bytes.length) return void this.#unfinished.set(file, { place, length, done });
    this.#unfinished.delete(file);
    while (this.#starts.length <= file) {
      this.#starts.push(0);
      this.#lengths.push(0);
    }
    this.#starts[file] = place;
    this.#lengths[file] = length;
  }

  #reserve(words: number): Filter {
    const bitsPerWord = this.#chunks.length > MAX_CHUNKS / 2 ? 6 : 12;
    const length = Math.min(MAX_FILTER_BYTES, 4 + Math.ceil((words * bitsPerWord) / 8));
    if (this.#end + length > this.#chunks.length * CHUNK_BYTES) {
      this.#end = this.#chunks.length * CHUNK_BYTES;
      this.#chunks.push(new Uint8Array(CHUNK_BYTES));
    }
    this.#end += length;
    return { place: this.#end - length, length };
  }

  #chunkAt(place: number): Uint8Array {
    return this.#chunks[Math.floor(place / CHUNK_BYTES)] as Uint8Array;
  }

  /** Those of the first `count` files that are worth asking `mayHold` about. */
  candidates(hashes: number[], count: number): number[] {
    return this.#groups.candidates(hashes, count, (file) => this.has(file));
  }

  /** False only where the file has a filter, and lacks one of the words with these hashes. */
  mayHold(file: number, hashes: number[]): boolean {
    const length = this.#lengths[file];
    if (!length) return true;
    const place = this.#starts[file] as number;
    const chunk = this.#chunkAt(place);
    for (const hash of hashes) {
      for (let probe = 0; probe < PROBES; probe++) {
        const bit = bitOf(hash, probe, length);
        if (!((chunk[(place % CHUNK_BYTES) + (bit >>> 3)] as number) & (1 << (bit & 7)))) return false;
      }
    }
    return true;
  }

  /** A filter's space is not used again, so all of them go once most of the space is such waste. */
  delete(file: number): void {
    this.#wasted += this.#unfinished.get(file)?.length ?? this.#lengths[file] ?? 0;
    this.#unfinished.delete(file);
    if (this.has(file)) {
      this.#lengths[file] = 0;
      this.#groups.delete(file);
    }
    if (this.#wasted > Math.max(CHUNK_BYTES, this.#end / 2)) this.clear();
  }

  clear(): void {
    this.#chunks = [];
    this.#groups = new WordGroups();
    this.#unfinished.clear();
    this.#starts = [];
    this.#lengths = [];
    this.#end = 0;
    this.#wasted = 0;
  }
}

/** A part ends before a byte that can be in no word. */
function endOfPart(bytes: Uint8Array, start: number): number {
  let end = Math.min(start + PART_BYTES, bytes.length);
  while (end < bytes.length && (IS_WORD_BYTE[bytes[end] as number] || (bytes[end] as number) > 127)) end++;
  return end;
}

function bitOf(hash: number, probe: number, filterBytes: number): number {
  const mixed = Math.imul(hash ^ (hash >>> (11 + probe)), 0x9e3779b1 + probe * 0x3c6ef372);
  return (mixed >>> 8) % (8 * filterBytes);
}
