import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import glob from "fast-glob";
import { parseAllDocuments } from "yaml";
import { SextantError } from "#lsp-client/errors.ts";
import { ancestors, canonical, isInside } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { look } from "#lsp-client/files/stamps.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Server } from "#lsp-client/servers/server.ts";

export const DATABASE = "compile_commands.json";
export const HEADER = /\.(h|hh|hpp|hxx|cuh|inc|inl|ipp|tpp|tcc|txx|def)$/;
const BUILD_FOLDERS = ["{build,out,builddir,_build,cmake-build-*,build-*,build_*}", "{build,out,out/build}/*"];
const BUILD_FILES = ["CMakeLists.txt", "meson.build", "Makefile", "Makefile.am", "BUILD", "BUILD.bazel"];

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

/** Undefined if it is not valid. A change to it restarts the server. */
function readDatabase(server: Server): { files: string[]; includeFolders: Set<string> } | undefined {
  return server.memo("database", 0, () => {
    try {
      const bytes = readForSearch(server.launch.toolchain?.database ?? "", Infinity);
      const entries: Entry[] = JSON.parse(new TextDecoder().decode(bytes) || "[]");
      return {
        files: entries.map(({ directory, file }) => canonical(resolve(directory, file))),
        includeFolders: new Set([...new Set(entries.flatMap(includeFoldersOf))].map(canonical)),
      };
    } catch {
      return undefined;
    }
  });
}

/** The files that the database compiles and that still exist. */
export function compiledFiles(server: Server): Set<string> {
  return server.memo("compiled", server.layoutChangedAt, () => {
    const files = readDatabase(server)?.files;
    if (files) return new Set(files.filter((path) => server.disk.isIndexed(path)));
    const database = server.launch.toolchain?.database;
    throw new SextantError("server", `${database} is not a valid compilation database. Generate it again.`);
  });
}

/** Generated headers lie in a large ignored folder that no #include names. */
export function watchIncludeFolders(server: Server): void {
  for (const folder of readDatabase(server)?.includeFolders ?? []) {
    const isSystem = !isInside(server.disk.root, folder) && /^\/(usr|opt|nix|Library|Applications)\//.test(folder);
    if (!existsSync(folder)) server.disk.poll(folder);
    else server.disk.adopt(folder, { always: !isSystem });
  }
}

export function isIncludeFolder(server: Server, path: string): boolean {
  return !!readDatabase(server)?.includeFolders.has(path);
}

/** Sources that the database lacks and may only be too old to list: they, or a build file that names them, are newer. */
export function newerThanDatabase(server: Server, paths: string[]): string[] {
  const compiled = compiledFiles(server);
  const generatedAt = look(server.launch.toolchain?.database ?? "")?.ctimeMs ?? Infinity;
  const isNewer = (path: string) => (look(path)?.ctimeMs ?? 0) > generatedAt;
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
