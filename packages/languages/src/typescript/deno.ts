import { join, posix, relative } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { ancestors } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import { globMatcher } from "#lsp-client/protocol/capabilities.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";

function manifestIn(folder: string): string | undefined {
  return (readSource(join(folder, "deno.json")) ?? readSource(join(folder, "deno.jsonc")))?.text;
}

function listsMember(folder: string, member: string): boolean {
  const { workspace } = parse(manifestIn(folder) ?? "") ?? {};
  const patterns = [workspace?.members ?? workspace].flat().filter((pattern) => typeof pattern === "string");
  return globMatcher(patterns.map((pattern) => posix.join(pattern, ".")))(relative(folder, member));
}

export const deno: ServerAdapter = {
  programs: ["deno"],
  inputs: { manifests: ["deno.lock", "import_map.json"], alsoReads: /\.json$/, packageFolders: ["node_modules"] },
  traits: { loadsOnRequest: true },
  // Deno 2.9 goes on missing a module that was created after it looked for it.
  attach: () => ({ sync: () => ({ catchUp: (changes) => changes.every(({ type }) => type === "changed") }) }),

  /** A package.json nearer than any deno.json marks a Node project, unless a Deno workspace lists it. */
  launch({ lookup: { projectRoot, workspaceRoot }, asConfigured }) {
    const owner = [...ancestors(projectRoot, workspaceRoot)]
      .slice(1)
      .find((folder) => listsMember(folder, projectRoot));
    if (!owner && manifestIn(projectRoot) === undefined) return undefined;
    const launch = asConfigured();
    return "missing" in launch ? launch : { ...launch, root: owner ?? projectRoot };
  },
};
