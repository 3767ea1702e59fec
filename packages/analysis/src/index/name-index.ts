import type { Range } from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import type { Disk } from "#lsp-client/files/disk.ts";
import { offsetsOfWord, readForSearch, type Sources } from "#lsp-client/files/sources.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import { inPacedBatches, type Pause, pacer } from "../pacing.ts";
import type { Declaration, Outline } from "../syntax/facts.ts";
import { mayHold, trigramFilter, trigramsOf } from "./trigrams.ts";

const KEPT_DECLARATIONS = 250_000;

/** A declaration as a search lists it. */
export interface Listed {
  name: string;
  kind: string;
  /** What holds it, with dots between the names. */
  container: string;
  /** From its name to its end. */
  range: Range;
}

/** What a search needs of a file's outline. Unlike the outline, it does not keep the file's text alive. */
export interface FileNames {
  path: string;
  listed: Listed[];
  /** The types whose members it declares in blocks. */
  blocks: string[];
  isClean: boolean;
  hasMacros: boolean;
}

type OutlineReader = (call: Call, path: string) => Promise<Outline | undefined>;

interface Entry {
  path: string;
  /** Rises when the file changes. */
  version?: number;
  filter?: string;
  names?: FileNames;
  /** The names that it is known to do nothing with but call. */
  called?: Set<string>;
}

/** Finds the files that may declare a name. A file is parsed only if it holds one, and once until it changes. */
export class NameIndex {
  readonly #sources: Sources;
  readonly #files: () => string[];
  readonly #outline: OutlineReader;
  #entries = new Map<string, Entry>();
  #listing: string[] = [];
  #declarations = 0;

  /** `files` gives the same array until a file comes or goes. */
  constructor(disk: Disk, sources: Sources, files: () => string[], outline: OutlineReader) {
    this.#sources = sources;
    this.#files = files;
    this.#outline = outline;
    disk.subscribe((changes) => {
      for (const { path, kind } of changes) {
        const stale = kind === "unlisted" ? this.#entries.values() : [this.#entries.get(path)];
        for (const entry of stale) if (entry) this.#forget(entry);
      }
    });
  }

  /** The files with a parser that hold a name as a word, sorted. */
  holding(name: string): string[] {
    return this.#sources.mentioning(this.#files(), longestWord(name));
  }

  /** The files with a parser that may hold `text` anywhere and in any case, sorted. A few of them do not. */
  async mayHoldPart(call: Call, text: string): Promise<string[]> {
    const trigrams = trigramsOf(text);
    const pause = pacer(call);
    const found: string[] = [];
    for (const entry of this.#current().values()) {
      if (entry.filter === undefined) {
        await pause();
        entry.filter = trigramFilter(readForSearch(entry.path) ?? Buffer.alloc(0));
      }
      if (mayHold(entry.filter, trigrams)) found.push(entry.path);
    }
    return found;
  }

  /** The names that `paths` declare. With `part`, a file that lacks that text is not parsed for them. */
  namesIn(call: Call, paths: string[], part?: string): Promise<FileNames[]> {
    const holdsPart = ({ path }: Entry) =>
      part === undefined || this.#sources.mentioning([path], part, { loosely: true }).length > 0;
    return this.#namesIn(call, paths, holdsPart);
  }

  /** The same for one name. Where `dotMeansUse`, a file that writes it only as `.name(` is not parsed. */
  namesNear(call: Call, paths: string[], name: string, dotMeansUse: (path: string) => boolean): Promise<FileNames[]> {
    return this.#namesIn(call, paths, (entry) => !dotMeansUse(entry.path) || !this.#onlyCalls(entry, name));
  }

  #onlyCalls(entry: Entry, name: string): boolean {
    if (entry.called?.has(name)) return true;
    const text = this.#sources.readIfText(entry.path)?.text ?? "";
    const offsets = offsetsOfWord(text, name);
    if (offsets.length === 0 || offsets.some((at) => text[at - 1] !== "." || text[at + name.length] !== "("))
      return false;
    entry.called = (entry.called ?? new Set()).add(name);
    return true;
  }

  async #namesIn(call: Call, paths: string[], isWorthParsing: (entry: Entry) => boolean): Promise<FileNames[]> {
    const pause = pacer(call);
    const entries = this.#current();
    const found: FileNames[] = [];
    for (const path of paths) {
      const entry = entries.get(path);
      if (entry && !entry.names) {
        await pause();
        if (isWorthParsing(entry)) await this.#read(call, entry, pause);
      }
      if (entry?.names) found.push(entry.names);
    }
    return found;
  }

  async #read(call: Call, entry: Entry, pause: Pause): Promise<void> {
    const { path, version } = entry;
    const outline = await this.#outline(call, path);
    const source = outline && this.#sources.read(path);
    if (!outline || !source) return;
    const { declarations, isClean, macros = [] } = outline;
    const names: FileNames = { path, listed: [], blocks: [], isClean, hasMacros: macros.length > 0 };
    names.listed = await inPacedBatches(declarations, pause, (batch) => {
      // A copy's strings are no slices of the text.
      const { listed, blocks } = structuredClone(listOf(batch, source.document));
      names.blocks.push(...blocks);
      return listed;
    });
    if (entry.version !== version) return this.#read(call, entry, pause);
    if (this.#declarations > KEPT_DECLARATIONS) {
      for (const other of this.#entries.values()) other.names = undefined;
      this.#declarations = 0;
    }
    this.#declarations += names.listed.length - (entry.names?.listed.length ?? 0);
    entry.names = names;
  }

  #current(): Map<string, Entry> {
    const listing = this.#files();
    if (listing !== this.#listing) {
      this.#entries = new Map(listing.map((path) => [path, this.#entries.get(path) ?? { path }]));
      this.#listing = listing;
    }
    return this.#entries;
  }

  #forget(entry: Entry): void {
    this.#declarations -= entry.names?.listed.length ?? 0;
    entry.names = undefined;
    entry.filter = undefined;
    entry.called = undefined;
    entry.version = (entry.version ?? 0) + 1;
  }
}

export function listOf(
  declarations: Declaration[],
  document: SourceText["document"],
): Pick<FileNames, "listed" | "blocks"> {
  const listed: Listed[] = [];
  const blocks: string[] = [];
  const visit = ({ name, kind, role, at, whole, owner = [], members }: Declaration, outer: string[]) => {
    const containers = [...outer, ...owner];
    const range = { start: document.positionAt(at.start), end: document.positionAt(Math.max(whole.end, at.end)) };
    if (role === "block") blocks.push(name);
    else listed.push({ name, kind, container: containers.join("."), range });
    for (const member of members) visit(member, [...containers, name]);
  };
  for (const declaration of declarations) visit(declaration, []);
  return { listed, blocks };
}

/** The part of a name that is written the same way everywhere: `operator` of `operator ==`. */
export function longestWord(name: string): string {
  const words: string[] = name.match(/[\p{ID_Continue}$]+/gu) ?? [name];
  return words.reduce((longest, word) => (word.length > longest.length ? word : longest));
}
