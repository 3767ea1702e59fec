import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInside, isPackageFolder } from "../files/paths.ts";

/** Folders that a tool installs, known by a file that it leaves in them. */
const INSTALLED: { marker: string; name?: string; what: string }[] = [
  { marker: "pyvenv.cfg", what: "a virtual environment" },
  { marker: "conda-meta", what: "a conda environment" },
  { marker: ".cargo-checksum.json", what: "a vendored crate" },
  { marker: "modules.txt", name: "vendor", what: "vendored Go modules" },
  { marker: "autoload.php", name: "vendor", what: "installed Composer packages" },
];

/** Where a change may write. It remembers what it saw of the disk, so make one for each change. */
export class Boundary {
  readonly #root: string;
  readonly #known = new Map<string, string | undefined>();

  constructor(workspaceRoot: string) {
    this.#root = workspaceRoot;
  }

  /** Why the entry at a canonical path may not be written, to follow "is"; undefined where it may. */
  obstacle(path: string, isFolder = false): string | undefined {
    if (path === this.#root) return "the workspace itself";
    if (!isInside(this.#root, path)) return `outside the workspace ${this.#root}`;
    return this.#folderObstacle(isFolder ? path : dirname(path)) ?? nameObstacle(path);
  }

  #folderObstacle(folder: string): string | undefined {
    if (folder === this.#root) return undefined;
    if (!this.#known.has(folder)) {
      this.#known.set(folder, this.#folderObstacle(dirname(folder)) ?? nameObstacle(folder) ?? markerObstacle(folder));
    }
    return this.#known.get(folder);
  }
}

function nameObstacle(path: string): string | undefined {
  const name = basename(path).toLowerCase();
  if (name === ".git") return "part of git's own data";
  return isPackageFolder(name) ? `part of the installed dependencies in ${path}` : undefined;
}

function markerObstacle(folder: string): string | undefined {
  const installed = INSTALLED.find(
    ({ marker, name }) => (!name || name === basename(folder)) && existsSync(join(folder, marker)),
  );
  return installed && `part of ${installed.what}, ${folder}`;
}
