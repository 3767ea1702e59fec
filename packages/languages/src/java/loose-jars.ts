import { EventEmitter, once } from "node:events";
import glob from "fast-glob";
import { ExecuteCommandRequest } from "vscode-languageserver-protocol";
import { tableOf } from "#analysis/syntax/module-paths.ts";
import type { Call } from "#lsp-client/call.ts";
import type { Findings } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";

const JOB = "Update classpath Job";

/** In a folder without a build, jdtls 1.57 adds the jars in `lib` to the class path a second after a file is first opened. */
export class LooseJars {
  readonly #events = new EventEmitter();
  readonly #updated = new WeakSet<Client>();

  onNotification(client: Client, method: string, params: unknown): void {
    const { kind, message } = tableOf(tableOf(params).value);
    if (method !== "$/progress" || kind !== "end" || message !== JOB) return;
    this.#updated.add(client);
    this.#events.emit("updated");
  }

  /** Runs `check`, and again once the jars are there if it found errors without them. */
  async include(client: Client, call: Call, check: () => Promise<Findings>): Promise<Findings> {
    if (this.#updated.has(client) || !mayHaveLooseJars(client)) return check();
    const early = await check();
    if (!early.problems.some(({ severity }) => severity === "error")) return early;
    // A file outside every source folder makes no project, and so no class path.
    const projects = await client.request(call, ExecuteCommandRequest.type, { command: "java.project.getAll" });
    if (!projects?.length) return early;
    while (!this.#updated.has(client)) await call.wait(once(this.#events, "updated"), "jdtls", "loading");
    return check();
  }
}

function mayHaveLooseJars({ service: { root, launch } }: Client): boolean {
  const { referencedLibraries } = tableOf(tableOf(launch.settings?.java).project);
  if (launch.toolchain?.build || launch.withheld || referencedLibraries) return false;
  return glob.sync("lib/**/*.jar", { cwd: root, suppressErrors: true }).length > 0;
}
