import { groupBy } from "#lsp-client/collections.ts";
import type { Problem, Unchecked } from "#lsp-client/protocol/problem.ts";
import { assess } from "../changes/assess.ts";
import { THE_DISK } from "../changes/draft.ts";
import { Showing } from "../changes/showing.ts";
import type { Scope } from "../workspace.ts";
import type { Difference } from "./revision.ts";
import { checkInCopy } from "./revision-copy.ts";

/** Which of the disk's errors and warnings a revision did not have. One that cannot be dated counts as new, with a gap. */
export async function newProblems(
  scope: Scope,
  { before, moves }: Difference,
  found: Problem[],
  { linters }: { linters: boolean },
): Promise<{ added: Problem[]; olderCount: number }> {
  const { workspace, router, call } = scope;
  const problems = found.filter(({ severity }) => severity === "error" || severity === "warning");
  if (problems.length === 0) return { added: [], olderCount: 0 };

  // Servers read manifests from the disk alone, so those cannot be put back.
  const manifests = [...before.keys()].filter((path) => router.isManifest(path));
  const draft = new Map([...before].filter(([path]) => !router.isManifest(path)));
  const affected = new Set([...draft.keys(), ...workspace.dependents(router, [...draft.keys()])]);
  const suspects = problems.filter(({ path }) => affected.has(path));
  const earlierPath = (path: string) => moves.get(path) ?? path;
  const misled = new Showing(scope, draft).misled(
    pathsOf(suspects)
      .map(earlierPath)
      .filter((path) => draft.get(path) !== null),
  );
  const inCopy = misled.size > 0 ? await checkInCopy(scope, draft, [...misled], { linters }) : undefined;

  const isNew = new Set<Problem>();
  const doubtful: Problem[] = [];
  for (const [isMisled, own] of groupBy(suspects, ({ path }) => misled.has(earlierPath(path)))) {
    const assessment = await assess(scope, draft, THE_DISK, {
      withWarnings: true,
      linters,
      moves,
      known: { after: { problems: own, unchecked: [] }, before: () => (isMisled ? inCopy : undefined) },
    });
    for (const gap of assessment.gaps) call.gaps.add(gap);
    for (const problem of [...assessment.added, ...assessment.unjudged]) isNew.add(problem);
    for (const problem of assessment.doubtful) doubtful.push(problem);
  }
  const byAge = groupBy(problems, (problem) => isNew.has(problem));
  const older = byAge.get(false) ?? [];
  if (doubtful.length > 0) call.gaps.add({ kind: "undated", paths: pathsOf(doubtful) });
  if (older.length > 0 && manifests.length > 0) call.gaps.add({ kind: "old settings", paths: manifests });
  return { added: byAge.get(true) ?? [], olderCount: older.length };
}

/** The unchecked files that could have a new problem: a change reaches them, their checker or a manifest. */
export function mayHideNewProblems(
  { workspace, router }: Scope,
  { before }: Difference,
  unchecked: Unchecked[],
): Unchecked[] {
  const changed = [...before.keys()];
  if (unchecked.length === 0 || changed.some((path) => router.isManifest(path))) return unchecked;
  const checkersOf = (path: string) => router.checkers(path).map(({ config }) => config.name);
  const concerned = new Set(changed.flatMap(checkersOf));
  const affected = new Set([...changed, ...workspace.dependents(router, changed)]);
  return unchecked.filter(({ path }) => affected.has(path) || checkersOf(path).some((name) => concerned.has(name)));
}

const pathsOf = (problems: Problem[]) => [...new Set(problems.map(({ path }) => path))];
