import { languageIdOf } from "../config/index.ts";
import { pullOpened } from "../diagnostics/pull.ts";
import { toUri } from "../files/uri.ts";
import { components, unsavedScripts } from "./components.ts";
import { needsTypescript, packageBehind, typescriptLibrary } from "./node-packages.ts";
import { layered, type Quirk } from "./quirk.ts";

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
