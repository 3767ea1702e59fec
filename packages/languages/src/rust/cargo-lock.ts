import { copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { Cached } from "#lsp-client/cached.ts";
import type { Finished } from "#lsp-client/servers/process.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { cargoOf, scratchOf } from "./cargo-inputs.ts";

/** The first versions of Cargo 1 with `--lockfile-path`, and with the setting that replaced it. */
const WITH_OPTION = 82;
const WITH_SETTING = 95;

/** Runs cargo so that it neither creates nor updates the project's Cargo.lock. A change to that restarts the server. */
export class LockedCargo {
  readonly #server: Server;
  readonly #minorVersion = new Cached<Promise<number>>();
  #needsCopy = false;

  constructor(server: Server) {
    this.#server = server;
  }

  async run(args: string[], options: { cwd: string; env: Record<string, string> }): Promise<Finished> {
    const server = this.#server;
    const cargo = cargoOf(server);
    const copy = join(scratchOf(server), "lock", "Cargo.lock");
    if (!this.#needsCopy) {
      const finished = await server.run(cargo, [...args, "--locked"], options);
      if (finished.code === 0 || !finished.stderr.includes("--locked")) return finished;
      if ((await this.#version(cargo)) < WITH_OPTION) return finished;
      this.#needsCopy = true;
      const own = join(server.root, "Cargo.lock");
      mkdirSync(dirname(copy), { recursive: true });
      rmSync(copy, { force: true });
      if (existsSync(own)) copyFileSync(own, copy);
    }
    const hasSetting = (await this.#version(cargo)) >= WITH_SETTING;
    const env = {
      ...options.env,
      // Both ways are unstable in Cargo 1.95. This unlocks them, as rust-analyzer does; RUSTC_BOOTSTRAP would also
      // make rustc accept unstable code.
      __CARGO_TEST_CHANNEL_OVERRIDE_DO_NOT_USE_THIS: "nightly",
      ...(hasSetting && { CARGO_UNSTABLE_LOCKFILE_PATH: "true", CARGO_RESOLVER_LOCKFILE_PATH: copy }),
    };
    const flags = hasSetting ? [] : ["-Zunstable-options", "--lockfile-path", copy];
    return server.run(cargo, [...args, ...flags], { ...options, env });
  }

  #version(cargo: string): Promise<number> {
    return this.#minorVersion.once(async () => {
      const { stdout } = await this.#server.run(cargo, ["--version"]);
      return Number(stdout.split(".")[1]) || 0;
    });
  }
}
