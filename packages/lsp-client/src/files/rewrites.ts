import { digestAt } from "../edits/disk.ts";
import type { FileChange } from "./tree.ts";

/**
 * The files that a build writes again on every run, with the text that they had. Were that a change, each check would
 * outdate itself.
 */
export class Rewrites {
  readonly #suspects = new Map<string, { digest: string | undefined; isSure: boolean }>();

  /** For a file that changed while a build may have written it. */
  suspect(path: string): void {
    if (!this.#suspects.has(path)) this.#suspects.set(path, { digest: digestAt(path), isSure: false });
  }

  /** Call it once for each change. The first rewrite still counts, since it may be an edit that was taken back. */
  isRepeat({ path, type }: FileChange): boolean {
    const suspect = this.#suspects.get(path);
    if (!suspect) return false;
    const isSame = type === "changed" && suspect.digest === digestAt(path);
    if (isSame) this.#suspects.set(path, { ...suspect, isSure: true });
    else this.#suspects.delete(path);
    return isSame && suspect.isSure;
  }
}
