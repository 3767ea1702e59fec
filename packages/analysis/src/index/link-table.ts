import { crc32 } from "node:zlib";
import { append } from "#lsp-client/collections.ts";
import { pathsUnder } from "#lsp-client/files/listings.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import type { Links } from "../syntax/facts.ts";
import type { ImportAddress, ModuleSystem } from "../syntax/modules.ts";
import type { Family } from "./family.ts";
import { ALL_WORDS, DOTS, filterOf, hashOf, holderOf, unescaped, type WordFilter, wordsIn } from "./word-filter.ts";

/** A larger file is generated, and parsing it would stall every call. Its words stand in for its imports. */
export const PARSED_BYTES = 2 * 1024 * 1024;

const NONE: string[] = [];

/** Keeps those of some files that a question is about. */
export type Narrow = (paths: string[]) => string[];

export type LinkReader = (path: string, text: string) => Links | undefined;

/** All that is kept of one parsed file. */
export interface FileLinks {
  /** The hashes of its keys, sorted. Two keys with one hash only add a dependent. */
  keys: number[];
  /** `unread` is too large, binary or not readable. */
  state: "module" | "global" | "broken" | "unread";
}

/**
 * Who imports what in one family. Each file's words are noted first, which is many times quicker than parsing it. It
 * is parsed once somebody asks for the importers of something that it could name.
 */
export class LinkTable {
  readonly #family: Family;
  readonly #readLinks: LinkReader;
  readonly #mayNameOwnFolder: (words: WordFilter) => boolean;
  readonly #onUnheardChange: (path: string) => void;
  readonly #unparsed = new Map<string, { words: WordFilter; checksum: number }>();
  readonly #parsed = new Map<string, FileLinks>();
  /** Files whose imports are not all known. They count as importers of whatever their words could name. */
  readonly #doubtful = new Map<string, WordFilter>();
  readonly #importers = new Map<number, string[]>();
  /** The hash of each part of each key that was ever seen. */
  readonly #keyParts = new Set<number>();
  /** For each spelling and folder that was searched for, the files that may be left to parse. */
  readonly #candidates = new Map<string, string[]>();

  /** `onUnheardChange` is called for a file whose text differs at its parsing from what it was when it was noted. */
  constructor(family: Family, readLinks: LinkReader, onUnheardChange: (path: string) => void) {
    this.#family = family;
    this.#readLinks = readLinks;
    this.#mayNameOwnFolder = holderOf(family.system.quotes ? DOTS : "");
    this.#onUnheardChange = onUnheardChange;
  }

  has(path: string): boolean {
    return this.#parsed.has(path) || this.#unparsed.has(path);
  }

  /** Undefined unless the file has been parsed. */
  peek(path: string): FileLinks | undefined {
    return this.#parsed.get(path);
  }

  /** Undefined for a file that is not in the table. */
  get(path: string): FileLinks | undefined {
    return this.#unparsed.has(path) ? this.parse(path) : this.#parsed.get(path);
  }

  /** Notes a file's words, and leaves its parsing for later. */
  note(path: string): void {
    this.delete(path);
    const bytes = readForSearch(path);
    this.#unparsed.set(path, { words: this.#wordsOf(bytes), checksum: checksumOf(bytes) });
    if (this.#candidates.size > 0) this.#candidates.clear();
  }

  parse(path: string): FileLinks {
    const bytes = readForSearch(path);
    const noted = this.#unparsed.get(path);
    const isAsNoted = !!noted && noted.checksum === checksumOf(bytes);
    if (noted && !isAsNoted) this.#onUnheardChange(path);
    const isText = bytes && bytes.length <= PARSED_BYTES && !bytes.subarray(0, 1024).includes(0);
    const text = isText ? new TextDecoder().decode(bytes) : undefined;
    const links = text === undefined ? undefined : this.#readLinks(path, text);
    const keys = links ? this.#family.system.keysOf(links, path) : [];
    const file = { keys: [...new Set(keys.map(hashOf))].sort(), state: stateOf(links, this.#family.system) };

    const last = this.#parsed.get(path);
    if (!last || !hasSameKeys(last, file)) {
      this.delete(path);
      for (const key of file.keys) append(this.#importers, key, path);
      for (const key of keys) for (const part of key.split(/[\\/]/)) this.#keyParts.add(hashOf(part));
    }
    this.#parsed.set(path, file);
    if (!links?.isClean) this.#doubtful.set(path, isAsNoted ? noted.words : this.#wordsOf(bytes));
    else if (this.#isOpenEnded(bytes)) this.#doubtful.set(path, ALL_WORDS);
    else this.#doubtful.delete(path);
    return file;
  }

  delete(path: string): void {
    for (const key of this.#parsed.get(path)?.keys ?? []) {
      const files = this.#importers.get(key) ?? [];
      files.splice(files.lastIndexOf(path), 1);
      if (files.length === 0) this.#importers.delete(key);
    }
    this.#parsed.delete(path);
    this.#unparsed.delete(path);
    this.#doubtful.delete(path);
  }

  /** With `narrow`, importers that it drops may be missing, since they are not parsed. */
  importersOf({ key, spelling, within }: ImportAddress, narrow?: Narrow): readonly string[] {
    this.#parseCandidates(spelling, () => this.#unparsedHolders(spelling), narrow);
    if (within) this.#parseCandidates(within, () => this.#unparsedWithin(within), narrow);
    const importers = this.#importers.get(hashOf(key)) ?? [];
    return this.#doubtful.size > 0 ? importers.concat(this.#doubtfulHolders(spelling, within)) : importers;
  }

  /** Whether any import has this name among its parts. */
  isNamed(name: string, { isInstalled }: { isInstalled: boolean }): boolean {
    const part = hashOf(name);
    const { mayImportPackage } = this.#family.system;
    // Many packages are named by common words, and reading a file again costs far less than parsing it.
    const mayImport = (path: string) =>
      !isInstalled || (mayImportPackage?.(unescaped(readForSearch(path)?.toString() ?? ""), name) ?? true);
    const search = `${isInstalled ? "package" : "folder"}:${name}`;
    if (!this.#keyParts.has(part) && !this.#candidates.has(search)) {
      for (const path of this.#unparsedHolders(name))
        if (!this.#keyParts.has(part) && mayImport(path)) this.parse(path);
      this.#candidates.set(search, NONE);
    }
    return (
      this.#keyParts.has(part) ||
      this.#doubtfulHolders(name).some((path) => this.peek(path)?.state === "broken" && mayImport(path))
    );
  }

  #parseCandidates(search: string, find: () => string[], narrow: Narrow | undefined): void {
    if (this.#unparsed.size === 0) return;
    const candidates = this.#candidates.get(search) ?? find();
    for (const path of narrow ? narrow(candidates) : candidates) this.get(path);
    this.#candidates.set(search, narrow ? candidates : NONE);
  }

  #unparsedWithin(folder: string): string[] {
    return pathsUnder(this.#family.files(), folder).filter((path) => {
      const noted = this.#unparsed.get(path);
      return noted && this.#mayNameOwnFolder(noted.words);
    });
  }

  #unparsedHolders(spelling: string): string[] {
    const holds = holderOf(spelling);
    const found: string[] = [];
    for (const [path, { words }] of this.#unparsed) if (holds(words)) found.push(path);
    return found;
  }

  #doubtfulHolders(spelling: string, within?: string): string[] {
    const holds = holderOf(spelling);
    const found: string[] = [];
    for (const [path, words] of this.#doubtful)
      if (holds(words) || (within && isInside(within, path) && this.#mayNameOwnFolder(words))) found.push(path);
    return found;
  }

  #wordsOf(bytes: Buffer | undefined): WordFilter {
    // No server reads a file that we cannot, so it imports nothing.
    const words = bytes ? wordsIn(bytes, this.#family.system.quotes) : new Set<number>();
    return this.#isOpenEnded(bytes) ? ALL_WORDS : filterOf(words);
  }

  /** Whether a file can import what its words do not name. */
  #isOpenEnded(bytes: Buffer | undefined): boolean {
    if (!bytes) return false;
    const isUtf16 = bytes.length > 1 && [0xfffe, 0xfeff].includes(bytes.readUInt16BE());
    return isUtf16 || !!this.#family.system.mayImportAnything?.(bytes.toString("latin1"));
  }
}

export function hasSameKeys(one: FileLinks, other: FileLinks): boolean {
  return one.keys.length === other.keys.length && one.keys.every((key, index) => key === other.keys[index]);
}

function stateOf(links: Links | undefined, { hasGlobals }: ModuleSystem): FileLinks["state"] {
  if (!links) return "unread";
  if (!links.isClean) return "broken";
  return hasGlobals && links.isGlobal ? "global" : "module";
}

function checksumOf(bytes: Buffer | undefined): number {
  return bytes ? crc32(bytes) >> 2 : 0;
}
