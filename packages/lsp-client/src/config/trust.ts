import { existsSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { uniqueBy } from "../collections.ts";
import { isPackageFolder } from "../files/paths.ts";
import { candidates, programState } from "./executables.ts";
import type { LayerEntry } from "./layer.ts";
import { argumentFiles, canRunCode, layerState, overridesOf, readLayers, trustedContent } from "./layers.ts";
import { projectConfigPaths, userConfigPaths } from "./locations.ts";
import { mergeServers } from "./merge.ts";
import { fingerprint, installationOf, isInstallation, suppliedParts, trackedFiles } from "./tracked.ts";
import { readGrants, readSkipped, type TrustRecord, type TrustState, writeTrust } from "./trust-record.ts";
import type { Environment } from "./types.ts";

/** Everything in a workspace that needs trust. Paths are relative to its root. */
export interface TrustReview {
  configs: { path: string; state: TrustState; entries: LayerEntry[]; scripts: string[] }[];
  programs: { path: string; state: TrustState }[];
  /** What the project turns on although the user has turned it off: names of servers, or `ALL_SERVERS`. */
  overrides: { name: string; state: TrustState }[];
  /** Whether the workspace has been trusted at all, which lets toolchains run its own code. */
  hasGrant: boolean;
  /** What is wrong with the project's files. */
  problems: string[];
  /** Records the content as it was when reviewed, so that a change made since is not trusted. */
  grant(): void;
}

/** The `node_modules` folders and Python environments in which git tracks something. */
function trackedInstallations(workspaceRoot: string): string[] {
  const telling = trackedFiles(workspaceRoot, workspaceRoot).filter((path) => {
    const names = relative(workspaceRoot, path).split(sep);
    return names.some(isPackageFolder) || names.at(-1) === "pyvenv.cfg";
  });
  const installations = uniqueBy(telling, dirname).map((path) => installationOf(path, workspaceRoot));
  return installations.filter(isInstallation);
}

export function reviewTrust(workspaceRoot: string, env: Environment): TrustReview {
  const grants = readGrants(workspaceRoot, env);
  const record: TrustRecord = { configs: {}, programs: {}, overrides: [] };
  const layers = readLayers(projectConfigPaths(workspaceRoot), workspaceRoot);

  const configs = layers.flatMap((layer) => {
    const entries = layer.entries.filter(canRunCode);
    if (entries.length === 0) return [];
    const path = relative(workspaceRoot, layer.path);
    record.configs[path] = trustedContent(layer, workspaceRoot);
    const scripts = entries
      .flatMap((entry) => argumentFiles(entry, workspaceRoot))
      .map((script) => relative(workspaceRoot, script));
    return [{ path, state: layerState(layer, workspaceRoot, grants), entries, scripts }];
  });

  const userLayers = readLayers(userConfigPaths(env), workspaceRoot);
  record.overrides = [...new Set(layers.flatMap((layer) => overridesOf(layer, userLayers)))];
  const overrides = record.overrides.map((name) => {
    const state: TrustState = grants.some((grant) => grant.overrides.includes(name)) ? "trusted" : "new";
    return { name, state };
  });

  const allLayers = [...userLayers, ...layers];
  const lookup = { projectRoot: workspaceRoot, workspaceRoot, env };
  const commands = mergeServers(allLayers.map((layer) => layer.entries))
    .servers.filter((server) => !server.disabled)
    .flatMap((server) => [...candidates(server.command, lookup)]);
  const parts = [...commands, ...readSkipped(workspaceRoot, env).filter(existsSync)].flatMap((path) =>
    suppliedParts(path, workspaceRoot),
  );
  const programs = [...new Set([...parts, ...trackedInstallations(workspaceRoot)])].map((part) => {
    const path = relative(workspaceRoot, part);
    record.programs[path] = fingerprint(part, workspaceRoot);
    return { path, state: programState(part, workspaceRoot, env) };
  });

  const problems = layers.flatMap((layer) => layer.notices.map((notice) => notice.message));
  return {
    configs,
    programs,
    overrides,
    hasGrant: grants.length > 0,
    problems,
    grant: () => writeTrust(workspaceRoot, env, record),
  };
}
