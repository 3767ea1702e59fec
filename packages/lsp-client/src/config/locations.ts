import { join } from "node:path";
import { cacheFolder, configFolder, folderKey, stateFolder } from "./folders.ts";
import type { Environment } from "./types.ts";

/** Later ones win. */
export const CONFIG_NAMES = [".lsp.yml", "lsp.yml", ".lsp.yaml", "lsp.yaml", ".lsp.json", "lsp.json"] as const;

export function userConfigPaths(env: Environment): string[] {
  return CONFIG_NAMES.map((name) => join(configFolder(env), name));
}

export function projectConfigPaths(workspaceRoot: string): string[] {
  return [".omp", ""].flatMap((folder) => CONFIG_NAMES.map((name) => join(workspaceRoot, folder, name)));
}

export function trustRecordPath(workspaceRoot: string, env: Environment): string {
  return join(stateFolder(env), "trust", `${folderKey(workspaceRoot)}.json`);
}

/** Where `sextant install` puts the package that provides a command. */
export function installFolder(command: string, env: Environment): string {
  return join(cacheFolder(env), "servers", command);
}
