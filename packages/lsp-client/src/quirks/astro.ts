import { needsTypescript, packageBehind, READS_SCRIPTS, typescriptLibrary } from "./node-packages.ts";
import { layered, type Quirk } from "./quirk.ts";

export const astro: Quirk = {
  ...READS_SCRIPTS,
  loadsOnRequest: true,

  launch(request) {
    const launch = request.asConfigured();
    if ("missing" in launch) return launch;
    const server = packageBehind(launch.command, "@astrojs/language-server", request);
    const tsdk = typescriptLibrary(server ?? launch.root, request);
    return tsdk
      ? { ...launch, initOptions: layered({ typescript: { tsdk } }, launch.initOptions) }
      : needsTypescript(request);
  },
};
