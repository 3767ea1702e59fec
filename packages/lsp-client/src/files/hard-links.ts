import { sep } from "node:path";
import { IdleQueue } from "../idle-queue.ts";
import type { Touched } from "./file-events.ts";
import type { Folder } from "./folder.ts";
import { statIfExists } from "./stamps.ts";
import type { Tree } from "./tree.ts";

/** More folders than this are gone through between calls. */
const SURVEYED_AT_ONCE = 200;

const hasOtherNames = (folder: Folder, name: string) => {
  const stats = statIfExists(folder.path + sep + name);
  return !!stats?.isFile() && stats.nlink > 1;
};

/** The files that have further names. A write raises an event only under the name that it went through. */
export class HardLinks {
  readonly #names = new Map<Folder, string[]>();
  readonly #surveys = new IdleQueue<Folder>((folder) => this.#survey(folder));

  /** Has them looked for in these folders. Installed packages are left out: pnpm links all their files to its store. */
  lookIn(folders: Folder[]): void {
    this.#surveys.add(folders.filter(({ zone }) => zone === "source" || zone === "ignored"));
  }

  /** Whether an event named such a file, so that files anywhere else may have changed with it. */
  isAmong(touched: Touched): boolean {
    return [...touched].some(
      ([folder, names]) => folder.zone !== "installed" && [...names].some((name) => hasOtherNames(folder, name)),
    );
  }

  /** Compares each with the disk. */
  revisit(tree: Tree): void {
    if (this.#surveys.size <= SURVEYED_AT_ONCE) this.#surveys.finish();
    for (const [folder, names] of this.#names) {
      if (folder.entered) for (const name of names) tree.revisit(folder, name, false);
      else this.#names.delete(folder);
    }
  }

  close(): void {
    this.#surveys.close();
    this.#names.clear();
  }

  #survey(folder: Folder): void {
    const names = [...folder.files.keys()].filter((name) => hasOtherNames(folder, name));
    if (names.length > 0) this.#names.set(folder, names);
    else this.#names.delete(folder);
  }
}
