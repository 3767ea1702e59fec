import { toUri } from "#lsp-client/protocol/uri.ts";
import { layered, type Quirk } from "#lsp-client/servers/adapter.ts";
import { packageFrom } from "../typescript/node-packages.ts";
import { components, unsavedScripts } from "./components.ts";

const SCRIPT_CHANGED = "$/onDidChangeTsOrJsFile";

export const svelte: Quirk = {
  ...components,

  launch(request) {
    const launch = request.asConfigured();
    if ("missing" in launch) return launch;
    // Trusted, it runs svelte.config.js and the project's compiler: code that only `npm install` has consented to.
    const compiler = packageFrom(request.lookup.projectRoot, "svelte", request);
    return { ...launch, initOptions: layered({ isTrusted: !!compiler }, launch.initOptions) };
  },

  track: (client) => ({
    showUnsaved: unsavedScripts(client, (path, text) => {
      // Without changes it reads the file from the disk, which it must have done before it accepts any.
      client.notify(SCRIPT_CHANGED, { uri: toUri(path) });
      if (text !== undefined) client.notify(SCRIPT_CHANGED, { uri: toUri(path), changes: [{ text }] });
    }),
  }),
};
