import { dirname } from "node:path";
import { checkEach, openIfUnknown, pull, whileOpen } from "#analysis/diagnostics/pull.ts";
import { isScriptModule } from "#analysis/index/import-syntax.ts";
import type { Call } from "#lsp-client/call.ts";
import { listSome } from "#lsp-client/collections.ts";
import { isBuildOutput, isInside } from "#lsp-client/files/paths.ts";
import { type Findings, mergeFindings, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Quirk } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { launchNative, launchWrapper } from "./launch.ts";
import { DECLARATION, packageFolders, packageOf, sourcesOf, usersWithoutSource } from "./packages.ts";
import {
  compileProject,
  configsOf,
  hasOutdatedFiles,
  type Layout,
  layoutOf,
  nearestConfig,
  type Project,
  settingsOf,
} from "./projects.ts";
import { renameThroughExports } from "./rename.ts";
import { refactoringEdit, trackWrapper, tsserverDiagnostics } from "./tsserver.ts";
import { ACROSS_PROJECTS } from "./tsserver-search.ts";

type Ask = (client: Client, call: Call, path: string, hints: boolean) => Promise<Problem[]>;

// Something was expected or left open. The parser skips text to recover.
const SYNTAX_ERROR = /^(100[2359]|1010|1109|1110|1128|113[1-8]|1160|1161|1434)$/;

/** One open file keeps its project loaded. */
function anchor(client: Client, call: Call, { projects, owners }: Layout): void {
  const loaded = new Set<Project | undefined>();
  for (const path of client.documents.paths) {
    if (!owners.has(path) || loaded.has(owners.get(path))) continue;
    loaded.add(owners.get(path));
    client.documents.open(call, path);
  }
  for (const project of projects.filter((project) => !loaded.has(project))) {
    const file = [...project.files].find((path) => owners.get(path) === project && client.server.disk.isIndexed(path));
    if (file) client.documents.open(call, file);
  }
}

async function diagnose(ask: Ask, client: Client, call: Call, paths: string[], hints: boolean): Promise<Findings> {
  const { server, documents } = client;
  const isScript = (path: string) => !isScriptModule(documents.text(path) ?? server.sources.read(path)?.text ?? "");
  const askOpened = (path: string) =>
    whileOpen(client, call, path, paths.length, () => {
      // Open scripts outside any project share one global scope, and would clash.
      if (isScript(path)) {
        for (const other of documents.paths)
          if (other !== path && !owners.has(other) && isScript(other)) documents.closeIfUnused(other, call);
      }
      return ask(client, call, path, hints);
    });
  let owners: Layout["owners"] = new Map();
  if (paths.length === 1) return checkEach(paths, askOpened);

  const layout = await layoutOf(server, call, configsOf(server, paths));
  owners = layout.owners;
  anchor(client, call, layout);
  const askMember = (path: string) =>
    openIfUnknown(client, call, path, paths.length, () => ask(client, call, path, hints));
  return mergeFindings([
    await checkEach(
      paths.filter((path) => owners.has(path)),
      askMember,
    ),
    await checkEach(
      paths.filter((path) => !owners.has(path) && !isScript(path)),
      askOpened,
    ),
    await checkEach(
      paths.filter((path) => !owners.has(path) && isScript(path)),
      askOpened,
      1,
    ),
  ]);
}

function allConfigs(server: Server): string[] {
  return server.memo("all configs", server.files, () => configsOf(server, server.files));
}

/** The layout of the last question about the whole workspace, and the files that it leaves out. */
function searched(server: Server): { layout?: Layout; strays: string[] } {
  return server.memo("searched", server.files, () => ({ strays: [] }));
}

/** Files under no configuration, in packages that have none. A stray script among a site's assets is no project. */
function unconfigured(server: Server, routed: string[]): string[] {
  const configs = allConfigs(server);
  return routed.filter((path) => {
    if (nearestConfig(server, path) || isBuildOutput(server.disk.root, path)) return false;
    const folder = packageOf(server, path);
    return folder ? !configs.some((config) => isInside(folder, config)) : configs.length === 0 && /tsx?$/.test(path);
  });
}

/** What every server built on TypeScript's project system needs. */
const typescript: Quirk = {
  loadsOnRequest: true,
  followsImports: true,
  manifests: ["tsconfig*.json", "jsconfig*.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"],
  checkedManifests: ["tsconfig*.json", "jsconfig.json"],
  packageFolders: ["node_modules"],
  alsoReads: /\.json$/,
  rename: renameThroughExports,
  hidesCode: ({ code }) => SYNTAX_ERROR.test(code ?? ""),

  async manifestProblems(server, call, paths) {
    const { projects, owners } = await layoutOf(server, call, configsOf(server, paths));
    const isLeftOut = (path: string, config = nearestConfig(server, path)) =>
      !owners.has(path) && server.handles(path) && config && !hasOutdatedFiles(server, config);
    const leftOut = paths.filter((path) => isLeftOut(path));
    if (leftOut.length > 0)
      call.notes.add(
        `No tsconfig.json includes ${listSome(leftOut)}, so the project's paths, types and options do not apply there.`,
      );
    return projects.flatMap((project) => project.problems);
  },

  async projectFiles(server, call, routed) {
    const { configs, loose } = server.memo("in scope", `${call.cwd}:${server.disk.layoutVersion}`, () => {
      const manifests = server.disk.filesUnder(call.cwd, {
        key: "tsconfig.json",
        accepts: (name) => /^[jt]sconfig\.json$/.test(name),
      });
      const own = manifests.filter((path) => call.router.checkers(path).some((route) => route.server === server));
      return { configs: configsOf(server, [...routed, ...own]), loose: unconfigured(server, routed) };
    });
    // The server loads while the compiler lists.
    const first =
      !server.running && routed.find((path) => nearestConfig(server, path) && !isBuildOutput(server.disk.root, path));
    if (first)
      server
        .client(call)
        .then((client) => client.documents.open(call, first))
        .catch(String);
    const layout = await layoutOf(server, call, configs, { exact: true });
    const compiled = server.memo("to compile", layout, () =>
      layout.projects.filter((project) => needsCompiler(server, project, layout)),
    );
    const problems = await Promise.all(compiled.map((project) => compileProject(server, call, project)));
    return { paths: [...layout.owners.keys(), ...loose, ...configs], problems: problems.flat() };
  },

  async loadProjects(client, call) {
    const { server } = client;
    const layout = await layoutOf(server, call, allConfigs(server));
    anchor(client, call, layout);
    const broken = layout.projects.filter(
      (project) => project.files.size === 0 && project.problems.some(({ code }) => code !== "18003"),
    );
    if (broken.length > 0)
      call.gaps.add(`${listSome(broken.map(({ config }) => config))} is broken. Run diagnostics on it.`);
    const last = searched(server);
    if (last.layout !== layout)
      Object.assign(last, { layout, strays: server.files.filter((path) => !layout.owners.has(path)) });
    return last.strays;
  },

  hiddenUsers(server, call, name) {
    const { layout } = searched(server);
    return layout && packageFolders(server).size > 1
      ? (declaration) => usersWithoutSource(server, call, layout, declaration, name)
      : undefined;
  },

  sourcesOf,
};

/** Whether a project holds files that the server would check under other options, or none. */
function needsCompiler(server: Server, project: Project, { owners }: Layout): boolean {
  const { include, files } = settingsOf(server, project.config);
  // With neither, a configuration above other projects is their base, and holds their files by accident.
  const isBase = (path: string) => !include && !files && isInside(dirname(project.config), path);
  return [...project.files].some((path) => {
    const owner = owners.get(path);
    return (
      owner !== project && !DECLARATION.test(path) && (!owner || (project.references.length === 0 && !isBase(path)))
    );
  });
}

export const typescriptNative: Quirk = {
  ...typescript,
  launch: launchNative,
  pullsSettings: true,
  diagnose: (...args) => diagnose(pull, ...args),
};

export const typescriptLanguageServer: Quirk = {
  ...typescript,
  launch: launchWrapper,
  track: trackWrapper,
  commandEdit: refactoringEdit,
  answers: ACROSS_PROJECTS,
  // tsserver reads a file before the wrapper hears that it watches it, and the wrapper drops events for unwatched files.
  eventsAfter: {
    method: "workspace/executeCommand",
    params: { command: "typescript.tsserverRequest", arguments: ["status", {}] },
  },
  diagnose: (...args) => diagnose(tsserverDiagnostics, ...args),
};
