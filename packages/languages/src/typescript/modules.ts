import { basename, dirname, join, sep } from "node:path";
import type { Import } from "#analysis/syntax/facts.ts";
import { endingsOf, partsBelow } from "#analysis/syntax/module-paths.ts";
import type { ImportAddress, ModuleSystem, Modules, ProjectFiles, Resolution } from "#analysis/syntax/modules.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { endingKey, keysOfSpecifier, packageKey, specifierKey, stemOf } from "./modules-keys.ts";
import { Manifests, type Mapping, type Package } from "./modules-manifests.ts";
import { ScriptResolver } from "./modules-resolver.ts";

/**
 * A file is compiled under the `paths` of whichever project imports it, so one import can lead to several places. The
 * graph therefore works backwards, from a file to each specifier that any manifest maps to it.
 */
export const scriptModules: ModuleSystem = {
  isManifest: (name) => /^(package|[jt]sconfig.*)\.json$/.test(name),
  importsAnyType: true,
  hasGlobals: true,
  quotes: "\"'`",
  mayImportPackage: (text, name) => [..."\"'`/"].some((before) => text.includes(before + name)),
  keysOf: ({ imports }, from) => imports.flatMap(({ specifier }) => keysOfSpecifier(specifier, from)),
  open: (project) => new ScriptModules(project),
};

const isIndex = (stem: string) => basename(stem) === "index";

/** Whether a package's entry is written by hand. Any other may be built from any of the package's files. */
const isSource = ({ target }: Mapping) =>
  /\.([cm]?tsx?|vue|svelte|astro|json|css)$/.test(target) && !/\.d\.[cm]?ts$/.test(target);

/** The specifier under which a mapping leads to the file with this stem. */
function specifierFor({ specifier, target }: Mapping, stem: string): string | undefined {
  const [before = "", ...after] = stemOf(target).split("*");
  if (after.length === 0) return stem === before ? specifier : undefined;
  const length = (stem.length - before.length - after.join("").length) / after.length;
  const matched = stem.slice(before.length, before.length + length);
  if ([before, ...after].join(matched) !== stem) return undefined;
  return specifier.replace("*", () => matched.replaceAll(sep, "/"));
}

/** A module's path without its extension. An index file's is its folder. */
function placeOf(path: string): string {
  const stem = stemOf(path).replace(/\.(vue|svelte|astro)$/, "");
  return isIndex(stem) ? dirname(stem) : stem;
}

class ScriptModules implements Modules {
  readonly #project: ProjectFiles;
  readonly #manifests: Manifests;
  readonly #resolver: ScriptResolver;
  /** By the folder that holds all that they can lead to. */
  readonly #mappings: Map<string, Mapping[]>;

  constructor(project: ProjectFiles) {
    this.#project = project;
    this.#manifests = new Manifests(project);
    this.#resolver = new ScriptResolver(project, this.#manifests);
    const entries = [...this.#manifests.packages.values()].flatMap(({ folder, names, entries }) =>
      [...names, folder].flatMap((name) =>
        entries.map(({ specifier, target }) => ({ specifier: name + specifier.slice(1), target })),
      ),
    );
    this.#mappings = groupBy(
      [...this.#manifests.aliases.flatMap(({ mappings }) => mappings), ...entries],
      ({ target }) => dirname(target.replace(/\*.*/, "*")),
    );
  }

  resolve({ specifier }: Import, from: string): Resolution {
    return this.#resolver.resolve(specifier, from);
  }

  modulePath(path: string): string[] {
    const parts = partsBelow(this.#project.root, placeOf(path));
    return parts.length > 0 ? parts : [basename(this.#project.root)];
  }

  /** `src/operators/index.ts` of rxjs is `rxjs/operators`. A package's `exports` name its build, so they cannot tell. */
  pathInPackage(path: string): string[] | undefined {
    const { packages } = this.#manifests;
    const folder = [...ancestors(dirname(path), this.#project.root)].find((above) => packages.has(above));
    const name = folder && packages.get(folder)?.names[0];
    if (!folder || !name) return undefined;
    const parts = partsBelow(folder, placeOf(path));
    return [name, ...(["src", "lib"].includes(parts[0] ?? "") ? parts.slice(1) : parts)];
  }

  addressesOf(path: string): ImportAddress[] {
    const addresses: ImportAddress[] = [];
    const places = new Set(this.#placesOf(path));
    const owner = this.#packageOf(path);
    const isOffered = owner && !(owner.entries.length > 0 && owner.entries.every(isSource));
    if (isOffered) addresses.push(...owner.names.map((name) => ({ key: packageKey(name), spelling: name })));
    if (isOffered && owner.entries.length > 0) places.add(owner.folder);
    // The set grows while it is read: a package's entry stands for its folder, which an alias may lead to in turn.
    for (const place of places) {
      const spelling = basename(place);
      addresses.push({ key: place, spelling, within: place });
      for (const ending of endingsOf(place)) addresses.push({ key: endingKey(ending), spelling });
      for (const specifier of this.#specifiersOf(place)) {
        if (this.#manifests.packages.has(specifier)) places.add(specifier);
        else addresses.push({ key: specifierKey(specifier), spelling: stemOf(specifier) });
      }
    }
    return addresses;
  }

  /** The compiler imports this by itself into each file that holds JSX. */
  isGlobal(path: string): boolean {
    return /^jsx(-dev)?-runtime$/.test(this.modulePath(path).at(-1) ?? "");
  }

  addressesOfPackage(folder: string): ImportAddress[] {
    const names = this.#manifests.packages.get(folder)?.names ?? [];
    const byName = names.map((name) => ({ key: packageKey(name), spelling: name }));
    return this.#manifests.packages.has(folder) ? [...byName, { key: folder, spelling: basename(folder) }] : [];
  }

  readsFolder(folder: string, isImported: (packageFolder: string) => boolean): boolean {
    return (
      folder.includes(`${sep}@types${sep}`) ||
      this.#manifests.namedByConfigs.has(basename(folder)) ||
      isImported(dirname(folder))
    );
  }

  /** The paths, without an extension, at which an import may look for this file. */
  #placesOf(path: string): string[] {
    const { suffixes, builds } = this.#manifests;
    const stem = stemOf(path);
    // A bundler can leave out a component's or JSON's extension too.
    const stems = [stem, ...(stem === path ? [path.replace(/\.\w+$/, "")] : [])];
    for (const suffix of suffixes) if (stem.endsWith(suffix)) stems.push(stem.slice(0, -suffix.length));
    // The servers read a referenced project's sources in place of its output. Its `rootDir` may be inferred.
    const built = (own: string) =>
      builds
        .filter(({ sources, output }) => isInside(sources, own) && !isInside(output, own))
        .flatMap(({ sources, output }) => endingsOf(own.slice(sources.length)).map((ending) => join(output, ending)));
    return stems
      .flatMap((own) => [own, ...this.#manifests.mergedWith(own), ...built(own)])
      .flatMap((place) => (isIndex(place) ? [place, stemOf(dirname(place))] : place));
  }

  #specifiersOf(place: string): string[] {
    if (this.#mappings.size === 0) return [];
    const mappings = [...ancestors(dirname(place))].flatMap((folder) => this.#mappings.get(folder) ?? []);
    return mappings.flatMap((mapping) => specifierFor(mapping, place) ?? []);
  }

  /** A `package.json` without a name, such as one that only sets `type`, does not end a package. */
  #packageOf(path: string): Package | undefined {
    for (const folder of ancestors(dirname(path), this.#project.root)) {
      const found = this.#manifests.packages.get(folder);
      if (found && found.names.length + found.entries.length > 0) return found;
    }
    return undefined;
  }
}
