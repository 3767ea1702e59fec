import { basename, dirname, join, sep } from "node:path";
import { aboveLibraryFolder, isInToolchain, isLinkedFrom } from "#languages/library-folders.ts";
import { repositoryOf, worktreesOf } from "#lsp-client/config/repository.ts";
import { findProject, findWorkspaceRoot, foldersAround, holdsGit, isSharedFolder } from "#lsp-client/config/roots.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { Boundary } from "#lsp-client/edits/boundary.ts";
import { ancestors, canonical, isInside } from "#lsp-client/files/paths.ts";
import { signatureOf, statIfExists } from "#lsp-client/files/stamps.ts";

const KEPT_LIBRARY_FILES = 1000;

/** The workspace that answers for a path. */
export interface Holder {
  root: string;
  /** Another workspace whose code may use this one's: the repository around it, or a project that links to it. */
  user?: string;
  /** Set where `user` builds this code as a part of itself, as it does a submodule, and so reads it best. */
  isDependency?: boolean;
  /** Set where the path is out of the caller's reach, and `root` is only the workspace that the caller stands in. */
  isOutOfReach?: boolean;
  /** Set where no project holds the path, and `root` is only its folder. */
  isLoose?: boolean;
}

/** Where a search for a path's workspace starts. */
export interface Standpoint {
  cwd: string;
  root: string;
  /** The folders that an MCP client named as its roots. */
  clientRoots: readonly string[];
}

/** Which workspace holds a path, and whether one caller may work there. All paths are canonical. */
export class Reach {
  /** The folder that the caller started in, and its workspace. */
  readonly start: string;
  readonly root: string;
  readonly #env: Environment;
  readonly #isUnbounded: boolean;
  /** Read once, so that the other worktrees stay in reach after the caller's own is removed. */
  readonly #repository: string | undefined;
  /** The other worktrees of the caller's repository that were found so far, each with the signature of its `.git`. */
  readonly #worktrees = new Map<string, string>();
  readonly #libraryFiles = new Set<string>();
  /** Whether the caller stands in the home folder or the like, which holds no project of its own. */
  readonly hasNoProject: boolean;

  constructor(cwd: string, env: Environment, isUnbounded: boolean) {
    this.start = canonical(cwd);
    this.root = findWorkspaceRoot(this.start, env);
    this.hasNoProject = isSharedFolder(this.root, env);
    this.#env = env;
    this.#isUnbounded = isUnbounded;
    this.#repository = isUnbounded || this.hasNoProject ? undefined : repositoryOf(this.root)?.commonFolder;
  }

  /** Notes a file outside a workspace that its servers resolved a name to, which shows that the project uses it. */
  noteLibraryFile(path: string): void {
    if (this.#libraryFiles.size >= KEPT_LIBRARY_FILES) this.#libraryFiles.clear();
    this.#libraryFiles.add(path);
  }

  /** `given` is absolute, and may be a glob or name nothing. */
  holderOf(given: string, from: Standpoint): Holder {
    const path = join(canonical(dirname(given)), basename(given));
    const hasProject = from.root === this.root ? !this.hasNoProject : !isSharedFolder(from.root, this.#env);
    if (hasProject && isInside(from.root, path)) return this.#within(from.root, path);
    // What a link inside the workspace leads to is watched and read as a part of that workspace.
    if (hasProject && isInside(from.root, given)) return { root: from.root };
    for (const [top, signature] of this.#worktrees) {
      if (from.root !== this.root || !isInside(top, path)) continue;
      if (signatureOf(join(top, ".git")) === signature) return this.#within(top, path);
      this.#worktrees.delete(top);
    }
    return this.#elsewhere(canonical(path), from, hasProject);
  }

  /** The nearest repository below `root` that holds `path`, unless a package manager put it there; else `root`. */
  #within(root: string, path: string): Holder {
    const isWorkspace = (folder: string) =>
      folder !== root &&
      holdsGit(folder) &&
      canonical(folder) === folder &&
      aboveLibraryFolder(folder.slice(root.length)) === undefined &&
      !new Boundary(root).obstacle(folder, true);
    const [nested, outer = root] = [...ancestors(path, root)].filter(isWorkspace);
    if (!nested) return { root };
    const repository = repositoryOf(nested);
    const isLinkedWorktree = repository && repository.gitFolder !== repository.commonFolder;
    if (isLinkedWorktree || findProject(outer, this.#env) !== outer) return { root: nested };
    const isSubmodule =
      repository?.gitFolder.includes(`${sep}modules${sep}`) && !isInside(nested, repository.gitFolder);
    return { root: nested, user: outer, isDependency: isSubmodule === true };
  }

  #elsewhere(path: string, from: Standpoint, hasProject: boolean): Holder {
    const around = foldersAround(path, this.#env);
    const aboveLibraries = aboveLibraryFolder(path);
    const clientFolders = from.clientRoots.map((folder) => findWorkspaceRoot(folder, this.#env));
    const ownFolders = [
      ...(this.hasNoProject ? [] : [this.root]),
      ...(hasProject ? [from.root] : []),
      ...clientFolders,
    ];

    const own = around.findLast((folder) => ownFolders.includes(folder) || this.#isWorktreeOf(ownFolders, folder));
    if (!own && hasProject && (aboveLibraries !== undefined || isInToolchain(path))) return { root: from.root };
    const project = own ?? findProject(aboveLibraries ?? path, this.#env) ?? findProject(path, this.#env);
    const isReached = !!own || this.#isUnbounded || this.#isBelowStart(path, around);
    const isUsed = hasProject && this.#isUsedBy(from, path, project, around);
    if (!isReached) return { root: from.root, isOutOfReach: !isUsed };
    if (project) {
      const holder = this.#within(project, path);
      return isUsed && holder.root === project ? { root: project, user: from.root, isDependency: true } : holder;
    }
    if (isUsed || (isInside(from.root, path) && this.#isUnbounded)) return { root: from.root };
    const folder = around.find((folder) => statIfExists(folder)?.isDirectory());
    return folder ? { root: folder, isLoose: true } : { root: from.root, isOutOfReach: hasProject };
  }

  /** Whether `folder` is a worktree of a repository that lies in one of `folders`. */
  #isWorktreeOf(folders: string[], folder: string): boolean {
    if (!holdsGit(folder)) return false;
    if (this.#repository && repositoryOf(folder)?.commonFolder === this.#repository) {
      this.#worktrees.set(folder, signatureOf(join(folder, ".git")));
      return true;
    }
    return worktreesOf(folder).some((worktree) => folders.some((own) => isInside(own, worktree)));
  }

  #isBelowStart(path: string, around: string[]): boolean {
    return isInside(this.start, path) || around.some((folder) => this.#isWorktreeOf([this.start], folder));
  }

  /** Whether the caller's project depends on the code at `path`. It never does on another worktree of itself. */
  #isUsedBy({ cwd, root }: Standpoint, path: string, project: string | undefined, around: string[]): boolean {
    if (project && worktreesOf(project).includes(root)) return false;
    if (this.#libraryFiles.has(path)) return true;
    const users = isInside(root, cwd) ? [...ancestors(cwd, root)] : [root];
    return isLinkedFrom(
      users,
      around.filter((folder) => !isInside(folder, root)),
    );
  }
}
