import { basename, extname } from "node:path";
import type { Call } from "#lsp-client/call.ts";
import { append, uniqueBy } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import {
  type Findings,
  failedWith,
  mergeFindings,
  notChecked,
  type Problem,
  SEVERITIES,
} from "#lsp-client/protocol/problem.ts";
import type { Overlay } from "#lsp-client/servers/documents.ts";
import type { Route } from "#lsp-client/servers/router.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { KeptResults } from "./kept.ts";
import { leavesUnchecked, pullOpened } from "./pull.ts";
import { quietPushes } from "./push.ts";

export interface CheckOptions {
  /** Checks as if these files held these texts. Nothing is written. */
  overlay?: Overlay | undefined;
  hints?: boolean | undefined;
  /** Whether linters are asked too; they are by default. */
  linters?: boolean | undefined;
}

/** Checks files with every server and linter that applies. Problems come sorted, each once. */
export async function checkFiles(call: Call, paths: string[], options: CheckOptions = {}): Promise<Findings> {
  const byServer = new Map<Server, string[]>();
  const unrouted: Findings[] = [];
  for (const path of paths) {
    const routes = call.router
      .current(call, () => call.router.checkers(path))
      .filter((route) => options.linters !== false || !route.config.isLinter);
    for (const route of routes) {
      if (route.server) append(byServer, route.server, path);
      else if (isNeeded(route, routes)) unrouted.push(notChecked([path], "missing", route.missing ?? ""));
    }
    if (routes.length === 0) unrouted.push(notChecked([path], "unserved", noServerFor(call, path)));
  }
  const checks = [...byServer].map(([server, files]) => checkOn(server, call, files, options));
  return tidy(mergeFindings([...unrouted, ...(await Promise.all(checks))]), options);
}

/** A missing add-on costs nothing that the user counted on, unless no other server takes the file. */
function isNeeded({ config }: Route, routes: Route[]): boolean {
  if (!routes.some((route) => route.server)) return true;
  return !config.secondary && (!config.isLinter || config.customCommand);
}

export function noServerFor(call: Call, path: string): string {
  for (const { message } of call.router.config.notices) call.notes.add(message);
  return call.router.config.enabled
    ? `No language server is configured for ${extname(path) || basename(path)} files. Add one in lsp.json.`
    : "Language servers are turned off by `enabled: false` in the configuration.";
}

/** A server that dies is started again and asked once more. One that still fails costs only its own files. */
export async function checkOn(
  server: Server,
  call: Call,
  paths: string[],
  options: CheckOptions,
  retries = 1,
): Promise<Findings> {
  server.use(call);
  try {
    const sources = paths.filter((path) => server.handles(path));
    const [findings, manifestProblems = []] = await Promise.all([
      checkSources(server, call, server.quirk.check ? paths : sources, options),
      server.quirk.manifestProblems?.(server, call, paths),
    ]);
    return { problems: findings.problems.concat(manifestProblems), unchecked: findings.unchecked };
  } catch (error) {
    if (isFailure(error, "crashed") && retries > 0) return checkOn(server, call, paths, options, retries - 1);
    if (leavesUnchecked(error) || isFailure(error, "crashed")) return failedWith(paths, error);
    if (!(error instanceof TypeError)) throw error;
    return notChecked(paths, "failed", `${server.name} sent diagnostics that cannot be read (${error.message}).`);
  }
}

async function checkSources(
  server: Server,
  call: Call,
  paths: string[],
  { overlay, hints = false }: CheckOptions,
): Promise<Findings> {
  const { quirk } = server;
  if (paths.length === 0) return mergeFindings([]);
  if (quirk.check) return quirk.check(server, call, paths, overlay);
  const ask = async (files: string[]) => {
    const client = await server.client(call);
    const diagnose = () => {
      if (quirk.diagnose) return quirk.diagnose(client, call, files, hints);
      return (client.capabilities.supports("textDocument/diagnostic") ? pullOpened : quietPushes)(client, call, files);
    };
    if (files.length > 1) call.progress(`Checking ${files.length} files with ${server.name}`);
    return overlay?.size ? client.withOverlay(call, overlay, diagnose) : diagnose();
  };
  if (!quirk.followsImports || overlay?.size || hints || paths.length === 1) return ask(paths);
  return server.memo("kept", 0, () => new KeptResults(server)).check(paths, ask);
}

export function tidy({ problems, unchecked }: Findings, { hints }: CheckOptions): Findings {
  const wanted = hints ? problems : problems.filter((problem) => problem.severity !== "hint");
  const keyOf = ({ path, range: { start }, message }: Problem) => `${path}:${start.line}:${start.character}:${message}`;
  const sorted = wanted.toSorted(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      (a.path < b.path ? -1 : a.path > b.path ? 1 : 0) ||
      a.range.start.line - b.range.start.line ||
      a.range.start.character - b.range.start.character,
  );
  return { problems: uniqueBy(sorted, keyOf), unchecked };
}
