import { join } from "node:path";
import { folderKey } from "#lsp-client/config/folders.ts";
import type { Lookup } from "#lsp-client/config/types.ts";
import { workspaceCache } from "#lsp-client/config/workspace-cache.ts";

/** Runs in the server's process. These are the calls through which TypeScript's `sys` reads and writes a file. */
const redirectTo = (folder: string) => `
import fs from "node:fs";
const folder = ${JSON.stringify(folder)};
fs.mkdirSync(folder, { recursive: true });
for (const name of ["openSync", "readFileSync", "statSync"]) {
  const original = fs[name];
  fs[name] = (path, ...rest) => {
    const inside = typeof path === "string" ? path.split(".svelte2tsx-language-server-files")[1] : undefined;
    return original(inside === undefined ? path : folder + inside, ...rest);
  };
}`;

/**
 * svelte-language-server 0.18 copies its type declarations into the nearest `node_modules`, so that they import the
 * project's Svelte, and no option turns that off. With these variables it sees them there, and they lie in the cache.
 */
export function shimsInCache(lookup: Lookup): Record<string, string> {
  const script = redirectTo(join(workspaceCache(lookup), "svelte", folderKey(lookup.projectRoot)));
  const option = `--import=data:text/javascript,${encodeURIComponent(script)}`;
  return { NODE_OPTIONS: `${lookup.env.NODE_OPTIONS ?? ""} ${option}`.trim() };
}
