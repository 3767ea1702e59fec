import type { Workspace } from "#analysis/workspace.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { quoter } from "../quote.ts";
import type { View } from "../render/view.ts";
import type { Caller } from "../types.ts";
import { Check, type Finding } from "./check.ts";
import type { Watch } from "./history.ts";
import type { LastResult } from "./last-result.ts";
import type { Snapshots } from "./manifests.ts";
import { snapshotsBefore } from "./manifests.ts";
import { couldNotCheck, mixedWithGit, report, strandedLines, UNFINISHED } from "./report.ts";
import { combined, type Writes } from "./writes.ts";

/** How long an event waits for the nearest files, and for those that depend on the change from further away. */
const NEAREST_WAIT_MS = 7000;
const WHOLE_WAIT_MS = 3000;

function until(promise: Promise<void>, deadline: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.max(0, deadline - Date.now()));
    promise.then(resolve).finally(() => clearTimeout(timer));
  });
}

/** One agent's writes, from when it makes them until it has heard all that they broke. */
export class Agent {
  /** The files that it is about to write, as they were when it said so. */
  readonly announced = new Map<string, { text: string | null; at: number; count: number }>();
  watch: Watch | undefined;
  readonly #workspace: Workspace;
  #pending: Writes = new Map();
  #latest: string[] = [];
  #isPresumed = false;
  #check: Check | undefined;
  #last: LastResult | undefined;
  /** What it was told of the pending writes, which are checked afresh whenever another joins them. */
  readonly #told = new Set<string>();
  readonly #toldGaps = new Set<string>();
  #unrepaired: Writes = new Map();
  #ownErrors: Problem[] = [];
  #snapshots: Snapshots = new Map();
  readonly #mixed = new Set<string>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** The results that may yet serve as a baseline. */
  get results(): LastResult[] {
    return [this.#last, this.#check?.result].filter((result) => result !== undefined);
  }

  wrote(writes: Writes, isPresumed: boolean): void {
    if (writes.size === 0) return;
    this.#pending = combined(this.#pending, writes);
    this.#latest = [...writes.keys()];
    this.#isPresumed ||= isPresumed;
    this.#told.delete(UNFINISHED);
    this.stop();
  }

  /** Takes it that the agent knows of these errors, which its pending writes caused. */
  heardOf(problems: Problem[]): void {
    if (this.#pending.size === 0) return;
    const lineOf = ({ path, range }: Problem) => quoter(this.#workspace.sources, path)(range.start.line);
    this.#untold(problems.map((problem) => ({ problem, line: lineOf(problem), mayBeOlder: false })));
  }

  /** Drops its writes to files that another commit's have since replaced. */
  forget(paths: string[]): void {
    const replaced = new Set(paths);
    const without = (writes: Writes) => new Map([...writes].filter(([path]) => !replaced.has(path)));
    if (paths.some((path) => this.#pending.has(path))) this.stop();
    this.#pending = without(this.#pending);
    this.#unrepaired = without(this.#unrepaired);
  }

  /** Its next report will say that its edits to these files could not be told from git's writes. */
  cannotCheck(paths: string[]): void {
    for (const path of paths) this.#mixed.add(path);
  }

  /** Before a manifest is written, notes the errors of projects whose earlier state could not be had afterwards. */
  async prepareFor(paths: string[], { cwd, env }: Caller): Promise<void> {
    const options = { cwd, env, timeoutMs: NEAREST_WAIT_MS };
    const manifests = paths.filter((path) => !this.#pending.has(path));
    if (manifests.length === 0) return;
    const taken = await this.#workspace.begin(options, async (scope) => {
      const own = manifests.filter((path) => scope.router.configuredBy(path).length > 0);
      return own.length > 0 ? this.#workspace.settled(scope.call, () => snapshotsBefore(scope, own)) : undefined;
    });
    if (taken) this.#snapshots = taken;
  }

  stop(): void {
    this.#check?.abort();
    this.#check = undefined;
  }

  /** What its pending writes broke, as far as that is known in time. */
  async hear(caller: Caller, startedAt: number, isTurnEnd: boolean): Promise<string | undefined> {
    const view = { cwd: caller.cwd, root: this.#workspace.root };
    if (this.#pending.size === 0) return report(view, [], this.#takeMixed(view));
    if (this.#check?.findings.length && this.#check.result?.version !== this.#workspace.disk.version) this.stop();
    // A slow check does not hold up every command that follows it.
    const mayWait = !this.#check || isTurnEnd;
    this.#check ??= new Check(this.#workspace, caller, {
      writes: this.#pending,
      latest: this.#latest,
      unrepaired: this.#unrepaired,
      isPresumed: this.#isPresumed,
      last: this.#last,
      snapshots: this.#snapshots,
    });
    const check = this.#check;
    if (mayWait) {
      await until(check.nearest, startedAt + NEAREST_WAIT_MS);
      await until(check.finished, startedAt + (isTurnEnd ? NEAREST_WAIT_MS : WHOLE_WAIT_MS));
    }
    // A write made in parallel took these over, and its event reports both.
    if (check !== this.#check) return undefined;

    const findings = this.#untold(check.findings.splice(0));
    const gap = [...check.gaps].find((reason) => this.isNews(reason));
    const notes = [...strandedLines(view, check.stranded), ...(gap ? [couldNotCheck(view, gap)] : [])];
    notes.push(...this.#takeMixed(view));
    if (check.isFinished) this.#settle(check);
    else if (!this.#told.has(UNFINISHED)) {
      this.#told.add(UNFINISHED);
      notes.push(UNFINISHED);
    }
    return report(view, findings, notes);
  }

  /** An obstacle is named once, until a check goes without any. */
  isNews(reason: string): boolean {
    return this.#toldGaps.size < this.#toldGaps.add(reason).size;
  }

  #takeMixed(view: View): string[] {
    const paths = [...this.#mixed];
    this.#mixed.clear();
    return paths.length > 0 ? [mixedWithGit(view, paths)] : [];
  }

  #untold(findings: Finding[]): Finding[] {
    const keyOf = ({ problem, line }: Finding) => `${problem.path}\0${problem.message}\0${line}`;
    const untold = uniqueBy(
      findings,
      (finding) => `${keyOf(finding)}\0${JSON.stringify(finding.problem.range.start)}`,
    ).filter((finding) => !this.#told.has(keyOf(finding)));
    for (const finding of untold) {
      this.#told.add(keyOf(finding));
      if (finding.problem.severity === "error" && !finding.mayBeOlder) this.#ownErrors.push(finding.problem);
    }
    return untold;
  }

  #settle({ errors, gaps, result }: Check): void {
    const remains = ({ path, message }: Problem) =>
      errors.get(path)?.has(message) ?? this.#workspace.disk.isIndexed(path);
    this.#ownErrors = this.#ownErrors.filter(remains);
    this.#unrepaired = this.#ownErrors.length > 0 ? combined(this.#unrepaired, this.#pending) : new Map();
    this.#pending = new Map();
    this.#snapshots = new Map();
    this.#isPresumed = false;
    this.#told.clear();
    if (gaps.size === 0) this.#toldGaps.clear();
    this.#last = result;
    this.#check = undefined;
  }
}
