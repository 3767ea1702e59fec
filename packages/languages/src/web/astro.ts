import { DidCloseTextDocumentNotification, DidOpenTextDocumentNotification } from "vscode-languageserver-protocol";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { pullOpened } from "#analysis/diagnostics/pull.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { languageIdOf } from "#lsp-client/config/file-types.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import { layered, notStarted } from "#lsp-client/servers/launch.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { needsTypescript, packageBehind, typescriptLibrary } from "../typescript/node-packages.ts";
import {
  COMPONENT_FILES,
  COMPONENT_INPUTS,
  componentChecker,
  componentProjects,
  decliningWithoutPrettier,
  unsavedScripts,
  withoutPrettier,
} from "./components.ts";

function launch(request: LaunchRequest): Launch | Unavailable {
  const launch = request.asConfigured();
  if ("missing" in launch) return launch;
  const server = packageBehind(launch.command, "@astrojs/language-server", request);
  const tsdk = typescriptLibrary(server ?? launch.root, request);
  if (!tsdk) return needsTypescript(request);
  // It loads the installed integrations. As of 2.17 it does not load astro.config.mjs.
  const { ownCode, config } = request;
  const withheld = ownCode.withheldPackages(ownCode.find(launch.root, COMPONENT_FILES));
  if (withheld) return notStarted(config.name, withheld);
  const initOptions = layered({ typescript: { tsdk } }, launch.initOptions);
  return withoutPrettier(request, { ...launch, initOptions }, "formatting");
}

function sync(client: Client): Sync {
  const showOverlay = unsavedScripts(client, (path, text) => {
    const uri = toUri(path);
    if (text === undefined) return client.notify(DidCloseTextDocumentNotification.type, { textDocument: { uri } });
    const languageId = languageIdOf({ fileTypes: [] }, path);
    client.notify(DidOpenTextDocumentNotification.type, { textDocument: { uri, languageId, version: 1, text } });
  });
  return { showOverlay };
}

export function astro(code: CodeIndex): ServerAdapter {
  return {
    programs: ["astro-ls"],
    launch,
    inputs: COMPONENT_INPUTS,
    traits: { loadsOnRequest: true },
    attach: (server) => ({
      sync,
      workarounds: decliningWithoutPrettier(server, /formatting/i),
      projects: componentProjects(server, code),
      // It answers a pull although it does not offer one.
      checker: componentChecker(server, code, onServer(server, pullOpened)),
    }),
  };
}
