import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { Call } from "../call.ts";
import { pipelined } from "../collections.ts";
import { cacheFolder, folderKey } from "../config/index.ts";
import { type Problem, pointAt } from "../diagnostics/problem.ts";
import { SextantError } from "../errors.ts";
import { ancestors, isDependency, isInside } from "../files/paths.ts";
import type { Server } from "../servers/server.ts";

const CONFIG_NAMES = ["tsconfig.json", "jsconfig.json"];
// "Has not been built" and "may not disable emit": the servers read a referenced project's sources.
const ABOUT_OUTPUTS = ["6305", "6310"];

/** What the project's own compiler says that a configuration holds. */
export interface Project {
  config: string;
  files: Set<string>;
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
  const list = [...projects.values()];
  if (
    last.layout?.projects.length !== list.length ||
    list.some((project, index) => last.layout?.projects[index] !== project)
  ) {
    last.layout = { projects: list, owners: ownersIn(server, projects) };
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

function projectAt(server: Server, config: string, exact: boolean): Promise<Project> {
  const state = server.memo(`listing state ${config}`, 0, () => {
    const state = { version: 0, listedAt: "", hasProblems: false };
    // A configuration can extend a JSON file of any name.
    server.onChanges((changes) => {
      if (
        changes.some(
          ({ path, type }) =>
            (path.endsWith(".json") && state.listedAt && extendsAnything(server, config)) ||
            (state.hasProblems && type !== "changed"),
        )
      )
        state.version++;
    });
    return state;
  });
  const now = () => `${server.layoutChangedAt}:${server.changedAt > 0 ? server.graph.edgesVersion : "untouched"}`;
  if (exact && state.listedAt !== now() && state.listedAt) state.version++;
  return server.memo(`listing ${config}`, state.version, async () => {
    state.listedAt = exact || server.changedAt === 0 ? now() : "earlier";
    const { stdout, code, ending } = await compile(server, ["-p", config, "--listFilesOnly"]);
    const listed = stdout
      .split(/\r?\n/)
      .filter((line) => /^(\/|[A-Za-z]:\/)/.test(line) && !/\(\d+,\d+\): error/.test(line));
    const reported = parseOutput(server, stdout, config);
    if (listed.length === 0 && reported.length === 0 && code !== 0) {
      throw new SextantError("server", `The TypeScript compiler could not list the files of ${config} ${ending}`);
    }
    const files = listed
      .map((line) => resolve(line))
      .filter((path) => server.handles(path) && !isDependency(server.disk.root, path));
    const problems = reported.filter(({ path, code }) => !server.handles(path) && !ABOUT_OUTPUTS.includes(code ?? ""));
    state.hasProblems = problems.length > 0;
    return { config, files: new Set(files), problems, references: referencesOf(server, config) };
  });
}

function settingsOf(server: Server, config: string): { extends?: unknown; references?: { path?: unknown }[] } {
  return parse(server.sources.read(config)?.text ?? "") ?? {};
}

function extendsAnything(server: Server, config: string): boolean {
  return settingsOf(server, config).extends !== undefined;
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

/** The folders of the workspace's packages, innermost first. */
export function packageFolders(server: Server): string[] {
  return server.memo("packages", server.disk.layoutVersion, () =>
    server.disk
      .files()
      .filter((path) => basename(path) === "package.json")
      .map(dirname)
      .sort((a, b) => b.length - a.length),
  );
}

export function packageOf(server: Server, path: string): string | undefined {
  return packageFolders(server).find((folder) => isInside(folder, path));
}
