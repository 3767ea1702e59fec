import { copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import glob from "fast-glob";
import { parseAllDocuments } from "yaml";
import { Cached } from "#lsp-client/cached.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { ancestors, canonical, isInside } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Server } from "#lsp-client/servers/server.ts";

export const DATABASE = "compile_commands.json";
export const HEADER = /\.(h|hh|hpp|hxx|cuh|inc|inl|ipp|tpp|tcc|txx|def)$/;
const BUILD_FOLDERS = ["{build,out,builddir,_build,cmake-build-*,build-*,build_*}", "{build,out,out/build}/*"];
export const BUILD_FILES = ["CMakeLists.txt", "meson.build", "Makefile", "Makefile.am", "BUILD", "BUILD.bazel"];

interface Entry {
  directory: string;
  file: string;
  command?: string;
  arguments?: string[];
}

/** Where a folder's .clangd says that the database is, whether or not it is there yet. */
export function databaseNamedIn(folder: string): string | undefined {
  const named = parseAllDocuments(readSource(join(folder, ".clangd"))?.text ?? "")
    .filter((fragment) => !fragment.has("If"))
    .map((fragment) => fragment.getIn(["CompileFlags", "CompilationDatabase"]))
    .findLast((value) => typeof value === "string");
  return named && !["Ancestors", "None"].includes(named) ? resolve(folder, named, DATABASE) : undefined;
}

export function databaseIn(folder: string): string | undefined {
  const named = databaseNamedIn(folder);
  if (named && existsSync(named)) return named;
  const found = glob.sync([DATABASE, ...BUILD_FOLDERS.map((build) => `${build}/${DATABASE}`)], {
    cwd: folder,
    suppressErrors: true,
  });
  const [nearest] = found.sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  return nearest && join(folder, nearest);
}

function includeFoldersOf({ directory, command = "", arguments: given }: Entry): string[] {
  const words =
    given ?? (command.match(/(?:\\.|"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/["']|\\(?= )/g, ""));
  return words.flatMap((word, index) => {
    const [, flag, joined] = /^(-I|-iquote|-isystem)(.*)/.exec(word) ?? [];
    return flag ? [resolve(directory, joined || words[index + 1] || ".")] : [];
  });
}

interface Content {
  files: string[];
  includeFolders: Set<string>;
}

/** Undefined if it is not valid. */
function readDatabase(path: string): Content | undefined {
  try {
    const entries: Entry[] = JSON.parse(new TextDecoder().decode(readForSearch(path, Infinity)) || "[]");
    return {
      files: entries.map(({ directory, file }) => canonical(resolve(directory, file))),
      includeFolders: new Set([...new Set(entries.flatMap(includeFoldersOf))].map(canonical)),
    };
  } catch {
    return undefined;
  }
}

/** A project's compilation database, which may be absent. A change to it restarts the server. */
export class Database {
  readonly #server: Server;
  readonly #path: string;
  readonly #content = new Cached<Content | undefined>();
  readonly #compiled = new Cached<Set<string>>();

  constructor(server: Server) {
    this.#server = server;
    this.#path = server.launch.toolchain?.database ?? "";
  }

  /** The files that it compiles and that still exist. */
  get compiledFiles(): Set<string> {
    return this.#compiled.get(this.#server.layoutChangedAt, () => {
      const files = this.#read()?.files;
      if (files) return new Set(files.filter((path) => this.#server.disk.isIndexed(path)));
      throw new SextantError("server", `${this.#path} is not a valid compilation database. Generate it again.`);
    });
  }

  /** Generated headers lie in a large ignored folder that no #include names. */
  watchIncludeFolders(): void {
    const { disk } = this.#server;
    for (const folder of this.#read()?.includeFolders ?? []) {
      const isSystem = !isInside(disk.root, folder) && /^\/(usr|opt|nix|Library|Applications)\//.test(folder);
      if (!existsSync(folder)) disk.poll(folder);
      else disk.adopt(folder, { always: !isSystem });
    }
  }

  isIncludeFolder(path: string): boolean {
    return !!this.#read()?.includeFolders.has(path);
  }

  /** Sources that it lacks and may only be too old to list: they, or a build file that names them, are newer. */
  newerSources(paths: string[]): string[] {
    const server = this.#server;
    const compiled = this.compiledFiles;
    const generatedAt = statIfExists(this.#path)?.ctimeMs ?? Infinity;
    const isNewer = (path: string) => (statIfExists(path)?.ctimeMs ?? 0) > generatedAt;
    const isNewlyNamed = (path: string) =>
      [...ancestors(dirname(path), server.root)]
        .flatMap((folder) => BUILD_FILES.map((name) => join(folder, name)))
        .some((file) => isNewer(file) && server.sources.read(file)?.text.includes(basename(path)));
    return paths.filter(
      (path) =>
        !compiled.has(path) &&
        !HEADER.test(path) &&
        !server.disk.isIgnored(path) &&
        (isNewer(path) || isNewlyNamed(path)),
    );
  }

  #read(): Content | undefined {
    return this.#content.once(() => readDatabase(this.#path));
  }
}

/** Brings clangd's copy up to date before it starts. Another process may be reading it. */
export function copyDatabase({ launch }: Server): void {
  const { database, copy } = launch.toolchain ?? {};
  if (!database || !copy || !existsSync(database)) return;
  mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
  copyFileSync(database, `${copy}.${process.pid}`);
  renameSync(`${copy}.${process.pid}`, copy);
}
