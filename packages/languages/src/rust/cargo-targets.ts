import { resolve } from "node:path";
import { SextantError } from "#lsp-client/errors.ts";
import { type Problem, pointAt } from "#lsp-client/protocol/problem.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { cargoOf } from "./cargo-inputs.ts";
import { CARGO_METADATA, jsonLines } from "./cargo-output.ts";

export interface Target {
  src_path: string;
  kind: string[];
  test: boolean;
}

/** The targets of the workspace's packages, or what is wrong with its manifests. */
export async function targetsOf(server: Server): Promise<Target[] | Problem> {
  const { stdout, stderr, code, ending } = await server.run(cargoOf(server), [
    "metadata",
    "--no-deps",
    "--offline",
    "--format-version",
    "1",
  ]);
  const [metadata] = jsonLines<{ packages?: { targets?: Target[] }[] }>(stdout, CARGO_METADATA);
  if (code === 0 && metadata?.packages) return metadata.packages.flatMap(({ targets = [] }) => targets);
  const located = /--> (.+):(\d+):(\d+)/.exec(stderr) ?? [...stderr.matchAll(/`([^`]*Cargo\.toml)`/g)].at(-1);
  if (code !== 101 || !stderr.includes("error")) throw new SextantError("server", `cargo metadata failed ${ending}`);
  const message =
    stderr
      .split(/\n\s*-->/)[0]
      ?.replace(/^error: /, "")
      .replace(/\s*\n\s*/g, " ")
      .trim() ?? "";
  return {
    path: resolve(server.root, located?.[1] ?? "Cargo.toml"),
    range: pointAt(located?.[2], located?.[3]),
    severity: "error",
    message,
    source: "cargo",
  };
}
