const GROUP_FILES = 128;
const GROUP_BITS = 1 << 17;
const PROBES = 3;

/**
 * One Bloom filter for the words of each run of files, so that a search for a rare word passes over whole runs.
 * It keeps the words of a file's earlier texts, which only makes it rule out less.
 */
export class WordGroups {
  readonly #groups: { bits: Uint8Array; filtered: number }[] = [];

  add(file: number, hashes: Iterable<number>, { isLastPart }: { isLastPart: boolean }): void {
    const index = Math.floor(file / GROUP_FILES);
    const group = this.#groups[index] ?? { bits: new Uint8Array(GROUP_BITS / 8), filtered: 0 };
    this.#groups[index] = group;
    if (isLastPart) group.filtered++;
    for (const hash of hashes) {
      for (let probe = 0; probe < PROBES; probe++) {
        const bit = bitOf(hash, probe);
        group.bits[bit >>> 3] = (group.bits[bit >>> 3] as number) | (1 << (bit & 7));
      }
    }
  }

  delete(file: number): void {
    const group = this.#groups[Math.floor(file / GROUP_FILES)];
    if (group) group.filtered--;
  }

  /** Those of the first `count` files that may hold the words. `isAdded` is asked only in a run that lacks some. */
  candidates(hashes: number[], count: number, isAdded: (file: number) => boolean): number[] {
    const wanted = hashes.flatMap((hash) => Array.from({ length: PROBES }, (_, probe) => bitOf(hash, probe)));
    const files: number[] = [];
    for (let first = 0; first < count; first += GROUP_FILES) {
      const group = this.#groups[first / GROUP_FILES];
      const mayHold = !group || wanted.every((bit) => (group.bits[bit >>> 3] as number) & (1 << (bit & 7)));
      if (!mayHold && group.filtered === GROUP_FILES) continue;
      for (let file = first; file < Math.min(count, first + GROUP_FILES); file++) {
        if (mayHold || !isAdded(file)) files.push(file);
      }
    }
    return files;
  }
}

function bitOf(hash: number, probe: number): number {
  return (Math.imul(hash ^ (hash >>> (7 + probe)), 0x85ebca6b + probe * 0x27d4eb2e) >>> 8) % GROUP_BITS;
}
