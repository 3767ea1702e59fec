import { basename, dirname, join } from "node:path";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { ancestors, isDependency, isInside } from "#lsp-client/files/paths.ts";
import type { Parts } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";

/** Builds write a package.json into their ignored output. Where no code imports from there, it needs no restart. */
export function effectOfBuiltManifests({ disk, root }: Server, code: CodeIndex): NonNullable<Parts["effectOf"]> {
  return ({ path }) => {
    if (basename(path) !== "package.json" || isInside(dirname(path), root)) return undefined;
    if (!isInside(disk.root, path) || isDependency(disk.root, path)) return undefined;
    const ignored = [...ancestors(dirname(path), disk.root)].filter((folder) =>
      disk.isIgnored(join(folder, "index.js")),
    );
    const isUnused = ignored.length > 0 && !ignored.some((folder) => code.imports.of(path).isFolderUsed(folder));
    return isUnused ? "update" : undefined;
  };
}
