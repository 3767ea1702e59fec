import { groupBy, listSome } from "#lsp-client/collections.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { type Findings, failedWith, mergeFindings, notChecked } from "#lsp-client/protocol/problem.ts";
import type { Route } from "#lsp-client/servers/router.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { visitEach } from "../visit.ts";
import type { Scope } from "../workspace.ts";
import { type CheckOptions, checkFiles, checkOn, tidy } from "./check.ts";
import { UNREADABLE } from "./legibility.ts";
import { leavesUnchecked } from "./pull.ts";
import { noteUnlisted } from "./unlisted.ts";

/** Files without a manifest are only helpers where the projects have this many times as many. */
const FILES_TO_A_HELPER = 10;

/** The projects under the caller's folder and, for each language, the nearest one around it, with their files. */
export function projectsAt({ call, router }: Scope): Map<Route, string[]> {
  const { cwd } = call;
  const census = () => router.checkerCensus((config) => !config.secondary);
  const primary = () => [...census().keys()];
  const chosen = [
    ...groupBy(router.current(call, primary), ({ config }) => config.group ?? config.name).values(),
  ].flatMap((routes) => {
    const around = routes
      .filter((route) => isInside(route.projectRoot, cwd))
      .sort((a, b) => b.projectRoot.length - a.projectRoot.length);
    return routes.filter((route) => route.projectRoot === around[0]?.projectRoot || isInside(cwd, route.projectRoot));
  });
  return new Map(chosen.map((route) => [route, census().get(route) ?? []]));
}

/** Checks every file that those projects hold. */
export async function checkProjects(
  scope: Scope,
  options: CheckOptions = {},
): Promise<Findings & { paths: string[]; hasProject: boolean }> {
  const projects = [...projectsAt(scope)].filter(([{ config }]) => options.linters !== false || !config.isLinter);
  const missing = projects.flatMap(([{ service, config, isProject, missing = "" }, paths]) => {
    if (service || config.isLinter) return [];
    if (!isProject) scope.call.notes.add(`${paths.length} file(s) outside any project were not checked: ${missing}`);
    return isProject ? [{ ...notChecked(paths, "missing", missing), paths }] : [];
  });
  const byService = new Map<Service, string[]>();
  for (const [{ service }, paths] of projects) {
    if (service) byService.set(service, [...(byService.get(service) ?? []), ...paths]);
  }
  const helpers = helperServices(projects);
  const checked = await visitEach(scope, byService, async (service, routed) => {
    const found = await checkProject(scope, service, routed, options);
    return helpers.has(service) ? { ...found, problems: asWarnings(scope, found.problems) } : found;
  });
  const results = [...missing, ...checked];
  const paths = new Set(results.flatMap((result) => result.paths));
  noteUnlisted(scope, [scope.call.cwd, ...projects.map(([{ projectRoot }]) => projectRoot)], [...paths]);
  const isOnlyLinted = paths.size === 0 && [...byService.keys()].some(({ config }) => config.isLinter);
  if (isOnlyLinted) scope.call.notes.add("Only linters ran: no compiler or language server has a project here.");
  return {
    ...tidy(scope, mergeFindings(results), options),
    paths: [...paths],
    hasProject: paths.size > 0 || isOnlyLinted,
  };
}

/** The services that have only a few files, in no project, beside the projects of other languages. */
function helperServices(routes: [Route, string[]][]): Set<Service> {
  const compiled = routes.filter(([{ config }]) => !config.isLinter);
  const projects = compiled.filter(([{ isProject }]) => isProject);
  const size = projects.reduce((sum, [, paths]) => sum + paths.length, 0);
  const isHelper = ([{ service }, paths]: [Route, string[]]) =>
    paths.length * FILES_TO_A_HELPER <= size && !projects.some(([route]) => route.service === service);
  return new Set(compiled.filter(isHelper).flatMap(([{ service }]) => service ?? []));
}

/** No build of the project runs its helper scripts, and nothing says what they need installed. */
function asWarnings({ call }: Scope, problems: Problem[]): Problem[] {
  const paths = [...new Set(problems.flatMap(({ path, severity }) => (severity === "error" ? path : [])))];
  if (paths.length > 0) call.notes.add(`No project holds ${listSome(paths)}, so errors there count as warnings.`);
  return problems.map((problem) => (problem.severity === "error" ? { ...problem, severity: "warning" } : problem));
}

/** Checks what one service's projects hold. `paths` are the files that count as checked, which a linter's do not. */
export async function checkProject(
  scope: Scope,
  service: Service,
  routed: string[],
  options: CheckOptions,
): Promise<Findings & { paths: string[] }> {
  const { call, router, workspace } = scope;
  const counted = (paths: string[]) => (service.config.isLinter ? [] : paths);
  try {
    const {
      paths: listed,
      problems,
      passedOver = [],
    } = (await service.parts.projects?.files?.(call, routed, (path) =>
      router.checkers(path).some((route) => route.service === service),
    )) ?? {
      paths: routed.filter((path) => !service.disk.isIgnored(path)),
    };
    // A compiler may leave a file that it cannot read out of its listing.
    const unreadable = workspace.checkers
      .illegible(service, routed)
      .flatMap(({ path, reason }) => (reason === UNREADABLE && !service.disk.isIgnored(path) ? path : []));
    const paths = unreadable.length > 0 ? [...new Set([...listed, ...unreadable])] : listed;
    const [own, further = []] = await Promise.all([
      checkOn(scope, service, paths, { ...options, isWholeProject: true, isReport: true }),
      problems?.(),
    ]);
    const findings = mergeFindings([
      own,
      await checkFiles(scope, passedOver, { ...options, linters: false, isReport: true }),
    ]);
    const excluded = new Set(findings.unchecked.filter(({ why }) => why === "excluded").map(({ path }) => path));
    return {
      paths: counted([...paths, ...passedOver].filter((path) => service.checks(path) && !excluded.has(path))),
      problems: findings.problems.concat(further),
      unchecked: findings.unchecked.filter(({ path }) => !excluded.has(path)),
    };
  } catch (error) {
    if (leavesUnchecked(error)) return { ...failedWith(routed, error), paths: counted(routed) };
    throw error;
  }
}
