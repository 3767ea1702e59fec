import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { stringsIn, tableOf } from "#analysis/syntax/module-paths.ts";
import { ancestors, canonical, isDependency } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { isPath, packageNameOf } from "./modules-keys.ts";

/**
 * Has the disk follow the packages that reach a file only through other packages. The compiler's listing names those
 * too, but it holds no components and no files outside a project, and it lacks what was imported since.
 */
export class IndirectPackages {
  readonly #server: Service;
  readonly #code: CodeIndex;
  readonly #seen = new Set<string>();
  readonly #read = new Set<string>();
  readonly #written = new Set<string>();

  constructor(server: Service, code: CodeIndex) {
    this.#server = server;
    this.#code = code;
    server.onChanges((changes) => {
      for (const { path } of changes) this.#written.add(path);
    });
  }

  /** Goes by the imports of these files, and of all that were written since the last time. */
  followFrom(unlisted: string[]): void {
    const paths = [...unlisted.filter((path) => !this.#read.has(path)), ...this.#written];
    this.#written.clear();
    if (!this.#server.disk.hasUnenteredFolders) return;
    for (const path of paths) {
      this.#read.add(path);
      for (const { specifier } of this.#code.links(path)?.imports ?? []) {
        if (!isPath(specifier)) this.#follow(packageNameOf(specifier), dirname(path));
      }
    }
  }

  #follow(name: string, from: string): void {
    if (this.#seen.has(join(from, name))) return;
    this.#seen.add(join(from, name));
    const link = [...ancestors(from)].map((above) => join(above, "node_modules", name)).find(existsSync);
    const folder = link && canonical(link);
    if (!folder || !isDependency(this.#server.disk.root, folder)) return;
    const manifest = tableOf(parse(readForSearch(join(folder, "package.json"))?.toString() ?? ""));
    const entries = stringsIn([manifest.main, manifest.exports, "index.js"]);
    const isTyped = (entry: string) =>
      /\.[cm]?ts$/.test(entry) || existsSync(join(folder, entry.replace(/(?:\.([cm]?)js)?$/, ".d.$1ts")));
    // The compiler does not look into a package without types, so nothing behind it matters.
    if (!manifest.types && !manifest.typings && !entries.some(isTyped)) return;
    this.#server.disk.want([folder]);
    const needed = { ...tableOf(manifest.dependencies), ...tableOf(manifest.peerDependencies) };
    for (const next of Object.keys(needed)) this.#follow(next, folder);
  }
}
