import type { Overlay } from "#lsp-client/servers/parts.ts";
import type { CompiledCrate } from "./cargo-crates.ts";
import type { Compiled } from "./cargo-run.ts";

const PARENT = /[\\/]\.\.(?=[\\/])/g;

/** The folders from which crates reach each file by `..`, as in `#[path = "../src/a.rs"]`. A shadow cannot link those. */
export class Detours {
  readonly #byFile = new Map<string, Set<string>>();

  to(overlay: Overlay | undefined): string[] {
    return [...(overlay?.keys() ?? [])].flatMap((file) => [...(this.#byFile.get(file) ?? [])]);
  }

  /** A crate with a syntax error lists no files, but the error names one. */
  learn({ lines, locate }: Compiled, crates: CompiledCrate[]): void {
    const inErrors = lines.flatMap(({ message }) => message?.spans.map(({ file_name }) => file_name) ?? []);
    for (const name of [...crates.flatMap(({ names }) => names), ...inErrors]) {
      for (const { index } of name.matchAll(PARENT)) {
        const [file, folder] = [locate(name), locate(name.slice(0, index))];
        if (file && folder) this.#byFile.set(file, (this.#byFile.get(file) ?? new Set()).add(folder));
      }
    }
  }
}
