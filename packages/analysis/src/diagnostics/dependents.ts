import type { Disk } from "#lsp-client/files/disk.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import type { Router } from "#lsp-client/servers/router.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { testOfCheckers } from "../index/altered-members.ts";
import type { CodeIndex } from "../index/code-index.ts";
import { reachOfEdits } from "../index/edit-reach.ts";
import { mayMoveGlobals, type TextChange } from "../index/surface-changes.ts";

/** Finds the files that are worth a check after others have changed. */
export class Dependents {
  readonly #code: CodeIndex;
  readonly #disk: Disk;
  readonly #sources: Sources;
  readonly #router: Router;

  constructor({ code, disk, sources }: { code: CodeIndex; disk: Disk; sources: Sources }, router: Router) {
    this.#code = code;
    this.#disk = disk;
    this.#sources = sources;
    this.#router = router;
  }

  seeing(given: ReadonlyMap<string, Partial<TextChange>>): string[] {
    const changes = this.#disk.withLinkedPaths(given);
    const edits = new Map<string, TextChange>();
    for (const [path, { before, after }] of changes)
      if (before !== undefined && after !== undefined) edits.set(path, { before, after });
    const isTraceable = edits.size === changes.size && !this.#disk.hasLinkedFolders;
    const { viewers, untraced } = isTraceable
      ? reachOfEdits(this.#code, this.#sources, edits, (files) => testOfCheckers([...this.#mainCheckers(files)], files))
      : { viewers: [], untraced: [...changes.keys()] };
    const withGlobals = [...edits].flatMap(([path, edit]) =>
      untraced.includes(path) && mayMoveGlobals(this.#code, path, edit) ? path : [],
    );
    const found = new Set([
      ...this.#checked(viewers),
      ...this.of(untraced),
      ...this.#checked(this.#peers(withGlobals)),
    ]);
    return [...found].filter((path) => !changes.has(path));
  }

  of(given: string[], depth?: number): string[] {
    const paths = [...this.#disk.withLinkedPaths(given.map((path) => [path, true])).keys()];
    // Where imports cannot be read, or say too little, every file of the project may depend on it.
    const { imports } = this.#code;
    const opaque = [
      ...paths.filter((path) => !this.#code.tracesImports(path) || imports.isGlobal(path)),
      ...(depth === undefined ? imports.unbounded(paths) : []),
    ];
    const found = new Set([...imports.dependents(paths, depth), ...this.#peers(opaque)]);
    for (const path of paths) found.delete(path);
    return this.#checked([...found]);
  }

  /** All the files of the projects that hold `paths`. */
  #peers(paths: string[]): string[] {
    const services = this.#mainCheckers(paths);
    return services.size > 0
      ? [...this.#router.checkerCensus()].flatMap(([{ service }, files]) =>
          service && services.has(service) ? files : [],
        )
      : [];
  }

  #mainCheckers(paths: string[]): Set<Service> {
    return new Set(
      paths
        .flatMap((path) => this.#router.checkers(path))
        .flatMap(({ service }) => (!service || service.config.secondary ? [] : service)),
    );
  }

  #checked(paths: string[]): string[] {
    const isChecked = (path: string) =>
      this.#router.checkers(path).some(({ service, config }) => service?.checks(path) && !config.secondary);
    return paths.filter((path) => isChecked(path) && !this.#disk.isIgnored(path));
  }
}
