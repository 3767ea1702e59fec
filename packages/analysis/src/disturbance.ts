import { basename } from "node:path";
import type { Disk } from "#lsp-client/files/disk.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import type { Footprint, Outdated } from "#lsp-client/footprint.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { CodeIndex } from "./index/code-index.ts";
import type { Declaration, Import } from "./syntax/facts.ts";
import type { Resolution } from "./syntax/modules.ts";

/** Past this many changed files, asking again is quicker than working out what they touch. */
const TRACED_CHANGES = 200;
/** Each name that a global file declares is one search of the workspace. */
const SEARCHED_NAMES = 50;

function namesIn(declarations: Declaration[]): string[] {
  return declarations.flatMap(({ name, role, members }) => [name, ...(role === "callable" ? [] : namesIn(members))]);
}

/** Decides whether changes that came during a call could make its answer wrong. */
export class Disturbances {
  readonly #disk: Disk;
  readonly #sources: Sources;
  readonly #code: CodeIndex;
  /** What each file that others can use without an import declared when it last changed during a call. */
  readonly #declared = new Map<string, string[]>();

  constructor(disk: Disk, sources: Sources, code: CodeIndex) {
    this.#disk = disk;
    this.#sources = sources;
    this.#code = code;
  }

  /** The files of the footprint that the changes touch; empty if the answer stands. `services` are those it asked. */
  outdatedBy(changes: FileChange[], footprint: Footprint, services: Service[]): Outdated {
    const isRead = (change: FileChange) => services.some((service) => service.reads(change));
    const read = changes.filter((change) => change.kind === "file" && isRead(change)).map(({ path }) => path);
    // Sextant's own reading of a file can go out of date too.
    const own = changes.flatMap(({ path }) => (footprint.files.has(path) || this.#code.languageOf(path) ? path : []));
    if (read.length > TRACED_CHANGES || (read.length > 0 && this.#disk.hasLinkedFolders)) return "all";
    const users = this.#usersOf([...new Set(read)], services);
    if (users === "all") return "all";

    const touched = [...new Set([...read, ...own, ...users])];
    const searched = touched.filter((path) => !this.#disk.isIgnored(path));
    const importers = new Set(this.#code.imports.dependents(footprint.leaving, 1));
    return new Set([
      ...touched.filter((path) => footprint.files.has(path)),
      ...users.filter((path) => footprint.bystanders.has(path)),
      ...[...footprint.words].flatMap((word) => this.#sources.mentioning(searched, word)),
      ...searched.filter((path) => importers.has(path)),
    ]);
  }

  /** The other files whose meaning may depend on these. */
  #usersOf(changed: string[], services: Service[]): string[] | "all" {
    const code = this.#code;
    const users = new Set<string>();
    for (const path of changed) {
      const isData = !services.some((service) => service.handles(path));
      const isTraced = code.tracesImports(path) || isData;
      const needsNoImport = !isTraced || code.imports.isGlobal(path);
      // What git ignores is mostly a build's output, which declares everything again.
      const namers = needsNoImport && !this.#disk.isIgnored(path) ? this.#filesNaming(path, services) : [];
      if (namers === "all" || (namers.length > 0 && !isTraced)) return "all";
      const direct = [...namers, ...(isTraced ? this.#importersOf(path) : [])];
      const further = direct.length > 0 ? code.imports.of(path).affectedBy(direct) : [];
      if (further === "all") return "all";
      for (const user of [...direct, ...further]) users.add(user);
    }
    return [...users];
  }

  /** The graph matches imports by their spelling, so it takes a build's copy of a module for the module itself. */
  #importersOf(path: string): string[] {
    const importers = this.#code.imports.dependents([path], 1);
    if (importers.length === 0 || !this.#disk.isIgnored(path)) return importers;
    // It may have just been deleted.
    const resolveWithIt = this.#code.resolveIn(new Map([[path, ""]]));
    const filesOf = (resolution: Resolution) => (Array.isArray(resolution) ? resolution : []);
    return importers.filter((importer) => {
      const meansOriginal = (imported: Import) => {
        const namesakes = filesOf(this.#code.resolve(importer, imported)).filter(
          (file) => basename(file) === basename(path),
        );
        return namesakes.length > 0 && !namesakes.includes(path);
      };
      const meansCopy = (imported: Import) =>
        !meansOriginal(imported) && filesOf(resolveWithIt(importer, imported)).includes(path);
      const links = this.#code.links(importer);
      return !links?.isClean || !links.imports.some(meansOriginal) || links.imports.some(meansCopy);
    });
  }

  /** The other files that spell a name which this one declares, or declared. The first time, that is not known. */
  #filesNaming(path: string, services: Service[]): string[] | "all" {
    const outline = this.#code.outline(path);
    const earlier = this.#declared.get(path);
    if (outline?.isClean) this.#declared.set(path, namesIn(outline.declarations));
    else this.#declared.delete(path);
    const names = new Set([...(earlier ?? []), ...(this.#declared.get(path) ?? [])]);
    if (!earlier || !outline?.isClean || names.size > SEARCHED_NAMES) return "all";
    const peers = services.flatMap((service) => (service.handles(path) ? service.files : []));
    const others = [...new Set(peers)].filter((peer) => peer !== path);
    return [...names].flatMap((name) => this.#sources.mentioning(others, name));
  }
}
