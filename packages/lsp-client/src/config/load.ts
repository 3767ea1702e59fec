import { relative } from "node:path";
import { defaultServers } from "./catalogue.ts";
import type { Layer, LayerEntry } from "./layer.ts";
import { argumentFiles, canRunCode, readLayers, trustedContent } from "./layers.ts";
import { projectConfigPaths, trustRecordPath, userConfigPaths } from "./locations.ts";
import { mergeServers, rivalsOf } from "./merge.ts";
import { HOW_TO_TRUST, readTrust } from "./trust-record.ts";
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
function applyTrust(layer: Layer, workspaceRoot: string, env: Environment): Layer {
  if (!layer.entries.some(canRunCode)) return layer;
  const trusted = readTrust(workspaceRoot, env).configs[relative(workspaceRoot, layer.path)];
  if (trusted && trusted === trustedContent(layer, workspaceRoot)) return layer;
  const why = trusted ? "it has changed since it was trusted" : "this project is not trusted";
  const entries: LayerEntry[] = [];
  const notices = [...layer.notices];
  for (const entry of layer.entries) {
    if (!canRunCode(entry)) entries.push(entry);
    else if (entry.fields.disabled) entries.push({ ...entry, fields: { disabled: true } });
    else notices.push(skipped(entry, why));
  }
  return { ...layer, entries, notices };
}

/** The defaults, then the user's files, then the project's. What is wrong with a file becomes a notice. */
export function loadConfig(workspaceRoot: string, env: Environment): Config {
  const userPaths = userConfigPaths(env);
  const projectPaths = projectConfigPaths(workspaceRoot).filter((path) => !userPaths.includes(path));
  const projectLayers = readLayers(projectPaths, workspaceRoot);
  const layers = [
    ...readLayers(userPaths, workspaceRoot),
    ...projectLayers.map((layer) => applyTrust(layer, workspaceRoot, env)),
  ];
  const { servers, notices } = mergeServers(layers.map((layer) => layer.entries));
  const idleMs = layers.findLast((layer) => layer.idleTimeoutMs !== undefined)?.idleTimeoutMs ?? DEFAULT_IDLE_MS;
  const scripts = projectLayers.flatMap((layer) =>
    layer.entries.flatMap((entry) => argumentFiles(entry, workspaceRoot)),
  );
  return {
    enabled: layers.findLast((layer) => layer.enabled !== undefined)?.enabled ?? true,
    idleTimeoutMs: idleMs > 0 ? Math.min(idleMs, NEVER_MS) : NEVER_MS,
    servers,
    notices: [...layers.flatMap((layer) => layer.notices), ...notices],
    sources: [...userPaths, ...projectPaths, trustRecordPath(workspaceRoot, env), ...scripts],
  };
}
