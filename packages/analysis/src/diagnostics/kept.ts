import { groupBy } from "#lsp-client/collections.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { type Findings, mergeFindings, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { testOfCheckers } from "../index/altered-members.ts";
import type { CodeIndex } from "../index/code-index.ts";
import { reachOfEdits } from "../index/edit-reach.ts";
import type { ImportGraph } from "../index/import-graph.ts";
import { graphOf } from "../index/service-graph.ts";
import type { TextChange } from "../index/surface-changes.ts";
import { CheckedTexts } from "./checked-texts.ts";

/** From this size on, comparing a file's two texts takes longer than a second round of requests. */
const SLOW_TO_TRACE_BYTES = 16 * 1024;

const isSlowToTrace = (path: string) => (statIfExists(path)?.size ?? 0) >= SLOW_TO_TRACE_BYTES;

/** Results by file, with the changes since they were asked for. */
class Batch {
  readonly results = new Map<string, Problem[]>();
  readonly changed = new Set<string>();
  isVoid = false;
  /** Whether a file came or went. */
  hasNewLayout = false;
  reachVersion = -1;
}

/** Results of earlier checks, for as long as neither the file nor anything that it can see has changed. */
export class KeptResults {
  readonly #service: Service;
  readonly #graph: ImportGraph;
  readonly #kept = new Batch();
  readonly #underWay = new Set<Batch>();
  readonly #code: CodeIndex;
  readonly #texts: CheckedTexts;
  /** When a check last ended or a text was last noted. */
  #usedAt = 0;

  /** `syncedAt` gives the time up to which every change on disk has been heard of. */
  constructor(service: Service, code: CodeIndex, syncedAt: () => number) {
    this.#service = service;
    this.#code = code;
    this.#texts = new CheckedTexts(service.sources);
    this.#graph = graphOf(code, service);
    service.watch((changes) => {
      const isTraceable = !service.disk.hasLinkedFolders && changes.every(({ path }) => code.tracesImports(path));
      // A result may rest on any text that the file had meanwhile.
      const mayOverlap = this.#underWay.size > 0 || this.#usedAt >= syncedAt();
      if (!isTraceable) this.#texts.clear();
      for (const { path, type } of changes) if (mayOverlap || type !== "changed") this.#texts.forget(path);
      for (const batch of [this.#kept, ...this.#underWay]) {
        if (isTraceable) for (const { path } of changes) batch.changed.add(path);
        batch.isVoid ||= !isTraceable;
        batch.hasNewLayout ||= changes.some(({ type }) => type !== "changed");
      }
    });
  }

  async check(paths: string[], ask: (paths: string[]) => Promise<Findings>): Promise<Findings> {
    const { results, changed } = this.#kept;
    const mayTrace = changed.size > 0 && results.size > 0 && !this.#kept.isVoid && !this.#kept.hasNewLayout;
    const edited = new Set(mayTrace ? paths.filter((path) => changed.has(path) && isSlowToTrace(path)) : []);
    const isOpen = (path: string) => edited.has(path) || !results.has(path);
    if (edited.size === 0) this.#dropAffected(this.#kept);
    if (!paths.some(isOpen)) return { problems: paths.flatMap((path) => results.get(path) ?? []), unchecked: [] };

    const batch = new Batch();
    this.#underWay.add(batch);
    try {
      const askFor = async (some: string[]) => (some.length > 0 ? ask(some) : mergeFindings([]));
      const ofEdited = askFor([...edited]);
      if (edited.size > 0) {
        // The server checks these while their effects are traced.
        await Promise.race([ofEdited, new Promise(setImmediate)]);
        this.#dropAffected(this.#kept);
      }
      const kept = paths.flatMap((path) => (isOpen(path) ? [] : (results.get(path) ?? [])));
      const open = paths.filter(isOpen);
      // The graph is built while the server works.
      const noteReach = async () => {
        await new Promise(setImmediate);
        batch.reachVersion = this.#graph.reachVersion;
        batch.isVoid ||= batch.changed.size > 0;
        this.#graph.readAhead(open, (path) => this.#readSurfaceWhileWaiting(path));
        this.#texts.note(open);
      };
      const ofOthers = askFor(open.filter((path) => !edited.has(path)));
      const [findings] = await Promise.all([Promise.all([ofEdited, ofOthers]).then(mergeFindings), noteReach()]);
      const problems = groupBy(findings.problems, (problem) => problem.path);
      for (const path of open)
        if (this.#service.disk.isIndexed(path)) batch.results.set(path, problems.get(path) ?? []);
      for (const { path } of findings.unchecked) batch.results.delete(path);
      // What an edit during a long check left untouched still holds, so the next round is short.
      this.#dropAffected(this.#kept);
      for (const [path, problems] of this.#dropAffected(batch).results) results.set(path, problems);
      this.#kept.reachVersion = this.#graph.reachVersion;
      return { problems: kept.concat(findings.problems), unchecked: findings.unchecked };
    } finally {
      this.#underWay.delete(batch);
      this.#usedAt = performance.now();
    }
  }

  /** Tracing the next edit then needs no parse. A language with its own parser would parse the file a second time. */
  #readSurfaceWhileWaiting(path: string): void {
    if (this.#underWay.size === 0 || this.#code.languageOf(path)?.hasOwnParser) return;
    const text = this.#service.sources.readIfText(path)?.text;
    if (text !== undefined) this.#code.surface(path, text);
  }

  #dropAffected(batch: Batch): Batch {
    const { results, changed } = batch;
    if (changed.size > 0) this.#usedAt = performance.now();
    const edits = batch === this.#kept ? this.#texts.takeEdits(changed) : new Map<string, TextChange>();
    if (results.size > 0 && (batch.isVoid || changed.size > 0)) {
      const affected = this.#affected(batch, edits);
      if (affected === "all") results.clear();
      else for (const path of affected) results.delete(path);
      batch.reachVersion = this.#graph.reachVersion;
    }
    changed.clear();
    batch.isVoid = false;
    batch.hasNewLayout = false;
    return batch;
  }

  #affected(batch: Batch, edits: Map<string, TextChange>): string[] | "all" {
    const { changed, results } = batch;
    if (batch.isVoid || batch.hasNewLayout) return this.#dependents(batch, changed);
    const { viewers, untraced } = reachOfEdits(this.#code, this.#service.sources, edits, (files) =>
      testOfCheckers([this.#service], files),
    );
    const unknown = new Set([...untraced, ...[...changed].filter((path) => !edits.has(path))]);
    const dependents = unknown.size > 0 ? this.#dependents(batch, unknown) : [];
    if (dependents === "all") return "all";
    // A problem can point at a line of an edited file, which may have moved.
    const pointing = [...results].flatMap(([path, problems]) =>
      problems.some(({ related }) => related?.some((place) => changed.has(place.path))) ? path : [],
    );
    return [...changed, ...viewers, ...dependents, ...pointing];
  }

  #dependents({ isVoid, hasNewLayout, reachVersion }: Batch, changed: Set<string>): string[] | "all" {
    const isOwn = (path: string) => isInside(this.#service.root, path);
    const isRelinked = () => hasNewLayout || this.#graph.reachVersion !== reachVersion;
    if (isVoid || ([...changed].some(isOwn) && isRelinked())) return "all";
    const dependents = this.#graph.affectedBy(changed);
    // However another project is rewired, that leaves this one alone unless it imports what changed.
    return dependents === "all" || (dependents.some(isOwn) && isRelinked()) ? "all" : [...changed, ...dependents];
  }
}
