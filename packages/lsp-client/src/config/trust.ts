import { existsSync } from "node:fs";
import { relative, sep } from "node:path";
import { candidates } from "./executables.ts";
import type { LayerEntry } from "./layer.ts";
import { argumentFiles, canRunCode, readLayers, trustedContent } from "./layers.ts";
import { projectConfigPaths, userConfigPaths } from "./locations.ts";
import { mergeServers } from "./merge.ts";
import { fingerprint, installationOf, suppliedParts, trackedFiles } from "./tracked.ts";
import { readSkipped, readTrust, type TrustRecord, writeTrust } from "./trust-record.ts";
import type { Environment } from "./types.ts";

export type TrustState = "trusted" | "new" | "changed";

/** Everything in a workspace that needs trust. Paths are relative to its root. */
export interface TrustReview {
  configs: { path: string; state: TrustState; entries: LayerEntry[]; scripts: string[] }[];
  programs: { path: string; state: TrustState }[];
  /** What is wrong with the project's files. */
  problems: string[];
  /** Records the content as it was when reviewed, so that a change made since is not trusted. */
  grant(): void;
}

function stateOf(recorded: string | undefined, current: string): TrustState {
  return recorded === undefined ? "new" : recorded === current ? "trusted" : "changed";
}

/** The `node_modules` folders and Python environments that are committed. */
function trackedInstallations(workspaceRoot: string): string[] {
  const telling = trackedFiles(workspaceRoot, workspaceRoot).filter((path) => {
    const names = relative(workspaceRoot, path).split(sep);
    return names.includes("node_modules") || names.at(-1) === "pyvenv.cfg";
  });
  return telling.map((path) => installationOf(path, workspaceRoot));
}

export function reviewTrust(workspaceRoot: string, env: Environment): TrustReview {
  const recorded = readTrust(workspaceRoot, env);
  const record: TrustRecord = { configs: {}, programs: {} };
  const layers = readLayers(projectConfigPaths(workspaceRoot), workspaceRoot);

  const configs = layers.flatMap((layer) => {
    const entries = layer.entries.filter(canRunCode);
    if (entries.length === 0) return [];
    const path = relative(workspaceRoot, layer.path);
    const content = trustedContent(layer, workspaceRoot);
    record.configs[path] = content;
    const scripts = entries
      .flatMap((entry) => argumentFiles(entry, workspaceRoot))
      .map((script) => relative(workspaceRoot, script));
    return [{ path, state: stateOf(recorded.configs[path], content), entries, scripts }];
  });

  const allLayers = [...readLayers(userConfigPaths(env), workspaceRoot), ...layers];
  const lookup = { projectRoot: workspaceRoot, workspaceRoot, env };
  const commands = mergeServers(allLayers.map((layer) => layer.entries))
    .servers.filter((server) => !server.disabled)
    .flatMap((server) => [...candidates(server.command, lookup)]);
  const parts = [...commands, ...readSkipped(workspaceRoot, env).filter(existsSync)].flatMap((path) =>
    suppliedParts(path, workspaceRoot),
  );
  const programs = [...new Set([...parts, ...trackedInstallations(workspaceRoot)])].map((part) => {
    const path = relative(workspaceRoot, part);
    const digest = fingerprint(part, workspaceRoot);
    record.programs[path] = digest;
    return { path, state: stateOf(recorded.programs[path], digest) };
  });

  const problems = layers.flatMap((layer) => layer.notices.map((notice) => notice.message));
  return { configs, programs, problems, grant: () => writeTrust(workspaceRoot, env, record) };
}
