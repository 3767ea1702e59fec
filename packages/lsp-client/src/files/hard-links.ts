import { sep } from "node:path";
import { groupBy } from "../collections.ts";
import { IdleQueue } from "../idle-queue.ts";
import type { Touched } from "./file-events.ts";
import type { Folder } from "./folder.ts";
import { statIfExists } from "./stamps.ts";
import type { Tree } from "./tree.ts";

/** More folders than this are gone through between calls. */
const SURVEYED_AT_ONCE = 200;

/** The names that one file has in one folder. */
interface Linked {
  folder: Folder;
  names: string[];
  inode: string;
  /** How many names it has in all. */
  count: number;
}

function statIfLinked(folder: Folder, name: string) {
  const stats = statIfExists(folder.path + sep + name);
  return stats?.isFile() && stats.nlink > 1 ? stats : undefined;
}

/** The files that have further names. A write raises an event only under the name that it went through. */
export class HardLinks {
  readonly #found = new Map<Folder, Linked[]>();
  /** Those with a name in no watched folder. Undefined until it is next needed. */
  #unwatched: Linked[] | undefined;
  readonly #surveys = new IdleQueue<Folder>((folder) => this.#survey(folder));

  /** Has them looked for in these folders. Installed packages are left out: pnpm links all their files to its store. */
  lookIn(folders: Folder[]): void {
    this.#surveys.add(folders.filter(({ zone }) => zone === "source" || zone === "ignored"));
  }

  /** Whether an event named such a file, so that files anywhere else may have changed with it. */
  isAmong(touched: Touched): boolean {
    return [...touched].some(
      ([folder, names]) => folder.zone !== "installed" && [...names].some((name) => statIfLinked(folder, name)),
    );
  }

  /** Compares with the disk those that can change with no event at all. */
  revisit(tree: Tree, touched: Touched): void {
    // A name may have been moved out of the workspace, alone or with its folder.
    if (touched.size > 0) this.lookIn([...this.#found.keys()].filter((each) => touched.has(each) || !each.entered));
    if (this.#surveys.size <= SURVEYED_AT_ONCE) this.#surveys.finish();
    this.#unwatched ??= [...groupBy([...this.#found.values()].flat(), ({ inode }) => inode).values()].flatMap((all) => {
      const watched = all.reduce((sum, { names }) => sum + names.length, 0);
      return all.some(({ count }) => count > watched) ? all : [];
    });
    for (const { folder, names } of this.#unwatched)
      for (const name of folder.entered ? names : []) tree.revisit(folder, name, false);
  }

  close(): void {
    this.#surveys.close();
  }

  #survey(folder: Folder): void {
    const byInode = new Map<string, Linked>();
    for (const name of folder.entered ? folder.files.keys() : []) {
      const stats = statIfLinked(folder, name);
      if (!stats) continue;
      const inode = `${stats.dev} ${stats.ino}`;
      const linked = byInode.get(inode) ?? { folder, names: [], inode, count: stats.nlink };
      byInode.set(inode, linked);
      linked.names.push(name);
    }
    if (this.#found.delete(folder) || byInode.size > 0) this.#unwatched = undefined;
    if (byInode.size > 0) this.#found.set(folder, [...byInode.values()]);
  }
}
