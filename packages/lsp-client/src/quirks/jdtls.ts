import { join } from "node:path";
import { cacheFolder, findProjectRoot, folderKey } from "../config/index.ts";
import { ancestors } from "../files/paths.ts";
import { layered, type Quirk, variables } from "./quirk.ts";

export const jdtls: Quirk = {
  manifests: [".classpath", "gradle.properties"],

  launch({ config, lookup, asConfigured }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    // The modules of one build need one server.
    const folders = [...ancestors(lookup.projectRoot, lookup.workspaceRoot)];
    const root = folders.findLast((folder) => findProjectRoot(folder, config.rootMarkers, folder)) ?? launch.root;
    // Its own default is named after the folder's base name, which projects share.
    const data = launch.args.includes("-data")
      ? []
      : ["-data", join(cacheFolder(lookup.env), "jdtls", folderKey(root))];
    const outOfProject = config.customCommand
      ? []
      : ["--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false"];
    // A build of its own would write class files where the user's build does.
    const settings = layered({ java: { autobuild: { enabled: false } } }, launch.settings);
    return {
      ...launch,
      root,
      args: [...launch.args, ...outOfProject, ...data],
      initOptions: layered({ settings }, launch.initOptions),
      settings,
      toolchain: variables(lookup, /^JAVA_HOME$/),
    };
  },

  track() {
    let isReady = false;
    return {
      hear(method, params) {
        if (method === "language/status" && (params as { type: string }).type === "ServiceReady") isReady = true;
      },
      isReady: () => isReady,
    };
  },
};
