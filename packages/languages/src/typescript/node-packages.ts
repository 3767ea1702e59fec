import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { untrustedReason } from "#lsp-client/config/executables.ts";
import type { Build } from "#lsp-client/config/types.ts";
import { ancestors, canonical } from "#lsp-client/files/paths.ts";
import type { LaunchRequest } from "#lsp-client/servers/launch.ts";

/** The folder of the package that Node would load from `folder`, unless that needs trust. */
export function packageFrom(folder: string, name: string, { lookup, notices }: LaunchRequest): string | undefined {
  const manifest = [...ancestors(folder)]
    .map((above) => join(above, "node_modules", name, "package.json"))
    .find(existsSync);
  if (!manifest) return undefined;
  const reason = untrustedReason(manifest, lookup);
  if (reason) notices.push(reason);
  return reason ? undefined : dirname(canonical(manifest));
}

/** The package behind a program, which is a symlink into it or a shim beside its `node_modules`. */
export function packageBehind(program: string, name: string, request: LaunchRequest): string | undefined {
  return packageFrom(dirname(canonical(program)), name, request);
}

/** The `lib` of a TypeScript with a JavaScript API, which version 7 lacks: the project's, else the server's. */
export function typescriptLibrary(serverPackage: string, request: LaunchRequest): string | undefined {
  return [request.lookup.projectRoot, serverPackage]
    .flatMap((folder) => packageFrom(folder, "typescript", request) ?? [])
    .map((folder) => join(folder, "lib"))
    .find((library) => existsSync(join(library, "tsserver.js")));
}

export function needsTypescript({ config }: LaunchRequest): { missing: string } {
  return { missing: `${config.name} needs TypeScript 6 or older beside it. Install both with: ${config.installHint}` };
}

/** A package manager leaves packages in `node_modules`; tools and servers leave only names that start with a dot. */
export const NODE_INSTALL: Build = {
  evidence: ["node_modules/*", ".yarn/install-state.gz"],
  action: "installs its dependencies",
};
