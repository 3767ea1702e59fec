import { assess } from "#analysis/changes/assess.ts";
import { THE_DISK } from "#analysis/changes/draft.ts";
import { removedBy } from "#analysis/changes/removed-names.ts";
import { checkFiles } from "#analysis/diagnostics/check.ts";
import type { Scope, Workspace } from "#analysis/workspace.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { messageOf } from "#lsp-client/errors.ts";
import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import { mergeFindings } from "#lsp-client/protocol/problem.ts";
import { quoter } from "../quote.ts";
import { describeGap } from "../render/gaps.ts";
import type { Caller } from "../types.ts";
import { LastResult } from "./last-result.ts";
import type { Snapshots } from "./manifests.ts";
import { brokenByManifests } from "./manifests.ts";
import type { QuotedStranded } from "./stranded.ts";
import { alteredTexts, lineKey, strandedBy } from "./stranded.ts";
import { combined, draftWithout, onDisk, type Writes } from "./writes.ts";

/** About how long a batch takes. After each, what is known can be reported, and other calls get their turn. */
const BATCH_MS = 1000;
/** A checker that does a whole project at once answers faster than this for the rest of it. */
const FREE_MS = 50;
const FIRST_FILES = 4;
const MOST_FILES = 256;
const BATCH_DEADLINE_MS = 300_000;

export interface Finding {
  problem: Problem;
  /** Its source line. */
  line: string;
  mayBeOlder: boolean;
}

export interface Subject {
  writes: Writes;
  /** The files of the last of them, which come first. */
  latest: string[];
  /** The agent's writes since its code last had none of its own errors. */
  unrepaired: Writes;
  /** Whether the writes are only presumed to be the agent's. */
  isPresumed: boolean;
  last: LastResult | undefined;
  snapshots: Snapshots;
}

/**
 * Which of the disk's `problems` would be gone without `writes`. The baseline is the disk with the written files put
 * back, so old problems and other agents' are on both sides.
 */
async function introduced(scope: Scope, writes: Writes, problems: Problem[], last?: LastResult) {
  const { added, doubtful, unjudged } = await assess(scope, draftWithout(writes), THE_DISK, {
    withWarnings: true,
    alsoBefore: [...writes].flatMap(([path, { after }]) => (after === null ? [] : path)),
    known: { after: { problems, unchecked: [] }, before: (paths) => last?.before(writes, paths) },
  });
  return { added: new Set([...added, ...unjudged]), doubtful: new Set([...doubtful, ...unjudged]) };
}

/** Finds what some writes broke, nearest files first. It outlasts the event that began it. */
export class Check {
  /** What was found and is not yet reported, as of `result.version`. */
  readonly findings: Finding[] = [];
  /** Why some files could not be checked. */
  readonly gaps = new Set<string>();
  /** The errors that each checked file has now, old ones included. */
  readonly errors = new Map<string, Set<string>>();
  /** Known once every file has been checked. */
  stranded: QuotedStranded[] = [];
  result: LastResult | undefined;
  isFinished = false;
  /** Settles after the first batch. */
  readonly nearest: Promise<void>;
  readonly finished: Promise<void>;
  readonly #workspace: Workspace;
  readonly #subject: Subject;
  readonly #controller = new AbortController();
  /** The lines on which the checkers have found a problem. */
  readonly #reported = new Set<string>();
  #remaining: string[] | undefined;
  /** Files that a write without an earlier text may have broken. */
  #withoutBaseline = new Set<string>();

  constructor(workspace: Workspace, caller: Caller, subject: Subject) {
    this.#workspace = workspace;
    this.#subject = subject;
    this.nearest = this.#advance(caller);
    this.finished = this.nearest.then(async () => {
      while (!this.isFinished) await this.#advance(caller);
    });
  }

  abort(): void {
    this.#controller.abort();
  }

  async #advance({ cwd, env }: Caller): Promise<void> {
    const { signal } = this.#controller;
    try {
      const record = await this.#workspace.run({ cwd, env, signal, timeoutMs: BATCH_DEADLINE_MS }, (scope) =>
        this.#checkBatch(scope),
      );
      signal.throwIfAborted();
      record();
      this.isFinished = this.#remaining?.length === 0;
    } catch (error) {
      this.gaps.add(messageOf(error));
      this.isFinished = true;
    }
  }

  /** It runs again if the disk changes under it, so it only returns the way to record its outcome. */
  async #checkBatch(scope: Scope): Promise<() => void> {
    const { unrepaired, isPresumed, last, snapshots } = this.#subject;
    const { version } = this.#workspace.disk;
    const writes = onDisk(this.#subject.writes);
    const known = this.#remaining ?? this.#subject.latest.filter((path) => writes.has(path));
    // The written files are parsed while their servers check them.
    const parsed = new Promise(setImmediate).then(() => ({
      files: this.#remaining ?? this.#affected(scope, writes, known),
      altered: alteredTexts(this.#workspace, writes),
    }));
    const [{ files, altered }, { now, paths, size }] = await Promise.all([
      parsed,
      this.#checkSome(scope, known, parsed, writes),
    ]);
    const problems = now.problems.filter(({ severity }) => severity === "error" || severity === "warning");
    const { added, doubtful } = await introduced(scope, writes, problems, last);
    if (added.size > 0 && unrepaired.size > 0) {
      // An error can hide others. Those that come back when the agent repairs its own are not new.
      const suspect = new Set([...added].map(({ path }) => path));
      const sinceSound = await introduced(
        scope,
        onDisk(combined(unrepaired, writes)),
        problems.filter(({ path }) => suspect.has(path)),
      );
      for (const problem of added) if (!sinceSound.added.has(problem)) added.delete(problem);
      for (const problem of doubtful) if (!sinceSound.doubtful.has(problem)) doubtful.delete(problem);
    }
    const isLast = size >= files.length;
    const byManifests = await brokenByManifests(scope, isLast ? writes : new Map(), snapshots);
    for (const problem of byManifests.problems) added.add(problem);
    for (const problem of byManifests.doubtful) doubtful.add(problem);
    const findings = [...problems, ...byManifests.problems]
      .filter((problem) => added.has(problem) || this.#withoutBaseline.has(problem.path))
      .map((problem) => ({
        problem,
        line: quoter(this.#workspace.sources, problem.path)(problem.range.start.line),
        mayBeOlder: isPresumed || !added.has(problem) || doubtful.has(problem),
      }));

    for (const { problem } of findings) this.#reported.add(lineKey(problem));
    const stranded = isLast ? await strandedBy(scope, altered, this.#reported) : [];

    return () => {
      this.stranded = stranded;
      this.#remaining = files.slice(size);
      for (const finding of findings) this.findings.push(finding);
      for (const gap of scope.call.gaps) this.gaps.add(describeGap(gap));
      for (const { why, reason } of [...now.unchecked, ...byManifests.unchecked]) {
        if (why === "failed" || why === "environment" || (why === "hidden" && findings.length === 0))
          this.gaps.add(reason);
      }
      for (const path of paths) this.errors.set(path, new Set());
      for (const { path, severity, message } of problems) if (severity === "error") this.errors.get(path)?.add(message);
      if (this.result?.version !== version) this.result = new LastResult(version, writes);
      if (version === this.#workspace.disk.version) this.result.add(paths, now);
    };
  }

  /** Checks the first files, in growing portions, for as long as a batch may take. `all` will begin with `known`. */
  async #checkSome(
    scope: Scope,
    known: string[],
    all: Promise<{ files: string[] }>,
    writes: Writes,
  ): Promise<{ now: Findings; paths: string[]; size: number }> {
    const startedAt = performance.now();
    const isRemoved = removedBy(this.#workspace.code, draftWithout(writes), THE_DISK);
    const paths: string[] = [];
    const check = (portion: string[]) => {
      const present = portion.filter((path) => this.#workspace.sources.reread(path));
      paths.push(...present);
      return checkFiles(scope, present, { isRemoved });
    };
    // The written files are asked about before their dependents are known, and the first of those join them.
    const written = known.slice(0, FIRST_FILES);
    const joining = all.then(({ files }) => check(files.slice(written.length, FIRST_FILES)));
    const found: Findings[] = await Promise.all([check(written), joining]);
    const { files } = await all;
    let [size, step, tookMs] = [Math.min(FIRST_FILES, files.length), FIRST_FILES, performance.now() - startedAt];
    scope.call.throwIfOver("the check");
    while (size < files.length) {
      // Each portion costs some servers a new check of the package, so quick ones grow by more than double.
      step = Math.min(Math.max(step * 2, Math.floor((step * BATCH_MS) / (tookMs + FREE_MS))), MOST_FILES);
      const askedAt = performance.now();
      found.push(await check(files.slice(size, size + step)));
      scope.call.throwIfOver("the check");
      size = Math.min(size + step, files.length);
      tookMs = performance.now() - askedAt;
      if (performance.now() - startedAt > BATCH_MS && tookMs > FREE_MS) break;
    }
    const merged = mergeFindings(found);
    // Each portion comes with the problems of its manifest.
    const keyOf = ({ path, range, message }: Problem) => JSON.stringify([path, range.start, message]);
    return { now: { ...merged, problems: uniqueBy(merged.problems, keyOf) }, paths, size };
  }

  /** It begins with `latest`. */
  #affected(scope: Scope, writes: Writes, latest: string[]): string[] {
    // Servers read a project's manifest from the disk alone, so it cannot be put back.
    const isManifest = (path: string) => scope.router.isManifest(path);
    const sources = [...writes.keys()].filter((path) => !isManifest(path));
    const unknown = sources.filter((path) => writes.get(path)?.before === undefined);
    const known = sources.filter((path) => writes.get(path)?.before !== undefined);
    const importers = unknown.length > 0 ? this.#workspace.dependents(scope.router, unknown, 1) : [];
    this.#withoutBaseline = new Set([...[...writes.keys()].filter(isManifest), ...unknown, ...importers]);
    const textsOf = (path: string) => ({
      before: writes.get(path)?.before ?? undefined,
      after: writes.get(path)?.after ?? undefined,
    });
    const affected = new Set(
      this.#workspace.affected(scope.router, new Map(known.map((path) => [path, textsOf(path)]))),
    );
    const direct =
      affected.size > 0
        ? this.#workspace.dependents(
            scope.router,
            latest.filter((path) => !isManifest(path)),
            1,
          )
        : [];
    const nearest = [...latest, ...direct.filter((path) => affected.has(path))];
    return [...new Set([...nearest, ...writes.keys(), ...importers, ...affected])];
  }
}
