import { join, posix } from "node:path";
import fastGlob from "fast-glob";
import { uniqueBy } from "../collections.ts";
import { cacheFolder, findProjectRoot, folderKey } from "../config/index.ts";
import { notChecked, toProblem } from "../diagnostics/problem.ts";
import { checkEach, whileOpen } from "../diagnostics/pull.ts";
import { ancestors } from "../files/paths.ts";
import { readSource } from "../files/text.ts";
import { toUri } from "../files/uri.ts";
import { pinChanges } from "./pinning.ts";
import { layered, type Quirk, variables } from "./quirk.ts";

/** With no build file it guesses one source folder, often wrongly. Each file's package says where its own is. */
function sourcePathsIn(root: string): string[] {
  const files = fastGlob.sync("**/*.java", {
    cwd: root,
    ignore: ["**/node_modules"],
    followSymbolicLinks: false,
    suppressErrors: true,
  });
  const folders = uniqueBy(files, posix.dirname).map((file) => {
    const name = /^\s*package\s+([^\s;]+)/m.exec(readSource(join(root, file))?.text ?? "")?.[1] ?? "";
    const [folder, tail] = [`/${posix.dirname(file)}`, `/${name.replaceAll(".", "/")}`];
    return posix.join(".", name && folder.endsWith(tail) ? folder.slice(0, -tail.length) : folder);
  });
  return [...new Set(folders)].sort();
}

export const jdtls: Quirk = {
  manifests: [".classpath", "gradle.properties"],

  launch({ config, lookup, asConfigured }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    // The modules of one build need one server.
    const folders = [...ancestors(lookup.projectRoot, lookup.workspaceRoot)];
    const build = folders.findLast((folder) => findProjectRoot(folder, config.rootMarkers, folder));
    const root = build ?? launch.root;
    const project = build ? {} : { sourcePaths: sourcePathsIn(root) };
    // Its own default is named after the folder's base name, which projects share.
    const data = launch.args.includes("-data")
      ? []
      : ["-data", join(cacheFolder(lookup.env), "jdtls", folderKey(root))];
    const outOfProject = config.customCommand
      ? []
      : ["--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false"];
    // A build of its own would write class files where the user's build does.
    const settings = layered({ java: { autobuild: { enabled: false }, project } }, launch.settings);
    return {
      ...launch,
      root,
      args: [...launch.args, ...outOfProject, ...data],
      initOptions: layered({ settings }, launch.initOptions),
      settings,
      toolchain: variables(lookup, /^JAVA_HOME$/),
    };
  },

  track(client) {
    let isReady = false;
    return {
      hear(method, params) {
        if (method === "language/status" && (params as { type: string }).type === "ServiceReady") isReady = true;
      },
      isReady: () => isReady,
      // It works through file events on a thread of its own.
      catchUp: (changes) => pinChanges(client, changes),
    };
  },

  /** Its own pushes have no version. This command pushes a file's result before it replies. */
  diagnose(client, call, paths) {
    const check = async (path: string) => {
      client.pushes.delete(path);
      const command = { command: "java.project.refreshDiagnostics", arguments: [toUri(path), "thisFile", false] };
      await client.request(call, "workspace/executeCommand", command);
      const diagnostics = client.pushes.get(path)?.diagnostics;
      if (diagnostics) return diagnostics.map((diagnostic) => toProblem(path, diagnostic));
      return notChecked([path], "excluded", "jdtls does not check it. Put it in a source folder of the project.");
    };
    return checkEach(paths, (path) => whileOpen(client, call, path, paths.length, () => check(path)), 1);
  },
};
