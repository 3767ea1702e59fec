import { basename, dirname, sep } from "node:path";
import type { Folder } from "./folder.ts";
import { isInside } from "./paths.ts";
import { lacksExtension } from "./shebang.ts";
import type { FileChange, Tree } from "./tree.ts";

// Past this many, sorting afresh is quicker than inserting each.
const PATCHED_CHANGES = 200;

export interface Selection {
  /** Names a selection, so that its listing is kept. */
  key?: string;
  /** Gets a file's base name. Of a file without an extension it gets the path, so that it can read a shebang. */
  accepts?: (name: string) => boolean;
  /** Takes in the ignored folders that are indexed. */
  ignored?: boolean;
  /** Leaves out the single files that git ignores too, as `git ls-files --cached --others --exclude-standard` does. */
  ownOnly?: boolean;
}

/** The other lists are taken from this one, so that they all share one string for each path. */
const EVERY_FILE: Selection = { key: "every file", ignored: true };

/** The index of the first path that is not before `bound`. */
function firstFrom(sorted: string[], bound: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as string) < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function pathsUnder(sorted: string[], folder: string): string[] {
  const prefix = folder.endsWith(sep) ? folder : folder + sep;
  return sorted.slice(firstFrom(sorted, prefix), firstFrom(sorted, `${prefix}\uffff`));
}

function holds(tree: Tree, folder: Folder, name: string, { accepts, ignored, ownOnly }: Selection): boolean {
  if (accepts?.(lacksExtension(name) ? folder.path + sep + name : name) === false) return false;
  if (ignored) return folder.zone === "source" || folder.zone === "ignored";
  return folder.zone === "source" && !((ownOnly || folder.isExcluded) && tree.isIgnored(folder, name));
}

function select(tree: Tree, sorted: string[], selection: Selection): string[] {
  let folder: Folder | undefined;
  return sorted.filter((path) => {
    const cut = path.lastIndexOf(sep);
    if (folder?.path.length !== cut || !path.startsWith(folder.path)) folder = tree.find(path.slice(0, cut));
    return !!folder && holds(tree, folder, path.slice(cut + 1), selection);
  });
}

/** Sorted lists of the workspace's files. A list is replaced when it changes, so its identity is its version. */
export class Listings {
  readonly #root: string;
  readonly #kept = new Map<string, { selection: Selection; paths: string[] }>();

  constructor(root: string) {
    this.#root = root;
  }

  get(tree: Tree, selection: Selection): string[] {
    const key = `${!!selection.ignored}:${!!selection.ownOnly}:${selection.key ?? ""}`;
    const kept = this.#kept.get(key);
    if (kept) return kept.paths;
    const paths = selection === EVERY_FILE ? this.#walk(tree) : select(tree, this.get(tree, EVERY_FILE), selection);
    this.#kept.set(key, { selection, paths });
    return paths;
  }

  update(tree: Tree, changes: FileChange[]): void {
    const moved = changes.filter(
      ({ path, type, kind }) =>
        kind !== "folder" &&
        (type !== "changed" || (kind === "file" && lacksExtension(basename(path)))) &&
        isInside(this.#root, path),
    );
    if (moved.length > PATCHED_CHANGES) this.clear();
    for (const kept of this.#kept.values()) {
      for (const { path } of moved) {
        if (!lacksExtension(basename(path)) && kept.selection.accepts?.(basename(path)) === false) continue;
        const folder = tree.find(dirname(path));
        const isThere =
          !!folder?.entered && folder.files.has(basename(path)) && holds(tree, folder, basename(path), kept.selection);
        const index = firstFrom(kept.paths, path);
        if (isThere === (kept.paths[index] === path)) continue;
        // Nobody else holds the list of every file, and each copy of it is a megabyte of garbage in a large tree.
        if (kept.selection === EVERY_FILE) kept.paths.splice(index, isThere ? 0 : 1, ...(isThere ? [path] : []));
        else kept.paths = isThere ? kept.paths.toSpliced(index, 0, path) : kept.paths.toSpliced(index, 1);
      }
    }
  }

  has(paths: string[]): boolean {
    return [...this.#kept.values()].some((kept) => kept.paths === paths);
  }

  clear(): void {
    this.#kept.clear();
  }

  #walk(tree: Tree): string[] {
    const top = tree.roots.get(this.#root);
    const paths: string[] = [];
    for (const folder of tree.folders(top ? [top] : [])) {
      if (folder.zone === "installed" || folder.zone === "packages") continue;
      // Joined, since `+` makes two objects of each path.
      for (const name of folder.files.keys()) paths.push([folder.path, name].join(sep));
    }
    return paths.sort();
  }
}
