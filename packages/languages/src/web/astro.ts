import { pullOpened } from "#analysis/diagnostics/pull.ts";
import { languageIdOf } from "#lsp-client/config/file-types.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import { layered, type Quirk } from "#lsp-client/servers/adapter.ts";
import { needsTypescript, packageBehind, typescriptLibrary } from "../typescript/node-packages.ts";
import { components, unsavedScripts } from "./components.ts";

export const astro: Quirk = {
  ...components,
  // It answers a pull although it does not offer one.
  diagnose: pullOpened,

  launch(request) {
    const launch = request.asConfigured();
    if ("missing" in launch) return launch;
    const server = packageBehind(launch.command, "@astrojs/language-server", request);
    const tsdk = typescriptLibrary(server ?? launch.root, request);
    if (!tsdk) return needsTypescript(request);
    return { ...launch, initOptions: layered({ typescript: { tsdk } }, launch.initOptions) };
  },

  track: (client) => ({
    showUnsaved: unsavedScripts(client, (path, text) => {
      const uri = toUri(path);
      if (text === undefined) return client.notify("textDocument/didClose", { textDocument: { uri } });
      const languageId = languageIdOf({ fileTypes: [] }, path);
      client.notify("textDocument/didOpen", { textDocument: { uri, languageId, version: 1, text } });
    }),
  }),
};
