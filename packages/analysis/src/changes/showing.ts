import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { type Checker, NO_FILE, type Overlay } from "#lsp-client/servers/parts.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { Import } from "../syntax/facts.ts";
import type { Resolution } from "../syntax/modules.ts";
import type { Scope } from "../workspace.ts";
import { type Draft, textIn } from "./draft.ts";

/** Some servers take time that grows with the square of their open documents. */
export const MOST_UNSAVED = 200;

/** The program whose errors count for a file. */
export function checkerOf({ router }: Scope, path: string): Service | undefined {
  return router.checkers(path).find(({ service, config }) => service && !config.isLinter)?.service;
}

/** Whether a checker looks no further after this error. */
export function hidesCode(scope: Scope, problem: Problem): boolean {
  return problem.severity === "error" && !!checkerOf(scope, problem.path)?.parts.checker?.hidesCode?.(problem);
}

export function targetsOf(resolution: Resolution): string[] {
  return Array.isArray(resolution) ? resolution : [];
}

/**
 * A draft as checkers can be shown it, and the files about which they are then misled. Unsaved text can change any
 * file, but only some servers take one that is not on disk, and none can be told that a file on disk is gone.
 */
export class Showing {
  readonly overlay: Overlay;
  readonly #scope: Scope;
  readonly #draft: Draft;
  readonly #created: Set<string>;
  readonly #removed: Set<string>;
  readonly #unseen = new Map<Service, Set<string>>();
  #resolvers: Record<"inDraft" | "asShown", (path: string, imported: Import) => Resolution> | undefined;

  constructor(scope: Scope, draft: Draft) {
    this.#scope = scope;
    this.#draft = draft;
    const paths = [...draft.keys()];
    this.#created = new Set(paths.filter((path) => draft.get(path) !== null && !existsSync(path)));
    this.#removed = new Set(paths.filter((path) => draft.get(path) === null && existsSync(path)));
    const shown = [...draft].filter(([path, text]) => text !== null || this.#removed.has(path));
    this.overlay = new Map([...this.#underLinks(), ...shown].map(([path, text]) => [path, text ?? NO_FILE]));
  }

  /** Whether the checkers of these files see the very draft, with no stand-in for a file that comes or goes. */
  isExactFor(paths: string[]): boolean {
    const comingOrGoing = [...this.#created, ...this.#removed];
    return [...this.#byChecker(paths).keys()].every((service) =>
      comingOrGoing.every((path) => draftsOf(service) === "whole tree" && service.handles(path)),
    );
  }

  /** Those of `paths` whose checker cannot see the file itself, or one that it depends on, as the draft has it. */
  misled(paths: string[]): Set<string> {
    const { code } = this.#scope.workspace;
    const misled = [...this.#byChecker(paths)].flatMap(([service, own]) => {
      if (draftsOf(service) === "whole tree") return [];
      if ([...this.overlay.keys()].filter((path) => service.handles(path)).length > MOST_UNSAVED) return own;
      const unseen = this.#unseenBy(service);
      if (unseen.size + this.#removed.size === 0) return [];
      const direct = own.filter((path) => !code.tracesImports(path) || this.#misleadingImports(path).length > 0);
      const seeds = [...unseen, ...direct];
      const reached = new Set([...seeds, ...(seeds.length > 0 ? code.imports.dependents(seeds) : [])]);
      return own.filter((path) => reached.has(path));
    });
    return new Set(misled);
  }

  /** Whether a problem lies in an import that its checker follows elsewhere than the draft would have it. */
  isSpurious({ path, range }: Problem): boolean {
    const imports = this.#misleadingImports(path);
    if (imports.length === 0) return false;
    const offset = documentOf(textIn(this.#draft, path) ?? "").offsetAt(range.start);
    return imports.some(({ statement }) => statement.start <= offset && offset < statement.end);
  }

  /** A checker takes a link for a file of its own, and would read the disk's text there. */
  #underLinks(): [string, string | null][] {
    const { disk, code } = this.#scope.workspace;
    const edited = [...this.#draft].filter(([path, text]) => text !== null && !this.#created.has(path));
    const isUsed = (path: string) => !code.tracesImports(path) || code.imports.dependents([path], 1).length > 0;
    return [...disk.withLinkedPaths(edited)].filter(([path]) => !this.#draft.has(path) && isUsed(path));
  }

  #byChecker(paths: string[]): Map<Service, string[]> {
    const groups = [...groupBy(paths, (path) => checkerOf(this.#scope, path))];
    return new Map(groups.flatMap(([service, own]) => (service ? [[service, own]] : [])));
  }

  #misleadingImports(path: string): Import[] {
    const service = checkerOf(this.#scope, path);
    if (!service || draftsOf(service) === "whole tree") return [];
    const unseen = this.#unseenBy(service);
    if (unseen.size === 0 && this.#removed.size === 0) return [];
    const { code } = this.#scope.workspace;
    this.#resolvers ??= {
      inDraft: code.resolveIn(this.#draft),
      asShown: code.resolveIn(this.overlay),
    };
    const { inDraft, asShown } = this.#resolvers;
    const imports = code.links(path, this.#draft.get(path) ?? undefined)?.imports ?? [];
    return imports.filter((imported) => {
      const targets = targetsOf(inDraft(path, imported));
      if (targets.some((target) => unseen.has(target))) return true;
      // The blank in place of a.ts still stands before a new a/index.ts.
      const hasBlanks = this.#removed.size > 0 && draftsOf(service) !== "new and removed files";
      return hasBlanks && targets.length > 0 && this.#removed.has(targetsOf(asShown(path, imported))[0] ?? "");
    });
  }

  #unseenBy(service: Service): Set<string> {
    const unseen = this.#unseen.get(service) ?? this.#findUnseen(service);
    this.#unseen.set(service, unseen);
    return unseen;
  }

  #findUnseen(service: Service): Set<string> {
    const written = [...this.#draft.keys()].filter((path) => this.#draft.get(path) !== null);
    // An edit to a file that no checker takes, such as a document, alters no verdict.
    const foreign = written.filter(
      (path) => !service.handles(path) && (this.#created.has(path) || checkerOf(this.#scope, path)),
    );
    // A manifest that comes along governs the files below it, and a source may embed what lies beside it.
    const companions = foreign.filter((path) => this.#created.has(path));
    const governed = new Set(companions.map(dirname));
    const embedding = new Set(companions.flatMap((path) => [...ancestors(dirname(path))]));
    const needsCompanion = (path: string) =>
      embedding.has(dirname(path)) || [...ancestors(dirname(path))].some((folder) => governed.has(folder));
    const takesNewFiles = draftsOf(service) !== undefined;
    return new Set([...foreign, ...[...this.#created].filter((path) => !takesNewFiles || needsCompanion(path))]);
  }
}

function draftsOf(service: Service): Checker["drafts"] {
  return service.parts.checker?.drafts;
}
