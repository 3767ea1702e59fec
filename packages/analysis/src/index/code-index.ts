import type { Call } from "#lsp-client/call.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { handlesFile } from "#lsp-client/config/file-types.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { Disk } from "#lsp-client/files/disk.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Import, Links, Outline, Syntax, TextKind } from "../syntax/facts.ts";
import { Grammars } from "../syntax/grammars.ts";
import { regionAt } from "../syntax/lookup.ts";
import type { Modules, Resolution } from "../syntax/modules.ts";
import type { SourceLanguage } from "../syntax/source-language.ts";
import { Stretches } from "../syntax/stretches.ts";
import type { Surface, SurfacePart, SurfaceReader } from "../syntax/surface.ts";
import { FactsCache } from "./facts-cache.ts";
import { type DraftTexts, Family } from "./family.ts";
import { ImportGraphs } from "./import-graphs.ts";
import { PARSED_BYTES } from "./link-table.ts";
import { NameIndex } from "./name-index.ts";
import { parseInThread } from "./parser-thread.ts";

const CACHED_LINKS_CHARACTERS = 8_000_000;
const CACHED_DERIVED_CHARACTERS = 2_000_000;
const CACHED_OUTLINE_CHARACTERS = 8_000_000;
/** From this size on, a parse takes longer than the start of a thread. */
export const LARGE_BYTES = 512 * 1024;

export function isLarge(path: string, mostBytes = Number.POSITIVE_INFINITY): boolean {
  const size = statIfExists(path)?.size ?? 0;
  return size >= LARGE_BYTES && size <= mostBytes;
}

/** Reads further facts from a text. They are plain data that depend on the text and the file's type alone. */
export type FactsReader<Facts> = (text: string, path: string, grammars: Grammars) => Facts;

interface Reader {
  language: SourceLanguage;
  syntax: Syntax;
  surface: SurfaceReader | undefined;
}

/** Sextant's own reading of a workspace's code. A file is parsed when a question needs it. */
export class CodeIndex {
  readonly grammars = new Grammars();
  readonly stretches = new Stretches();
  readonly imports: ImportGraphs;
  readonly names: NameIndex;
  readonly #grammarFileTypes: string[];
  #hasGrammars = false;
  readonly #disk: Disk;
  readonly #sources: Sources;
  readonly #readers: Reader[];
  readonly #families: Family[];
  readonly #links = new FactsCache<Links>(CACHED_LINKS_CHARACTERS);
  readonly #outlines = new FactsCache<Outline>(CACHED_OUTLINE_CHARACTERS);
  readonly #surfaces = new FactsCache<Surface | undefined>(CACHED_OUTLINE_CHARACTERS);
  readonly #derived = new Map<FactsReader<unknown>, FactsCache<unknown>>();
  readonly #parser: URL | undefined;
  /** One thread at a time bounds the memory. */
  #inThread: Promise<void> = Promise.resolve();

  constructor(disk: Disk, sources: Sources, languages: SourceLanguage[], parser?: URL) {
    this.#parser = parser;
    this.#disk = disk;
    this.#sources = sources;
    this.#readers = languages.map((language) => ({
      language,
      syntax: language.syntax(this.grammars),
      surface: language.surface?.(this.grammars),
    }));
    this.#grammarFileTypes = languages.flatMap(({ hasOwnParser, fileTypes, modules }) =>
      hasOwnParser ? [] : [...fileTypes, ...(modules?.otherFileTypes ?? [])],
    );
    this.#families = [...groupBy(languages, ({ modules }) => modules)].flatMap(([system, members]) =>
      system
        ? new Family(disk, system, members, {
            text: (path) => this.#read(path),
            links: (path, text) => this.links(path, text),
            outline: (path, text) => this.outline(path, text),
          })
        : [],
    );
    this.names = new NameIndex(
      disk,
      sources,
      () => this.files(),
      async (call, path) => {
        await this.parseLarge(call, [path]);
        return this.outline(path);
      },
    );
    // The graph keeps its own summary of each file, and must not flush the cache.
    this.imports = new ImportGraphs(disk, this.#families, (path, text) =>
      this.#links.hasRoomFor(text) || this.#links.has(path, text)
        ? this.links(path, text)
        : this.#factsOf(path, text, (syntax) => syntax.links(text, path)),
    );
  }

  /** Readies the parsers for the workspace's files, and for these others. Reading a file needs no waiting after that. */
  async prepare(others: string[] = []): Promise<void> {
    if (this.#hasGrammars) return;
    const own = this.#disk.files({ key: "grammars", accepts: (name) => !this.isPreparedFor([name]), ignored: true });
    if (own.length === 0 && this.isPreparedFor(others)) return;
    await this.grammars.ready();
    this.#hasGrammars = true;
  }

  /** Has the large ones among some files parsed in a thread, so that asking for their facts holds up no other call. */
  async parseLarge(call: Call, paths: string[], mostBytes?: number): Promise<void> {
    for (const path of this.#parser ? paths : []) {
      if (!isLarge(path, mostBytes)) continue;
      const parse = () => this.#parseAside(path);
      // A failure is for the call that waited for that parse, and not for the next one.
      this.#inThread = this.#inThread.then(parse, parse);
      await call.wait(this.#inThread, `${path} to be parsed`);
    }
  }

  isPreparedFor(paths: string[]): boolean {
    return this.#hasGrammars || !paths.some((path) => handlesFile({ fileTypes: this.#grammarFileTypes }, path));
  }

  /** Whether the import graph knows what files of this type depend on. */
  tracesImports(path: string): boolean {
    return this.#familyOf(path) !== undefined;
  }

  get languages(): SourceLanguage[] {
    return this.#readers.map(({ language }) => language);
  }

  languageOf(path: string): SourceLanguage | undefined {
    return this.#readerOf(path)?.language;
  }

  syntaxOf(path: string): Syntax | undefined {
    return this.#readerOf(path)?.syntax;
  }

  /** The workspace's own files that have a parser, sorted. The same array comes back until one comes or goes. */
  files(): string[] {
    return this.#disk.files({ key: "parsed", accepts: (name) => this.#readerOf(name) !== undefined });
  }

  /** Of the disk's text, or of unsaved `text`. Undefined for a file that cannot be read, or has no parser. */
  links(path: string, text?: string): Links | undefined {
    return this.#factsOf(path, text, (syntax, source) =>
      this.#links.get(path, source, () => syntax.links(source, path)),
    );
  }

  /** Of the disk's text, or of unsaved `text`. Undefined for a file that cannot be read, or has no parser. */
  outline(path: string, text?: string): Outline | undefined {
    return this.#factsOf(path, text, (syntax, source) => this.#outlineOf(syntax, path, source));
  }

  /** Undefined for a text that is huge or does not parse cleanly, or whose language has no surfaces. */
  surface(path: string, text: string): Surface | undefined {
    const read = text.length <= PARSED_BYTES ? this.#readerOf(path)?.surface : undefined;
    if (!read) return undefined;
    return this.#factsOf(path, text, (syntax) =>
      this.#surfaces.get(path, text, () => read(text, path, () => this.#outlineOf(syntax, path, text))),
    );
  }

  /** Of both texts, the parts of the surface around an edit, where the language can tell them. */
  editedSurface(path: string, before: string, after: string): [SurfacePart[], SurfacePart[]] | undefined {
    if (Math.max(before.length, after.length) > PARSED_BYTES) return undefined;
    return this.#factsOf(path, after, () => this.languageOf(path)?.editedSurface?.(this.grammars, path, before, after));
  }

  passesOnImports(path: string): boolean {
    return !!this.#familyOf(path)?.system.passesOnImports;
  }

  /** What a language's own `read` makes of a file, kept by content as an outline is. */
  derived<Facts>(path: string, read: FactsReader<Facts>): Facts | undefined {
    const cache = this.#derived.get(read) ?? new FactsCache(CACHED_DERIVED_CHARACTERS);
    this.#derived.set(read, cache);
    return this.#factsOf(
      path,
      undefined,
      (_, text) => cache.get(path, text, () => read(text, path, this.grammars)) as Facts,
    );
  }

  /** Undefined where the file has no outline. */
  classify(path: string, offset: number, text?: string): TextKind | undefined {
    const regions = this.outline(path, text)?.regions;
    return regions && (regionAt(regions, offset)?.kind ?? "code");
  }

  /** Where the type and the value of a local or a parameter end. This parses the file again. */
  endOfBinding(path: string, offset: number): number | undefined {
    return this.#factsOf(path, undefined, (syntax, source) => syntax.endOfBinding(source, path, offset));
  }

  /** Where one of a file's imports leads, as the disk is now. */
  resolve(path: string, imported: Import): Resolution {
    return this.#familyOf(path)?.modules.resolve(imported, path) ?? "unknown";
  }

  /** `resolve` as it would answer with the draft on the disk. */
  resolveIn(draft: DraftTexts): (path: string, imported: Import) => Resolution {
    const opened = new Map<Family, Modules>();
    return (path, imported) => {
      const family = this.#familyOf(path);
      if (!family) return "unknown";
      const modules = opened.get(family) ?? family.modulesIn(draft);
      opened.set(family, modules);
      return modules.resolve(imported, path);
    };
  }

  /** The workspace's files that a file's imports lead to. Only `imports.dependents` is sure to miss nothing. */
  importedFiles(path: string, text?: string): string[] {
    const resolutions = this.links(path, text)?.imports.map((imported) => this.resolve(path, imported)) ?? [];
    return [...new Set(resolutions.flatMap((files) => (Array.isArray(files) ? files : [])))];
  }

  /** The parts of the name by which a file is known in its language. The last is the module's own name. */
  modulePath(path: string): string[] | undefined {
    return this.#familyOf(path)?.modules.modulePath(path);
  }

  pathInPackage(path: string): string[] | undefined {
    return this.#familyOf(path)?.modules.pathInPackage?.(path);
  }

  async #parseAside(path: string): Promise<void> {
    const [language, text] = [this.languageOf(path)?.name, this.#sources.readIfText(path)?.text];
    if (!this.#parser || !language || text === undefined || this.#outlines.has(path, text)) return;
    const parsed = await parseInThread(this.#parser, { language, path, text });
    if (!parsed) return;
    this.#outlines.get(path, text, () => parsed.outline);
    this.#links.get(path, text, () => parsed.links);
  }

  #outlineOf(syntax: Syntax, path: string, text: string): Outline {
    return this.#outlines.get(path, text, () => syntax.outline(text, path));
  }

  #factsOf<Facts>(
    path: string,
    text: string | undefined,
    parse: (syntax: Syntax, source: string) => Facts,
  ): Facts | undefined {
    const syntax = this.#readerOf(path)?.syntax;
    const source = syntax && (text ?? this.#read(path));
    if (!syntax || source === undefined) return undefined;
    try {
      return parse(syntax, source);
    } catch (error) {
      // Generated code can be nested deeper than the stack.
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  #read(path: string): string | undefined {
    try {
      return this.#sources.read(path)?.text;
    } catch (error) {
      if (isFailure(error, "limit", "input")) return undefined;
      throw error;
    }
  }

  #familyOf(path: string): Family | undefined {
    return this.#families.find((family) => family.has(path));
  }

  #readerOf(path: string): Reader | undefined {
    const isOtherType = ({ modules }: SourceLanguage) =>
      handlesFile({ fileTypes: modules?.otherFileTypes ?? [] }, path);
    return (
      this.#readers.find(({ language }) => handlesFile(language, path)) ??
      this.#readers.find(({ language }) => isOtherType(language))
    );
  }
}
