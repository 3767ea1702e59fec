// A Bloom filter of a file's runs of three characters. It tells without the file that a part of a word is not in it.

const LEAST_BYTES = 32;
const MOST_BYTES = 2048;
const TEXT_BYTES_PER_FILTER_BYTE = 24;

/** Letters of either case, digits and `_` get a number below 64. Any other byte is 0. */
function symbolOf(byte: number): number {
  const lower = byte | 0x20;
  if (lower >= 0x61 && lower <= 0x7a) return lower - 0x60;
  if (byte >= 0x30 && byte <= 0x39) return byte - 0x30 + 27;
  return byte === 0x5f ? 37 : 0;
}

function shifted(trigram: number, byte: number): number {
  return ((trigram << 6) | symbolOf(byte)) & 0x3ffff;
}

function hashOf(trigram: number): number {
  return Math.imul(trigram, 0x9e3779b1) >>> 16;
}

/** One character a byte, since a string takes far less memory than a typed array. Its length is a power of two. */
export function trigramFilter(bytes: Buffer): string {
  let size = LEAST_BYTES;
  while (size < MOST_BYTES && size * TEXT_BYTES_PER_FILTER_BYTE < bytes.length) size *= 2;
  const filter = Buffer.alloc(size);
  let trigram = 0;
  for (let index = 0; index < bytes.length; index++) {
    trigram = shifted(trigram, bytes[index] as number);
    const hash = hashOf(trigram);
    const slot = (hash >>> 3) & (size - 1);
    filter[slot] = (filter[slot] as number) | (1 << (hash & 7));
  }
  return filter.toString("latin1");
}

/** The hashes that a file's filter has if the file holds `text`. */
export function trigramsOf(text: string): number[] {
  return (text.match(/\w+/g) ?? []).flatMap((word) => {
    let trigram = 0;
    const hashes = Array.from(Buffer.from(word), (byte) => {
      trigram = shifted(trigram, byte);
      return hashOf(trigram);
    });
    return hashes.slice(2);
  });
}

export function mayHold(filter: string, hashes: number[]): boolean {
  for (const hash of hashes) {
    if ((filter.charCodeAt((hash >>> 3) & (filter.length - 1)) & (1 << (hash & 7))) === 0) return false;
  }
  return true;
}
