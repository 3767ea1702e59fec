import { basename, dirname, join } from "node:path";
import glob from "fast-glob";
import { outOfShadow } from "#analysis/diagnostics/shadow.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import { statIfExists, TICK_MS } from "#lsp-client/files/stamps.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import { inTarget } from "./cargo-inputs.ts";
import { dependenciesIn } from "./cargo-output.ts";
import type { Compiled, View } from "./cargo-run.ts";

/** What rustc read for one crate. */
export interface Crate {
  /** The workspace's files, the crate's root first. */
  files: string[];
  /** Each file that it reached by `..`, with a folder that it left on the way. */
  detours: { file: string; folder: string }[];
  /** Undefined for a crate that failed. */
  artifact?: { packageFolder: string; wasFresh: boolean };
}

/** Reads the `.d` files in which rustc lists its inputs. A crate that fails leaves no artifact, only its list. */
export function cratesOf({ lines, code }: Compiled, view: View, target: string, startedAt: number): Crate[] {
  const lists = new Map<string, Crate["artifact"]>();
  for (const { target, manifest_path = "", filenames: [built] = [], fresh } of lines) {
    if (!built || !target || !view.locate(target.src_path)) continue;
    const packageFolder = canonical(dirname(outOfShadow(view.shadow, manifest_path)));
    for (const list of listsBeside(built)) lists.set(list, { packageFolder, wasFresh: !!fresh });
  }
  for (const list of code === 0 ? [] : inTarget(target, "{deps,examples,build/*,build/*/*/out}/*.d"))
    if (!lists.has(list) && (statIfExists(list)?.mtimeMs ?? 0) >= startedAt - TICK_MS) lists.set(list, undefined);
  return [...lists].map(([list, artifact]) => {
    const names = dependenciesIn(readSource(list)?.text ?? "");
    const detours = names.flatMap((name) => detoursIn(name, view));
    return { files: names.flatMap((name) => view.locate(name) ?? []), detours, artifact };
  });
}

function detoursIn(name: string, { locate }: View): Crate["detours"] {
  return [...name.matchAll(/[\\/]\.\.(?=[\\/])/g)].flatMap(({ index }) => {
    const [file, folder] = [locate(name), locate(name.slice(0, index))];
    return file && folder ? { file, folder } : [];
  });
}

function listsBeside(built: string): string[] {
  const folder = dirname(built);
  return ["deps", "examples"].includes(basename(folder))
    ? [join(folder, `${basename(built).replace(/^lib|\.\w+$/g, "")}.d`)]
    : glob.sync("*.d", { cwd: folder, absolute: true });
}

/** The folders from which crates reach each file by `..`, as in `#[path = "../src/a.rs"]`. A shadow cannot link those. */
export class Detours {
  readonly #byFile = new Map<string, Set<string>>();

  to(overlay: Overlay | undefined): string[] {
    return [...(overlay?.keys() ?? [])].flatMap((file) => [...(this.#byFile.get(file) ?? [])]);
  }

  learn(crates: Crate[]): void {
    for (const { file, folder } of crates.flatMap(({ detours }) => detours))
      this.#byFile.set(file, (this.#byFile.get(file) ?? new Set()).add(folder));
  }
}
