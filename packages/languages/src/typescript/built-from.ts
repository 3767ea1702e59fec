// A package's entries and its users mostly name a build or its typings. The code that runs comes from the sources behind those.

import { dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { Reading } from "#analysis/impact/rules.ts";
import { memoized } from "#analysis/impact/survey.ts";
import { folderWith } from "#analysis/impact/test-paths.ts";
import type { Import } from "#analysis/syntax/facts.ts";
import { partsBelow, stringsIn, tableOf } from "#analysis/syntax/module-paths.ts";
import type { Resolution } from "#analysis/syntax/modules.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { isBuildOutput } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { modulesOf } from "./kin-modules.ts";
import { isPath, packageNameOf, stemOf } from "./modules-keys.ts";
import { dialectOf } from "./syntax/parser.ts";

const ENTRY_FIELDS = ["exports", "main", "module", "types", "typings", "browser", "source", "svelte", "bin"];
const BUILD_FOLDERS = ["dist", "build", "lib", "out", "esm", "cjs", "es"];
/** What a build puts before a source's own path. */
const OUTPUT_FOLDERS = [...BUILD_FOLDERS, "dts", "types", "typings", "commonjs", "src"];

/** One call's view of the workspace's packages. */
export class BuiltFrom {
  readonly #reading: Reading;
  #byName: Map<unknown, string> | undefined;

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  /** The folder of each package. */
  get packages(): string[] {
    return this.#reading.disk
      .files({ key: "package manifests", accepts: (name) => name === "package.json" })
      .map(dirname);
  }

  /** The sources behind a package's entries. */
  entriesOf(folder: string): string[] {
    const manifest = this.#manifestIn(folder);
    const written = stringsIn([ENTRY_FIELDS.map((field) => manifest[field]), tableOf(manifest.publishConfig).exports]);
    const targets = written.length > 0 ? written : ["index"];
    // A bundle is named after its package, and not after its source.
    return [...targets, "src/index"].flatMap((target) => this.#sourcesOf(folder, resolve(folder, target)));
  }

  /** Where an import leads when the program runs. */
  resolve(path: string, imported: Import): Resolution {
    const { code, disk } = this.#reading;
    const resolution = code.resolve(path, imported);
    if (resolution === "external") return resolution;
    const [file] = Array.isArray(resolution) ? resolution : [];
    if (file && !disk.isIgnored(file)) {
      if (dialectOf(file) !== "dts") return resolution;
      const beside = modulesOf(code, path, imported).filter((each) => statIfExists(each));
      if (beside.length > 1) return beside.reverse();
    }
    const sources = this.#sourcesNamed(path, imported.specifier, file).filter((each) => each !== file);
    return sources.length > 0 ? [...sources, ...(file && !disk.isIgnored(file) ? [file] : [])] : resolution;
  }

  /** The files that import a build by its path, each with the package that it was built from. */
  importersOfBuilds(): { importer: string; folder: string }[] {
    const { code, sources } = this.#reading;
    const files = new Set(BUILD_FOLDERS.flatMap((word) => sources.mentioning(code.files(), `./${word}`)));
    return [...files].flatMap((importer) => {
      const imports = code.languageOf(importer)?.modules?.importsAnyType ? (code.links(importer)?.imports ?? []) : [];
      return imports.flatMap((imported) => {
        const place = resolve(dirname(importer), imported.specifier);
        const folder = isPath(imported.specifier) && this.#packageOfBuild(place);
        const resolution = folder && code.resolve(importer, imported);
        const isBuilt =
          resolution === "unknown" || (Array.isArray(resolution) && resolution.some((file) => this.#isBuilt(file)));
        return folder && isBuilt ? { importer, folder } : [];
      });
    });
  }

  #isBuilt(file: string): boolean {
    return this.#reading.disk.isIgnored(file) || isBuildOutput(this.#reading.root, file);
  }

  #packageOfBuild(place: string): string | undefined {
    const folder = folderWith(this.#reading.root, place, ["package.json"]);
    return folder && BUILD_FOLDERS.includes(partsBelow(folder, place)[0] ?? "") ? folder : undefined;
  }

  /** `file` is the build or the typings that the import leads to, if they are there. */
  #sourcesNamed(path: string, specifier: string, file: string | undefined): string[] {
    if (isPath(specifier)) {
      const place = file ?? resolve(dirname(path), specifier);
      const folder = this.#packageOfBuild(place);
      return folder ? this.#sourcesOf(folder, place) : [];
    }
    const name = packageNameOf(specifier);
    this.#byName ??= new Map(this.packages.map((folder) => [this.#manifestIn(folder).name, folder]));
    const folder = this.#byName.get(name);
    if (!folder) return [];
    const places = [
      file,
      join(folder, specifier.slice(name.length) || "src/index"),
      name === specifier && join(folder, "index"),
    ];
    return places.map((place) => (place ? this.#sourcesOf(folder, place) : [])).find((found) => found.length > 0) ?? [];
  }

  #sourcesOf(folder: string, target: string): string[] {
    const parts = partsBelow(folder, stemOf(target));
    const start = parts.findIndex((part) => !OUTPUT_FOLDERS.includes(part));
    const own = parts.slice(Math.max(0, start));
    const found = [parts, ["src", ...own], ["lib", ...own], own].map((each) =>
      this.#matching(folder, join(folder, ...each)),
    );
    const isCode = (path: string) => dialectOf(path) !== "dts";
    return [...new Set([...(found.find((files) => files.some(isCode)) ?? []), ...(found[0] ?? [])])];
  }

  #matching(folder: string, stem: string): string[] {
    const byStem = this.#scriptsIn(folder);
    const [start = "", end] = stem.split("*");
    if (end === undefined) return byStem.get(stem) ?? byStem.get(join(stem, "index")) ?? [];
    return [...byStem].flatMap(([each, paths]) => (each.startsWith(start) && each.endsWith(end) ? paths : []));
  }

  readonly #manifestIn = memoized((folder: string) =>
    tableOf(parse(this.#reading.sources.readIfText(join(folder, "package.json"))?.text ?? "")),
  );

  readonly #scriptsIn = memoized((folder: string) => {
    const { code, disk } = this.#reading;
    const isOwnScript = (path: string) => code.languageOf(path)?.modules?.importsAnyType && !disk.isIgnored(path);
    return groupBy(disk.filesUnder(folder).filter(isOwnScript), (path) => stemOf(path));
  });
}
