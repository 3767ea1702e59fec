import { isUtf8 } from "node:buffer";
import { accessSync, closeSync, constants, openSync, readFileSync, readSync } from "node:fs";
import { codeOf, isFailure } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Disk } from "./disk.ts";
import { statIfExists } from "./stamps.ts";
import { readSource, type SourceText, utf16Of } from "./text.ts";
import { WordSearch } from "./word-search.ts";

const CACHED_BYTES = 12 * 1024 * 1024;
const SCRATCH_BYTES = 256 * 1024;
const IDENTIFIER_PART = "[\\p{ID_Continue}$]";
const STARTS_AS_IDENTIFIER = new RegExp(`^${IDENTIFIER_PART}`, "u");
const FIRST_WORD = new RegExp(`^${IDENTIFIER_PART}+`, "u");
const ENDS_AS_IDENTIFIER = new RegExp(`${IDENTIFIER_PART}$`, "u");
const AFTER_IDENTIFIER = new RegExp(`(?<=${IDENTIFIER_PART})`, "uy");
const AT_IDENTIFIER = new RegExp(IDENTIFIER_PART, "uy");

/** Matches `text` literally and, at each end where it is an identifier, not inside a longer one. */
export function wordPattern(text: string, flags = "", wholeWord = true): RegExp {
  const literal = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const before = STARTS_AS_IDENTIFIER.test(text) ? `(?<!${IDENTIFIER_PART})` : "";
  const after = ENDS_AS_IDENTIFIER.test(text) ? `(?!${IDENTIFIER_PART})` : "";
  return new RegExp(wholeWord ? before + literal + after : literal, `gu${flags}`);
}

export function offsetsOfWord(text: string, word: string, most = Number.POSITIVE_INFINITY): number[] {
  if (!word || !text.includes(word)) return [];
  // Compiling a pattern for the word would take longer than the search.
  const [hasStart, hasEnd] = [STARTS_AS_IDENTIFIER.test(word), ENDS_AS_IDENTIFIER.test(word)];
  const offsets: number[] = [];
  for (let at = text.indexOf(word); at >= 0; ) {
    AFTER_IDENTIFIER.lastIndex = at;
    AT_IDENTIFIER.lastIndex = at + word.length;
    const isWhole = !(hasStart && AFTER_IDENTIFIER.test(text)) && !(hasEnd && AT_IDENTIFIER.test(text));
    if (isWhole && offsets.push(at) === most) break;
    at = text.indexOf(word, at + (isWhole ? word.length : 1));
  }
  return offsets;
}

export function hasWord(text: string, word: string): boolean {
  return offsetsOfWord(text, word, 1).length > 0;
}

/** The word that starts at `offset`, if one does. */
export function wordFrom(text: string, offset: number): string | undefined {
  return FIRST_WORD.exec(text.slice(offset))?.[0];
}

/** For searches over many files: one that is gone, unreadable or over the limit holds nothing that a server could use. */
export function readForSearch(path: string, maxBytes: number = LIMITS.sourceBytes): Buffer | undefined {
  if ((statIfExists(path)?.size ?? Number.POSITIVE_INFINITY) > maxBytes) return undefined;
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** Like `readForSearch`, but into `scratch` where the file fits, so that a search of every file leaves little garbage. */
function readInto(scratch: Buffer, path: string): Buffer | undefined {
  let file: number | undefined;
  try {
    // Opening a named pipe would otherwise wait for a writer.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    for (let length = 0; length < scratch.length; ) {
      const count = readSync(file, scratch, length, scratch.length - length, length);
      if (count === 0) return scratch.subarray(0, length);
      length += count;
    }
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
  return readForSearch(path);
}

function isBinary(bytes: Buffer): boolean {
  return bytes.includes(0) && !isUtf8(bytes);
}

function isForbidden(error: unknown): boolean {
  return codeOf(error) === "EACCES";
}

/** Whether this user may not read a file. */
export function isClosed(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return false;
  } catch (error) {
    return isForbidden(error);
  }
}

/** Searches a text file of any size in parts that share `overlap` bytes. One that may not be opened can hold anything. */
function isInSomePart(path: string, overlap: number, isIn: (bytes: Buffer) => boolean): boolean {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const part = Buffer.allocUnsafe(SCRATCH_BYTES + overlap);
    for (let offset = 0; ; offset += SCRATCH_BYTES) {
      const bytes = part.subarray(0, readSync(file, part, 0, part.length, offset));
      if (bytes.length === 0 || bytes.includes(0)) return false;
      if (isIn(bytes)) return true;
    }
  } catch (error) {
    return isForbidden(error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The texts of recently used files, and which files hold a word. Both are forgotten as the disk changes. */
export class Sources {
  readonly #disk: Disk;
  readonly #texts = new Map<string, SourceText>();
  readonly #search: WordSearch;
  #bytes = 0;

  constructor(disk: Disk) {
    this.#disk = disk;
    const scratch = Buffer.allocUnsafe(SCRATCH_BYTES);
    this.#search = new WordSearch(disk, (path) => this.#texts.get(path)?.bytes ?? readInto(scratch, path));
    disk.subscribe((changes) => {
      this.#search.onDiskChanges(changes);
      for (const { path, kind } of changes) {
        for (const cached of kind === "unlisted" ? this.#texts.keys() : [path]) this.#forget(cached);
      }
    });
  }

  read(path: string): SourceText | undefined {
    return this.#texts.get(path) ?? this.#keep(path, readSource(path));
  }

  /** For a file that a search came upon. One that is too large, unreadable, binary or UTF-16 must not fail the search. */
  readIfText(path: string): SourceText | undefined {
    try {
      const source = this.read(path);
      return source && isBinary(source.bytes) ? undefined : source;
    } catch (error) {
      if (isFailure(error, "limit", "input")) return undefined;
      throw error;
    }
  }

  /** Reads a file that a call names from the disk itself, which also catches a write that raised no event. */
  reread(path: string): SourceText | undefined {
    const [cached, source] = [this.#texts.get(path), readSource(path)];
    if (cached && source?.bytes.equals(cached.bytes)) return cached;
    if (cached) this.#disk.reportChanged(path);
    return this.#keep(path, source);
  }

  /**
   * Those of `paths` that hold `word`; with `loosely`, as any part of a word and in any case.
   * It is quickest on a list that `disk.files()` gave, so filter the result and not the paths.
   */
  mentioning(paths: Iterable<string>, word: string, { loosely = false } = {}): string[] {
    const [pattern, needle, lowered] = [wordPattern(word), Buffer.from(word), word.toLowerCase()];
    const isIn = (bytes: Buffer) =>
      loosely
        ? bytes.toString().toLowerCase().includes(lowered)
        : bytes.includes(needle) && bytes.toString().search(pattern) >= 0;
    return this.#search.find(paths, { key: `${loosely}:${word}`, wholeWords: loosely ? undefined : word, isIn });
  }

  /** Like `mentioning`, but it sees into UTF-16 and into files past the size limit, and passes over binary ones. */
  holding(paths: string[], word: string): string[] {
    const [pattern, needle] = [wordPattern(word), Buffer.from(word)];
    const isIn = (bytes: Buffer) => {
      const encoding = utf16Of(bytes);
      if (encoding) return new TextDecoder(encoding).decode(bytes).search(pattern) >= 0;
      return bytes.includes(needle) && !isBinary(bytes) && bytes.toString().search(pattern) >= 0;
    };
    const isInUnread = (path: string) => isInSomePart(path, needle.length, isIn);
    return this.#search.find(paths, { key: `any:${word}`, wholeWords: word, isIn, isInUnread });
  }

  /** Call it before many searches in a row, each of which would otherwise read a huge file again. */
  async prepareForSearches(pause: () => Promise<void>): Promise<void> {
    for (const _ of this.#search.finishingFilters()) await pause();
  }

  #keep(path: string, source: SourceText | undefined): SourceText | undefined {
    if (!source || !this.#disk.isIndexed(path)) return source;
    for (const oldest of this.#texts.keys()) {
      if (this.#bytes + source.bytes.length <= CACHED_BYTES) break;
      this.#forget(oldest);
    }
    this.#texts.set(path, source);
    this.#bytes += source.bytes.length;
    return source;
  }

  #forget(path: string): void {
    this.#bytes -= this.#texts.get(path)?.bytes.length ?? 0;
    this.#texts.delete(path);
  }
}
