import { dirname } from "node:path";
import type { PlannedFile } from "#lsp-client/edits/plan.ts";
import type { Disk } from "#lsp-client/files/disk.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { CodeIndex } from "../../index/code-index.ts";
import type { Import } from "../../syntax/facts.ts";
import type { Resolution } from "../../syntax/modules.ts";
import { draftAfter } from "../draft.ts";

interface Workspace {
  root: string;
  disk: Disk;
  sources: Sources;
  code: CodeIndex;
}

/** The workspace before or after a move. */
export interface Layout {
  /** Whether there is a file or a folder. */
  has(path: string): boolean;
  isFile(path: string): boolean;
  /** The workspace's files that an import in `path` leads to, likeliest first. */
  resolve(path: string, specifier: string): string[];
}

/** Where everything is before and after the move of one file or folder. */
export class Relocation {
  readonly root: string;
  readonly from: string;
  readonly to: string;
  readonly isFolder: boolean;
  /** The moved files, where they are now. */
  readonly files: string[];
  readonly before: Layout;
  readonly after: Layout;
  readonly #workspace: Workspace;
  readonly #planned: PlannedFile[];
  readonly #edited = new Map<string, string>();
  #resolveAfter: ((path: string, imported: Import) => Resolution) | undefined;

  constructor(workspace: Workspace, { from, to }: { from: string; to: string }, planned: PlannedFile[]) {
    this.#workspace = workspace;
    this.#planned = planned;
    this.root = workspace.root;
    this.from = from;
    this.to = to;
    this.isFolder = !!statIfExists(from)?.isDirectory();
    this.files = planned.map((file) => file.from ?? file.path);
    this.before = {
      has: (path) => !!statIfExists(path),
      isFile: (path) => !!statIfExists(path)?.isFile(),
      resolve: (path, specifier) => filesOf(workspace.code.resolve(path, importOf(specifier))),
    };
    const afterwards = (test: (path: string) => boolean) => (path: string) =>
      isInside(to, path) ? test(from + path.slice(to.length)) : !isInside(from, path) && test(path);
    this.after = {
      has: (path) => isInside(path, dirname(to)) || afterwards(this.before.has)(path),
      isFile: afterwards(this.before.isFile),
      resolve: (path, specifier) => {
        this.#resolveAfter ??= workspace.code.resolveIn(new Map([...draftAfter(this.#planned), ...this.#edited]));
        return filesOf(this.#resolveAfter(path, importOf(specifier)));
      },
    };
  }

  moves(path: string): boolean {
    return isInside(this.from, path);
  }

  newPathOf(path: string): string {
    return this.moves(path) ? this.to + path.slice(this.from.length) : path;
  }

  /** The workspace's own files that hold a word. */
  holding(word: string): string[] {
    const { sources, disk } = this.#workspace;
    return sources.mentioning(disk.files({ ownOnly: true }), word);
  }

  isIgnored(path: string): boolean {
    return this.#workspace.disk.isIgnored(path);
  }

  /** Has `after` resolve imports under a manifest's new text. */
  edit(path: string, text: string): void {
    this.#edited.set(this.newPathOf(path), text);
    this.#resolveAfter = undefined;
  }
}

function importOf(specifier: string): Import {
  const nowhere = { start: 0, end: 0 };
  return { specifier, at: nowhere, statement: nowhere, names: [], isReexport: false };
}

function filesOf(resolution: Resolution): string[] {
  return Array.isArray(resolution) ? resolution : [];
}
