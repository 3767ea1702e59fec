import { basename, dirname, extname, join, resolve } from "node:path";
import type { Import } from "#analysis/syntax/facts.ts";
import { endingOf, endingsOf, partsBelow, perListing } from "#analysis/syntax/module-paths.ts";
import type { Address, ModuleSystem, Modules, ProjectFiles, Resolution } from "#analysis/syntax/modules.ts";
import { append } from "#lsp-client/collections.ts";
import { pathsUnder } from "#lsp-client/files/listings.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { type Crate, Crates } from "./modules-crates.ts";

const FOLDER_FILES = ["mod.rs", "lib.rs", "main.rs"];
const MAY_NAME_FILE = /\bpath\s*=|\binclude\s*!/;
/** An `include!` whose path is computed, other than in a build script's output. A false match only adds a dependent. */
const INDIRECT_INCLUDE = /\binclude\s*!\s*[({[]\s*(?:\w+::)*(?:env|concat)\s*!(?![^;]{0,40}"OUT_DIR")/;
const TARGET_FOLDERS = ["bin", "tests", "examples", "benches"];

/**
 * An `impl` or a macro is used without being imported, so a crate is one unit: all its files, and those of the crates
 * that depend on it, depend on each of its files. Imports matter only where they name a file by its path.
 */
export const rustModules: ModuleSystem = {
  isManifest: (name) => name === "Cargo.toml",
  quotes: '"',
  mayImportAnything: (text) => INDIRECT_INCLUDE.test(text),
  keysOf: ({ imports }) => imports.filter(namesFile).map(({ specifier }) => endingOf(specifier)),
  open: (project) => new RustModules(project),
};

function namesFile({ kind }: Import): boolean {
  return kind === "path" || kind === "include";
}

/** The package's folder of examples, tests or benchmarks that holds `path`. Its library uses none of those. */
function leafFolderOf(
  { folders: [top = ""], roots: [library = "", ...others] }: Crate,
  path: string,
): string | undefined {
  const folder = ["examples", "tests", "benches"].map((name) => join(top, name)).find((name) => isInside(name, path));
  // A target whose root lies beside such a folder can have it as a module.
  const mayBeModule = [library, ...others].some((root) => dirname(root) === top && basename(root) !== "build.rs");
  return folder && !mayBeModule && !isInside(folder, library) ? folder : undefined;
}

class RustModules implements Modules {
  readonly #project: ProjectFiles;
  readonly #crates: Crates;
  /** The files that lie in no crate are under `undefined`. */
  readonly #filesByCrate: () => Map<Crate | undefined, string[]>;

  constructor(project: ProjectFiles) {
    this.#project = project;
    this.#crates = new Crates(project);
    this.#filesByCrate = perListing(project.files, (files) => {
      const byCrate = new Map<Crate | undefined, string[]>();
      for (const file of files) {
        const crates = this.#crates.holding(file);
        for (const crate of crates.length > 0 ? crates : [undefined]) append(byCrate, crate, file);
      }
      return byCrate;
    });
  }

  /** The file of the module that the path names comes first, then those of the submodules among the names. */
  resolve(imported: Import, from: string): Resolution {
    const { kind, specifier, names, within = [] } = imported;
    const own = join(this.#childFolderOf(from), ...within);
    if (namesFile(imported)) {
      const path = resolve(kind === "path" && within.length > 0 ? own : dirname(from), specifier);
      return this.#project.isFile(path) ? [path] : "unknown";
    }
    const parts = specifier.split("::").filter(Boolean);
    if (kind === "mod") {
      const file = this.#moduleFile(join(own, ...parts));
      return file ? [file] : "unknown";
    }
    const start = this.#startOf(parts, own, from);
    if (!start) return "external";
    const place = join(start.folder, ...start.parts);
    // The rest of the path lies in the last module that has a file of its own.
    const holder =
      [...ancestors(place, start.root)].flatMap((folder) => this.#moduleFile(folder) ?? [])[0] ?? start.root;
    const submodules = names.flatMap(({ name }) => this.#moduleFile(join(place, name)) ?? []);
    const files = [holder === start.root ? start.rootFile : holder, ...submodules].flatMap((file) => file ?? []);
    return files.length > 0 ? [...new Set(files)] : "unknown";
  }

  modulePath(path: string): string[] {
    const crate = this.#crates.around(path);
    const root = this.#rootOf(path);
    const parts = partsBelow(root.folder, this.#childFolderOf(path));
    const isOwnTarget = root.file && !FOLDER_FILES.includes(basename(root.file)) && root.file !== crate?.library;
    const name = isOwnTarget ? basename(root.file ?? "", ".rs") : crate?.name;
    return [...(name ? [name] : []), ...parts];
  }

  addressesOf(path: string): Address[] {
    const crates = this.#crates.holding(path);
    const leaves = crates.length === 1 && crates[0] ? leafFolderOf(crates[0], path) : undefined;
    const users = new Set(leaves ? [] : crates.flatMap((crate) => [crate, ...this.#crates.usersOf(crate)]));
    const membersOf = (crate: Crate | undefined) => () => this.#filesByCrate().get(crate) ?? [];
    return [
      ...[...users].map((crate) => ({ key: `crate ${crate.folders[0]}`, members: membersOf(crate) })),
      ...(leaves ? [{ key: `targets in ${leaves}`, members: () => pathsUnder(this.#project.files(), leaves) }] : []),
      ...(crates.length === 0 ? [{ key: "without a manifest", members: membersOf(undefined) }] : []),
      ...endingsOf(path).map((key) => ({ key, spelling: basename(path) })),
      { key: `taken in by ${path}`, members: () => this.#takenInBy(path) },
    ];
  }

  /** A file that is named by its path becomes part of the crate, with its submodules, which lie beside it. */
  #takenInBy(path: string): string[] {
    if (!MAY_NAME_FILE.test(this.#project.text(path) ?? "")) return [];
    const resolutions = this.#project
      .links(path)
      ?.imports.filter(namesFile)
      .map((named) => this.resolve(named, path));
    const files = resolutions?.flatMap((found) => (Array.isArray(found) ? found : [])) ?? [];
    return files
      .filter((file) => file.endsWith(".rs"))
      .flatMap((file) => pathsUnder(this.#project.files(), dirname(file)));
  }

  /** The folder in which a file's `mod x;` is looked for. */
  #childFolderOf(path: string): string {
    const ownsFolder = FOLDER_FILES.includes(basename(path)) || this.#rootOf(path).file === path;
    return ownsFolder ? dirname(path) : join(dirname(path), basename(path, extname(path)));
  }

  /** The file that `crate` stands for in this one, and its folder. */
  #rootOf(path: string): { folder: string; file: string | undefined } {
    const crate = this.#crates.around(path);
    const top = crate?.folders[0] ?? this.#project.root;
    const isInTargets = TARGET_FOLDERS.includes(basename(dirname(path))) && !this.#moduleFile(dirname(path));
    const isRoot = isInTargets || crate?.roots.includes(path) || ["lib.rs", "main.rs"].includes(basename(path));
    if (isRoot) return { folder: dirname(path), file: path };
    for (const folder of ancestors(dirname(path), top)) {
      const named = crate?.roots.filter((root) => dirname(root) === folder) ?? [];
      const file = [...named, join(folder, "lib.rs"), join(folder, "main.rs")].find(this.#project.isFile);
      if (file || TARGET_FOLDERS.includes(partsBelow(top, folder).join("/"))) return { folder, file };
    }
    return { folder: crate ? dirname(crate.library) : top, file: undefined };
  }

  /** The folder in which a `use` path begins, and what is left of the path. Undefined for a crate from elsewhere. */
  #startOf([first = "", ...rest]: string[], own: string, from: string) {
    const { folder: root, file: rootFile } = this.#rootOf(from);
    const local = (folder: string, parts: string[]) => ({ folder, parts, root, rootFile });
    if (first === "crate") return local(root, rest);
    if (first === "self" || first === "super")
      return local(
        own,
        [first, ...rest].map((part) => ({ self: ".", super: ".." })[part] ?? part),
      );
    if (this.#moduleFile(join(own, first))) return local(own, [first, ...rest]);
    const library = this.#crates.named(first, from)?.library;
    if (library) return { folder: dirname(library), parts: rest, root: dirname(library), rootFile: library };
    // In the 2015 edition a path starts at the crate's root.
    return this.#moduleFile(join(root, first)) ? local(root, [first, ...rest]) : undefined;
  }

  #moduleFile(place: string): string | undefined {
    return [`${place}.rs`, join(place, "mod.rs")].find(this.#project.isFile);
  }
}
