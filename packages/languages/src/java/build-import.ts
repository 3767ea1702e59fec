import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { type ExecuteCommandParams, ExecuteCommandRequest } from "vscode-languageserver-protocol";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { stringsIn, tableOf } from "#analysis/syntax/module-paths.ts";
import type { Call } from "#lsp-client/call.ts";
import { listSome } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { Unchecked } from "#lsp-client/protocol/problem.ts";
import { type Findings, notChecked, type Problem } from "#lsp-client/protocol/problem.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Service } from "#lsp-client/servers/service.ts";

const OF_MISSING_TYPES =
  /^The import |^[a-z][\w.]* cannot be resolved to a type|refers to the missing type|hierarchy of the type|indirectly referenced/;
const FOLLOWS = /cannot be resolved|must override or implement|is undefined for the type|is not an annotation type/;

const SOURCE_LEVEL = "org.eclipse.jdt.core.compiler.source";

const isMaven = ({ root }: Service) => existsSync(join(root, "pom.xml"));
const buildCommand = (server: Service) => (isMaven(server) ? "mvn test-compile" : "gradle testClasses");

/**
 * The imports of builds that failed. jdtls is then started on the source folders alone, until a change to the build
 * or a reload has it try again.
 */
export class FailedImports {
  readonly #failures = new WeakMap<Service, { generation: number; cause: string | undefined }>();

  note(server: Service, cause: string | undefined): void {
    this.#failures.set(server, { generation: server.generation, cause });
  }

  has(server: Service): boolean {
    return this.#failures.get(server)?.generation === server.generation;
  }

  /** What is lacking, with the cure. A Maven build that adds nothing to its source folders is not missed. */
  reasonFor(server: Service): string | undefined {
    if (!this.has(server)) return undefined;
    const pom = server.sources.read(join(server.root, "pom.xml"))?.text;
    if (pom && !/<(dependency|parent|module|plugin)>/.test(pom) && pom.includes("</project>")) return undefined;
    const { cause } = this.#failures.get(server) ?? {};
    // The Maven inside jdtls has default versions of its own, which the user's may never fetch.
    const plugin = /Plugin (\S+:\S+:\S+) or one of/.exec(cause ?? "")?.[1];
    const what = plugin ? ` (the plugin ${plugin} is not downloaded)` : cause ? ` (${cause})` : "";
    const command = plugin ? `mvn dependency:get -Dartifact=${plugin}` : buildCommand(server);
    return `The ${isMaven(server) ? "Maven" : "Gradle"} build could not be imported${what}, so its dependencies are unknown. Run \`${command}\`, and call reload.`;
  }
}

async function askOfProject(client: Client, call: Call, params: ExecuteCommandParams) {
  return tableOf(await client.request(call, ExecuteCommandRequest.type, params));
}

/** The libraries on a file's class path that are not on disk, with the cure. */
export async function missingLibraries(client: Client, call: Call, path: string): Promise<string | undefined> {
  const params = { command: "java.project.getClasspaths", arguments: [toUri(path), JSON.stringify({ scope: "test" })] };
  const { classpaths, modulepaths } = await askOfProject(client, call, params).catch((error) => {
    if (!isFailure(error, "server")) throw error;
    // This only explains errors, which stand without it.
    call.notes.add(`It is not known whether the build's dependencies are downloaded. ${error.message}`);
    return tableOf(undefined);
  });
  const isLibrary = (entry: string) => entry.endsWith(".jar") || entry.includes("unresolved dependency");
  const missing = stringsIn([classpaths, modulepaths]).filter((entry) => isLibrary(entry) && !existsSync(entry));
  if (missing.length === 0) return undefined;
  const names = listSome(missing.map((entry) => basename(entry)));
  return `The build's dependencies are not downloaded (${names}). Run \`${buildCommand(client.service)}\`, and call reload.`;
}

/** jdtls 1.57 finds no fault in any code that is built for Java 7 or older. This says so, with the cure. */
export async function unsupportedLevel(client: Client, call: Call, path: string): Promise<string | undefined> {
  const params = { command: "java.project.getSettings", arguments: [toUri(path), [SOURCE_LEVEL]] };
  const level = Number((await askOfProject(client, call, params))[SOURCE_LEVEL]);
  if (!(level < 1.8)) return undefined;
  return `jdtls does not check code for Java ${level}. Raise the build's source level to 1.8, or run \`${buildCommand(client.service)}\`.`;
}

/** jdtls passes over the sources of a module whose import failed, as it does over files outside any source folder. */
export function namingFailedModules(server: Service, { problems, unchecked }: Findings): Findings {
  const explain = (each: Unchecked): Unchecked => {
    const [, module] = /^((?:(?!src[\\/]).)*)src[\\/]main[\\/]java[\\/]/.exec(relative(server.root, each.path)) ?? [];
    const pom = join(server.root, module ?? "", "pom.xml");
    if (each.why !== "excluded" || module === undefined || !existsSync(pom)) return each;
    return {
      ...each,
      why: "environment",
      reason: `Maven could not import ${pom}. Run \`mvn test-compile\`, and call reload.`,
    };
  };
  return { problems, unchecked: unchecked.map(explain) };
}

/** The files with an error that a missing library would give. An import from the project's own packages is no such error. */
export function lackingTypes(code: CodeIndex, problems: Problem[]): string[] {
  const isOfLibrary = ({ path, message }: Problem) => {
    const own = code.outline(path)?.namespace?.slice(0, 2).join(".");
    return !own || !message.startsWith(`The import ${own}.`);
  };
  const symptoms = problems.filter(({ severity, message }) => severity === "error" && OF_MISSING_TYPES.test(message));
  return [...new Set(symptoms.filter(isOfLibrary).map(({ path }) => path))];
}

/** Puts `reason` in place of the errors that follow from it in the `affected` files, and names `paths` for it. */
export function withoutLibraries(findings: Findings, affected: string[], paths: string[], reason: string): Findings {
  const lacking = new Set(affected);
  const follows = ({ path, message }: Problem) =>
    lacking.has(path) && (OF_MISSING_TYPES.test(message) || FOLLOWS.test(message));
  return {
    problems: findings.problems.filter((problem) => !follows(problem)),
    unchecked: [...findings.unchecked, ...notChecked(paths, "environment", reason).unchecked],
  };
}
