import { NotificationType } from "vscode-languageserver-protocol";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { packageFrom } from "../typescript/node-packages.ts";
import { COMPONENT_INPUTS, componentProjects, unsavedScripts } from "./components.ts";

const SCRIPT_CHANGED = new NotificationType<{ uri: string; changes?: { text: string }[] }>("$/onDidChangeTsOrJsFile");

function launch(request: LaunchRequest): Launch | Unavailable {
  const launch = request.asConfigured();
  if ("missing" in launch) return launch;
  // Trusted, it runs svelte.config.js and the project's compiler: code that only `npm install` has consented to.
  const compiler = packageFrom(request.lookup.projectRoot, "svelte", request);
  return { ...launch, initOptions: layered({ isTrusted: !!compiler }, launch.initOptions) };
}

function sync(client: Client): Sync {
  const showOverlay = unsavedScripts(client, (path, text) => {
    // Without changes it reads the file from the disk, which it must have done before it accepts any.
    client.notify(SCRIPT_CHANGED, { uri: toUri(path) });
    if (text !== undefined) client.notify(SCRIPT_CHANGED, { uri: toUri(path), changes: [{ text }] });
  });
  return { showOverlay };
}

export function svelte(code: CodeIndex): ServerAdapter {
  return {
    programs: ["svelteserver"],
    launch,
    inputs: COMPONENT_INPUTS,
    traits: { loadsOnRequest: true },
    attach: (server) => ({ sync, projects: componentProjects(server, code) }),
  };
}
