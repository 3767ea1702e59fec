import { defaultServers } from "./default-servers.ts";
import { systemOf } from "./install-hint.ts";
import type { Layer, LayerEntry } from "./layer.ts";
import { ALL_SERVERS, argumentFiles, canRunCode, layerState, overridesOf, readLayers } from "./layers.ts";
import { projectConfigPaths, trustRecordPath, userConfigPaths } from "./locations.ts";
import { mergeServers, rivalsOf } from "./merge.ts";
import { type Grant, HOW_TO_TRUST, readGrants, sharingTrust } from "./trust-record.ts";
import type { Config, ConfigNotice, Environment } from "./types.ts";

const DEFAULT_IDLE_MS = 10 * 60_000;
/** The longest delay that a timer takes. */
const NEVER_MS = 2 ** 31 - 1;

function skipped({ name, fields, place }: LayerEntry, why: string): ConfigNotice {
  const defaults = defaultServers();
  const standIns = rivalsOf({ ...defaults.find((server) => server.name === name), ...fields }, defaults);
  const takesOnlyNewFiles = standIns.length === 0 && !fields.isLinter && !fields.fileTypes?.includes("*");
  const isPlaced = standIns.length > 0 || takesOnlyNewFiles;
  return {
    message: `Skipped "${name}" in ${place}: it can run code, and ${why}. ${HOW_TO_TRUST}`,
    ...(isPlaced && { servers: [...new Set([name, ...standIns.map((server) => server.name)])] }),
  };
}

/** Drops the entries that can run code, unless the user has trusted them as they are now. */
function withoutUntrustedCode(layer: Layer, workspaceRoot: string, grants: Grant[]): Layer {
  if (!layer.entries.some(canRunCode)) return layer;
  const state = layerState(layer, workspaceRoot, grants);
  if (state === "trusted") return layer;
  const why = state === "changed" ? "it has changed since it was trusted" : "this project is not trusted";
  const entries: LayerEntry[] = [];
  const notices = [...layer.notices];
  for (const entry of layer.entries) {
    if (!canRunCode(entry)) entries.push(entry);
    else if (entry.fields.disabled) entries.push({ ...entry, fields: { disabled: true } });
    else notices.push(skipped(entry, why));
  }
  return { ...layer, entries, notices };
}

/** Keeps off what the user has turned off, unless they have let this project turn it on. */
function withoutUntrustedOverrides(layer: Layer, userLayers: Layer[], grants: Grant[]): Layer {
  const refused = overridesOf(layer, userLayers).filter(
    (name) => !grants.some(({ overrides }) => overrides.includes(name)),
  );
  const notices = [...layer.notices];
  const ignored = (key: string, place: string) =>
    `Ignored ${key} in ${place}: the user's own configuration turns that off. ${HOW_TO_TRUST}`;
  const entries = layer.entries.map((entry) => {
    // An entry that can run code is still here only if the user has trusted all of it.
    if (!refused.includes(entry.name) || canRunCode(entry)) return entry;
    notices.push({ message: ignored(`"disabled": false for "${entry.name}"`, entry.place), servers: [entry.name] });
    return { ...entry, fields: { ...entry.fields, disabled: true } };
  });
  if (!layer.enabled || !refused.includes(ALL_SERVERS)) return { ...layer, entries, notices };
  return {
    ...layer,
    entries,
    enabled: false,
    notices: [...notices, { message: ignored('"enabled": true', layer.path) }],
  };
}

/** The defaults, then the user's files, then the project's. What is wrong with a file becomes a notice. */
export function loadConfig(workspaceRoot: string, env: Environment): Config {
  const userPaths = userConfigPaths(env);
  const projectPaths = projectConfigPaths(workspaceRoot).filter((path) => !userPaths.includes(path));
  const projectLayers = readLayers(projectPaths, workspaceRoot);
  const userLayers = readLayers(userPaths, workspaceRoot);
  const grants = projectLayers.length > 0 ? readGrants(workspaceRoot, env) : [];
  const trustedPartOf = (layer: Layer) =>
    withoutUntrustedOverrides(withoutUntrustedCode(layer, workspaceRoot, grants), userLayers, grants);
  const layers = [...userLayers, ...projectLayers.map(trustedPartOf)];
  const records = sharingTrust(workspaceRoot).map((root) => trustRecordPath(root, env));
  const { servers, notices } = mergeServers(
    layers.map((layer) => layer.entries),
    systemOf(env),
  );
  const idleMs = layers.findLast((layer) => layer.idleTimeoutMs !== undefined)?.idleTimeoutMs ?? DEFAULT_IDLE_MS;
  const scripts = projectLayers.flatMap((layer) =>
    layer.entries.flatMap((entry) => argumentFiles(entry, workspaceRoot)),
  );
  return {
    enabled: layers.findLast((layer) => layer.enabled !== undefined)?.enabled ?? true,
    idleTimeoutMs: idleMs > 0 ? Math.min(idleMs, NEVER_MS) : NEVER_MS,
    servers,
    notices: [...layers.flatMap((layer) => layer.notices), ...notices],
    sources: [...userPaths, ...projectPaths, ...records, ...scripts],
  };
}
