import { dirname } from "node:path";
import type { Call } from "#lsp-client/call.ts";
import { groupBy } from "#lsp-client/collections.ts";
import type { Disk } from "#lsp-client/files/disk.ts";
import { isBuildOutput } from "#lsp-client/files/paths.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import type { CodeIndex } from "../../index/code-index.ts";
import { pacer } from "../../pacing.ts";
import type { Import } from "../../syntax/facts.ts";
import { type Imported, importsIn, type Offered, offeredBy, textOf } from "./summaries.ts";

const VENDORED = /[\\/](vendor|third_party)[\\/]/;
const WORD = /[\p{ID_Continue}$]+/gu;

/** How many other files use a file, and each name in it. */
export interface Uses {
  files: number;
  names: Map<string, number>;
}

export interface Tally {
  uses: Map<string, Uses>;
  /** The files for which the time did not last. */
  unread: string[];
}

/** What one import takes, from one file or from the files of a package. */
interface Edge {
  files: string[];
  names: string[];
  /** The name under which the importer passes it on, or `*`. */
  passedAs?: string | undefined;
  statement?: Import;
}

interface Entry {
  imports?: Imported[];
  edges?: Edge[];
  offered?: Offered[];
}

/**
 * Counts how much each file and its declarations are used, by imports and by name. It serves a ranking, so unlike the
 * import graph it prefers the likeliest answer to a safe one. A file is parsed once until it changes.
 */
export class Usage {
  readonly #root: string;
  readonly #sources: Sources;
  readonly #code: CodeIndex;
  readonly #entries = new Map<string, Entry>();
  /** For each folder, the names that each of its files takes from the others without an import. */
  readonly #inFolders = new Map<string, Map<string, Edge[]>>();
  #last: { files: string[]; tally: Tally } | undefined;
  #changes = 0;

  constructor(disk: Disk, sources: Sources, code: CodeIndex) {
    this.#root = disk.root;
    this.#sources = sources;
    this.#code = code;
    disk.subscribe((changes) => {
      this.#changes++;
      this.#last = undefined;
      if (this.#entries.size === 0) return;
      if (changes.some(({ kind }) => kind === "unlisted"))
        for (const all of [this.#entries, this.#inFolders]) all.clear();
      // A file that comes or goes, or a manifest, can make any import lead elsewhere.
      if (changes.some(({ path, type }) => type !== "changed" || !code.languageOf(path)))
        for (const entry of this.#entries.values()) entry.edges = undefined;
      for (const { path } of changes) {
        this.#entries.delete(path);
        this.#inFolders.delete(dirname(path));
      }
    });
  }

  /** The uses that `files` make. It reads them in their order, for at most half of the time that the call has left. */
  async tally(call: Call, files: string[]): Promise<Tally> {
    if (this.#last?.files === files) return this.#last.tally;
    const [pause, changes, reserveMs] = [pacer(call), this.#changes, call.remainingMs / 2];
    const tally: Tally = { uses: new Map(), unread: [] };
    const homes = new Map<string, string | undefined>();
    let folders: Map<string, string[]> | undefined;
    for (const path of files) {
      await pause();
      // A build repeats the uses of its sources, and vendored code uses only its own.
      if (isBuildOutput(this.#root, path) || VENDORED.test(path.slice(this.#root.length))) continue;
      if (!this.#entries.get(path)?.imports && call.remainingMs < reserveMs) {
        tally.unread.push(path);
        continue;
      }
      const edges = this.#edgesOf(path);
      if (this.#sharesNames(path)) folders ??= groupBy(this.#code.files(), dirname);
      const implicit = this.#sharesNames(path) ? this.#inFolder(dirname(path), folders).get(path) : undefined;
      this.#count(path, [...edges, ...(implicit ?? [])], tally.uses, homes);
    }
    if (changes === this.#changes && tally.unread.length === 0) this.#last = { files, tally };
    return tally;
  }

  offeredBy(path: string): Offered[] {
    const entry = this.#entryOf(path);
    if (!entry.offered) {
      const outline = textOf(this.#sources, path) === undefined ? undefined : this.#code.outline(path);
      const source = outline && this.#sources.read(path);
      entry.offered = source ? offeredBy({ path, source, ...outline }) : [];
    }
    return entry.offered;
  }

  /** A file's imports that pass on names of the workspace's other files. */
  reexportsOf(path: string): Import[] {
    return this.#edgesOf(path).flatMap(({ passedAs, statement }) => (passedAs && statement ? statement : []));
  }

  #count(user: string, edges: Edge[], uses: Map<string, Uses>, homes: Map<string, string | undefined>): void {
    const used = new Map<string, Set<string>>();
    const namesIn = (path: string) => used.get(path) ?? (used.set(path, new Set()).get(path) as Set<string>);
    for (const { files, names } of edges) {
      if (files.length === 1) namesIn(files[0] as string);
      for (const name of names) {
        const key = `${name}\0${files[0]}`;
        if (!homes.has(key)) homes.set(key, this.#homeOf(files, name, new Set()));
        const [home, own] = homes.get(key)?.split("\0") ?? [];
        if (home && own) namesIn(home).add(own);
      }
    }
    used.delete(user);
    for (const [path, names] of used) {
      const counts = uses.get(path) ?? { files: 0, names: new Map<string, number>() };
      uses.set(path, counts);
      counts.files++;
      for (const name of names) counts.names.set(name, (counts.names.get(name) ?? 0) + 1);
    }
  }

  /** The file that declares a module's name, and its name there, with a NUL between. An outline is read only to choose. */
  #homeOf(files: string[], name: string, seen: Set<string>, isLikely = files.length === 1): string | undefined {
    for (const path of files) {
      if (seen.has(path) || !this.#code.languageOf(path)) continue;
      seen.add(path);
      const edges = this.#edgesOf(path);
      const named = edges.find(({ passedAs }) => passedAs === name);
      const passed = named?.names[0] && this.#homeOf(named.files, named.names[0], seen);
      if (passed) return passed;
      const wildcards = edges.filter(({ passedAs }) => passedAs === "*");
      const isOnly = isLikely && wildcards.length === 0;
      if (isOnly || this.#mayOffer(path, name)) return `${path}\0${name}`;
      const inner = this.#homeOf(
        wildcards.flatMap((edge) => edge.files),
        name,
        seen,
        false,
      );
      if (inner) return inner;
    }
    return undefined;
  }

  #mayOffer(path: string, name: string): boolean {
    if (!this.#entries.get(path)?.offered && !textOf(this.#sources, path)?.includes(name)) return false;
    return this.offeredBy(path).some(({ names }) => names.includes(name));
  }

  #edgesOf(path: string): Edge[] {
    const entry = this.#entryOf(path);
    if (!entry.imports) {
      const text = this.#code.tracesImports(path) ? textOf(this.#sources, path) : undefined;
      entry.imports = text === undefined ? [] : importsIn(this.#code, path, text);
    }
    entry.edges ??= entry.imports.flatMap((imported) =>
      this.#resolve(path, imported).map((edge) => ({ ...edge, statement: imported.statement })),
    );
    return entry.edges;
  }

  #resolve(path: string, { statement, qualified }: Imported): Edge[] {
    const files = this.#code.resolve(path, statement);
    if (!Array.isArray(files) || files.length === 0) return [];
    const membersOf = (name: string) => qualified.find(([qualifier]) => qualifier === name)?.[1] ?? [];
    const { names, isReexport } = statement;
    if (names.length === 0) {
      const own = this.#code.languageOf(path)?.sharesNamesInFolder ? statement.specifier.split(".").at(-1) : "default";
      return [{ files, names: [...(own ? [own] : []), ...qualified.flatMap(([, members]) => members)] }];
    }
    return names.map(({ name, alias }): Edge => {
      const bound = alias?.name ?? name;
      const passedAs = isReexport ? bound : undefined;
      if (name === "*") return { files, names: membersOf(bound), passedAs };
      // After the module's own file come those of the submodules among the names.
      const inner = files.length > 1 && files.findLast((file) => this.#code.modulePath(file)?.at(-1) === name);
      return inner
        ? { files: [inner], names: membersOf(bound) }
        : { files: files.slice(0, 1), names: [name], passedAs };
    });
  }

  #sharesNames(path: string): boolean {
    return !this.#code.tracesImports(path) || !!this.#code.languageOf(path)?.sharesNamesInFolder;
  }

  #inFolder(folder: string, folders: Map<string, string[]> | undefined): Map<string, Edge[]> {
    const known = this.#inFolders.get(folder);
    if (known) return known;
    const files = (folders?.get(folder) ?? []).filter((path) => this.#sharesNames(path));
    const declared = groupBy(
      files.flatMap((path) => this.offeredBy(path).map(({ name }) => ({ files: [path], names: [name] }))),
      ({ names }) => names[0],
    );
    const edgesOf = (path: string) =>
      [...new Set(textOf(this.#sources, path)?.match(WORD))].flatMap((word) => {
        const homes = declared.get(word) ?? [];
        // A name that several files declare, such as `main`, ties none of them to another.
        return homes.length === 1 ? homes : [];
      });
    const edges = new Map(files.map((path) => [path, edgesOf(path)]));
    this.#inFolders.set(folder, edges);
    return edges;
  }

  #entryOf(path: string): Entry {
    const entry = this.#entries.get(path) ?? {};
    this.#entries.set(path, entry);
    return entry;
  }
}
