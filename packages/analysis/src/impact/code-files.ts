import type { Disk } from "#lsp-client/files/disk.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import { SourceText } from "#lsp-client/files/text.ts";
import type { CodeIndex } from "../index/code-index.ts";
import type { Pause } from "../pacing.ts";
import type { Import } from "../syntax/facts.ts";
import type { Resolution } from "../syntax/modules.ts";
import { CodeFile } from "./code-file.ts";

const KEPT_CHARACTERS = 24_000_000;
/** A larger file is generated, and is followed by its imports alone. */
const FILE_CHARACTERS = 2_000_000;

function indexed(file: CodeFile | undefined): CodeFile | undefined {
  for (const _ of file?.indexing() ?? []);
  return file;
}

/** The files that deep searches have read, by the words in them. Each is parsed when first needed, and again when it changes. */
export class CodeFiles {
  /** Where imports lead, until anything on the disk changes. */
  readonly resolutions = new Map<Import, Resolution>();
  readonly #disk: Disk;
  readonly #code: CodeIndex;
  readonly #sources: Sources;
  readonly #files = new Map<string, CodeFile | undefined>();
  readonly #byWord = new Map<string, CodeFile[]>();
  #listing: string[] = [];
  #unread = new Set<string>();
  #characters = 0;

  constructor(disk: Disk, sources: Sources, code: CodeIndex) {
    this.#disk = disk;
    this.#code = code;
    this.#sources = sources;
    disk.subscribe((changes) => {
      this.resolutions.clear();
      if (this.#files.size === 0) return;
      if (changes.some(({ kind }) => kind === "unlisted")) this.#clear();
      for (const { path } of changes) this.#forget(path);
    });
  }

  /** Call it before a search, which relies on meeting the same objects again. */
  trim(): void {
    if (this.#characters > KEPT_CHARACTERS) this.#clear();
  }

  /** Undefined for a file that has no parser or cannot be read. */
  get(path: string): CodeFile | undefined {
    return this.#files.has(path) ? this.#files.get(path) : this.#keep(path, indexed(this.#open(path)));
  }

  /** Like `get`, with pauses. Undefined also where the disk changed meanwhile, which leaves the file to `get`. */
  async getLarge(path: string, pause: Pause): Promise<CodeFile | undefined> {
    if (this.#files.has(path)) return this.#files.get(path);
    const [file, version] = [this.#open(path), this.#disk.version];
    for (const _ of file?.indexing() ?? []) await pause();
    if (this.#files.has(path) || version !== this.#disk.version) return this.#files.get(path);
    return this.#keep(path, file);
  }

  /** A file as it would be with another text. It is not kept. */
  withText(path: string, text: string): CodeFile | undefined {
    return indexed(this.#open(path, new SourceText(Buffer.from(text))));
  }

  /** The workspace's own files whose code holds a word, sorted. Only those that `accepts` takes are parsed for it. */
  holding(word: string, accepts: (path: string) => boolean): CodeFile[] {
    const listing = this.#code.files();
    if (listing !== this.#listing) {
      this.#listing = listing;
      this.#unread = new Set(listing.filter((path) => !this.#files.has(path)));
    }
    const unread = this.#unread.size > 0 ? this.#sources.mentioning(this.#unread, word) : [];
    for (const path of unread) if (accepts(path)) this.get(path);
    return (this.#byWord.get(word) ?? [])
      .filter(({ path }) => accepts(path))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  #keep(path: string, file: CodeFile | undefined): CodeFile | undefined {
    this.#files.set(path, file);
    this.#unread.delete(path);
    this.#characters += file?.source.text.length ?? 0;
    for (const word of file?.words ?? []) {
      const holders = this.#byWord.get(word);
      if (holders) holders.push(file as CodeFile);
      else this.#byWord.set(word, [file as CodeFile]);
    }
    return file;
  }

  /** It has yet to be indexed. */
  #open(path: string, source = this.#code.languageOf(path) && this.#sources.readIfText(path)): CodeFile | undefined {
    if (!source) return undefined;
    const outline = source.text.length <= FILE_CHARACTERS && this.#code.outline(path, source.text);
    return outline ? new CodeFile(this.#code, path, source, outline) : undefined;
  }

  #forget(path: string): void {
    if (!this.#files.has(path)) return;
    const file = this.#files.get(path);
    this.#files.delete(path);
    this.#listing = [];
    this.#characters -= file?.source.text.length ?? 0;
    for (const word of file?.words ?? []) {
      const others = this.#byWord.get(word)?.filter((holder) => holder !== file) ?? [];
      if (others.length > 0) this.#byWord.set(word, others);
      else this.#byWord.delete(word);
    }
  }

  #clear(): void {
    this.resolutions.clear();
    this.#files.clear();
    this.#byWord.clear();
    this.#listing = [];
    this.#characters = 0;
  }
}
