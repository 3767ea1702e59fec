import { basename } from "node:path";
import { leavesUnchecked } from "#analysis/diagnostics/pull.ts";
import type { Call } from "#lsp-client/call.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Project } from "./compiler.ts";
import { optionsOf } from "./options.ts";

/** The compiler looks at types only if it has found no error of syntax or options. */
const isOfTypes = ({ code = "" }: Problem) => /^(2|7|18)\d{3}$/.test(code);

/** Without `skipLibCheck`, the compiler also fails on the declarations of installed packages. No server reports those. */
export class PackageErrors {
  readonly #server: Server;
  /** By configuration, the packages' files that were last found clean. A change to one restarts the server. */
  readonly #clean = new Map<string, string>();

  constructor(server: Server) {
    this.#server = server;
  }

  async of(call: Call, { config, packageFiles }: Project, compile: () => Promise<Problem[]>): Promise<Problem[]> {
    if (!packageFiles || this.#clean.get(config) === packageFiles) return [];
    const { root } = this.#server.disk;
    const options = optionsOf({ root, textOf: (path) => readSource(path)?.text }, config);
    try {
      const all = (options.skipLibCheck ?? basename(config) === "jsconfig.json") ? [] : await compile();
      const problems = all.filter(({ path }) => isDependency(root, path));
      if (problems.length === 0 && (all.length === 0 || all.some(isOfTypes))) this.#clean.set(config, packageFiles);
      return problems;
    } catch (error) {
      if (!leavesUnchecked(error)) throw error;
      call.gaps.add({ kind: "server", cause: `tsc did not finish checking the packages that ${config} uses.` });
      return [];
    }
  }
}
