import { basename } from "node:path";
import type { Call } from "../call.ts";
import { listSome } from "../collections.ts";
import { type Findings, mergeFindings, type Problem } from "../diagnostics/problem.ts";
import { checkEach, openIfUnknown, pull, whileOpen } from "../diagnostics/pull.ts";
import { isScriptModule } from "../files/import-syntax.ts";
import { isDependency, isInside } from "../files/paths.ts";
import type { Client } from "../servers/client.ts";
import type { Server } from "../servers/server.ts";
import type { Quirk } from "./quirk.ts";
import { refactoringEdit, trackWrapper, tsserverDiagnostics, tsserverSymbols } from "./tsserver.ts";
import { launchNative, launchWrapper } from "./typescript-launch.ts";
import {
  compileProject,
  configsOf,
  type Layout,
  layoutOf,
  nearestConfig,
  type Project,
  packageFolders,
  packageOf,
} from "./typescript-projects.ts";
import { renameThroughExports } from "./typescript-rename.ts";

type Ask = (client: Client, call: Call, path: string, hints: boolean) => Promise<Problem[]>;

// Something was expected or left open. The parser skips text to recover.
const SYNTAX_ERROR = /^(100[2359]|1010|1109|1110|1128|113[1-8]|1160|1161|1434)$/;
const DECLARATION = /\.d\.[cm]?ts$/;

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

function ownFiles(server: Server): { files: string[]; configs: string[] } {
  return server.memo("own files", server.disk.layoutVersion, () => {
    const files = server.disk.files().filter((path) => server.handles(path));
    return { files, configs: configsOf(server, files) };
  });
}

const stemOf = (path: string) => basename(path).replace(/(\.d)?\.\w+$/, "");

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
    const { projects } = await layoutOf(server, call, configsOf(server, paths));
    return projects.flatMap((project) => project.problems);
  },

  async projectFiles(server, call, routed) {
    const configs = server.memo("configs in scope", `${call.cwd}:${server.disk.layoutVersion}`, () => {
      const manifests = server.disk
        .files()
        .filter((path) => /^[jt]sconfig\.json$/.test(basename(path)) && isInside(call.cwd, path));
      const own = manifests.filter((path) => call.router.checkers(path).some((route) => route.server === server));
      return configsOf(server, [...routed, ...own]);
    });
    if (configs.length === 0) return { paths: ownFiles(server).configs.length > 0 ? [] : routed };
    // The server loads while the compiler lists.
    const first = routed.find((path) => nearestConfig(server, path));
    if (first && !server.running)
      server
        .client(call)
        .then((client) => client.documents.open(call, first))
        .catch(String);
    const { projects, owners } = await layoutOf(server, call, configs, { exact: true });
    const isCheckedElsewhere = (project: Project) => (path: string) =>
      owners.get(path) !== project && !DECLARATION.test(path) && (project.references.length === 0 || !owners.has(path));
    const compiled = projects.filter((project) => [...project.files].some(isCheckedElsewhere(project)));
    const problems = await Promise.all(compiled.map((project) => compileProject(server, call, project)));
    return { paths: [...owners.keys(), ...configs], problems: problems.flat() };
  },

  async loadProjects(client, call) {
    const { server } = client;
    const { files, configs } = ownFiles(server);
    const layout = await layoutOf(server, call, configs);
    anchor(client, call, layout);
    const broken = layout.projects.filter(
      (project) => project.files.size === 0 && project.problems.some(({ code }) => code !== "18003"),
    );
    if (broken.length > 0)
      call.gaps.add(`${listSome(broken.map(({ config }) => config))} is broken. Run diagnostics on it.`);
    const last = server.memo("strays", files, (): { layout?: Layout; strays: string[] } => ({ strays: [] }));
    if (last.layout !== layout)
      Object.assign(last, { layout, strays: files.filter((path) => !layout.owners.has(path)) });
    return last.strays;
  },

  hiddenUsers(server) {
    if (packageFolders(server).length < 2) return undefined;
    return (declaration) =>
      server.graph.consumers(packageOf(server, declaration) ?? declaration).filter((path) => server.handles(path));
  },

  sourcesOf(server, path) {
    const folder = DECLARATION.test(path) && !isDependency(server.disk.root, path) && packageOf(server, path);
    if (!folder) return [];
    const sources = ownFiles(server).files.filter(
      (file) => /\.[cm]?tsx?$/.test(file) && !DECLARATION.test(file) && packageOf(server, file) === folder,
    );
    // A bundled declaration file stands for all of them.
    return server.disk.isIgnored(path) || sources.some((file) => stemOf(file) === stemOf(path)) ? sources : [];
  },
};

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
  symbols: tsserverSymbols,
  diagnose: (...args) => diagnose(tsserverDiagnostics, ...args),
};
