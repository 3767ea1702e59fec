import { folded } from "#lsp-client/files/spellings.ts";

/**
 * A Bloom filter of the words in a file, held as a string of bytes. It never denies a word that is there, and claims
 * about one in a thousand that is not. Words are runs of ASCII letters, digits and `_`, in any case.
 *
 * The filters of the word search cannot serve the import graph. Those keep the case, take every word and are dropped
 * when memory is short, while these take only the words that can be in a specifier, and must last.
 */
export type WordFilter = string;

/** Claims every word. */
export const ALL_WORDS: WordFilter = "\xff";

/** The word that stands for a quoted path that ends in `.` or `..`, and so names a folder without spelling it. */
export const DOTS = "_dots_";

const BYTES_A_WORD = 2;
const PROBES = 7;
const NEWLINE = 10;
const RETURN = 13;
const DOT = 46;
const SLASH = 47;
const BACKSLASH = 92;

/** A byte's lower case if it is part of a word, else 0. */
const LETTERS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  return /\w/.test(character) ? character.toLowerCase().charCodeAt(0) : 0;
});

// One step of FNV-1a.
const mix = (hash: number, byte: number) => Math.imul(hash ^ byte, 0x01000193);
const SEED = 0x811c9dc5 | 0;

/** A number for a name however a disk spells it, small enough for the engine to store without a box. */
export function hashOf(text: string): number {
  const lowered = folded(text);
  let hash = SEED;
  for (let index = 0; index < lowered.length; index++) hash = mix(hash, lowered.charCodeAt(index));
  return hash >> 2;
}

/** A backslash with a character's code, a line break or any other character. */
const ESCAPE = /\\(?:x([\da-f]{2})|u\{([\da-f]+)\}|u(?:0000)?([\da-f]{4})|([0-7]{1,3})|\r?\n|(.))/gi;

/** A text as a string literal would read it, as far as its ASCII words go. */
export function unescaped(text: string): string {
  return text.replace(ESCAPE, (_, byte, point, unit, octal, other = "") => {
    const hex = byte ?? point ?? unit;
    if (!hex && !octal) return other;
    return String.fromCharCode(Math.min(hex ? Number.parseInt(hex, 16) : Number.parseInt(octal, 8), 255));
  });
}

/**
 * The hashes of the words in `bytes`. With `quotes`, only of those that follow one of them on their line, both as they
 * are written and with their escapes read.
 */
export function wordsIn(bytes: Buffer, quotes = "", words = new Set<number>(), readsEscapes = !!quotes): Set<number> {
  const isQuote = new Uint8Array(256);
  for (const quote of quotes) isQuote[quote.charCodeAt(0)] = 1;
  const addWordAt = (start: number) => {
    let end = start;
    let hash = SEED;
    while (end < bytes.length && LETTERS[bytes[end] as number])
      hash = mix(hash, LETTERS[bytes[end++] as number] as number);
    words.add(hash >> 2);
    return end;
  };
  for (let index = 0; index < bytes.length; index++) {
    if (quotes) while (index < bytes.length && !isQuote[bytes[index] as number]) index++;
    const start = index;
    let hasEscapes = false;
    while (index < bytes.length && (bytes[index] !== NEWLINE || (hasEscapes && isContinued(bytes, index)))) {
      if (!LETTERS[bytes[index] as number]) {
        hasEscapes ||= bytes[index] === BACKSLASH;
        if (isQuote[bytes[index] as number] && endsInDots(bytes, index)) words.add(hashOf(DOTS));
        index++;
      } else {
        // In a notebook's JSON, `\tname` is a tab and `name`.
        if (bytes[index - 1] === BACKSLASH) addWordAt(index + 1);
        index = addWordAt(index);
      }
    }
    if (hasEscapes && readsEscapes)
      wordsIn(Buffer.from(unescaped(bytes.toString("latin1", start, index)), "latin1"), quotes, words, false);
  }
  return words;
}

function isContinued(bytes: Uint8Array, lineEnd: number): boolean {
  return bytes[lineEnd - (bytes[lineEnd - 1] === RETURN ? 2 : 1)] === BACKSLASH;
}

function endsInDots(bytes: Uint8Array, end: number): boolean {
  const last = bytes[end - 1] === SLASH ? end - 2 : end - 1;
  return bytes[last] === DOT && !LETTERS[bytes[last - 1] ?? 0];
}

function bitOf(word: number, probe: number, bits: number): number {
  const scattered = Math.imul(word + Math.imul(probe, 0x9e3779b1), 0x85ebca6b);
  return (Math.imul(scattered ^ (scattered >>> 15), 0xc2b2ae35) >>> 2) % bits;
}

export function filterOf(words: Set<number>): WordFilter {
  const bytes = Buffer.allocUnsafe((words.size + 2) * BYTES_A_WORD).fill(0);
  for (const word of words) {
    for (let probe = 0; probe < PROBES; probe++) {
      const bit = bitOf(word, probe, bytes.length * 8);
      bytes[bit >> 3] = (bytes[bit >> 3] as number) | (1 << (bit & 7));
    }
  }
  return bytes.toString("latin1");
}

/** A test of whether a filter's file may hold every word of `spelling`. */
export function holderOf(spelling: string): (filter: WordFilter) => boolean {
  // A letter outside ASCII has several encodings and escapes, which also split its word in different places.
  const words = [...wordsIn(Buffer.from(spelling.replace(/\w*(\P{ASCII}\w*)+/gu, " ")))];
  return (filter) => {
    for (const word of words) {
      for (let probe = 0; probe < PROBES; probe++) {
        const bit = bitOf(word, probe, filter.length * 8);
        if (!(filter.charCodeAt(bit >> 3) & (1 << (bit & 7)))) return false;
      }
    }
    return true;
  };
}
