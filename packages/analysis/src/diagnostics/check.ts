import { existsSync } from "node:fs";
import { basename, extname } from "node:path";
import { append, groupBy, uniqueBy } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { isSecret } from "#lsp-client/files/secrets.ts";
import type { Unchecked } from "#lsp-client/protocol/problem.ts";
import {
  type Findings,
  failedWith,
  mergeFindings,
  notChecked,
  type Problem,
  SEVERITIES,
} from "#lsp-client/protocol/problem.ts";
import type { CheckRequest } from "#lsp-client/servers/parts.ts";
import type { Route } from "#lsp-client/servers/router.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { visitEach } from "../visit.ts";
import type { Scope } from "../workspace.ts";
import { leavesUnchecked } from "./pull.ts";

export interface CheckOptions extends CheckRequest {
  /** Whether linters are asked too; they are by default. */
  linters?: boolean | undefined;
  /** Whether the change under review removed this name. A hint that it is lacking is then an error. */
  isRemoved?: ((name: string) => boolean) | undefined;
}

/** Checks files with every server and linter that applies. Problems come sorted, each once. */
export async function checkFiles(scope: Scope, paths: string[], options: CheckOptions = {}): Promise<Findings> {
  const { call, router } = scope;
  const byService = new Map<Service, string[]>();
  const unrouted: Findings[] = [];
  for (const path of paths) {
    const routes = router.current(call, () =>
      router.checkers(path).filter((route) => options.linters !== false || !route.config.isLinter),
    );
    for (const route of routes) {
      if (route.service) append(byService, route.service, path);
      else if (isNeeded(route, routes)) unrouted.push(notChecked([path], "missing", route.missing ?? ""));
    }
    if (routes.length === 0) unrouted.push(notChecked([path], "unserved", noServerFor(scope, path)));
  }
  const checked = await visitEach(scope, byService, (service, files) => checkOn(scope, service, files, options));
  return tidy(scope, await withStandIns(scope, mergeFindings([...unrouted, ...checked]), options), options);
}

/** Gives the language server the files that all of their project's own checkers leave out. */
async function withStandIns(scope: Scope, findings: Findings, options: CheckOptions): Promise<Findings> {
  const { router } = scope;
  const isLeftOut = ({ path, why }: Unchecked) => why === "excluded" && !!router.standIn(path);
  const byService = new Map<Service, string[]>();
  for (const [path, refusals] of groupBy(findings.unchecked.filter(isLeftOut), ({ path }) => path)) {
    const service = router.standIn(path)?.service;
    const own = router.checkers(path).filter(({ config }) => !config.isLinter);
    if (service && refusals.length >= own.length) append(byService, service, path);
  }
  const hasNewFiles = () => [...(options.overlay?.keys() ?? [])].some((path) => !existsSync(path));
  const checked = await visitEach(scope, byService, async (service, files) =>
    !service.parts.checker?.drafts && hasNewFiles()
      ? notChecked(files, "hidden", `${service.name} cannot be shown a file that is not on the disk.`)
      : checkOn(scope, service, files, options),
  );
  return mergeFindings([{ ...findings, unchecked: findings.unchecked.filter((each) => !isLeftOut(each)) }, ...checked]);
}

/** A missing add-on costs nothing that the user counted on, unless no other server takes the file. */
function isNeeded({ config }: Route, routes: Route[]): boolean {
  if (!routes.some((route) => route.service)) return true;
  return !config.secondary && (!config.isLinter || config.customCommand);
}

export function noServerFor({ call, router }: Scope, path: string): string {
  for (const { message } of router.config.notices) call.notes.add(message);
  return router.config.enabled
    ? `No language server is configured for ${extname(path) || basename(path)} files. Add one in lsp.json.`
    : "Language servers are turned off by `enabled: false` in the configuration.";
}

/** A server that dies is started again and asked once more. One that still fails costs only its own files. */
export async function checkOn(
  scope: Scope,
  service: Service,
  paths: string[],
  request: CheckOptions,
  retries = 1,
): Promise<Findings> {
  const { workspace, call } = scope;
  service.use(call);
  const illegible = request.isReport ? workspace.checkers.illegible(service, paths) : [];
  const skipped = new Set(illegible.map(({ path }) => path));
  const legible = skipped.size > 0 ? paths.filter((path) => !skipped.has(path)) : paths;
  const conclude = ({ problems, unchecked }: Findings): Findings => ({
    problems,
    unchecked: [
      ...illegible,
      ...unchecked.map((each) => (service.config.isLinter ? { ...each, isLinters: true } : each)),
    ],
  });
  try {
    const [findings, manifestProblems = []] = await Promise.all([
      legible.length > 0 ? workspace.checkers.check(service, call, legible, request) : mergeFindings([]),
      service.parts.checker?.manifestProblems?.(call, legible, request),
    ]);
    return conclude({ ...findings, problems: findings.problems.concat(manifestProblems) });
  } catch (error) {
    if (isFailure(error, "crashed") && retries > 0) return checkOn(scope, service, paths, request, retries - 1);
    if (leavesUnchecked(error) || isFailure(error, "crashed")) return conclude(failedWith(legible, error));
    throw error;
  }
}

export function tidy(
  { workspace }: Scope,
  { problems, unchecked }: Findings,
  { hints, isRemoved }: CheckOptions,
): Findings {
  const wanted = problems
    .map(
      (problem): Problem => (problem.lacks && isRemoved?.(problem.lacks) ? { ...problem, severity: "error" } : problem),
    )
    .filter((problem) => hints || problem.severity !== "hint");
  const keyOf = ({ path, range: { start }, message }: Problem) => `${path}:${start.line}:${start.character}:${message}`;
  const paths = [...new Set(wanted.map(({ path }) => path))];
  const dependencies = new Set(paths.filter((path) => isDependency(workspace.root, path)));
  const sorted = wanted.toSorted(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      Number(dependencies.has(a.path)) - Number(dependencies.has(b.path)) ||
      (a.path < b.path ? -1 : a.path > b.path ? 1 : 0) ||
      a.range.start.line - b.range.start.line ||
      a.range.start.character - b.range.start.character,
  );
  return { problems: withoutSecrets(uniqueBy(sorted, keyOf), paths), unchecked };
}

/** A message may quote a value, as in `Type '"abc"' is not assignable`. */
function withoutSecrets(problems: Problem[], paths: string[]): Problem[] {
  const secret = new Set(paths.filter(isSecret));
  return problems.map((problem) =>
    secret.has(problem.path)
      ? { ...problem, message: problem.message.replace(/["'`].*["'`]/g, "(not shown)") }
      : problem,
  );
}
