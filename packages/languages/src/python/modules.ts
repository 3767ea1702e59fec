import { basename, dirname, join, resolve, sep } from "node:path";
import type { Import } from "#analysis/syntax/facts.ts";
import { endingsOf, nearestFirst, partsBelow, perListing } from "#analysis/syntax/module-paths.ts";
import type { Address, ModuleSystem, Modules, ProjectFiles, Resolution } from "#analysis/syntax/modules.ts";
import { pathParts } from "#analysis/syntax/nodes.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { ancestors } from "#lsp-client/files/paths.ts";

const INITS = ["__init__.py", "__init__.pyi"];
/** A search for candidates. Only names, dots, commas and continued lines stand between a keyword and its package. */
const UP_TO_PACKAGE = /(?:from|import)\b(?:[\w.,\t ]|\P{ASCII}|\\\r?\n)*/gu;
const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "pyrightconfig.json"];

/** Every word that may be a top-level package which a text imports. */
export function possibleImportsOf(text: string): string[] {
  return (
    text
      .match(UP_TO_PACKAGE)
      ?.flatMap(pathParts)
      .flatMap((words) => words.split(",")) ?? []
  );
}

/**
 * Any folder can be on Python's path, by `extraPaths`, an editable install, pytest or `PYTHONPATH`. So the graph takes
 * `import a.b` to reach every file whose path ends in `a/b`, and reads no manifest.
 */
export const pythonModules: ModuleSystem = {
  passesOnImports: true,
  mayImportPackage: (text, name) => !!text.match(UP_TO_PACKAGE)?.some((words) => words.includes(name)),
  keysOf: ({ imports }, from) => imports.flatMap((imported) => keysOf(imported, from)),
  open: (project) => new PythonModules(project),
};

/** `base` is the package that a relative import starts from. */
function partsOf({ specifier }: Import, from: string): { base: string | undefined; parts: string[] } {
  const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
  const parts = specifier.slice(dots).split(".").filter(Boolean);
  return { base: dots > 0 ? resolve(from, "../".repeat(dots)) : undefined, parts };
}

/** An import runs each package on its way, and each name that it takes may be a submodule. */
function keysOf(imported: Import, from: string): string[] {
  const { base, parts } = partsOf(imported, from);
  const keyOf = (names: string[]) => (base ? join(base, ...names) : names.join("/"));
  return [
    ...(base ? [base] : []),
    ...parts.map((_, index) => keyOf(parts.slice(0, index + 1))),
    ...imported.names.map(({ name }) => keyOf([...parts, name])),
  ];
}

/** A module's path without its extension. A package's is its folder, and a stub package's is that of the real one. */
function placeOf(path: string): string {
  const place = INITS.includes(basename(path)) ? dirname(path) : path.replace(/\.\w+$/, "");
  return place.replace(/-stubs(?=[\\/]|$)/, "");
}

class PythonModules implements Modules {
  readonly #project: ProjectFiles;
  readonly #packages: () => Set<string>;
  /** The paths, without an extension, of the modules and folders of each name. */
  readonly #placesByName: () => Map<string, string[]>;

  constructor(project: ProjectFiles) {
    this.#project = project;
    this.#packages = perListing(
      project.files,
      (files) => new Set(files.filter((path) => INITS.includes(basename(path))).map(dirname)),
    );
    this.#placesByName = perListing(project.files, (files) => {
      const folders = new Set(files.map(dirname));
      const places = new Set([...folders].flatMap((folder) => [...ancestors(folder, project.root)]));
      for (const path of files) places.add(path.replace(/\.\w+$/, ""));
      return groupBy(places, (place) => this.nameOfFolder(place));
    });
  }

  /** The module's own files come first, then those of the submodules among the names. */
  resolve(imported: Import, from: string): Resolution {
    const { base, parts } = partsOf(imported, from);
    const tops = base ? [base] : this.#topsOf(parts.shift() ?? "", from);
    for (const top of tops) {
      const place = join(top, ...parts);
      const files = [place, ...imported.names.map(({ name }) => join(place, name))].flatMap((one) =>
        this.#filesAt(one),
      );
      if (files.length > 0) return files;
    }
    return base || tops.some((top) => this.#isPackage(top)) ? "unknown" : "external";
  }

  modulePath(path: string): string[] {
    const { root } = this.#project;
    const folders = [...ancestors(dirname(path), root)];
    // A folder without an `__init__` is a package too if it lies in one, or between the module and its project.
    const outermost = folders.findLast((folder) => this.#isPackage(folder));
    const project = folders.find((folder) => this.#isProjectRoot(folder)) ?? dirname(path);
    const isSeparate = outermost && project.startsWith(outermost + sep);
    return partsBelow(outermost && !isSeparate ? dirname(outermost) : project, placeOf(path));
  }

  addressesOf(path: string): Address[] {
    const place = placeOf(path);
    const name = basename(place);
    const within = INITS.includes(basename(path)) ? dirname(path) : undefined;
    // Inside a stub package, relative imports go by the real folder.
    const addresses: Address[] = [
      { key: within ?? path.replace(/\.\w+$/, ""), spelling: name, within },
      ...endingsOf(place).map((key) => ({ key, spelling: name })),
    ];
    // `from package import *` also takes the submodules that the package's `__all__` lists.
    const parent = dirname(within ?? path);
    const isListed = this.#mayListInAll(parent, name);
    const stars = isListed ? [join(parent, "*"), ...endingsOf(join(dirname(place), "*")).slice(1)] : [];
    return [...addresses, ...stars.map((key) => ({ key, spelling: basename(dirname(place)), within: parent }))];
  }

  /** Pyright reads these for the names that need no import. */
  isGlobal(path: string): boolean {
    return ["builtins.pyi", "__builtins__.pyi"].includes(basename(path));
  }

  nameOfFolder(folder: string): string {
    return basename(folder).replace(/-stubs$/, "");
  }

  #isPackage(folder: string): boolean {
    return this.#packages().has(folder);
  }

  #isProjectRoot(folder: string): boolean {
    const { root, isFile } = this.#project;
    const isSourceFolder = basename(folder) === "src" && !this.#isPackage(folder);
    return folder === root || isSourceFolder || PROJECT_FILES.some((name) => isFile(join(folder, name)));
  }

  /** The files of the module at `place`. A package hides a module of its name, and the source comes before its stub. */
  #filesAt(place: string): string[] {
    const paths = this.#isPackage(place) ? INITS.map((name) => join(place, name)) : [`${place}.py`, `${place}.pyi`];
    return paths.filter(this.#project.isFile);
  }

  #mayListInAll(folder: string, name: string): boolean {
    return (
      this.#isPackage(folder) &&
      INITS.some((init) => {
        const text = this.#project.text(join(folder, init));
        return text?.includes("__all__") && text.includes(name);
      })
    );
  }

  /** Where the first part of an absolute import may lie. What lies in a package is known by that package's name. */
  #topsOf(name: string, from: string): string[] {
    const places = this.#placesByName().get(name) ?? [];
    // Of two that are as near, one in a project's root comes before a copy such as `build/lib/name`.
    const inRoots = places.filter((place) => this.#isProjectRoot(dirname(place)));
    const others = places.filter((place) => !inRoots.includes(place) && !this.#isPackage(dirname(place)));
    return nearestFirst([...inRoots, ...others], from);
  }
}
