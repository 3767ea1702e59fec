import { dirname, resolve } from "node:path";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { Call } from "#lsp-client/call.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { constraintsOf } from "./inputs.ts";

interface Known {
  constraints: string | undefined;
  /** Undefined for a file that nothing can keep out. */
  ignored?: Promise<Set<string>>;
  isOut?: boolean | undefined;
}

/** Which files the present build leaves out. Go is asked again only when a file's constraints change, or one that is left out does. */
export class Build {
  readonly #server: Server;
  readonly #code: CodeIndex;
  readonly #known = new Map<string, Known>();
  readonly #edited = new Set<string>();

  constructor(server: Server, code: CodeIndex) {
    this.#server = server;
    this.#code = code;
    server.onChanges((changes) => {
      for (const { path, type } of changes) {
        if (type === "changed") this.#edited.add(path);
        else this.#known.delete(path);
      }
    });
  }

  async leavesOut(call: Call, paths: string[]): Promise<string[]> {
    const open = new Map<string, Known>();
    for (const path of paths) {
      const known = this.#known.get(path);
      if (!this.#edited.delete(path) && known) continue;
      const fresh = { constraints: constraintsOf(this.#server, this.#code, path) };
      // A constraint also stops applying if it is moved, or loses the blank line after it.
      if (known && !known.isOut && known.constraints === fresh.constraints) continue;
      this.#known.set(path, fresh);
      if (fresh.constraints !== undefined) open.set(path, fresh);
    }
    if (open.size > 0) {
      const ignored = this.#ignoredIn([...new Set([...open.keys()].map(dirname))]);
      for (const known of open.values()) known.ignored = ignored;
      ignored.catch(() => this.#known.clear());
    }
    const isOut = async (path: string) => {
      const known = this.#known.get(path);
      if (known) known.isOut = (await known.ignored)?.has(path);
      return known?.isOut;
    };
    const verdicts = await call.wait(Promise.all(paths.map(isOut)), "go list");
    return paths.filter((_, index) => verdicts[index]);
  }

  async #ignoredIn(folders: string[]): Promise<Set<string>> {
    const { toolchain, initOptions = {} } = this.#server.launch;
    // gopls also takes a setting under its group's name, as in `build.env`.
    const setting = (name: string) => initOptions[name] ?? initOptions[`build.${name}`];
    const flags = (setting("buildFlags") as string[] | undefined) ?? [];
    const env = (setting("env") as Record<string, string> | undefined) ?? {};
    const format = '{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}}{{"\\n"}}{{end}}';
    const args = ["list", "-e", "-find", ...flags, "-f", format, ...folders];
    const { stdout } = await this.#server.run(toolchain?.go ?? "go", args, { env });
    return new Set(stdout.split("\n").map((path) => resolve(path)));
  }
}
