import type { Sources } from "#lsp-client/files/sources.ts";
import type { SurfacePart } from "../syntax/surface.ts";
import { AlteredMembers, type UnnamedUseTest } from "./altered-members.ts";
import type { CodeIndex } from "./code-index.ts";
import { reachInFolder } from "./folder-reach.ts";
import { changedParts, type TextChange } from "./surface-changes.ts";
import { Viewer } from "./viewer.ts";

export interface EditReach {
  /** The other files whose diagnostics the edits may alter, nearest first. */
  viewers: string[];
  /** The edited files whose effects were not traced, so that all their dependents count. */
  untraced: string[];
}

/** Tracing parses each file that may see a change. Where more than this many may, and most do, it would not pay. */
const MOST_VIEWERS = 40;
const MOST_VIEWERS_SHARE = 0.35;

/**
 * Which files can tell that some files were edited. A change starts at the top-level names whose surface differs. It
 * goes through imports to the files that use those names, and on to the names whose own surface mentions one.
 */
export function reachOfEdits(
  code: CodeIndex,
  sources: Sources,
  edits: ReadonlyMap<string, TextChange>,
  unnamedUseTest: UnnamedUseTest,
): EditReach {
  const textOf = (path: string) => edits.get(path)?.after ?? sources.readIfText(path)?.text ?? "";
  const untraced: string[] = [];
  const traced = new Map<string, SurfacePart[]>();
  const beside: string[] = [];
  for (const [path, edit] of edits) {
    const parts = changedParts(code, path, edit);
    const sharesNames = code.languageOf(path)?.sharesNamesInFolder;
    if (parts && sharesNames && code.surface(path, edit.after)?.seesWholeFolder !== undefined) {
      const { viewers, isWhole } = reachInFolder(code, textOf, path, parts);
      beside.push(...viewers);
      if (!isWhole) traced.set(path, [{ names: "all", shown: [] }]);
    } else if (!parts) untraced.push(path);
    else if (parts.length > 0) traced.set(path, parts);
  }
  const viewers = traced.size > 0 ? viewersOf(code, textOf, traced, unnamedUseTest) : [];
  return viewers
    ? { viewers: [...new Set([...beside, ...viewers])].filter((path) => !edits.has(path)), untraced }
    : { viewers: beside, untraced: [...untraced, ...traced.keys()] };
}

/** Finds the files that can see the changed classes first, and then those among them that can use the changed members. */
function viewersOf(
  code: CodeIndex,
  textOf: (path: string) => string,
  changes: Map<string, SurfacePart[]>,
  unnamedUseTest: UnnamedUseTest,
): string[] | undefined {
  const asClasses = new AlteredMembers(() => true);
  const ofClasses = new Tracing(code, textOf, asClasses, []).run(changes);
  if (!asClasses.wasAsked || ofClasses?.every((path) => changes.has(path))) return ofClasses;
  const holders = ofClasses ? [ofClasses] : [...changes.keys()].map((path) => code.imports.of(path).affectedBy([path]));
  if (holders.includes("all")) return undefined;
  const files = [...new Set([...changes.keys(), ...holders.flat()])];
  return new Tracing(code, textOf, new AlteredMembers(unnamedUseTest(files)), files).run(changes) ?? ofClasses;
}

class Tracing {
  readonly #code: CodeIndex;
  readonly #textOf: (path: string) => string;
  readonly #members: AlteredMembers;
  readonly #holders: string[];
  readonly #viewers = new Map<string, Viewer>();
  /** The importers of each file that offers something altered. */
  readonly #importers = new Map<Viewer, Viewer[]>();

  /** `holders` are the files that may hold a value of a changed class. */
  constructor(code: CodeIndex, textOf: (path: string) => string, members: AlteredMembers, holders: string[]) {
    this.#members = members;
    this.#holders = holders;
    this.#code = code;
    this.#textOf = textOf;
  }

  viewerAt(path: string): Viewer {
    const viewer = this.#viewers.get(path) ?? new Viewer(this.#code, path, this.#textOf(path), this.#members);
    this.#viewers.set(path, viewer);
    return viewer;
  }

  /** Undefined where the change goes too far, or can reach files that import nothing. */
  run(changes: Map<string, SurfacePart[]>): string[] | undefined {
    for (const [path, parts] of changes) for (const part of parts) this.viewerAt(path).alter(part);
    const size = Math.max(...[...changes.keys()].map((path) => this.#code.imports.of(path).size));
    const limit = Math.max(MOST_VIEWERS, size * MOST_VIEWERS_SHARE);
    const suspects = new Set<Viewer>();
    const seeing = new Set<Viewer>();
    const lookedAt = new Map<Viewer, number>();
    const stale = () => {
      if (this.#members.names.size > 0) for (const path of this.#holders) this.viewerAt(path).seeMembers();
      return [...this.#viewers.values()].filter((viewer) => viewer.inputs > (lookedAt.get(viewer) ?? 0));
    };
    for (let round = stale(); round.length > 0; round = stale()) {
      for (const viewer of round) if (suspects.has(viewer) || viewer.maySee()) suspects.add(viewer);
      if (suspects.size > limit) return undefined;
      for (const viewer of round) {
        if (suspects.has(viewer) && viewer.spread()) seeing.add(viewer);
        if (viewer.reachesAll) return undefined;
        // One that became a suspect within this round is looked at again.
        if (suspects.has(viewer) || !viewer.maySee()) lookedAt.set(viewer, viewer.inputs);
        if (viewer.offersAltered) this.#passOn(viewer);
      }
    }
    return [...seeing].map(({ path }) => path);
  }

  #passOn(module: Viewer): void {
    const importers =
      this.#importers.get(module) ?? this.#code.imports.dependents([module.path], 1).map((path) => this.viewerAt(path));
    this.#importers.set(module, importers);
    for (const importer of importers) importer.takeFrom(module);
  }
}
