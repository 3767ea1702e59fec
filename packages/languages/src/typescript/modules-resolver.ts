import { isBuiltin } from "node:module";
import { dirname, join, resolve } from "node:path";
import type { ProjectFiles, Resolution } from "#analysis/syntax/modules.ts";
import { ancestors, isDependency, isInside } from "#lsp-client/files/paths.ts";
import { isPath, packageNameOf, withoutQuery } from "./modules-keys.ts";
import type { Manifests, Mapping } from "./modules-manifests.ts";

const TYPED = [".ts", ".tsx", ".d.ts"];
/** What the compiler tries, in this order, in place of the extension that is written. */
const IN_PLACE_OF: Record<string, string[]> = {
  ".js": [...TYPED, ".js", ".jsx"],
  ".jsx": [".tsx", ".ts", ".d.ts", ".jsx"],
  ".mjs": [".mts", ".d.mts", ".mjs"],
  ".cjs": [".cts", ".d.cts", ".cjs"],
};
const IMPLIED = [...TYPED, ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json", ".vue", ".svelte"];

/** The targets of the mappings that fit, with the most specific first. */
function targetsFor(mappings: Mapping[], written: string): string[] {
  const specificity = ({ specifier }: Mapping) => (specifier === written ? written.length + 1 : specifier.indexOf("*"));
  return mappings
    .toSorted((one, other) => specificity(other) - specificity(one))
    .flatMap(({ specifier, target }) => {
      const [before = "", after] = specifier.split("*");
      if (after === undefined) return written === specifier ? target : [];
      const fits = written.startsWith(before) && written.slice(before.length).endsWith(after);
      const matched = written.slice(before.length, written.length - after.length);
      return fits ? resolve(target.replaceAll("*", () => matched)) : [];
    });
}

/** Finds the file that a specifier leads to. Unlike a bundler's resolver, it needs no install and no real disk. */
export class ScriptResolver {
  readonly #project: ProjectFiles;
  readonly #manifests: Manifests;

  constructor(project: ProjectFiles, manifests: Manifests) {
    this.#project = project;
    this.#manifests = manifests;
  }

  resolve(written: string, from: string): Resolution {
    const specifier = withoutQuery(written);
    for (const target of this.#targetsOf(specifier, from)) {
      const file = this.#fileAt(target) ?? this.#entryOf(target) ?? this.#sourceOf(target);
      if (file) return isDependency(this.#project.root, file) ? "external" : [file];
    }
    return isBuiltin(specifier) || this.#isInstalled(specifier, from) ? "external" : "unknown";
  }

  #targetsOf(specifier: string, from: string): string[] {
    if (isPath(specifier)) {
      const place = resolve(dirname(from), specifier);
      // `.` and `./a/` name a folder, even beside a file of that name.
      const isFolder = /(^|\/)\.{0,2}$/.test(specifier);
      return [isFolder ? join(place, "/") : place, ...this.#manifests.mergedWith(place)];
    }
    const { aliases, baseUrls, packages } = this.#manifests;
    const around = <Scoped extends { folder: string }>(all: Scoped[]) =>
      all.filter(({ folder }) => isInside(folder, from)).sort((one, other) => other.folder.length - one.folder.length);
    const name = packageNameOf(specifier);
    const subpath = `.${specifier.slice(name.length)}`;
    return [
      ...around(aliases).flatMap(({ mappings }) => targetsFor(mappings, specifier)),
      ...around(baseUrls).map(({ base }) => join(base, specifier)),
      ...[...packages.values()]
        .filter(({ names }) => names.includes(name))
        .flatMap(({ folder, entries }) => [...targetsFor(entries, subpath), join(folder, subpath)]),
    ];
  }

  #fileAt(target: string): string | undefined {
    const extension = /\.\w+$/.exec(target)?.[0] ?? "";
    const stem = target.slice(0, target.length - extension.length);
    const suffixes = [...this.#manifests.suffixes, ""];
    const spell = (base: string, extensions: string[]) =>
      extensions.flatMap((one) => suffixes.map((suffix) => base + suffix + one));
    const written = extension ? spell(stem, IN_PLACE_OF[extension] ?? [`.d${extension}.ts`, extension]) : [];
    return [...written, ...spell(target, IMPLIED)].find(this.#project.isFile);
  }

  #entryOf(folder: string): string | undefined {
    const entries = targetsFor(this.#manifests.packages.get(resolve(folder))?.entries ?? [], ".");
    const places = [...entries.flatMap((entry) => [entry, join(entry, "index")]), join(folder, "index")];
    return places.map((place) => this.#fileAt(place) ?? this.#sourceOf(place)).find(Boolean);
  }

  /** The source of a file that has not been built yet. */
  #sourceOf(target: string): string | undefined {
    const script = target.replace(/\.d\.([cm]?)ts$/, ".$1js");
    return this.#manifests.builds
      .filter(({ output }) => isInside(output, target))
      .flatMap(({ sources, output }) => ["", "src"].map((part) => join(sources, part, script.slice(output.length))))
      .map((place) => this.#fileAt(place))
      .find(Boolean);
  }

  #isInstalled(specifier: string, from: string): boolean {
    const name = packageNameOf(specifier);
    const names = [name, `@types/${name.replace(/^@(.*)\//, "$1__")}`];
    return (isPath(specifier) ? [] : [...ancestors(dirname(from))]).some((folder) =>
      names.some((one) => this.#project.isFile(join(folder, "node_modules", one, "package.json"))),
    );
  }
}
