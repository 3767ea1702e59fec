import { basename, dirname, join } from "node:path";
import glob from "fast-glob";
import { outOfShadow } from "#analysis/diagnostics/shadow.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import { statIfExists, TICK_MS } from "#lsp-client/files/stamps.ts";
import { readSource } from "#lsp-client/files/text.ts";
import { inTarget } from "./cargo-inputs.ts";
import { dependenciesIn } from "./cargo-output.ts";
import type { Compiled, View } from "./cargo-run.ts";

/** What rustc read for one crate. */
export interface CompiledCrate {
  /** The workspace's files, the crate's root first. */
  files: string[];
  /** All its files, as rustc spells them. */
  names: string[];
  /** Whether its package's path is compiled into it. */
  holdsOwnPath: boolean;
  /** Undefined for a crate that failed. */
  artifact?: { packageFolder: string; wasFresh: boolean };
}

/** Reads the `.d` files in which rustc lists its inputs. A crate that fails leaves no artifact, only its list. */
export function cratesOf({ lines, code }: Compiled, view: View, targetDir: string, startedAt: number): CompiledCrate[] {
  const lists = new Map<string, CompiledCrate["artifact"]>();
  for (const { target, manifest_path = "", filenames: [built] = [], fresh } of lines) {
    if (!built || !target || !view.locate(target.src_path)) continue;
    const packageFolder = canonical(dirname(outOfShadow(view.shadow, manifest_path)));
    for (const list of listsBeside(built)) lists.set(list, { packageFolder, wasFresh: !!fresh });
  }
  for (const list of code === 0 ? [] : inTarget(targetDir, "{deps,examples,build/*,build/*/*/out}/*.d"))
    if (!lists.has(list) && (statIfExists(list)?.mtimeMs ?? 0) >= startedAt - TICK_MS) lists.set(list, undefined);
  return [...lists].map(([list, artifact]) => {
    const text = readSource(list)?.text ?? "";
    const names = dependenciesIn(text);
    const holdsOwnPath = text.includes("# env-dep:CARGO_MANIFEST_");
    return { files: names.flatMap((name) => view.locate(name) ?? []), names, holdsOwnPath, artifact };
  });
}

function listsBeside(built: string): string[] {
  const folder = dirname(built);
  return ["deps", "examples"].includes(basename(folder))
    ? [join(folder, `${basename(built).replace(/^lib|\.\w+$/g, "")}.d`)]
    : glob.sync("*.d", { cwd: folder, absolute: true });
}
