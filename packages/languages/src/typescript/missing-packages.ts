import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { tableOf } from "#analysis/syntax/module-paths.ts";
import { Cached, CachedByKey } from "#lsp-client/cached.ts";
import { append, listSome } from "#lsp-client/collections.ts";
import { ancestors, isDependency } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { SourceText } from "#lsp-client/files/text.ts";
import type { Findings, Problem, Unchecked } from "#lsp-client/protocol/problem.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { packageNameOf } from "./modules-keys.ts";
import { loaderAbove, WITHOUT_PLUG_AND_PLAY } from "./plug-and-play.ts";

const codes = (list: string) => new Set(list.split(" "));

/** A module, its types, a JSX runtime or a base configuration was not found. The message quotes its name. */
const NOT_FOUND = codes("2307 2664 2688 2792 2874 2875 2882 6053 7016");
/** What the compiler says of values whose types would have come from a package. */
const OF_UNTYPED_VALUES = codes(
  "2305 2339 2347 2353 2578 2607 2786 2698 2571 4112 4113 7005 7006 7019 7026 7031 7034 7053 18046",
);
/** What it says of globals and built-in modules that a package of types would have declared. */
const OF_MISSING_GLOBALS = codes("2580 2581 2582 2584 2591 2592 2593 2867 2868");
/** What it says under the default options, where the project's come from a package. */
const OF_MISSING_OPTIONS = codes("1192 1259 1323 1343 1378 2307 2550 2583 2705 2732 2792 2802 2882 5097 6142 17004");
const TOOLS_GLOBALS =
  /^Cannot find (name|namespace) '(NodeJS|React|JSX|Bun|Deno|__dirname|__filename|global|exports|setImmediate|console|fetch|URL|(set|clear)(Timeout|Interval)|jest|vi|cy|expect|(before|after)(Each|All)?)'|'ImportMeta'|^Cannot find module '(node:|.*\.(s?css|svg|png|jpe?g|webp)')/;

const INSTALLS = {
  "pnpm-lock.yaml": "pnpm install",
  "yarn.lock": "yarn install",
  "bun.lock": "bun install",
  "bun.lockb": "bun install",
};

/** The dependencies that a folder's code can count on, and that cannot be found. */
interface Lack {
  names: Set<string>;
  /** The cause and its cure. */
  reason: string;
}

/** Whether a file itself imports a missing package, and the workspace's files that it imports. */
interface Imports {
  isLacking: boolean;
  targets: string[];
}

const typesPackageOf = (name: string) => `@types/${name.replace(/^@(.*)\//, "$1__")}`;

function lacks({ names }: Lack, specifier: string): boolean {
  const name = packageNameOf(specifier.replace(/^node:.*/, "node"));
  return names.has(name) || names.has(typesPackageOf(name));
}

/** Tells the errors that only follow from dependencies not being installed from the code's own. */
export class MissingPackages {
  readonly #server: Service;
  readonly #code: CodeIndex;
  readonly #manifests: Overlay;
  readonly #imports = new Cached<Map<string, Imports>>();
  readonly #byFolder = new CachedByKey<Lack | undefined>();

  /** An install restarts the server, and so ends this object. `manifests` stand in for those on disk. */
  constructor(server: Service, code: CodeIndex, manifests: Overlay = new Map()) {
    this.#server = server;
    this.#code = code;
    this.#manifests = manifests;
  }

  /** What the workspace's own packages lack, with the cure. */
  get problem(): string | undefined {
    const manifests = this.#server.disk.files({ key: "package.json", accepts: (name) => name === "package.json" });
    const [top] = manifests.toSorted((a, b) => a.length - b.length);
    return top && this.#lackAt(dirname(top))?.reason;
  }

  concerns(path: string): boolean {
    return !!this.#lackAt(dirname(path));
  }

  /** Whether a problem says only that one of the missing packages was not found. */
  isNotFound({ path, code = "", message }: Problem): boolean {
    const lack = NOT_FOUND.has(code) ? this.#lackAt(dirname(path)) : undefined;
    const name = /'([^']+)'/.exec(message)?.[1]?.replace(/^.*node_modules\//, "");
    return !!lack && !!name && lacks(lack, name);
  }

  /**
   * Puts the one cause in place of the errors that follow from it. `ofConfig` gives the problems of the configuration
   * that a file is checked under.
   */
  explain(findings: Findings, paths: string[], ofConfig: (path: string) => Problem[] = () => []): Findings {
    const concerned = new Set(paths.filter((path) => this.concerns(path)));
    if (concerned.size === 0) return findings;
    const configLacks = (path: string) => ofConfig(path).filter((problem) => this.isNotFound(problem));
    const isDirect = (problem: Problem) => this.isNotFound(problem) || this.#isMissingGlobal(problem, configLacks);
    const affected = new Set([
      ...this.#reachingMissing([...concerned]),
      ...[...concerned].filter((path) => configLacks(path).length > 0),
      ...findings.problems.filter(isDirect).map(({ path }) => path),
    ]);
    const follows = (problem: Problem) =>
      isDirect(problem) ||
      (affected.has(problem.path) && OF_UNTYPED_VALUES.has(problem.code ?? "") && !this.#isLostExport(problem)) ||
      (OF_MISSING_OPTIONS.has(problem.code ?? "") && configLacks(problem.path).some(({ code }) => code === "6053"));
    const unchecked = [...concerned]
      .filter((path) => affected.has(path))
      .map((path): Unchecked => ({ path, why: "environment", reason: this.#lackAt(dirname(path))?.reason ?? "" }));
    return {
      problems: findings.problems.filter((problem) => !follows(problem)),
      unchecked: [...findings.unchecked, ...unchecked],
    };
  }

  /** Whether an import asks for a name that is gone from one of the workspace's files, which lacks no package. */
  #isLostExport({ path, code, message }: Problem): boolean {
    if (code !== "2305") return false;
    const imported = this.#code.links(path)?.imports.find(({ specifier }) => message.includes(`'"${specifier}"'`));
    const resolution = imported && this.#code.resolve(path, imported);
    return Array.isArray(resolution) && this.#reachingMissing(resolution).size === 0;
  }

  #isMissingGlobal({ path, code = "", message }: Problem, configLacks: (path: string) => Problem[]): boolean {
    if (!OF_MISSING_GLOBALS.has(code) && !TOOLS_GLOBALS.test(message)) return false;
    const names = [...(this.#lackAt(dirname(path))?.names ?? [])];
    return names.some((name) => /^(@types\/|(vite|next)$)/.test(name)) || configLacks(path).length > 0;
  }

  /** The files among these and their imports that import a missing package, directly or not. */
  #reachingMissing(paths: string[]): Set<string> {
    const seen = new Set(paths);
    const importers = new Map<string, string[]>();
    const reaching = new Set<string>();
    for (const path of seen) {
      const { isLacking, targets } = this.#importsOf(path);
      if (isLacking) reaching.add(path);
      for (const target of targets) {
        append(importers, target, path);
        seen.add(target);
      }
    }
    for (const path of reaching) for (const importer of importers.get(path) ?? []) reaching.add(importer);
    return reaching;
  }

  #importsOf(path: string): Imports {
    const known = this.#imports.once(() => {
      const byFile = new Map<string, Imports>();
      this.#server.onChanges((changes) => {
        if (changes.some(({ type }) => type !== "changed")) byFile.clear();
        for (const change of changes) byFile.delete(change.path);
      });
      return byFile;
    });
    const imports = known.get(path) ?? this.#readImports(path);
    known.set(path, imports);
    return imports;
  }

  #readImports(path: string): Imports {
    const lack = this.#lackAt(dirname(path));
    const found: Imports = { isLacking: false, targets: [] };
    for (const imported of this.#code.links(path)?.imports ?? []) {
      const resolution = this.#code.resolve(path, imported);
      if (Array.isArray(resolution)) found.targets.push(...resolution.slice(0, 1));
      else found.isLacking ||= !!lack && lacks(lack, imported.specifier);
    }
    return found;
  }

  #lackAt(folder: string): Lack | undefined {
    const { disk, launch } = this.#server;
    return this.#byFolder.get(folder, undefined, () => {
      if (launch.toolchain?.loader || isDependency(disk.root, folder)) return undefined;
      const above = folder === disk.root ? undefined : this.#lackAt(dirname(folder));
      const own = this.#declaredIn(join(folder, "package.json")).filter((name) => !isInstalled(name, folder));
      if (own.length === 0) return above;
      const names = new Set([...own, ...(above?.names ?? [])]);
      // Where the top has had no install, that is the one cause for all packages below it.
      return { names, reason: above?.reason ?? this.#reasonFor(own, folder) };
    });
  }

  #declaredIn(manifest: string): string[] {
    const text = this.#manifests.get(manifest) ?? new SourceText(readForSearch(manifest) ?? Buffer.alloc(0)).text;
    const { dependencies, devDependencies } = tableOf(parse(text));
    return Object.keys({ ...tableOf(dependencies), ...tableOf(devDependencies) });
  }

  #reasonFor(names: string[], folder: string): string {
    const { disk, launch } = this.#server;
    if (loaderAbove(folder, disk.root)) return launch.toolchain?.loaderWithheld ?? WITHOUT_PLUG_AND_PLAY;
    const lock = [...ancestors(folder, disk.root)]
      .flatMap((above) => Object.keys(INSTALLS).map((name) => join(above, name)))
      .find(existsSync);
    const install = lock ? INSTALLS[basename(lock) as keyof typeof INSTALLS] : "npm install";
    return `Dependencies of ${join(folder, "package.json")} are not installed (${listSome(names)}). Run \`${install}\`.`;
  }
}

function isInstalled(name: string, folder: string): boolean {
  return [...ancestors(folder)].some((above) => existsSync(join(above, "node_modules", name)));
}
