import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { Call } from "#lsp-client/call.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { cacheFolder, folderKey } from "#lsp-client/config/folders.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { ancestors, isDependency, isInside } from "#lsp-client/files/paths.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import { type Problem, pointAt } from "#lsp-client/protocol/problem.ts";
import type { Server } from "#lsp-client/servers/server.ts";

const CONFIG_NAMES = ["tsconfig.json", "jsconfig.json"];
// "Has not been built" and "may not disable emit": the servers read a referenced project's sources.
const ABOUT_OUTPUTS = ["6305", "6310"];

/** What the project's own compiler says that a configuration holds. */
export interface Project {
  config: string;
  files: Set<string>;
  /** The JSON files that it imports. */
  others: Set<string>;
  problems: Problem[];
  references: string[];
}

/** The projects of some folders, and the one in which the server checks each file. */
export interface Layout {
  projects: Project[];
  owners: Map<string, Project>;
}

export function nearestConfig(server: Server, path: string): string | undefined {
  if (/^[jt]sconfig.*\.json$/.test(basename(path))) return path;
  const known = server.memo("nearest configs", 0, () => new Map<string, string | undefined>());
  const folder = dirname(path);
  if (!known.has(folder)) {
    const folders = isDependency(server.disk.root, path) ? [] : [...ancestors(folder, server.disk.root)];
    known.set(folder, folders.flatMap((above) => CONFIG_NAMES.map((name) => join(above, name))).find(existsSync));
  }
  return known.get(folder);
}

export function configsOf(server: Server, paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => nearestConfig(server, path) ?? []))].sort();
}

/**
 * Lists these configurations and those that they refer to. Unless `exact`, an earlier listing serves, which may
 * lack files that were created or imported since.
 */
export async function layoutOf(server: Server, call: Call, configs: string[], { exact = false } = {}): Promise<Layout> {
  const projects = new Map<string, Project>();
  for (let open = configs; open.length > 0; ) {
    const listed = await pipelined(
      open,
      (config) => call.wait(projectAt(server, config, exact), server.name, "loading"),
      2,
    );
    for (const project of listed) projects.set(project.config, project);
    open = [...new Set(listed.flatMap((project) => project.references))].filter(
      (config) => !projects.has(config) && existsSync(config),
    );
  }
  const last = server.memo("layout", 0, (): { layout?: Layout } => ({}));
  const all = [...projects.values()];
  if (
    last.layout?.projects.length !== all.length ||
    all.some((project, index) => last.layout?.projects[index] !== project)
  ) {
    last.layout = { projects: all, owners: ownersIn(server, projects) };
  }
  return last.layout;
}

/** The servers take the nearest configuration or, if it lacks the file, the first that it refers to and that has it. */
function ownersIn(server: Server, projects: Map<string, Project>): Map<string, Project> {
  const owners = new Map<string, Project>();
  for (const path of new Set([...projects.values()].flatMap((project) => [...project.files]))) {
    const chain = new Set([nearestConfig(server, path) ?? ""]);
    for (const config of chain) {
      const project = projects.get(config);
      if (project?.files.has(path)) {
        owners.set(path, project);
        break;
      }
      for (const reference of project?.references ?? []) chain.add(reference);
    }
  }
  return owners;
}

/** A configuration's last listing, and the changes since that may have outdated it. */
interface Listing {
  promise: Promise<Project>;
  project?: Project;
  listedAt: number;
  changes: Map<string, FileChange>;
}

function listingsOf(server: Server): Map<string, Listing> {
  return server.memo("listings", 0, () => {
    const listings = new Map<string, Listing>();
    server.onChanges((changes) => {
      for (const listing of listings.values()) {
        for (const change of changes)
          if (change.type !== "changed" || !listing.changes.has(change.path)) listing.changes.set(change.path, change);
      }
    });
    return listings;
  });
}

function hasOutdatedProblems(server: Server, config: string, { project, changes }: Listing): boolean {
  const hasProblems = !!project?.problems.length;
  // A configuration can extend a JSON file of any name, and an imported one can be broken.
  const readsJson = (path: string) =>
    hasProblems || project?.others.has(path) || settingsOf(server, config).extends !== undefined;
  return [...changes.values()].some(
    ({ path, type }) => (path.endsWith(".json") && readsJson(path)) || (hasProblems && type !== "changed"),
  );
}

export function hasOutdatedFiles(server: Server, config: string): boolean {
  const { project, changes, listedAt = 0 } = listingsOf(server).get(config) ?? {};
  if (!project || !changes) return !!changes?.size;
  const { include, files, extends: base } = settingsOf(server, config);
  const reachesOut = JSON.stringify([include, files]).includes("..") || (base !== undefined && !include && !files);
  return [...changes.values()].some(({ path, type }) => {
    if (type === "changed") return project.files.has(path) && server.graph.isRelinkedSince(path, listedAt);
    if (type === "deleted") return project.files.has(path) || project.others.has(path);
    return (
      reachesOut ||
      isInside(dirname(config), path) ||
      server.graph.dependents([path], 1).some((user) => project.files.has(user))
    );
  });
}

function projectAt(server: Server, config: string, exact: boolean): Promise<Project> {
  const listings = listingsOf(server);
  const last = listings.get(config);
  if (last && !hasOutdatedProblems(server, config, last) && !(exact && hasOutdatedFiles(server, config)))
    return last.promise;
  const listing: Listing = { promise: list(server, config), listedAt: server.disk.version, changes: new Map() };
  listings.set(config, listing);
  listing.promise.then(
    (project) => Object.assign(listing, { project }),
    () => listings.get(config) === listing && listings.delete(config),
  );
  return listing.promise;
}

async function list(server: Server, config: string): Promise<Project> {
  const { stdout, code, ending } = await compile(server, ["-p", config, "--listFilesOnly"]);
  const listed = stdout
    .split(/\r?\n/)
    .filter((line) => /^(\/|[A-Za-z]:\/)/.test(line) && !/\(\d+,\d+\): error/.test(line));
  const reported = parseOutput(server, stdout, config);
  if (listed.length === 0 && reported.length === 0 && code !== 0) {
    throw new SextantError("server", `The TypeScript compiler could not list the files of ${config} ${ending}`);
  }
  const own = listed.map((line) => resolve(line)).filter((path) => !isDependency(server.disk.root, path));
  // The packages that only other packages import are named nowhere else.
  const packages = listed.flatMap((line) =>
    /\/lib\.[\w.]*d\.ts$/.test(line) ? [] : (/^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(line)?.[0] ?? []),
  );
  server.disk.want([...new Set(packages)].map((folder) => resolve(folder)));
  return {
    config,
    files: new Set(own.filter((path) => server.handles(path))),
    others: new Set(own.filter((path) => !server.handles(path))),
    problems: reported.filter(({ path, code }) => !server.handles(path) && !ABOUT_OUTPUTS.includes(code ?? "")),
    references: referencesOf(server, config),
  };
}

export function settingsOf(
  server: Server,
  config: string,
): { extends?: unknown; include?: unknown; files?: unknown; references?: { path?: unknown }[] } {
  return parse(server.sources.read(config)?.text ?? "") ?? {};
}

function referencesOf(server: Server, config: string): string[] {
  return [settingsOf(server, config).references ?? []].flat().flatMap((reference) => {
    if (typeof reference?.path !== "string") return [];
    const target = resolve(dirname(config), reference.path);
    return [target.endsWith(".json") ? target : join(target, "tsconfig.json")];
  });
}

/** The compiler's own verdict on a project, for files that the server would check under other options. */
export function compileProject(server: Server, call: Call, { config }: Project): Promise<Problem[]> {
  const buildInfo = join(
    cacheFolder(call.env),
    "typescript",
    `${folderKey(config + server.launch.toolchain?.version)}.tsbuildinfo`,
  );
  const result = server.memo(`compiled ${config}`, server.changedAt, async () => {
    const { stdout, code, ending } = await compile(server, [
      "-p",
      config,
      "--noEmit",
      "--incremental",
      "--tsBuildInfoFile",
      buildInfo,
    ]);
    const problems = parseOutput(server, stdout, config).filter(({ code }) => !ABOUT_OUTPUTS.includes(code ?? ""));
    if (code !== 0 && !stdout.includes("error TS"))
      throw new SextantError("server", `The TypeScript compiler failed on ${config} ${ending}`);
    return problems;
  });
  return call.wait(result, `the TypeScript compiler to check ${config}`);
}

function compile(server: Server, args: string[]) {
  const { compiler = "", node } = server.launch.toolchain ?? {};
  return server.run(node ?? compiler, [...(node ? [compiler] : []), ...args, "--pretty", "false"]);
}

function parseOutput(server: Server, output: string, config: string): Problem[] {
  const pattern = /^(?:(\S.*?)\((\d+),(\d+)\): )?(error|warning) TS(\d+): (.*(?:\r?\n {2}.*)*)/gm;
  return Array.from(output.matchAll(pattern), ([, file, line, column, severity, code, message = ""]) => ({
    path: file ? resolve(server.root, file) : config,
    range: pointAt(line, column),
    severity: severity === "warning" ? "warning" : "error",
    message: message.replaceAll("\r", ""),
    code,
    source: "ts",
  }));
}
