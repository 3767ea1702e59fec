import { basename } from "node:path";
import { leavesUnchecked } from "#analysis/diagnostics/pull.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { graphOf } from "#analysis/index/service-graph.ts";
import { CachedByKey } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { signatureOf } from "#lsp-client/files/stamps.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { compileProject, isUnbuiltReference, type Project } from "./compiler.ts";
import { optionsOf } from "./options.ts";

/** Without `skipLibCheck`, the compiler also fails on the declarations of installed packages. No server reports those. */
export class PackageErrors {
  readonly #server: Server;
  readonly #code: CodeIndex;
  /** A change to a package or to a configuration restarts the server, and so drops these. */
  readonly #found = new CachedByKey<Promise<Problem[]>>();

  constructor(server: Server, code: CodeIndex) {
    this.#server = server;
    this.#code = code;
  }

  async of(call: Call, { config, files, packageFiles }: Project): Promise<Problem[]> {
    if (this.#skips(config)) return [];
    // A package sees only the global part of the project. A syntax error, which stops the compiler, counts as global too.
    const graph = graphOf(this.#code, this.#server);
    const globals = [...files].filter((path) => graph.isGlobal(path)).map((path) => path + signatureOf(path));
    const found = this.#found.get(config, [...packageFiles, ...globals].join("\n"), () => this.#compile(call, config));
    try {
      return await call.wait(found, `the TypeScript compiler to check ${config}`);
    } catch (error) {
      if (!leavesUnchecked(error)) throw error;
      call.gaps.add({ kind: "server", cause: `tsc did not finish checking the packages that ${config} uses.` });
      return [];
    }
  }

  #skips(config: string): boolean {
    const files = { root: this.#server.disk.root, textOf: (path: string) => readSource(path)?.text };
    return !!(optionsOf(files, config).skipLibCheck ?? basename(config) === "jsconfig.json");
  }

  async #compile(call: Call, config: string): Promise<Problem[]> {
    const problems = await compileProject(this.#server, call, config);
    // The project that is not built yet may declare what a package lacks.
    if (problems.some(isUnbuiltReference)) return [];
    return problems.filter(({ path }) => isDependency(this.#server.disk.root, path));
  }
}
