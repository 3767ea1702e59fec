import { basename, dirname, join, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import type { Call } from "#lsp-client/call.ts";
import { ancestors, canonical, isInside } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import type { Server } from "#lsp-client/servers/server.ts";

const CGO_SOURCE = /\.([chm]|cc|hh|[ch]pp|[ch]xx)$/;

function wordsIn(text: string): string[] {
  return (text.match(/"[^"]*"|`[^`]*`|[^\s()]+/g) ?? []).map((word) => word.replace(/["`]/g, ""));
}

export function wordsOfManifest(path: string): string[] {
  return wordsIn(readSource(path)?.text.replace(/\/\/.*/g, "") ?? "");
}

/** Modules that `replace` or `use` takes from a folder, which may lie outside the workspace or be ignored. */
export function watchLocalModules({ root, disk }: Server): void {
  const foldersIn = (manifest: string) =>
    wordsOfManifest(manifest)
      .filter((word) => /^(\.\.?([\\/]|$)|\/|\w:[\\/])/.test(word))
      .map((word) => canonical(resolve(dirname(manifest), word)));
  const used = foldersIn(join(root, "go.work"));
  for (const folder of [...used, ...[root, ...used].flatMap((module) => foldersIn(join(module, "go.mod")))]) {
    disk.adopt(folder, { always: true });
    // The module may not be there yet.
    if (!disk.isIndexed(join(folder, "go.mod"))) disk.poll(join(folder, "go.mod"));
  }
}

/** The `//go:embed` patterns by the folder that they start from. */
function embedded(server: Server): { folder: string; matches(path: string): boolean }[] {
  return server.memo("embedded", server.disk.version, () =>
    server.sources.mentioning(server.files, "go:embed").map((file) => {
      const lines = server.sources.read(file)?.text.match(/(?<=^\s*\/\/go:embed\s).*/gm) ?? [];
      const patterns = lines.flatMap(wordsIn).flatMap((pattern) => pattern.replace(/^all:/, "") || []);
      return { folder: dirname(file), matches: picomatch(patterns, { dot: true, nobrace: true, noextglob: true }) };
    }),
  );
}

/** gopls looks at embedded files, assembly and C only when it loads a package. */
export function readsOnLoad(server: Server, { path, type }: FileChange): "restart" | undefined {
  if (!server.running || server.handles(path)) return undefined;
  if (CGO_SOURCE.test(path)) {
    const isCgo = (file: string) => /^\s*(import\s*)?"C"/m.test(server.sources.read(file)?.text ?? "");
    const usesCgo = () => server.sources.mentioning(server.files, '"C"').some(isCgo);
    if (server.memo("cgo", server.disk.version, usesCgo)) return "restart";
  }
  if (type === "changed") return undefined;
  const isEmbedded = embedded(server).some(
    ({ folder, matches }) =>
      isInside(folder, path) &&
      [...ancestors(path, folder)].some((part) => matches(relative(folder, part).replaceAll(sep, "/"))),
  );
  return isEmbedded || (path.endsWith(".s") && isInside(server.root, path)) ? "restart" : undefined;
}

/** Whether a file's name or text can keep it out of a build. */
export function mayBeConstrained(server: Server, path: string): boolean {
  return (
    /_(?!test\.go$)|^\./.test(basename(path)) ||
    /^\/\/\s*(go:build|\+build)|^import "C"/m.test(server.sources.read(path)?.text ?? "")
  );
}

export async function outsideBuild(server: Server, call: Call, paths: string[]): Promise<string[]> {
  const candidates = paths.filter((path) => mayBeConstrained(server, path));
  const folders = [...new Set(candidates.map(dirname))];
  if (folders.length === 0) return [];
  const flags = (server.launch.initOptions?.buildFlags as string[] | undefined) ?? [];
  const format = '{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}}{{"\\n"}}{{end}}';
  const listing = server.memo("ignored", `${server.changedAt}:${folders}`, () =>
    server.run(server.launch.toolchain?.go ?? "go", ["list", "-e", "-find", ...flags, "-f", format, ...folders]),
  );
  const ignored = new Set((await call.wait(listing, "go list")).stdout.split("\n").map((path) => resolve(path)));
  return candidates.filter((path) => ignored.has(path));
}
