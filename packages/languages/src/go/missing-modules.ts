import { join } from "node:path";
import { Cached } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import { type Findings, notChecked, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { readDirectives } from "./manifest.ts";

const importOf = ({ code, message }: Problem) => (code === "BrokenImport" ? message.split(" ")[3] : undefined);

/** Tells the errors that only follow from required modules not being downloaded from the code's own. */
export class MissingModules {
  readonly #server: Server;
  readonly #missing = new Cached<Promise<string[]>>();
  /** What gopls had to go without when it loaded the packages. */
  #lacked: string[] = [];

  constructor(server: Server) {
    this.#server = server;
  }

  async problem(call: Call): Promise<string | undefined> {
    const missing = await this.#find(call);
    return missing.length > 0 ? reasonFor(missing) : undefined;
  }

  /** A download changes nothing in the workspace, so nothing else tells gopls that it must load again. */
  async restartIfDownloaded(call: Call): Promise<void> {
    if (this.#lacked.length === 0) return;
    const missing = await this.#find(call);
    if (this.#lacked.some((module) => !missing.includes(module))) this.#server.restart();
  }

  async explain(call: Call, findings: Findings): Promise<Findings> {
    if (!findings.problems.some(importOf)) return findings;
    const missing = await this.#find(call);
    const isMissing = (path = "") => missing.some((module) => path === module || path.startsWith(`${module}/`));
    const broken = groupBy(
      findings.problems.filter((problem) => isMissing(importOf(problem))),
      ({ path }) => path,
    );
    if (broken.size === 0) return findings;
    this.#lacked = missing;
    // The name of a package that is not there is guessed from its path, and `yaml.v3` or `go-cmp/v2` is not `yaml` or `cmp`.
    const isPackageName = ({ path, code, message }: Problem) =>
      code === "UndeclaredName" &&
      broken.get(path)?.some((each) => importOf(each)?.split(/[/.-]/).includes(message.replace("undefined: ", "")));
    const problems = findings.problems.filter((problem) => !isMissing(importOf(problem)) && !isPackageName(problem));
    const { unchecked } = notChecked([...broken.keys()], "environment", reasonFor(missing));
    return { problems, unchecked: [...findings.unchecked, ...unchecked] };
  }

  #find(call: Call): Promise<string[]> {
    return call.wait(
      this.#missing.get(call, () => missingModulesOf(this.#server)),
      "go list",
    );
  }
}

function reasonFor(missing: string[]): string {
  return `Modules that go.mod requires are not downloaded (${listSome(missing)}). Run \`go mod download\`.`;
}

async function missingModulesOf(server: Server): Promise<string[]> {
  const { disk, root, launch } = server;
  const manifests = [
    join(root, "go.mod"),
    ...disk.filesUnder(root, { key: "go.mod", accepts: (name) => name === "go.mod" }),
  ];
  const required = new Set(
    manifests.flatMap(readDirectives).flatMap(([verb, module]) => (verb === "require" && module ? module : [])),
  );
  if (required.size === 0) return [];
  // A module that is replaced by a folder has no download, and a vendored one makes this command fail.
  const format = "{{if and (not .Dir) (or (not .Replace) .Replace.Version)}}{{.Path}}{{end}}";
  const { stdout } = await server.run(launch.toolchain?.go ?? "go", ["list", "-m", "-e", "-f", format, "all"]);
  return stdout.split(/\r?\n/).filter((module) => required.has(module));
}
