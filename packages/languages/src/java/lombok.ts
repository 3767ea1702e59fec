// Lombok adds members while a class is compiled. jdtls sees them only with Lombok's jar as a Java agent.

import { basename, join } from "node:path";
import glob from "fast-glob";
import { untrustedReason } from "#lsp-client/config/executables.ts";
import { homeFolder } from "#lsp-client/config/folders.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { type Findings, notChecked, type Problem } from "#lsp-client/protocol/problem.ts";
import type { LaunchRequest } from "#lsp-client/servers/launch.ts";
import type { Service } from "#lsp-client/servers/service.ts";

const JAR = "lombok{,-+([0-9.])}.jar";
const AGENT_FAILED = /^Lombok (annotation handler|can't parse)|lombok\.eclipse\./;
const OF_GENERATED =
  /^The (method|constructor) .* is undefined|^The blank final field|^(log|\S*Builder|\S*\.Fields) cannot be resolved|^Implicit super constructor|^The type \S+ must implement the inherited abstract method|^Unhandled exception type|^Type mismatch: .* to (val|var)$/;

/** The newest jar that the project or the user's builds have, if the project uses Lombok. Newer ones fit more versions of jdtls. */
export function lombokAgent(root: string, { lookup, notices }: LaunchRequest): string | undefined {
  const find = (cwd: string, pattern: string) =>
    glob.sync(pattern, {
      cwd,
      absolute: true,
      suppressErrors: true,
      followSymbolicLinks: false,
      ignore: ["**/node_modules"],
    });
  const home = homeFolder(lookup.env);
  const gradle = lookup.env.GRADLE_USER_HOME ?? join(home, ".gradle");
  const isAllowed = (jar: string) => {
    const reason = untrustedReason(jar, lookup);
    if (reason) notices.push(reason);
    return !reason;
  };
  const own = find(root, `{,lib/**/,libs/**/}${JAR}`);
  const jars = [
    ...own.filter(isAllowed),
    ...find(join(home, ".m2/repository/org/projectlombok/lombok"), `*/${JAR}`),
    ...find(join(gradle, "caches/modules-2/files-2.1/org.projectlombok/lombok"), `*/*/${JAR}`),
  ];
  const isUsed = () =>
    own.length > 0 ||
    ["**/{pom.xml,*.gradle,*.gradle.kts,*.versions.toml}", "**/*.java"].some((pattern) =>
      find(root, pattern).some((file) => readForSearch(file)?.includes("lombok")),
    );
  const byVersion = (a: string, b: string) => basename(a).localeCompare(basename(b), "en", { numeric: true });
  return jars.length > 0 && isUsed() ? jars.sort(byVersion).at(-1) : undefined;
}

/** Puts the one cause in place of the errors that Lombok's members would cure, where it did not run. `lack` is a cause that is already known. */
export function explainLombok(server: Service, findings: Findings, lack: string | undefined): Findings {
  const hasFailed = findings.problems.some(({ message }) => AGENT_FAILED.test(message));
  const hasAgent = server.launch.args.some((arg) => /-javaagent:.*lombok/.test(arg));
  const follows = ({ message }: Problem) => AGENT_FAILED.test(message) || OF_GENERATED.test(message);
  const affected = new Set(findings.problems.filter(follows).map(({ path }) => path));
  if (affected.size === 0 || (hasAgent && !hasFailed && !lack)) return findings;
  if (!hasFailed && server.sources.mentioning(server.files, "lombok").length === 0) return findings;
  const cause = hasFailed
    ? "This version of Lombok fails in this jdtls, so the members that it generates are unknown. Update Lombok, build the project, and call reload."
    : "Lombok's jar was not found, or may not run, so the members that it generates are unknown. Build the project, and call reload.";
  return {
    problems: findings.problems.filter((problem) => !follows(problem)),
    unchecked: [...findings.unchecked, ...notChecked([...affected], "environment", lack ?? cause).unchecked],
  };
}
