import { packageFrom, READS_SCRIPTS } from "./node-packages.ts";
import { layered, type Quirk } from "./quirk.ts";

export const svelte: Quirk = {
  ...READS_SCRIPTS,
  loadsOnRequest: true,

  launch(request) {
    const launch = request.asConfigured();
    if ("missing" in launch) return launch;
    // Trusted, it runs svelte.config.js and the project's compiler. A fresh clone has not had `npm install` run its code.
    const compiler = packageFrom(request.lookup.projectRoot, "svelte", request);
    return { ...launch, initOptions: layered({ isTrusted: !!compiler }, launch.initOptions) };
  },
};
