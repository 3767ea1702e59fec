// What a change to a manifest breaks in the sources. Most servers read manifests from the disk alone, so unsaved text
// cannot give the earlier state.

import { statesOf, THE_DISK } from "#analysis/changes/draft.ts";
import { compareProblems } from "#analysis/changes/problems.ts";
import { Showing } from "#analysis/changes/showing.ts";
import { checkOn } from "#analysis/diagnostics/check.ts";
import { checkProject } from "#analysis/diagnostics/projects.ts";
import type { Scope } from "#analysis/workspace.ts";
import { listSome } from "#lsp-client/collections.ts";
import { type Findings, mergeFindings, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { draftWithout, type Writes } from "./writes.ts";

/** The errors of whole projects as they were just before a manifest was written, by the name and root of their checker. */
export type Snapshots = ReadonlyMap<string, Problem[]>;

const keyOf = ({ name, root }: Service) => `${name}\0${root}`;

/** The checkers that these manifests configure, each with its files. */
function governedBy({ router }: Scope, manifests: string[]): Map<Service, string[]> {
  const services = manifests.flatMap((path) => router.configuredBy(path));
  const census = services.length > 0 ? [...router.checkerCensus()] : [];
  const filesOf = (service: Service) => census.flatMap(([route, files]) => (route.service === service ? files : []));
  return new Map(services.map((service) => [service, filesOf(service)]));
}

function canLookBack({ parts: { checker } }: Service): boolean {
  return !!checker?.errorsUnder || checker?.drafts === "whole tree";
}

/** Undefined unless the checker went through all of its files, under manifests that were sound. */
function wholeErrors(service: Service, { problems, unchecked }: Findings): Problem[] | undefined {
  const errors = problems.filter(({ severity }) => severity === "error");
  const isWhole = unchecked.every(({ why }) => why === "excluded" || why === "environment");
  return isWhole && errors.every(({ path }) => service.checks(path)) ? errors : undefined;
}

/** For the checkers that cannot be shown the earlier manifests afterwards. */
export async function snapshotsBefore(scope: Scope, paths: string[]): Promise<Snapshots> {
  const snapshots = new Map<string, Problem[]>();
  for (const [service, files] of governedBy(scope, paths)) {
    const errors = !canLookBack(service) && wholeErrors(service, await checkProject(scope, service, files, {}));
    if (errors) snapshots.set(keyOf(service), errors);
  }
  return snapshots;
}

/**
 * The errors in sources that the written manifests brought, and what could not be checked under them. `doubtful` are
 * those among the errors whose earlier state is not known.
 */
export async function brokenByManifests(
  scope: Scope,
  writes: Writes,
  snapshots: Snapshots,
): Promise<Findings & { doubtful: Problem[] }> {
  const known = [...writes].flatMap(([path, { before }]) => (before === undefined ? [] : path));
  const found: Findings[] = [];
  const doubtful: Problem[][] = [];
  for (const [service, files] of governedBy(scope, known)) {
    const mayTell = snapshots.has(keyOf(service)) || canLookBack(service) || service.parts.checker?.errorsStopBuild;
    if (!mayTell) {
      found.push(notCompared(scope, service, known));
      continue;
    }
    const now = await checkProject(scope, service, files, {});
    const errors = now.problems.filter(({ path, severity }) => severity === "error" && service.checks(path));
    const before =
      errors.length > 0 && (snapshots.get(keyOf(service)) ?? (await lookBack(scope, service, writes, errors)));
    const problems = before ? newAmong(errors, before, writes) : service.parts.checker?.errorsStopBuild ? errors : [];
    if (!before) doubtful.push(problems);
    if (!before && errors.length > problems.length) found.push(notCompared(scope, service, known));
    found.push({ problems, unchecked: now.unchecked });
  }
  return { ...mergeFindings(found), doubtful: doubtful.flat() };
}

/** Silence would say that the manifests broke nothing. */
function notCompared({ router }: Scope, service: Service, written: string[]): Findings {
  const manifests = written.filter((path) => router.configuredBy(path).includes(service));
  const reason = `The errors from before the edit of ${listSome(manifests)} are not known, so its effect on the sources is not. Call lsp diagnostics with file "*".`;
  return { problems: [], unchecked: manifests.map((path) => ({ path, why: "failed", reason })) };
}

async function lookBack(scope: Scope, service: Service, writes: Writes, errors: Problem[]) {
  if (!canLookBack(service)) return undefined;
  const { overlay } = new Showing(scope, draftWithout(writes));
  const paths = [...new Set(errors.map(({ path }) => path))];
  const { checker } = service.parts;
  if (checker?.errorsUnder) return checker.errorsUnder(scope.call, paths, overlay);
  return wholeErrors(service, await checkOn(scope, service, paths, { overlay }));
}

/** Errors are paired by their places, since a compiler may word them differently from its server. */
function newAmong(now: Problem[], before: Problem[], writes: Writes): Problem[] {
  const unworded = (problem: Problem): Problem => ({ ...problem, message: "", code: undefined });
  const originals = new Map(now.map((problem) => [unworded(problem), problem]));
  const { files } = statesOf(draftWithout(writes), THE_DISK);
  const { introduced } = compareProblems(before.map(unworded), [...originals.keys()], { files });
  return introduced.flatMap((problem) => originals.get(problem) ?? []);
}
