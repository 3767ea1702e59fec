import { checkFiles } from "#analysis/diagnostics/check.ts";
import { groupBy } from "#lsp-client/collections.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { Context } from "../action.ts";
import { timeoutMsOf } from "../params.ts";
import { type Comparison, compareProblems } from "./problems.ts";

const EVIDENCE = 8;
/** How many importers are checked on the chance that they are affected. */
const MOST_DEPENDENTS = 300;
/** Some servers take time that grows with the square of their open documents. */
export const MOST_UNSAVED = 200;
/** The share of the call's time for each of the two checks, where the change does not wait for them. */
const OPTIONAL_SHARE = 0.3;

export interface ErrorChanges {
  added: Problem[];
  resolved: Problem[];
}

export interface ErrorCheck {
  plan: EditPlan;
  /** The files that it may affect, by where they are now, or will be if it creates them. */
  paths: string[];
  renamed?: Comparison["renamed"];
  /** Whether the change lands whatever is found, so that running out of time must not stop it. */
  isOptional?: boolean;
}

/** The server whose errors count for a file. */
export function checkerOf(context: Context, path: string): Service | undefined {
  return context.router.checkers(path).find(({ service, config }) => service && !config.isLinter)?.service;
}

/** Whether a server checks no further after this error. */
export function hidesCode(context: Context, problem: Problem): boolean {
  return checkerOf(context, problem.path)?.parts.checker?.hidesCode?.(problem) ?? false;
}

/** The nearest of a change's dependents. The rest, unless checked for another reason, become a gap. */
export function nearest({ call }: Context, dependents: string[], alreadyChecked: string[] = []): string[] {
  const known = new Set(alreadyChecked);
  const others = dependents.filter((path) => !known.has(path));
  const rest = others.slice(MOST_DEPENDENTS);
  if (rest.length > 0) call.gaps.add({ kind: "distant importers", paths: rest });
  return others.slice(0, MOST_DEPENDENTS);
}

/** Unsaved text cannot show a move, and a server is not shown the files of another language that it reads. */
export function needsDisk(context: Context, { plan, paths }: ErrorCheck): boolean {
  if (plan.files.length > MOST_UNSAVED || plan.files.some(({ kind }) => kind !== "edit")) return true;
  const servers = new Set(paths.flatMap((path) => checkerOf(context, path) ?? []));
  const edited = plan.files.map(({ path }) => path).filter((path) => checkerOf(context, path));
  return [...servers].some((server) => edited.some((path) => !server.handles(path)));
}

/** Checks on unsaved text. The disk is checked only where that finds errors, and in `mayBeMended`. */
export async function checkUnsaved(
  context: Context,
  request: ErrorCheck,
  mayBeMended: string[] = [],
): Promise<ErrorChanges> {
  const after = await check(context, request, request.paths, request.plan.texts);
  const broken = errorsIn(after).map(({ path }) => path);
  const before = await check(context, request, broken.length > 0 ? [...broken, ...mayBeMended] : []);
  return compare(context, request, before, after);
}

/** Checks the disk now. Returns the second half, to be run once the change is written. */
export async function beginDiskCheck(context: Context, request: ErrorCheck): Promise<() => Promise<ErrorChanges>> {
  const { files } = request.plan;
  const created = new Set(files.filter(({ kind }) => kind === "create").map(({ path }) => path));
  const gone = new Set(files.flatMap(({ kind, path, from }) => (kind === "delete" ? path : (from ?? []))));
  const earlier = [...request.paths.filter((path) => !created.has(path)), ...gone];
  const later = [
    ...request.paths.filter((path) => !gone.has(path)),
    ...files.filter(({ kind }) => kind !== "delete").map(({ path }) => path),
  ];
  const before = await check(context, request, earlier);
  return async () => {
    const after = await context.workspace.settled(context.call, () => check(context, request, later));
    return compare(context, request, before, after);
  };
}

export function errorsIn({ problems }: Findings): Problem[] {
  return problems.filter((problem) => problem.severity === "error");
}

export function evidenceOf(problems: Problem[]): string {
  const lines = problems
    .slice(0, EVIDENCE)
    .map(
      ({ path, range: { start }, message }) =>
        `  ${path}:${start.line + 1}:${start.character + 1} ${message.split("\n")[0]?.slice(0, 300)}`,
    );
  return [...lines, ...(problems.length > EVIDENCE ? [`  and ${problems.length - EVIDENCE} more`] : [])].join("\n");
}

async function check(context: Context, request: ErrorCheck, wanted: string[], overlay?: Overlay): Promise<Findings> {
  const { call, caller, params, workspace } = context;
  // A moved file in a format that merely has a server, such as JSON, is not worth starting one for.
  const edited = new Set(request.plan.files.filter(({ edits }) => edits > 0).map(({ path }) => path));
  const paths = [...new Set(wanted)].filter((path) => {
    const server = checkerOf(context, path);
    return server && (!server.config.secondary || edited.has(path));
  });
  call.progress("Checking the change");
  const options = { overlay, linters: false };
  const servers = [...new Set(paths.flatMap((path) => checkerOf(context, path) ?? []))];
  for (const server of servers) server.use(call);
  const timeoutMs = timeoutMsOf(params, caller.maxTimeout) * OPTIONAL_SHARE;
  const findings =
    request.isOptional || servers.some(mayStaySilent)
      ? await workspace.begin({ ...caller, timeoutMs, signal: call.signal }, (part) => checkFiles(part, paths, options))
      : await checkFiles(context, paths, options);
  call.throwIfOver("the change to be checked");
  return findings;
}

/** A server that only pushes may have no diagnostics at all, and never says so. */
function mayStaySilent(service: Service): boolean {
  const canPull = service instanceof Server && service.running?.capabilities.supports("textDocument/diagnostic");
  return !service.parts.checker && !canPull;
}

function compare(context: Context, { plan, renamed }: ErrorCheck, before: Findings, after: Findings): ErrorChanges {
  const { gaps } = context.call;
  const files = new Map(plan.files.map((file) => [file.path, file]));
  const { introduced, resolved } = compareProblems(errorsIn(before), errorsIn(after), { files, renamed });

  const unreached = after.unchecked.filter(({ why }) => why !== "unserved" && why !== "excluded");
  // Without a verdict on its old text, a file's errors may all be old.
  const unknown = before.unchecked.filter(({ why }) => why === "failed");
  for (const [reason, group] of groupBy([...unreached, ...unknown], ({ reason }) => reason)) {
    gaps.add({ kind: "unassessed", paths: [...new Set(group.map(({ path }) => path))], cause: reason });
  }
  const isNew = new Set(introduced);
  const hiding = errorsIn(after).filter((problem) => !isNew.has(problem) && hidesCode(context, problem));
  if (hiding.length > 0) {
    const places = [...new Set(hiding.map(({ path, range }) => `${path}:${range.start.line + 1}`))];
    gaps.add({ kind: "hidden by error", places });
  }
  const unjudged = new Set(unknown.map(({ path }) => path));
  return { added: introduced.filter(({ path }) => !unjudged.has(files.get(path)?.from ?? path)), resolved };
}
