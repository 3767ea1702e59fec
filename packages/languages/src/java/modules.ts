import { basename, dirname, join, sep } from "node:path";
import type { Import } from "#analysis/syntax/facts.ts";
import { endingsOf, nearestFirst, partsBelow, perListing } from "#analysis/syntax/module-paths.ts";
import type { Address, ModuleSystem, Modules, ProjectFiles, Resolution } from "#analysis/syntax/modules.ts";
import { groupBy } from "#lsp-client/collections.ts";

/**
 * A type is used through an import, by its full name, or from its own package. The key for the first two is the last
 * part of its package and its name, so it does not matter where the source roots are.
 */
export const javaModules: ModuleSystem = {
  keysOf: ({ imports, qualifiedTypes = [], namespace = [] }) => [
    ...imports.flatMap((imported) => pairsOf(partsOf(imported))),
    ...qualifiedTypes.flatMap(pairsOf),
    packageKey(namespace.join("/")),
  ],
  open: (project) => new JavaModules(project),
};

function partsOf({ specifier, names }: Import): string[] {
  const parts = specifier.split(".");
  return [...parts, ...names.map(({ name }) => name).filter((name) => name !== parts.at(-1))];
}

function pairsOf(parts: string[]): string[] {
  return parts.slice(1).map((part, index) => `${parts[index]}/${part}`);
}

/** `name` has `/` between its parts. The unnamed package is the empty string. */
const packageKey = (name: string) => `package:/${name}`;
const typeOf = (path: string) => basename(path, ".java");

class JavaModules implements Modules {
  readonly #project: ProjectFiles;
  readonly #byFolderName: () => Map<string, string[]>;

  constructor(project: ProjectFiles) {
    this.#project = project;
    this.#byFolderName = perListing(project.files, (files) => groupBy(files, (path) => basename(dirname(path))));
  }

  resolve(imported: Import, from: string): Resolution {
    // What follows the file's own type is a nested type or a static member.
    for (const parts = partsOf(imported); parts.length > 1; parts.pop()) {
      const [folder, type] = [sep + join(...parts.slice(0, -1)), parts.at(-1)];
      const files = (this.#byFolderName().get(basename(folder)) ?? []).filter(
        (path) => dirname(path).endsWith(folder) && (type === "*" || type === typeOf(path)),
      );
      if (files.length > 0) return nearestFirst(files, from);
    }
    return "external";
  }

  modulePath(path: string): string[] {
    const declared = this.#project.outline(path);
    if (declared) return [...(declared.namespace ?? []), typeOf(path)];
    const folders = partsBelow(this.#project.root, dirname(path));
    return [...folders.slice(folders.findLastIndex((name) => name === "java" || name === "src") + 1), typeOf(path)];
  }

  addressesOf(path: string): Address[] {
    const type = typeOf(path);
    const names = this.#possiblePackages(path);
    const qualifiers = new Set(names.map((name) => basename(name)).filter(Boolean));
    return [
      ...names.map((name) => ({ key: packageKey(name), spelling: name })),
      ...[...qualifiers].flatMap((name) => [
        { key: `${name}/${type}`, spelling: `${name} ${type}` },
        { key: `${name}/*`, spelling: name },
      ]),
    ];
  }

  /** Nearly every file lies in its package's folder and says so on a line of its own, which saves parsing it again. */
  #possiblePackages(path: string): string[] {
    const byFolder = endingsOf(dirname(path));
    const text = `\n${this.#project.text(path) ?? ""}`;
    if (byFolder.some((name) => text.includes(`\npackage ${name.replaceAll("/", ".")};`))) return byFolder;
    return [...byFolder, this.#project.links(path)?.namespace?.join("/") ?? ""];
  }

  /** A type in lower case cannot be told from a field where it is used by its full name. */
  isGlobal(path: string): boolean {
    return typeOf(path) !== "package-info" && !/^\p{Lu}/u.test(typeOf(path));
  }
}
