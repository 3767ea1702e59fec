import { groupBy } from "#lsp-client/collections.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { type Findings, failedWith, mergeFindings, notChecked } from "#lsp-client/protocol/problem.ts";
import type { Route } from "#lsp-client/servers/router.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { visitEach } from "../visit.ts";
import type { Scope } from "../workspace.ts";
import { type CheckOptions, checkOn, tidy } from "./check.ts";
import { leavesUnchecked } from "./pull.ts";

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

/** Checks every file that those projects hold. `paths` is empty where there is no project. */
export async function checkProjects(scope: Scope, options: CheckOptions = {}): Promise<Findings & { paths: string[] }> {
  const projects = [...projectsAt(scope)];
  const missing = projects.flatMap(([{ service, config, isProject, missing = "" }, paths]) => {
    if (service || config.isLinter) return [];
    if (!isProject) scope.call.notes.add(`${paths.length} file(s) outside any project were not checked: ${missing}`);
    return isProject ? [{ ...notChecked(paths, "missing", missing), paths }] : [];
  });
  const byService = new Map<Service, string[]>();
  for (const [{ service }, paths] of projects) {
    if (service) byService.set(service, [...(byService.get(service) ?? []), ...paths]);
  }
  const checked = await visitEach(scope, byService, (service, routed) => checkProject(scope, service, routed, options));
  const results = [...missing, ...checked];
  return { ...tidy(mergeFindings(results), options), paths: [...new Set(results.flatMap((result) => result.paths))] };
}

async function checkProject(
  scope: Scope,
  service: Service,
  routed: string[],
  options: CheckOptions,
): Promise<Findings & { paths: string[] }> {
  const { call, router } = scope;
  try {
    const { paths, problems = [] } = (await service.parts.projects?.files?.(call, routed, (path) =>
      router.checkers(path).some((route) => route.service === service),
    )) ?? {
      paths: routed.filter((path) => !service.disk.isIgnored(path)),
    };
    const findings = await checkOn(scope, service, paths, { ...options, isWholeProject: true, isReport: true });
    const excluded = new Set(findings.unchecked.filter(({ why }) => why === "excluded").map(({ path }) => path));
    return {
      paths: paths.filter((path) => service.checks(path) && !excluded.has(path)),
      problems: findings.problems.concat(problems),
      unchecked: findings.unchecked.filter(({ path }) => !excluded.has(path)),
    };
  } catch (error) {
    if (leavesUnchecked(error)) return { ...failedWith(routed, error), paths: routed };
    throw error;
  }
}
