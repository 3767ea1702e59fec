import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { Import } from "#analysis/syntax/facts.ts";
import { CachedByKey } from "#lsp-client/cached.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import { type Problem, pointAt } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";

/** The type checker takes a package's files in the order of their names, tests last. */
function inCheckingOrder(files: string[]): string[] {
  const isTest = (file: string) => file.endsWith("_test.go");
  return [...files.filter((file) => !isTest(file)).sort(), ...files.filter(isTest).sort()];
}

/** A search for candidates, which can spare the parser: all that is quoted before the first function after the imports. */
function quotedAtTop(text: string): string[] {
  const end = text.indexOf("\nfunc ", text.lastIndexOf("import"));
  const pieces = (end < 0 ? text : text.slice(0, end)).split(/["`]/);
  return pieces.filter((_, index) => index % 2 === 1);
}

/** gopls reports a broken import on the first file of a package that has it, and the others come back clean. It serves one check. */
export class BrokenImports {
  readonly #client: Client;
  readonly #code: CodeIndex;
  readonly #reported: (path: string) => Promise<Problem[]>;
  readonly #isSound: (specifier: string) => boolean;
  readonly #imports = new CachedByKey<Import[]>();

  constructor(
    client: Client,
    code: CodeIndex,
    reported: (path: string) => Promise<Problem[]>,
    isSound: (specifier: string) => boolean,
  ) {
    this.#isSound = isSound;
    this.#client = client;
    this.#code = code;
    this.#reported = reported;
  }

  /** The file's own share of those problems. `siblings` are the files of its package. */
  async inheritedBy(path: string, siblings: string[]): Promise<Problem[]> {
    const ordered = inCheckingOrder([...new Set([...siblings, path])]);
    const earlier = ordered.slice(0, ordered.indexOf(path));
    if (earlier.length === 0 || quotedAtTop(this.#textOf(path)).every(this.#isSound)) return [];
    const doubtful = this.#importsOf(path).filter(({ specifier }) => !this.#isSound(specifier));
    const inherited = doubtful.map(async ({ specifier, at }) => {
      const problem = (await this.#firstReport(earlier, specifier)).find(
        ({ code, message }) => code === "BrokenImport" && message.includes(`import ${specifier} `),
      );
      const quote = problem && documentOf(this.#textOf(path)).positionAt(at.start - 1);
      return quote ? { ...problem, path, range: pointAt(quote.line + 1, quote.character + 1) } : [];
    });
    return (await Promise.all(inherited)).flat();
  }

  /** The problems of the first of these files that has the import and is part of the build. */
  async #firstReport(files: string[], specifier: string): Promise<Problem[]> {
    for (const file of files) {
      const mayImport = this.#textOf(file).includes(specifier);
      if (!mayImport || !this.#importsOf(file).some((each) => each.specifier === specifier)) continue;
      try {
        return await this.#reported(file);
      } catch (error) {
        if (!isFailure(error, "server")) throw error;
      }
    }
    return [];
  }

  #importsOf(path: string): Import[] {
    return this.#imports.get(path, undefined, () => this.#code.links(path, this.#textOf(path))?.imports ?? []);
  }

  #textOf(path: string): string {
    return this.#client.documents.text(path) ?? this.#client.service.sources.read(path)?.text ?? "";
  }
}
