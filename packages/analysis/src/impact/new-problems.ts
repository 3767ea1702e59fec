import { existsSync } from "node:fs";
import { groupBy } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Problem, Unchecked } from "#lsp-client/protocol/problem.ts";
import { NO_FILE } from "#lsp-client/servers/parts.ts";
import { assess } from "../changes/assess.ts";
import { type Draft, THE_DISK } from "../changes/draft.ts";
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
  const inPackages = problems.filter(({ path }) => isDependency(workspace.root, path) && !affected.has(path));
  const dated = await datedInPackages(scope, draft, inPackages);
  for (const problem of [...dated.added, ...dated.doubtful]) isNew.add(problem);
  for (const problem of dated.doubtful) doubtful.push(problem);
  const byAge = groupBy(problems, (problem) => isNew.has(problem));
  const older = byAge.get(false) ?? [];
  if (doubtful.length > 0) call.gaps.add({ kind: "undated", paths: pathsOf(doubtful) });
  if (older.length > 0 && manifests.length > 0) call.gaps.add({ kind: "old settings", paths: manifests });
  return { added: byAge.get(true) ?? [], olderCount: older.length };
}

/** A package imports nothing of the project, but a change can bring it into the program, or take a global from it. */
async function datedInPackages({ workspace, call }: Scope, draft: Draft, problems: Problem[]) {
  const dated: Record<"added" | "doubtful", Problem[]> = { added: [], doubtful: [] };
  const keyOf = ({ path, range, message }: Problem) => `${path}:${range.start.line}:${message}`;
  for (const service of problems.length > 0 ? workspace.servicesOf(call) : []) {
    const { checker } = service.parts;
    const own = problems.filter(({ path }) => service.handles(path));
    const changed = [...draft].filter(([path]) => service.handles(path));
    if (!checker?.errorsUnder || own.length === 0 || changed.length === 0) continue;
    const overlay = new Map(changed.map(([path, text]) => [path, text ?? NO_FILE]));
    const earlier = await checker.errorsUnder(call, pathsOf(own), overlay);
    const known = new Set(earlier?.map(keyOf));
    for (const problem of own) if (!known.has(keyOf(problem))) dated[earlier ? "added" : "doubtful"].push(problem);
  }
  return dated;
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

/** The changed sources that a check of the whole project passed over, in languages whose builds leave files out. */
export function changedOutsideBuild({ router, call }: Scope, { before }: Difference, checked: string[]): string[] {
  const taken = new Set(checked);
  const hasBuilds = (path: string) =>
    router
      .checkers(path)
      .some(({ service }) => service?.isUsedBy(call) && service.handles(path) && service.parts.projects?.outsideBuild);
  return [...before.keys()].filter((path) => !taken.has(path) && existsSync(path) && hasBuilds(path));
}

const pathsOf = (problems: Problem[]) => [...new Set(problems.map(({ path }) => path))];
