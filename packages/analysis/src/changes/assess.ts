import { groupBy } from "#lsp-client/collections.ts";
import type { Gap } from "#lsp-client/gaps.ts";
import { type Findings, mergeFindings, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { type CheckOptions, checkFiles } from "../diagnostics/check.ts";
import type { Scope } from "../workspace.ts";
import type { Draft, Edited, States } from "./draft.ts";
import { statesOf } from "./draft.ts";
import { compareImports } from "./imports.ts";
import { type Comparison, compareProblems } from "./problems.ts";
import { removedBy } from "./removed-names.ts";
import { checkerOf, hidesCode, Showing } from "./showing.ts";

/** How many importers are checked on the chance that they are affected. */
const MOST_DEPENDENTS = 300;

export interface CheckingOptions {
  /** Compares warnings too, and asks linters. Otherwise only the compilers' errors count. */
  withWarnings?: boolean | undefined;
  /** False keeps the linters out even so. */
  linters?: boolean | undefined;
  /** How long a checker may take over one state before its files become a gap. By default, the call's time. */
  patience?: { ms: number; isForAll: boolean } | undefined;
  isRemoved?: CheckOptions["isRemoved"];
  followsGenerators?: CheckOptions["followsGenerators"];
}

export interface AssessOptions extends CheckingOptions {
  /** The files that may be affected, by their paths in either state. By default, the nearest that can see the change. */
  paths?: string[] | undefined;
  /** Each moved file's old path, by its new one. By default, moves are told by resemblance. */
  moves?: ReadonlyMap<string, string> | undefined;
  /** Says that the texts differ only to follow moved files. If every import is seen to follow, no server is asked. */
  isMoveOnly?: boolean | undefined;
  renamed?: Comparison["renamed"] | undefined;
  /** Files whose earlier problems are wanted even if they have none now, such as those that the change may mend. */
  alsoBefore?: string[] | undefined;
  /** Findings that the caller has already. `after` then also decides which files are compared. */
  known?: { before?: (paths: string[]) => Findings | undefined; after?: Findings };
  /** Checks files of `after`, for a caller that has begun to. */
  finishCheck?: ((paths: string[], patience: CheckingOptions["patience"]) => Promise<Findings>) | undefined;
}

export interface Assessment {
  /** The problems that `after` has and `before` has not. */
  added: Problem[];
  /** Those of `added` that may be older, because an earlier error or a file that could not be shown may have hidden them. */
  doubtful: Set<Problem>;
  /** The problems of files whose earlier state got no verdict, so that any of them may be new or old. */
  unjudged: Problem[];
  /** The problems of `before` that are gone. They are looked for only once `after` is seen to have some. */
  resolved: Problem[];
  /** All that was found in `after`, old or new. */
  findings: Findings;
  gaps: Gap[];
}

/** What breaks when the workspace goes from one state to another. Nothing is written. */
export async function assess(
  scope: Scope,
  before: Draft,
  after: Draft,
  given: AssessOptions = {},
): Promise<Assessment> {
  const options = { isRemoved: removedBy(scope.workspace.code, before, after), ...given };
  const states = statesOf(before, after, options.moves);
  const { files } = states;
  const now = options.known?.after
    ? { findings: options.known.after, broken: [], gaps: [] }
    : await findAfter(scope, states, options);
  const problems = counted(now.findings, options);
  const earlierPath = (path: string) => files.get(path)?.from ?? path;
  const wanted =
    problems.length > 0
      ? [...showingUp(scope, problems, now.asked ?? files.keys()), ...(options.alsoBefore ?? [])]
      : [];
  const existed = (path: string) => before.get(path) !== null && !(files.has(path) && isCreated(files.get(path)));
  // Earlier findings left out the hints that are errors under this change.
  const baseline = problems.some(({ lacks }) => lacks) ? { ...options, known: {} } : options;
  const old = await findBefore(scope, before, [...new Set(wanted.map(earlierPath))].filter(existed), baseline);
  const { introduced, resolved } = compareProblems(old.problems, problems, { files, renamed: options.renamed });

  const failed = old.unchecked.filter(({ why }) => why === "failed");
  const withoutVerdict = new Set(failed.map(({ path }) => path));
  const judged = groupBy(introduced, ({ path }) => !withoutVerdict.has(earlierPath(path)));
  const added = judged.get(true) ?? [];
  // What a syntax error kept the checker from may have been there all along.
  const hides = (problem: Problem) => hidesCode(scope, problem);
  const wasHidden = old.problems.some(hides) && !problems.some(hides);
  const mended = resolved.filter(({ severity }) => severity === "error");
  const waited = (problem: Problem) =>
    mended.some((error) => checkerOf(scope, problem.path)?.parts.checker?.waitsFor?.(problem, error));
  const isDoubtful = (problem: Problem) =>
    (wasHidden || waited(problem) || old.unreliable.has(earlierPath(problem.path))) &&
    !old.wasSpuriousAt(problem, files.get(problem.path));

  const isNew = new Set(introduced);
  // An old error in a source that nobody asked about hides nothing of the change.
  const matters = ({ path }: Problem) => !now.asked || now.asked.has(path) || !checkerOf(scope, path)?.handles(path);
  const hiding = new Set(problems.filter((each) => !isNew.has(each) && hides(each) && matters(each)).map(lineKey));
  const unchecked = now.findings.unchecked.filter(({ why }) => !["unserved", "excluded", "environment"].includes(why));
  const gaps: Gap[] = [...now.gaps];
  for (const [cause, group] of groupBy([...unchecked, ...failed], ({ reason }) => reason)) {
    gaps.push({ kind: "unassessed", paths: [...new Set(group.map(({ path }) => path))], cause });
  }
  if (hiding.size > 0) gaps.push({ kind: "hidden by error", places: [...hiding] });
  const reported = new Set(added.map(lineKey));
  return {
    added: [...added, ...now.broken.filter((problem) => !reported.has(lineKey(problem)))],
    doubtful: new Set(added.filter(isDoubtful)),
    unjudged: judged.get(false) ?? [],
    resolved,
    findings: now.findings,
    gaps,
  };
}

/** The nearest of a change's dependents. The rest, unless they are checked for another reason, become a gap. */
export function nearest({ call }: Scope, dependents: string[], alreadyChecked: string[] = []): string[] {
  const known = new Set(alreadyChecked);
  const others = dependents.filter((path) => !known.has(path));
  const rest = others.slice(MOST_DEPENDENTS);
  if (rest.length > 0) call.gaps.add({ kind: "distant importers", paths: rest });
  return others.slice(0, MOST_DEPENDENTS);
}

/** The files of `after` that are worth a check, given files by their paths in either state. */
export function pathsToCheck(scope: Scope, { before, after, files }: States, paths: string[]): string[] {
  const isGone = (path: string) => !files.has(path) && (before.has(path) || after.has(path));
  return [...new Set([...paths, ...files.keys()])].filter((path) => {
    const service = isGone(path) ? undefined : checkerOf(scope, path);
    // A moved file in a format that merely has a server, such as JSON, is not worth starting one for.
    const edited = files.get(path);
    return service && (!service.config.secondary || (edited && edited.before !== edited.after));
  });
}

export async function check(
  scope: Scope,
  paths: string[],
  { withWarnings = false, linters = withWarnings, patience, isRemoved, followsGenerators }: CheckingOptions,
  overlay?: Overlay,
): Promise<Findings> {
  const { call, workspace } = scope;
  if (paths.length === 0) return mergeFindings([]);
  call.progress("Checking the change");
  const options = { overlay, linters, isRemoved, followsGenerators };
  const services = [...new Set(paths.flatMap((path) => checkerOf(scope, path) ?? []))];
  // A check with its own deadline is a call of its own, and what disturbs its services disturbs this call too.
  for (const service of services) service.addUser(call);
  const { cwd, env, signal, footprint } = call;
  const findings =
    patience && (patience.isForAll || services.some(mayStaySilent))
      ? workspace.begin({ cwd, env, signal, footprint, timeoutMs: patience.ms }, (part) =>
          checkFiles(part, paths, options),
        )
      : checkFiles(scope, paths, options);
  // The inner call takes the end of this one's time for a cancellation.
  return findings.finally(() => call.throwIfOver("the change to be checked"));
}

async function findAfter(
  scope: Scope,
  states: States,
  options: AssessOptions,
): Promise<{ findings: Findings; broken: Problem[]; gaps: Gap[]; asked?: Set<string> }> {
  const { workspace, router } = scope;
  const { before, after, files } = states;
  const changed = [...new Set([...before.keys(), ...after.keys()])];
  const textsOf = (path: string) => (files.get(path)?.from ? {} : (files.get(path) ?? {}));
  const wanted =
    options.paths ?? nearest(scope, workspace.affected(router, new Map(changed.map((path) => [path, textsOf(path)]))));
  const paths = pathsToCheck(scope, states, wanted);
  const keepsLayout = changed.every((path) => !isCreated(files.get(path)) && !files.get(path)?.from);
  const { broken = [], preserved = new Set() } = keepsLayout ? {} : compareImports(workspace.code, states, paths);
  const isProven = (path: string) => !!options.isMoveOnly && preserved.has(path);
  if (paths.every(isProven)) return { findings: mergeFindings([]), broken, gaps: [] };

  const showing = new Showing(scope, after);
  const misled = showing.misled(paths);
  const shown = paths.filter((path) => !misled.has(path));
  const findings = await (options.finishCheck?.(shown, options.patience) ??
    check(scope, shown, { ...options, followsGenerators: true }, showing.overlay));
  const unshown = [...misled].filter((path) => !isProven(path));
  const gaps: Gap[] = unshown.length > 0 ? [{ kind: "unshown", paths: unshown }] : [];
  return { findings, broken, gaps, asked: new Set(shown) };
}

/** The files whose check shows these problems. One in a shared configuration shows only with the files that use it. */
function showingUp(scope: Scope, problems: Problem[], checked: Iterable<string>): string[] {
  const [paths, asked] = [[...new Set(problems.map(({ path }) => path))], [...checked]];
  const services = new Set(asked.map((path) => checkerOf(scope, path)));
  return paths.every((path) => services.has(checkerOf(scope, path))) ? paths : [...paths, ...asked];
}

interface Baseline extends Findings {
  /** The files that the checker did not reach, or saw with other imports than they had. */
  unreliable: Set<string>;
  /** Whether a present problem is at an import of a file that the baseline could not be shown. That one is surely new. */
  wasSpuriousAt(problem: Problem, edited: Edited | undefined): boolean;
}

async function findBefore(scope: Scope, before: Draft, paths: string[], options: AssessOptions): Promise<Baseline> {
  const known = paths.length > 0 ? options.known?.before?.(paths) : mergeFindings([]);
  const showing = new Showing(scope, known ? new Map() : before);
  const findings = known ?? (await check(scope, paths, options, showing.overlay));
  const { unchecked } = findings;
  const problems = groupBy(counted(findings, options), (problem) => showing.isSpurious(problem));
  const spurious = problems.get(true) ?? [];
  const hidden = unchecked.filter(({ why }) => why === "hidden");
  return {
    problems: problems.get(false) ?? [],
    unchecked,
    unreliable: new Set([...hidden, ...spurious].map(({ path }) => path)),
    wasSpuriousAt: (problem, edited) =>
      spurious.some(({ path, message }) => path === (edited?.from ?? problem.path) && message === problem.message),
  };
}

function isCreated(edited: Edited | undefined): boolean {
  return edited?.before === undefined;
}

function counted({ problems }: Findings, { withWarnings }: CheckingOptions): Problem[] {
  return problems.filter(({ severity }) => severity === "error" || (withWarnings && severity === "warning"));
}

function lineKey({ path, range }: Problem): string {
  return `${path}:${range.start.line + 1}`;
}

/** A server that only pushes may have no diagnostics at all, and never says so. */
function mayStaySilent(service: Service): boolean {
  const canPull = service instanceof Server && service.running?.capabilities.supports("textDocument/diagnostic");
  return !service.parts.checker && !canPull;
}
