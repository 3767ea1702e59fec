import { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { Scope } from "../workspace.ts";
import { checkOn } from "./check.ts";

const FEATURES = ["definition", "references", "rename"] as const;

export interface Examination {
  state: "ok" | "partial" | "not installed" | "not allowed" | "failed";
  works: string[];
  reason?: string | undefined;
}

/** Starts the server and has it check a file, since starting alone proves little. */
export async function examine(scope: Scope, server: Service, paths: string[]): Promise<Examination> {
  const client = server instanceof Server ? await server.client(scope.call) : undefined;
  const sample = paths.find((path) => !server.disk.isIgnored(path)) ?? (paths[0] as string);
  const { unchecked } = await checkOn(scope, server, [sample], {});
  const reason = unchecked.find(({ why }) => why === "failed" || why === "missing")?.reason;
  const navigation = server.config.isLinter
    ? []
    : FEATURES.filter((name) => client?.capabilities.supports(`textDocument/${name}`));
  if (reason) return { state: "failed", works: navigation, reason };
  const lack =
    (await server.parts.checker?.environmentProblem?.(scope.call)) ??
    unchecked.find(({ why }) => why === "environment")?.reason;
  return { state: lack ? "partial" : "ok", works: ["diagnostics", ...navigation], reason: lack };
}
