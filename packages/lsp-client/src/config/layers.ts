import { existsSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { isInside } from "../files/paths.ts";
import type { Layer, LayerEntry } from "./layer.ts";
import { fingerprint, suppliedParts } from "./tracked.ts";
import { type Grant, stateOf, type TrustState } from "./trust-record.ts";

/** The layers of those files that exist. */
export function readLayers(paths: string[], workspaceRoot: string): Layer[] {
  return paths.filter(existsSync).map((path) => {
    // Required, not imported: the schema and the parsers take over 100 ms to evaluate, and most starts have no file.
    const { readLayer } = require("./layer.ts") as typeof import("./layer.ts");
    return readLayer(path, workspaceRoot);
  });
}

/** A hint counts because an agent that is shown a command may well run it. */
const KEYS_THAT_RUN_CODE = ["command", "args", "env", "initOptions", "settings", "installHint"] as const;

export function canRunCode({ fields }: LayerEntry): boolean {
  return KEYS_THAT_RUN_CODE.some((key) => key in fields);
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** The workspace's files that an entry's arguments name, as in `node tools/server.js` or `--plugin=./rules.js`. */
export function argumentFiles({ fields }: LayerEntry, workspaceRoot: string): string[] {
  const paths = (fields.args ?? []).map((arg) => resolve(workspaceRoot, arg.replace(/^-[\w-]+=/, "")));
  return paths.filter((path) => isInside(workspaceRoot, path) && isFile(path));
}

/** What the user trusts of a project's file: its entries that can run code, and the tracked scripts that they name. */
export function trustedContent(layer: Layer, workspaceRoot: string): string {
  const entries = layer.entries.filter(canRunCode);
  const scripts = entries
    .flatMap((entry) => argumentFiles(entry, workspaceRoot))
    .flatMap((path) => suppliedParts(path, workspaceRoot))
    .map((part) => [relative(workspaceRoot, part), fingerprint(part, workspaceRoot)]);
  return JSON.stringify({ servers: entries.map(({ name, fields }) => ({ name, ...fields })), scripts });
}

/** How a project's file stands with the user's trust. */
export function layerState(layer: Layer, workspaceRoot: string, grants: Grant[]): TrustState {
  const inJson = (path: string) => JSON.stringify(path).slice(1, -1);
  const recorded = grants.map(({ root, configs }) =>
    // A variable for the workspace's folder was expanded in the worktree that got the grant.
    configs[relative(workspaceRoot, layer.path)]?.replaceAll(inJson(root), () => inJson(workspaceRoot)),
  );
  return stateOf(recorded, () => trustedContent(layer, workspaceRoot));
}

/** Stands for `enabled: true` among the names of servers. */
export const ALL_SERVERS = "*";

/** What a project's file turns on that the user's own files turn off: names of servers, or `ALL_SERVERS`. */
export function overridesOf(layer: Layer, userLayers: Layer[]): string[] {
  const userEntries = userLayers.flatMap(({ entries }) => entries);
  const isOff = (server: string) =>
    userEntries.findLast(({ name, fields }) => name === server && "disabled" in fields)?.fields.disabled;
  const servers = layer.entries.filter(({ name, fields }) => fields.disabled === false && isOff(name));
  const areAllOff = userLayers.findLast(({ enabled }) => enabled !== undefined)?.enabled === false;
  return [...(layer.enabled && areAllOff ? [ALL_SERVERS] : []), ...servers.map(({ name }) => name)];
}
