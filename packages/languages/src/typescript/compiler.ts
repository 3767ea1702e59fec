import { availableParallelism } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { inShadow, outOfShadow } from "#analysis/diagnostics/shadow.ts";
import type { Call } from "#lsp-client/call.ts";
import { folderKey } from "#lsp-client/config/folders.ts";
import { workspaceCache } from "#lsp-client/config/workspace-cache.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { pointAt } from "#lsp-client/protocol/problem.ts";
import type { Service } from "#lsp-client/servers/service.ts";

export const isUnbuiltReference = ({ code }: Problem): boolean => code === "6305";
// The second is "may not disable emit". The servers read a referenced project's sources.
export const isAboutOutputs = (problem: Problem): boolean => isUnbuiltReference(problem) || problem.code === "6310";

/** What the project's own compiler says that a configuration holds. */
export interface Project {
  config: string;
  files: Set<string>;
  /** The JSON files that it imports. */
  others: Set<string>;
  /** The files of installed packages that it takes. */
  packageFiles: string[];
  problems: Problem[];
  references: string[];
}

interface Settings {
  extends?: unknown;
  include?: unknown;
  files?: unknown;
  references?: { path?: unknown }[];
}

export function settingsOf({ sources }: Service, config: string): Settings {
  return parse(sources.read(config)?.text ?? "") ?? {};
}

export async function listProject(server: Service, config: string): Promise<Project> {
  // The server loads the same files meanwhile. On one thread and without garbage collection, which would free next to
  // nothing, TypeScript 7 lists them with half the work.
  const isSparing = !server.launch.toolchain?.node && availableParallelism() <= 2;
  const args = ["-p", config, "--listFilesOnly", ...(isSparing ? ["--singleThreaded"] : [])];
  const { stdout, code, ending } = await compile(server, args, { GOGC: "off" });
  const listed = stdout
    .split(/\r?\n/)
    .filter((line) => /^(\/|[A-Za-z]:\/)/.test(line) && !/\(\d+,\d+\): error/.test(line));
  const reported = parseOutput(server, stdout, config);
  if (listed.length === 0 && reported.length === 0 && code !== 0) {
    throw new SextantError("server", `The TypeScript compiler could not list the files of ${config} ${ending}`);
  }
  const own = listed.map((line) => resolve(line)).filter((path) => !isDependency(server.disk.root, path));
  // The packages that only other packages import are named nowhere else.
  const installed = listed.filter((line) => line.includes("/node_modules/") && !/\/lib\.[\w.]*d\.ts$/.test(line));
  const packages = installed.flatMap((line) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(line)?.[0] ?? []);
  server.disk.want([...new Set(packages)].map((folder) => resolve(folder)));
  return {
    config,
    files: new Set(own.filter((path) => server.handles(path))),
    others: new Set(own.filter((path) => !server.handles(path))),
    packageFiles: installed.map((line) => resolve(line)).sort(),
    problems: reported.filter((problem) => !server.handles(problem.path) && !isAboutOutputs(problem)),
    references: referencesOf(server, config),
  };
}

/** The compiler's own verdict on a project. */
export function compileProject(server: Service, { env }: Call, config: string): Promise<Problem[]> {
  const key = folderKey(config + server.launch.toolchain?.version);
  const buildInfo = join(workspaceCache({ workspaceRoot: server.disk.root, env }), "typescript", `${key}.tsbuildinfo`);
  return verdictOn(server, config, buildInfo);
}

async function verdictOn(server: Service, config: string, buildInfo: string): Promise<Problem[]> {
  const args = ["-p", config, "--noEmit", "--incremental", "--tsBuildInfoFile", buildInfo];
  const { stdout, code, ending } = await compile(server, args);
  if (code !== 0 && !stdout.includes("error TS"))
    throw new SextantError("server", `The TypeScript compiler failed on ${config} ${ending}`);
  return parseOutput(server, stdout, config);
}

/** The compiler's verdict on a project as it appears in a shadow of the disk. */
export async function compileInShadow(server: Service, config: string, shadow: string): Promise<Problem[]> {
  const problems = await verdictOn(server, inShadow(shadow, config), join(shadow, `${folderKey(config)}.tsbuildinfo`));
  return problems.map((problem) => ({ ...problem, path: outOfShadow(shadow, problem.path) }));
}

function referencesOf(server: Service, config: string): string[] {
  return [settingsOf(server, config).references ?? []].flat().flatMap((reference) => {
    if (typeof reference?.path !== "string") return [];
    const target = resolve(dirname(config), reference.path);
    return [target.endsWith(".json") ? target : join(target, "tsconfig.json")];
  });
}

function compile(server: Service, args: string[], env = {}) {
  const { compiler = "", node } = server.launch.toolchain ?? {};
  return server.run(node ?? compiler, [...(node ? [compiler] : []), ...args, "--pretty", "false"], { env });
}

function parseOutput(server: Service, output: string, config: string): Problem[] {
  const pattern = /^(?:(\S.*?)\((\d+),(\d+)\): )?(error|warning) TS(\d+): (.*(?:\r?\n {2}.*)*)/gm;
  const problems = Array.from(output.matchAll(pattern), ([, file, line, column, severity, code, message = ""]) => ({
    path: file ? resolve(server.root, file) : config,
    range: pointAt(line, column),
    severity: severity === "warning" ? "warning" : "error",
    message: message.replaceAll("\r", ""),
    code,
    source: "ts",
  })) satisfies Problem[];
  return problems.filter((problem) => !isOfVanishedFile(problem));
}

/** A file that the compiler's own search found, and that was deleted before it read it. */
function isOfVanishedFile({ code, message }: Problem): boolean {
  return code === "6053" && /^ +Matched by (default )?include pattern/m.test(message);
}
