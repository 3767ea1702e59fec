import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { layShadow } from "#analysis/diagnostics/shadow.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { tableOf } from "#analysis/syntax/module-paths.ts";
import type { Call } from "#lsp-client/call.ts";
import { workspaceCache } from "#lsp-client/config/workspace-cache.ts";
import { ancestors, canonical, isDependency } from "#lsp-client/files/paths.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { NO_FILE, type Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Project } from "./compiler.ts";
import { compileInShadow } from "./compiler.ts";
import type { Layouts } from "./layouts.ts";
import { MissingPackages } from "./missing-packages.ts";

/** The compiler stops before it checks types, after a syntax error or one in its options. */
const stopsCompiler = ({ path, code = "" }: Problem) => path.endsWith(".json") || /^1[01]\d\d$/.test(code);

/** A workspace package's manifest is also read through its link in `node_modules`, which would lead back to the disk. */
function throughLinks({ disk }: Server, overlay: Overlay, users: Project[]): [string, string][] {
  const folders = new Set(users.flatMap(({ config }) => [...ancestors(dirname(config), disk.root)]));
  return [...overlay].flatMap(([path, text]) => {
    const { name } = basename(path) === "package.json" ? tableOf(parse(text)) : {};
    const links = typeof name === "string" ? [...folders].map((folder) => join(folder, "node_modules", name)) : [];
    return links
      .filter((link) => link !== dirname(path) && isDependency(disk.root, link) && canonical(link) === dirname(path))
      .map((link): [string, string] => [join(link, "package.json"), text]);
  });
}

/** The errors in `paths` under other manifests. Servers read those from the disk alone, so the compiler gets a shadow. */
export async function errorsUnder(
  { server, code, layouts }: { server: Server; code: CodeIndex; layouts: Layouts },
  call: Call,
  paths: string[],
  overlay: Overlay,
): Promise<Problem[] | undefined> {
  const ownPaths = paths.filter((path) => !isDependency(server.disk.root, path));
  const configs = ownPaths.length < paths.length ? layouts.allConfigs : layouts.configsOf(paths);
  const { projects, owners } = await layouts.of(call, configs);
  const holders = projects.filter(({ files, packageFiles }) =>
    paths.some((path) => files.has(path) || packageFiles.includes(path)),
  );
  // The compiler knows no components, and a new project had no errors to compare with.
  if (ownPaths.some((path) => !owners.has(path)) || holders.some(({ config }) => overlay.get(config) === NO_FILE))
    return undefined;
  const shadow = join(workspaceCache({ workspaceRoot: server.disk.root, env: call.env }), `shadow-${randomUUID()}`);
  const problems: Problem[] = [];
  try {
    layShadow(shadow, new Map([...overlay, ...throughLinks(server, overlay, holders)]), [server.disk.root]);
    for (const { config } of holders)
      problems.push(...(await call.wait(compileInShadow(server, config, shadow), "the TypeScript compiler")));
  } finally {
    rmSync(shadow, { recursive: true, force: true });
  }
  // An import of a dependency that has since been removed was no error then.
  const missing = new MissingPackages(server, code, overlay);
  const own = problems.filter((problem) => !missing.isNotFound(problem));
  return problems.some(stopsCompiler) ? undefined : own;
}
