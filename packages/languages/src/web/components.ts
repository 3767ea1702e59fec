import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { SymbolRename } from "#analysis/language.ts";
import { askRename } from "#analysis/queries/ask.ts";
import type { Call } from "#lsp-client/call.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Launch, LaunchRequest } from "#lsp-client/servers/launch.ts";
import type { Checker, Inputs, Overlay, Projects } from "#lsp-client/servers/parts.ts";
import type { Server, Workarounds } from "#lsp-client/servers/server.ts";
import { allowingTailwind } from "../css/tailwind.ts";
import { withheldPrettierUnder } from "../tools/prettier.ts";
import { IndirectPackages } from "../typescript/indirect-packages.ts";
import { MissingPackages } from "../typescript/missing-packages.ts";
import { TYPESCRIPT_INPUTS } from "../typescript/servers.ts";

const SCRIPT = /\.([cm]?[jt]sx?|json)$/;

/** A server of components reads the project's scripts through a TypeScript of its own. */
export const COMPONENT_INPUTS: Inputs = {
  ...TYPESCRIPT_INPUTS,
  checkedManifests: [],
  alsoReads: SCRIPT,
  variables: undefined,
};

/** Brings the answers of a server of components into line with the project's packages. */
export function componentChecker(server: Server, code: CodeIndex, check: Checker["check"]): Checker {
  const missing = new MissingPackages(server, code);
  const indirect = new IndirectPackages(server, code);
  return {
    async check(call, paths, request) {
      const findings = await check(call, paths, request);
      indirect.followFrom(paths);
      return missing.explain(allowingTailwind(server, findings), paths);
    },
    environmentProblem: async () => missing.problem,
  };
}

/** Such a server searches only the components that a tsconfig.json includes, and stops a rename at an import. */
export function componentProjects(server: Server, code: CodeIndex): Projects {
  const componentsImporting = (_: Call, declaringFile: string) =>
    [declaringFile, ...code.imports.dependents([declaringFile])].filter((path) => server.handles(path));
  return { hiddenUsers: { arePossible: () => true, of: componentsImporting } };
}

/** From an import it only adds an alias. The module's own server renames the export, so the import just follows. */
export async function renameFollowingImports(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName, newName } = rename;
  const reply = await askRename(client, call, at, newName);
  const changed = reply?.documentChanges?.flatMap((change) => ("edits" in change ? change.edits : []));
  for (const edit of changed ?? Object.values(reply?.changes ?? {}).flat()) {
    if ("newText" in edit && edit.newText === `${oldName} as ${newName}`) edit.newText = newName;
  }
  return reply;
}

/** A `showOverlay` that passes on the overlay's scripts. `send` gets no text when the disk's applies again. */
export function unsavedScripts(
  client: Client,
  send: (path: string, text?: string) => void,
): (overlay: Overlay) => void {
  let shown: [string, string][] = [];
  return (overlay) => {
    for (const [path] of shown) send(path);
    shown = [...overlay].filter(([path]) => !client.service.handles(path) && SCRIPT.test(path));
    for (const [path, text] of shown) send(path, text);
  };
}

/** A server loads a component's compiler from the `node_modules` around the component. */
export const COMPONENT_FILES = ["*.astro", "*.svelte", "*.vue"];

/** For a server that loads Prettier's configuration itself. Where that is code which may not run, it is not asked. */
export function withoutPrettier({ lookup, ownCode, notices }: LaunchRequest, launch: Launch, features: string): Launch {
  const withheld = withheldPrettierUnder(lookup.projectRoot, ownCode);
  if (!withheld) return launch;
  notices.push(`Components get no ${features}. ${withheld}`);
  return { ...launch, toolchain: { ...launch.toolchain, prettier: "withheld" } };
}

export function decliningWithoutPrettier({ launch }: Server, methods: RegExp): Workarounds {
  return { declines: (method) => launch.toolchain?.prettier === "withheld" && methods.test(method) };
}
