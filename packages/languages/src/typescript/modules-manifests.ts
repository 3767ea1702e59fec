import { basename, dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { stringsIn, tableOf } from "#analysis/syntax/module-paths.ts";
import type { ProjectFiles } from "#analysis/syntax/modules.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { isPath } from "./modules-keys.ts";

/** A specifier and a path that it leads to. Each may hold one `*`, which stands for the same text in both. */
export interface Mapping {
  specifier: string;
  target: string;
}

export interface Package {
  folder: string;
  /** Its own name, and those under which other packages install it. */
  names: string[];
  /** From `.` or `./sub` to the files that `exports`, `main` and their like offer. */
  entries: Mapping[];
}

/** What the workspace's `package.json` files and compiler configurations say about imports, all taken together. */
export class Manifests {
  readonly packages = new Map<string, Package>();
  /** Each `paths` and `imports`, with the folder of the manifest that has it. */
  readonly aliases: { folder: string; mappings: Mapping[] }[] = [];
  readonly baseUrls: { folder: string; base: string }[] = [];
  /** Groups of folders that relative imports see as one. */
  readonly #mergedFolders: string[][] = [];
  readonly suffixes = new Set<string>();
  /** The folders that each configuration's sources are built into. */
  readonly builds: { sources: string; output: string }[] = [];
  /** Each part of each path and package that a configuration names. */
  readonly namedByConfigs = new Set<string>();
  readonly #project: ProjectFiles;

  constructor(project: ProjectFiles) {
    this.#project = project;
    const links: { name: string; range: string; from: string }[] = [];
    for (const path of project.manifests) {
      if (basename(path) !== "package.json") {
        this.#addConfig(path);
        continue;
      }
      const manifest = this.#read(path);
      this.#addPackage(dirname(path), manifest);
      for (const field of ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"]) {
        for (const [name, range] of Object.entries(tableOf(manifest[field])))
          links.push({ name, range: String(range), from: dirname(path) });
      }
    }
    for (const { name, range, from } of links) {
      const linked = this.#linkedBy(range, from);
      if (linked && !linked.names.includes(name)) linked.names.push(name);
    }
  }

  /** The other paths at which a relative import of `path` looks. */
  mergedWith(path: string): string[] {
    return this.#mergedFolders.flatMap((folders) =>
      folders
        .filter((folder) => isInside(folder, path))
        .flatMap((folder) => folders.map((other) => join(other, path.slice(folder.length)))),
    );
  }

  #read(path: string): Record<string, unknown> {
    return tableOf(parse(this.#project.readManifest(path) ?? ""));
  }

  /** The package behind `file:../lib` or `workspace:lib@*`. */
  #linkedBy(range: string, from: string): Package | undefined {
    const target = /^(?:file|link|portal|workspace|npm):(.*)/.exec(range)?.[1] ?? (isPath(range) ? range : "");
    if (!target || /^[*^~\d]/.test(target)) return undefined;
    const name = target.replace(/(.)@.*/, "$1");
    return (
      this.packages.get(resolve(from, target)) ?? [...this.packages.values()].find(({ names }) => names[0] === name)
    );
  }

  #addPackage(folder: string, manifest: Record<string, unknown>): void {
    const { exports, name } = manifest;
    const hasSubpaths = Object.keys(tableOf(exports)).some((key) => key.startsWith("."));
    const mains = ["types", "typings", "main", "module", "source", "browser", "svelte"].map((field) => manifest[field]);
    const versioned = Object.values(tableOf(manifest.typesVersions)).flatMap((paths) => mappingsOf(paths, folder));
    const entries = [
      ...mappingsOf(hasSubpaths ? exports : { ".": exports }, folder),
      ...mappingsOf({ ".": mains }, folder),
      ...versioned.map(({ specifier, target }) => ({ specifier: `./${specifier}`, target })),
    ];
    this.packages.set(folder, { folder, names: stringsIn(name).slice(0, 1), entries });
    if (manifest.imports) this.aliases.push({ folder, mappings: mappingsOf(manifest.imports, folder) });
  }

  #addConfig(path: string): void {
    const folder = dirname(path);
    const chain = this.#chainOf(path, new Set());
    // A path counts from the file that it is written in, unless it starts with this variable.
    const expand = (written: string) => written.replace(/^\$\{configDir\}/, () => folder);
    const option = (name: string) => {
      const link = chain.findLast(({ options }) => name in options);
      return { value: link?.options[name], folder: link?.folder ?? folder };
    };
    const pathsOf = (name: string) =>
      stringsIn(option(name).value).map((written) => resolve(option(name).folder, expand(written)));

    const [paths, [base]] = [option("paths"), pathsOf("baseUrl")];
    if (paths.value) this.aliases.push({ folder, mappings: mappingsOf(paths.value, base ?? paths.folder, expand) });
    if (base) this.baseUrls.push({ folder, base });
    if (pathsOf("rootDirs").length > 1) this.#mergedFolders.push(pathsOf("rootDirs"));
    for (const suffix of stringsIn(option("moduleSuffixes").value)) if (suffix) this.suffixes.add(suffix);
    for (const output of [...pathsOf("outDir"), ...pathsOf("declarationDir")])
      this.builds.push({ sources: pathsOf("rootDir")[0] ?? folder, output });
    for (const { config, options } of chain) {
      const { types, typeRoots, paths, rootDirs, jsxImportSource } = options;
      const named = [config.extends, config.include, config.files, types, typeRoots, paths, rootDirs, jsxImportSource];
      for (const part of stringsIn(named).flatMap((written) => written.split("/"))) this.namedByConfigs.add(part);
    }
  }

  /** A configuration and those that it extends, with the one that wins last. */
  #chainOf(path: string, seen: Set<string>): ConfigLink[] {
    if (seen.has(path)) return [];
    seen.add(path);
    const [config, folder] = [this.#read(path), dirname(path)];
    const bases = stringsIn(config.extends).flatMap((base) => this.#configAt(base, folder) ?? []);
    return [
      ...bases.flatMap((base) => this.#chainOf(base, seen)),
      { folder, config, options: tableOf(config.compilerOptions) },
    ];
  }

  #configAt(written: string, from: string): string | undefined {
    const places = isPath(written)
      ? [resolve(from, written)]
      : [...ancestors(from)].map((folder) => join(folder, "node_modules", written));
    return places
      .flatMap((place) => [place, `${place}.json`, join(place, "tsconfig.json")])
      .find((candidate) => this.#project.readManifest(candidate) !== undefined);
  }
}

interface ConfigLink {
  folder: string;
  config: Record<string, unknown>;
  options: Record<string, unknown>;
}

function targetsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  const isUnusual = (condition: string) => Number(!/^(types|import|require|node|default|\d+)$/.test(condition));
  const conditions = Object.entries(tableOf(value)).sort(([one], [other]) => isUnusual(one) - isUnusual(other));
  return conditions.flatMap(([, target]) => targetsIn(target));
}

/** Takes every target of every condition, since which of them holds depends on the importer. The likeliest is first. */
function mappingsOf(table: unknown, folder: string, expand = (written: string) => written): Mapping[] {
  return Object.entries(tableOf(table)).flatMap(([specifier, targets]) =>
    targetsIn(targets).map((target) => ({ specifier, target: resolve(folder, expand(target)) })),
  );
}
