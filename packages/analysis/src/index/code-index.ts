import { handlesFile } from "#lsp-client/config/file-types.ts";
import type { Disk } from "#lsp-client/files/disk.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import type { Links, Outline, Syntax, TextKind } from "../syntax/facts.ts";
import { Grammars } from "../syntax/grammars.ts";
import type { SourceLanguage } from "../syntax/source-language.ts";
import { ImportGraphs } from "./import-graph.ts";
import { hasImportSyntax } from "./import-syntax.ts";

/** Sextant's own reading of a workspace's code. A file is parsed when a question needs it. */
export class CodeIndex {
  readonly grammars = new Grammars();
  readonly imports: ImportGraphs;
  readonly #sources: Sources;
  readonly #readers: { language: SourceLanguage; syntax: Syntax }[];

  constructor(disk: Disk, sources: Sources, languages: SourceLanguage[]) {
    this.#sources = sources;
    this.#readers = languages.map((language) => ({ language, syntax: language.syntax(this.grammars) }));
    this.imports = new ImportGraphs(disk);
  }

  /** Whether the import graph knows what files of this type depend on. */
  tracesImports(path: string): boolean {
    return hasImportSyntax(path);
  }

  /** Of the disk's text, or of unsaved `text`. Undefined for a missing file, or a language without a parser. */
  links(path: string, text = this.#sources.read(path)?.text): Links | undefined {
    return text === undefined ? undefined : this.#syntaxOf(path)?.links(text, path);
  }

  /** Of the disk's text, or of unsaved `text`. Undefined for a missing file, or a language without a parser. */
  outline(path: string, text = this.#sources.read(path)?.text): Outline | undefined {
    return text === undefined ? undefined : this.#syntaxOf(path)?.outline(text, path);
  }

  /** Undefined where the file has no outline. */
  classify(path: string, offset: number, text?: string): TextKind | undefined {
    const regions = this.outline(path, text)?.regions;
    return regions && (regions.find(({ start, end }) => start <= offset && offset < end)?.kind ?? "code");
  }

  #syntaxOf(path: string): Syntax | undefined {
    return this.#readers.find(({ language }) => handlesFile(language, path))?.syntax;
  }
}
