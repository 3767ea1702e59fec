import { EventEmitter, once } from "node:events";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import fastGlob from "fast-glob";
import { ExecuteCommandRequest } from "vscode-languageserver-protocol";
import type { Diagnose } from "#analysis/diagnostics/on-server.ts";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { checkOpened } from "#analysis/diagnostics/pull.ts";
import { pushedProblems } from "#analysis/diagnostics/push.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { CachedByKey } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { cacheFolder, folderKey } from "#lsp-client/config/folders.ts";
import { findProjectRoot } from "#lsp-client/config/roots.ts";
import type { CodeRule } from "#lsp-client/config/types.ts";
import { workspaceCache } from "#lsp-client/config/workspace-cache.ts";
import { isRunning } from "#lsp-client/edits/lock.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import { notChecked } from "#lsp-client/protocol/problem.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { environmentFor } from "#lsp-client/servers/environment.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import { layered, reportWithheld } from "#lsp-client/servers/launch.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import { pinChanges } from "#lsp-client/servers/pinning.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import {
  FailedImports,
  lackingTypes,
  missingLibraries,
  namingFailedModules,
  unsupportedLevel,
  withoutLibraries,
} from "./build-import.ts";
import { CLASS_FILE_SUPPORT, classFileAt, LIBRARY_SETTINGS } from "./class-files.ts";
import { defaultPluginsOption, localRepository } from "./default-plugins.ts";
import { explainLombok, lombokAgent } from "./lombok.ts";
import { LooseJars } from "./loose-jars.ts";
import { noteOutputFolders } from "./output-folders.ts";

/** An import runs the build, with its wrapper and plugins. An Eclipse project can name annotation processors. */
const BUILDS: CodeRule = {
  files: ["pom.xml", "*.gradle", "*.gradle.kts", ".factorypath", "org.eclipse.buildship.core.prefs"],
  evidence: [
    "target/maven-status",
    "target/*.jar",
    "target/classes/**/*.class",
    "build/classes",
    "build/libs",
    ".gradle/*/executionHistory/executionHistory.bin",
  ],
  action: "builds it with Maven or Gradle",
};

const GRADLE_DAEMONS = "gradle-daemons";
const GRADLE_SETTINGS = ["gradle.properties", "*.versions.toml"];
const POM = "pom.xml";
const NO_IMPORT = { java: { import: { maven: { enabled: false }, gradle: { enabled: false }, exclusions: ["**"] } } };
const OFFLINE = { java: { import: { maven: { offline: { enabled: true } }, gradle: { offline: { enabled: true } } } } };
const WITHOUT_BUILD =
  "Java was analysed without its build, so dependencies and generated code are missing, and only syntax errors are reported.";

/** The bit that JDT's `IProblem` sets in the code of a syntax error. */
const SYNTAX_ERROR = 0x40000000;

/** With no build file it guesses one source folder, often wrongly. Each file's package says where its own is. */
function sourcePathsIn(root: string, code: CodeIndex): string[] {
  const files = fastGlob.sync("**/*.java", {
    cwd: root,
    ignore: ["**/node_modules"],
    followSymbolicLinks: false,
    suppressErrors: true,
  });
  const folders = uniqueBy(files, posix.dirname).map((file) => {
    const names = code.outline(join(root, file))?.namespace ?? [];
    const [folder, tail] = [`/${posix.dirname(file)}`, `/${names.join("/")}`];
    return posix.join(".", names.length > 0 && folder.endsWith(tail) ? folder.slice(0, -tail.length) : folder);
  });
  return [...new Set(folders)].sort();
}

/** What a killed or failed import left would be taken as the project, so each process starts from nothing. */
function clearData(data: string): void {
  const parent = dirname(data);
  const abandoned = existsSync(parent)
    ? readdirSync(parent).filter((name) => !isRunning(Number.parseInt(name, 10)))
    : [];
  for (const name of [basename(data), ...abandoned]) rmSync(join(parent, name), { recursive: true, force: true });
}

/** The options that start it on the source folders, with no build. */
function sourcesOnly(root: string, code: CodeIndex, given: Launch["settings"]) {
  const settings = layered({ java: { project: { sourcePaths: sourcePathsIn(root, code) } } }, given, NO_IMPORT);
  // jdtls 1.57 makes no project for a file in the `src` of a build, so it is started on a name outside that.
  return { settings, triggerFiles: [toUri(join(root, "None.java"))] };
}

export function jdtls(code: CodeIndex): ServerAdapter {
  const failures = new FailedImports();
  const jars = new LooseJars();
  return {
    programs: ["jdtls"],
    // jdtls 1.57 goes through the whole JDK for the uses of `List.size`, which takes minutes.
    traits: { searchesLibraries: true },
    inputs: {
      manifests: [".classpath", ...GRADLE_SETTINGS],
      buildFiles: [POM, "*.gradle", "*.gradle.kts", ...GRADLE_SETTINGS],
    },
    attach: (server) => ({
      sync: (client) => syncOf(client, code, failures, jars),
      checker: checkerOf(server, code, failures, jars),
    }),
    launch: (request) => launch(request, code),
  };
}

function launch(request: LaunchRequest, code: CodeIndex): Launch | Unavailable {
  const { config, lookup, ownCode, asConfigured } = request;
  const launch = asConfigured();
  if ("missing" in launch) return launch;
  // The modules of one build need one server.
  const folders = [...ancestors(lookup.projectRoot, lookup.workspaceRoot)];
  const build = folders.findLast((folder) => findProjectRoot(folder, config.rootMarkers, folder));
  const root = build ?? launch.root;
  const reason = ownCode.withheldBy(BUILDS, root);
  const project = build ? {} : { sourcePaths: sourcePathsIn(root, code) };
  // Its own default is named after the folder's base name, which projects share.
  const cache = join(workspaceCache(lookup), "jdtls");
  // Servers for one root can run side by side: for callers whose environments differ, and before and after a build.
  const instance = folderKey(JSON.stringify([root, reason, environmentFor(lookup.env, undefined).deciding]));
  const data = launch.args.includes("-data") ? undefined : join(cache, "data", `${process.pid}-${instance}`);
  const properties = [
    "java.import.generatesMetadataFilesAtProjectRoot=false",
    `jdt.core.sharedIndexLocation=${join(cacheFolder(lookup.env), "jdtls", "index")}`,
    // The Gradle builds that it starts inherit this, and so leave no `.gradle` in the project.
    `org.gradle.projectcachedir=${join(cache, "gradle", folderKey(root))}`,
    // Gradle's daemon leaves our process group and would stay for three hours. It ends once idle, or its registry gone.
    "org.gradle.daemon.idletimeout=5000",
    "org.gradle.daemon.healthcheckinterval=200",
    ...(data ? [`org.gradle.daemon.registry.base=${join(data, GRADLE_DAEMONS)}`] : []),
    // On two cores, jdtls 1.57 can deadlock in Java's common pool.
    "java.util.concurrent.ForkJoinPool.common.parallelism=4",
  ];
  const options = config.customCommand ? [] : properties.map((property) => `--jvm-arg=-D${property}`);
  const agent = config.customCommand || reason ? undefined : lombokAgent(root, request);
  if (agent) options.push(`--jvm-arg=-javaagent:${agent}`);
  const isMaven = !config.customCommand && !reason && existsSync(join(root, POM));
  const plugins = isMaven && defaultPluginsOption(localRepository(lookup.env, launch.settings), cache);
  if (plugins) options.push(plugins);
  // A build of its own would write class files where the user's build does.
  const wanted = layered(
    { java: { autobuild: { enabled: false }, project } },
    OFFLINE,
    LIBRARY_SETTINGS,
    launch.settings,
  );
  const trigger = reason ? sourcesOnly(root, code, wanted) : undefined;
  const settings = trigger?.settings ?? wanted;
  return {
    ...launch,
    root,
    args: [...launch.args, ...options, ...(data ? ["-data", data] : [])],
    initOptions: layered({ settings }, CLASS_FILE_SUPPORT, launch.initOptions, trigger),
    settings,
    toolchain: { data, build: reason ? undefined : build },
    withheld: reason && `${WITHOUT_BUILD} ${reason}`,
  };
}

function syncOf(client: Client, code: CodeIndex, failures: FailedImports, jars: LooseJars): Sync {
  const { service } = client;
  const { launch, root } = service;
  const { data, build } = launch.toolchain ?? {};
  if (data) clearData(data);
  const poms = service.disk.files({ key: POM, accepts: (name) => name === POM }).filter((path) => isInside(root, path));
  const removeOutputFolders = noteOutputFolders(poms.map(dirname));
  const withoutBuild = failures.has(service) ? sourcesOnly(root, code, launch.settings) : undefined;
  const imports = !!build && !withoutBuild;
  const started = new EventEmitter();
  let isReady = false;
  let cause: string | undefined;
  const giveUp = (message: string | undefined) => {
    if (imports) failures.note(service, message);
    client.crash(`it could not import the project, so check that it builds: ${message ?? "it found no Java project"}`);
  };
  return {
    initOptions: () => withoutBuild && layered(launch.initOptions, withoutBuild),
    settings: () => withoutBuild?.settings ?? launch.settings,
    onNotification(method, params) {
      jars.onNotification(client, method, params);
      const { type, message = "" } = (params ?? {}) as { type?: string | number; message?: string };
      if (method === "window/logMessage") cause ??= /^Contains: (.{1,200})/m.exec(message)?.[1];
      if (method !== "language/status") return;
      // After a failed import it calls itself ready, and finds nothing.
      if (type === "Error") giveUp(cause ?? message);
      if (type !== "ServiceReady") return;
      removeOutputFolders();
      isReady = true;
      started.emit("ready");
    },
    onExit() {
      if (!isReady) removeOutputFolders();
      if (data) rmSync(join(data, GRADLE_DAEMONS), { recursive: true, force: true, maxRetries: 3 });
    },
    // jdtls 1.57 reports no failure when a build's compiler plugin is missing. It just has no project.
    async load(send) {
      if (!imports) return;
      if (!isReady) await once(started, "ready");
      const projects = await send(ExecuteCommandRequest.type, { command: "java.project.getAll" });
      if (projects?.length === 0) giveUp(cause);
    },
    isReady: () => isReady,
    async settleIndex(call) {
      reportWithheld(service, call);
      const lack = failures.reasonFor(service);
      if (lack) call.gaps.add({ kind: "server", cause: lack });
    },
    filelessCode: (call, location) => classFileAt(client, call, location),
    // It works through file events on a thread of its own.
    catchUp: (changes) => pinChanges(client, changes),
  };
}

function checkerOf(server: Server, code: CodeIndex, failures: FailedImports, jars: LooseJars): Checker {
  const explained: Diagnose = async (client, call, paths) => {
    const findings = namingFailedModules(server, await jars.include(client, call, () => diagnose(client, call, paths)));
    const affected = lackingTypes(code, findings.problems);
    const failure = failures.reasonFor(server);
    const reason = failure ?? (affected[0] && (await missingLibraries(client, call, affected[0])));
    const rest = reason ? withoutLibraries(findings, affected, failure ? paths : affected, reason) : findings;
    return explainLombok(server, rest, reason);
  };
  return {
    check: onServer(server, explained),
    errorsStopBuild: true,
    async environmentProblem(call) {
      const client = await server.client(call);
      const sample = server.files.find((path) => isInside(server.root, path));
      return failures.reasonFor(server) ?? (sample && missingLibraries(client, call, sample));
    },
  };
}

/** Its own pushes have no version. This command pushes a file's result before it replies. */
function diagnose(client: Client, call: Call, paths: string[]): Promise<Findings> {
  reportWithheld(client.service, call);
  // Without the build's dependencies, any other error may be false.
  const isSure = ({ code }: Problem) => !client.service.launch.withheld || (Number(code) & SYNTAX_ERROR) !== 0;
  const levels = new CachedByKey<Promise<string | undefined>>();
  const check = async (path: string) => {
    client.pushes.delete(path);
    const command = { command: "java.project.refreshDiagnostics", arguments: [toUri(path), "thisFile", false] };
    await client.request(call, ExecuteCommandRequest.type, command);
    if (!client.pushes.has(path))
      return notChecked([path], "excluded", "jdtls does not check it. Put it in a source folder of the project.");
    const problems = pushedProblems(client, path);
    const folder = dirname(path);
    const reason =
      problems.length === 0 && (await levels.get(folder, call, () => unsupportedLevel(client, call, path)));
    return reason ? notChecked([path], "failed", reason) : problems.filter(isSure);
  };
  return checkOpened(client, call, paths, check, 1);
}
