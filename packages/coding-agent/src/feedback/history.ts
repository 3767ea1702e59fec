import { join, relative, sep } from "node:path";
import { textOf } from "#analysis/changes/draft.ts";
import type { Workspace } from "#analysis/workspace.ts";
import { runGit } from "#lsp-client/config/git.ts";
import { repositoryOf } from "#lsp-client/config/repository.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { canonical, isDependency } from "#lsp-client/files/paths.ts";
import { SourceText } from "#lsp-client/files/text.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import { type Commits, committedEdits, withoutEdit } from "./committed-edits.ts";
import type { GitMark } from "./git-moves.ts";
import { markOf, movesSince } from "./git-moves.ts";
import type { Text } from "./writes.ts";
import { isSameText } from "./writes.ts";

/** The bound on texts kept in memory, for the workspace and again for each watch. */
const KEPT_CHARACTERS = 16 * 1024 * 1024;
const GIT_DEADLINE_MS = 4000;

type Earlier = Text | { commit: string };

/** The files that changed since some moment, each with what it held then. */
export interface Watch {
  files: Map<string, Earlier>;
  characters: number;
  /** Absent without a repository. */
  mark?: GitMark | undefined;
}

/** What a command's own writes are compared with. */
interface Baseline {
  earlier: Map<string, Text>;
  /** The files that now come from another commit. */
  replaced: string[];
  /** The files whose edits git has since mixed with its own writes. */
  mixed: string[];
}

/**
 * Knows what each source file holds, so as to tell what it held once a command has changed it. Files that match a git
 * commit cost nothing; the others are kept in memory.
 */
export class History {
  readonly #workspace: Workspace;
  readonly #env: Environment;
  /** Files that differ from the commit. Undefined for those whose text is not kept. */
  readonly #texts = new Map<string, string | undefined>();
  readonly #stashes = new Map<string, Map<string, string | null>>();
  #characters = 0;
  #isFull = false;
  #commit: string | undefined;

  /** The disk must be in sync. */
  constructor(workspace: Workspace, env: Environment) {
    this.#workspace = workspace;
    this.#env = env;
    this.#anchor();
  }

  watch(): Watch {
    if (this.#isFull && this.#commit !== this.#head()) this.#anchor();
    const repository = repositoryOf(this.#workspace.root);
    return { files: new Map(), characters: 0, mark: repository && markOf(this.#workspace.root, repository) };
  }

  /** For an agent whose start was missed: what is not committed. */
  sinceCommit(): Watch {
    const commit = this.#head();
    const files = new Map<string, Earlier>();
    for (const [path, isNew] of this.#uncommitted() ?? []) {
      if (this.#isSource(path)) files.set(path, isNew || !commit ? null : { commit });
    }
    return { files, characters: 0 };
  }

  notice(changes: FileChange[], watches: Watch[]): void {
    for (const { path, type, kind } of changes) {
      if (kind !== "file") continue;
      // The index no longer knows whether a deleted file was ignored.
      if (type !== "deleted" && this.#workspace.disk.isIgnored(path)) continue;
      const interested = this.#isSource(path) ? watches.filter(({ files }) => !files.has(path)) : [];
      const committed = this.#commit ? { commit: this.#commit } : undefined;
      const earlier = type === "created" ? null : this.#texts.has(path) ? this.#texts.get(path) : committed;
      for (const watch of interested) {
        const length = typeof earlier === "string" ? earlier.length : 0;
        watch.characters += length;
        watch.files.set(path, length > 0 && watch.characters > KEPT_CHARACTERS ? undefined : earlier);
      }
      this.#characters -= this.#texts.get(path)?.length ?? 0;
      if (type === "deleted") this.#texts.delete(path);
      else this.#keep(path);
    }
  }

  /** What each of these files held when the watch began. */
  earlierTexts(watch: Watch, paths: string[]): Map<string, Text> {
    const texts = new Map<string, Text>();
    const commits: [string, string][] = [];
    // A link's change is its target's, and git holds no text for it.
    for (const path of paths.filter((path) => canonical(path) === path)) {
      const earlier = watch.files.get(path);
      const isCommitted = typeof earlier === "object" && earlier !== null;
      texts.set(path, isCommitted ? undefined : earlier);
      if (isCommitted) commits.push([path, earlier.commit]);
    }
    for (const [path, text] of this.#textsAt(commits)) texts.set(path, text ?? undefined);
    return texts;
  }

  /**
   * The baseline of a command's own writes. What git put into the files is nobody's write: those that it left as a
   * commit or a stash has them are left out, and those that were edited afterwards count from git's text. An edit
   * that the command committed before git's writes is taken back from that text.
   */
  beforeCommand(watch: Watch, paths: string[]): Baseline {
    const repository = paths.length > 0 ? repositoryOf(this.#workspace.root) : undefined;
    const moves = repository && watch.mark && movesSince(watch.mark, this.#workspace.root, repository);
    if (!moves) return { earlier: this.earlierTexts(watch, paths), replaced: [], mixed: [] };
    const { head, entries, stashes, popped } = moves;
    const editsTo = (files: string[]) =>
      committedEdits(entries, files, this.#commits, (own) => this.earlierTexts(watch, own));
    if (moves.hasStopped) return { earlier: new Map(), replaced: [], mixed: editsTo(paths).map(({ path }) => path) };
    const moved = new Set(head && head.from !== head.to ? this.#differing(head.from, head.to) : []);
    const atHead = this.#textsAt(head ? paths.map((path) => [path, head.to]) : []);
    const gits = new Set([...atHead].flatMap(([path, text]) => (isSameText(text, textOf(path)) ? path : [])));
    for (const stash of this.#stashes.keys()) if (!stashes.includes(stash)) this.#stashes.delete(stash);
    const stashed = new Set<string>();
    for (const stash of stashes) {
      const texts = this.#stash(stash);
      // Popped onto other commits, a stash is merged, and the texts are not its own.
      const isApplied = (path: string) => popped.includes(stash) || isSameText(texts.get(path), textOf(path));
      for (const path of paths) if (texts.has(path) && isApplied(path)) stashed.add(path);
    }
    const own = paths.filter((path) => !gits.has(path) && !stashed.has(path));
    const earlier = this.earlierTexts(watch, own);
    for (const path of own) if (moved.has(path)) earlier.set(path, atHead.get(path));
    const mixed = new Set<string>();
    const fromGit = paths.filter((path) => !stashed.has(path) && (gits.has(path) || moved.has(path)));
    for (const edit of editsTo(fromGit).reverse()) {
      const { path } = edit;
      const without = withoutEdit(edit, (earlier.has(path) ? earlier : atHead).get(path));
      if (without) earlier.set(path, without.text);
      else mixed.add(path);
    }
    return { earlier, replaced: paths.filter((path) => moved.has(path)), mixed: [...mixed] };
  }

  get #commits(): Commits {
    return {
      differing: (from, to) => this.#differing(from, to),
      textsAt: (commit, paths) => this.#textsAt(paths.map((path) => [path, commit])),
      contains: (commit, ancestor) => this.#git(["merge-base", commit, ancestor])?.toString().trim() === ancestor,
    };
  }

  /** The source files that a stash changes. Its third parent, if it has one, holds those that were untracked. */
  #stash(stash: string): Map<string, string | null> {
    const sources = (paths: string[], commit: string) =>
      paths.filter((path) => this.#isSource(path)).map((path): [string, string] => [path, commit]);
    const read = () =>
      this.#textsAt([
        ...sources(this.#differing(`${stash}^1`, stash), stash),
        ...sources(this.#differing("--root", `${stash}^3`), `${stash}^3`),
      ]);
    const texts = this.#stashes.get(stash) ?? read();
    this.#stashes.set(stash, texts);
    return texts;
  }

  #differing(from: string, to: string): string[] {
    const names =
      this.#git(["diff-tree", "-r", "-z", "--name-only", "--no-commit-id", from, to])?.toString().split("\0") ?? [];
    return names.filter(Boolean).map((name) => join(this.#workspace.root, name));
  }

  /** Each file's text in its commit, and null where that lacks it. A file that git cannot be asked for is left out. */
  #textsAt(commits: [path: string, commit: string][]): Map<string, string | null> {
    const texts = new Map<string, string | null>();
    const askable = commits.filter(([path]) => !/[\r\n]/.test(path));
    if (askable.length === 0) return texts;
    const nameOf = (path: string) => relative(this.#workspace.root, path).replaceAll(sep, "/");
    const input = askable.map(([path, commit]) => `${commit}:${nameOf(path)}\n`).join("");
    let rest = this.#git(["cat-file", "--batch=%(objectsize)"], input);
    for (const [path] of askable) {
      if (!rest) break;
      const start = rest.indexOf("\n") + 1;
      const size = Number(rest.subarray(0, start).toString());
      texts.set(path, Number.isInteger(size) ? new SourceText(rest.subarray(start, start + size)).text : null);
      rest = rest.subarray(Number.isInteger(size) ? start + size + 1 : start);
    }
    return texts;
  }

  #anchor(): void {
    const { disk } = this.#workspace;
    const commit = this.#head();
    const uncommitted = commit ? this.#uncommitted() : undefined;
    this.#commit = uncommitted && commit;
    this.#texts.clear();
    this.#characters = 0;
    this.#isFull = false;
    for (const path of uncommitted?.keys() ?? disk.files()) this.#keep(path);
  }

  #keep(path: string): void {
    if (!this.#isSource(path)) {
      // Its server may be installed later, and the commit must not pass for its text then.
      if (this.#commit) this.#texts.set(path, undefined);
      return;
    }
    const text = textOf(path, KEPT_CHARACTERS - this.#characters) ?? undefined;
    this.#texts.set(path, text);
    this.#characters += text?.length ?? 0;
    this.#isFull ||= text === undefined;
  }

  #isSource(path: string): boolean {
    return !isDependency(this.#workspace.root, path) && this.#workspace.handles(path, this.#env);
  }

  #head(): string | undefined {
    return this.#git(["rev-parse", "--verify", "HEAD"])?.toString().trim();
  }

  /** Each file that differs from the last commit, and whether it is new. */
  #uncommitted(): Map<string, boolean> | undefined {
    const status = this.#git([
      "status",
      "--porcelain",
      "-z",
      "--untracked-files=all",
      "--no-renames",
      "--ignore-submodules",
    ]);
    const entries = status?.toString().split("\0").slice(0, -1);
    return (
      entries && new Map(entries.map((entry) => [join(this.#workspace.root, entry.slice(3)), /^[?A]/.test(entry)]))
    );
  }

  #git(args: string[], input = ""): Buffer | undefined {
    return runGit(this.#workspace.root, args, { input, timeoutMs: GIT_DEADLINE_MS, maxBytes: 4 * KEPT_CHARACTERS });
  }
}
