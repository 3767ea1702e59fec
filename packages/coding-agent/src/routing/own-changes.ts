import { existsSync } from "node:fs";
import { join } from "node:path";
import { folderKey, stateFolder } from "#lsp-client/config/folders.ts";
import { worktreesOf } from "#lsp-client/config/repository.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { History } from "#lsp-client/edits/history.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Trail } from "./trail.ts";

/** Finds the workspace that holds the change which a caller's `undo` means. */
export class OwnChanges {
  /** Each entry is a change's id, a space, and its workspace. */
  readonly #trail: Trail;
  readonly #env: Environment;
  readonly #callerId: string | undefined;

  constructor(trail: Trail, env: Environment, callerId: string | undefined) {
    this.#trail = trail;
    this.#env = env;
    this.#callerId = callerId;
  }

  add(id: string, root: string): void {
    this.#trail.add(`${id} ${root}`);
  }

  /** The change with this id, in any worktree of `ownRoot`'s repository or wherever the caller has made one. */
  withId(id: string, ownRoot: string | undefined): { root: string; id: string } | undefined {
    const roots = [...(ownRoot ? [ownRoot, ...worktreesOf(ownRoot)] : []), ...this.#made().map(({ root }) => root)];
    const root = roots.find((root) => this.#timeOf(root, id) !== undefined);
    return root ? { root, id } : undefined;
  }

  /** The caller's last change that still stands, unless `ownRoot` has a later one that it would undo. */
  last(ownRoot: string | undefined): { root: string; id: string } | undefined {
    const [last] = this.#made().sort((a, b) => b.time - a.time);
    const ownTime = (last && ownRoot && this.#timeOf(ownRoot, undefined)) || 0;
    return last && last.time > ownTime ? last : undefined;
  }

  /** Forgets the changes that were undone, or whose records have expired. */
  #made(): { root: string; id: string; time: number }[] {
    return [...this.#trail].flatMap((entry) => {
      const [id, root] = [entry.slice(0, entry.indexOf(" ")), entry.slice(entry.indexOf(" ") + 1)];
      const time = this.#timeOf(root, id);
      if (time === undefined) this.#trail.delete(entry);
      return time === undefined ? [] : [{ root, id, time }];
    });
  }

  forget(id: string, root: string): void {
    this.#trail.delete(`${id} ${root}`);
  }

  /** When the change with this id, or else the caller's last, was made. */
  #timeOf(root: string, id: string | undefined): number | undefined {
    const history = new History(join(stateFolder(this.#env), "journal", folderKey(root)));
    const item = existsSync(history.folder) ? history.find(id, this.#callerId) : undefined;
    return item && statIfExists(item.path)?.mtimeMs;
  }
}
