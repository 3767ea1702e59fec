import { NotificationType } from "vscode-languageserver-protocol";
import { byTheProtocol } from "#analysis/diagnostics/on-server.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import { layered, reportWithheld } from "#lsp-client/servers/launch.ts";
import type { Checker, Effect } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { NODE_INSTALL, packageFrom } from "../typescript/node-packages.ts";
import {
  COMPONENT_FILES,
  COMPONENT_INPUTS,
  componentChecker,
  componentProjects,
  decliningWithoutPrettier,
  unsavedScripts,
  withoutPrettier,
} from "./components.ts";
import { shimsInCache } from "./svelte-shims.ts";

const CONFIG_FILES = ["svelte.config.*", "vite.config.*"];
const SCRIPT_CHANGED = new NotificationType<{ uri: string; changes?: { text: string }[] }>("$/onDidChangeTsOrJsFile");

function launch(request: LaunchRequest): Launch | Unavailable {
  const launch = request.asConfigured();
  if ("missing" in launch) return launch;
  const { ownCode } = request;
  const { root } = launch;
  const reason =
    ownCode.withheld(ownCode.find(root, CONFIG_FILES), NODE_INSTALL, root) ??
    ownCode.withheldPackages(ownCode.find(root, [...COMPONENT_FILES, "tsconfig.json", "jsconfig.json"]));
  // Trusted, it runs the configuration and the project's compiler, which need the project's packages.
  const isTrusted = !reason && (!!packageFrom(root, "svelte", request) || ownCode.isTrusted);
  const initOptions = layered({ isTrusted }, launch.initOptions);
  const withheld = reason && `Svelte's compiler did not check the components. ${reason}`;
  const env = { ...launch.env, ...shimsInCache(request.lookup) };
  return withoutPrettier(request, { ...launch, env, initOptions, withheld }, "formatting or code actions");
}

function checkerOf(server: Server, code: CodeIndex): Checker {
  const checker = byTheProtocol(server);
  return componentChecker(server, code, (call, paths, request) => {
    reportWithheld(server, call);
    return checker.check(call, paths, request);
  });
}

function sync(client: Client): Sync {
  const showOverlay = unsavedScripts(client, (path, text) => {
    // Without changes it reads the file from the disk, which it must have done before it accepts any.
    client.notify(SCRIPT_CHANGED, { uri: toUri(path) });
    if (text !== undefined) client.notify(SCRIPT_CHANGED, { uri: toUri(path), changes: [{ text }] });
  });
  return { showOverlay };
}

/** svelte-language-server 0.18 keeps a wrong resolution for a component that was deleted and has come back. */
function restartingForReturns(server: Server): (change: FileChange) => Effect | undefined {
  const deleted = new Set<string>();
  return ({ path, type }) => {
    if (type === "deleted" && server.running && server.handles(path)) deleted.add(path);
    return type === "created" && deleted.has(path) ? "restart" : undefined;
  };
}

export function svelte(code: CodeIndex): ServerAdapter {
  return {
    programs: ["svelteserver"],
    launch,
    inputs: COMPONENT_INPUTS,
    traits: { loadsOnRequest: true },
    attach: (server) => ({
      sync,
      effectOf: restartingForReturns(server),
      checker: checkerOf(server, code),
      projects: componentProjects(server, code),
      workarounds: decliningWithoutPrettier(server, /formatting|codeAction|completion/i),
    }),
  };
}
