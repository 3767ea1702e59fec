import { basename, dirname, join, relative, sep } from "node:path";
import picomatch from "picomatch";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { Cached } from "#lsp-client/cached.ts";
import { ancestors, canonical, isInside } from "#lsp-client/files/paths.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import type { Effect } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { localFolder, readDirectives } from "./manifest.ts";

const CGO_SOURCE = /\.([chm]|cc|hh|[ch]pp|[ch]xx)$/;

/** The arguments of a directive, which may be quoted. */
function wordsIn(text: string): string[] {
  return (text.match(/"[^"]*"|`[^`]*`|[^\s()]+/g) ?? []).map((word) => word.replace(/["`]/g, ""));
}

/** Modules that `replace` or `use` takes from a folder, which may lie outside the workspace or be ignored. */
export function watchLocalModules({ root, disk }: Server): void {
  const foldersIn = (manifest: string) =>
    readDirectives(manifest)
      .flat()
      .flatMap((word) => localFolder(word, dirname(manifest)) ?? [])
      .map((folder) => canonical(folder));
  const used = foldersIn(join(root, "go.work"));
  for (const folder of [...used, ...[root, ...used].flatMap((module) => foldersIn(join(module, "go.mod")))]) {
    disk.adopt(folder, { always: true });
    // The module may not be there yet.
    if (!disk.isIndexed(join(folder, "go.mod"))) disk.poll(join(folder, "go.mod"));
  }
}

interface Embedding {
  folder: string;
  matches(path: string): boolean;
}

/** What follows `prefix` in each comment that starts with it. */
function directivesIn({ sources }: Service, code: CodeIndex, path: string, prefix: string): string[] {
  const text = sources.read(path)?.text;
  if (!text?.includes(prefix)) return [];
  return (code.outline(path)?.regions ?? [])
    .filter(({ kind, start }) => kind === "comment" && text.startsWith(prefix, start))
    .map(({ start, end }) => text.slice(start + prefix.length, end));
}

/** The `//go:embed` patterns by the folder that they start from. */
function embeddingsIn(server: Server, code: CodeIndex): Embedding[] {
  return server.sources.mentioning(server.files, "go:embed").map((file) => {
    const lines = directivesIn(server, code, file, "//go:embed");
    const patterns = lines.flatMap(wordsIn).flatMap((pattern) => pattern.replace(/^all:/, "") || []);
    return { folder: dirname(file), matches: picomatch(patterns, { dot: true, nobrace: true, noextglob: true }) };
  });
}

function importsC({ sources }: Service, code: CodeIndex, path: string): boolean {
  if (!sources.read(path)?.text.includes('"C"')) return false;
  return code.links(path)?.imports.some(({ specifier }) => specifier === "C") ?? false;
}

function usesCgo(server: Server, code: CodeIndex): boolean {
  return server.sources.mentioning(server.files, '"C"').some((file) => importsC(server, code, file));
}

/** gopls looks at embedded files, assembly and C only when it loads a package, so their changes restart it. */
export function effectOfLoadedFiles(server: Server, code: CodeIndex): (change: FileChange) => Effect | undefined {
  const embeddings = new Cached<Embedding[]>();
  const hasCgo = new Cached<boolean>();
  return ({ path, type }) => {
    if (!server.running || server.handles(path)) return undefined;
    const { version } = server.disk;
    if (CGO_SOURCE.test(path) && hasCgo.get(version, () => usesCgo(server, code))) return "restart";
    if (type === "changed") return undefined;
    const embeds = ({ folder, matches }: Embedding) =>
      isInside(folder, path) &&
      [...ancestors(path, folder)].some((part) => matches(relative(folder, part).replaceAll(sep, "/")));
    const isEmbedded = embeddings.get(version, () => embeddingsIn(server, code)).some(embeds);
    return isEmbedded || (path.endsWith(".s") && isInside(server.root, path)) ? "restart" : undefined;
  };
}

/** What in a file's text decides whether a build takes it. Undefined if neither that nor its name can keep it out. */
export function constraintsOf(server: Service, code: CodeIndex, path: string): string | undefined {
  const written = ["//go:build", "// +build", "//+build"].flatMap((prefix) => directivesIn(server, code, path, prefix));
  if (importsC(server, code, path)) written.push("cgo");
  return written.length > 0 || /_(?!test\.go$)|^\./.test(basename(path)) ? written.join("\n") : undefined;
}

/** As `./...` does. */
export function isSkipped({ root }: Server, path: string): boolean {
  return relative(root, path)
    .split(sep)
    .some((name) => /^[._]|^(testdata|vendor)$/.test(name));
}
