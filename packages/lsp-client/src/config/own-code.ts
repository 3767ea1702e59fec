import { basename, dirname, join, posix, relative, sep } from "node:path";
import glob from "fast-glob";
import picomatch from "picomatch";
import { groupBy } from "../collections.ts";
import { ancestors, isInside } from "../files/paths.ts";
import { signatureOf, statIfExists } from "../files/stamps.ts";
import type { FileChange } from "../files/tree.ts";
import { hasKey } from "./data.ts";
import { hasUntrackedTrace, tracesIn } from "./evidence.ts";
import { untrustedReason } from "./executables.ts";
import { parseFile } from "./syntax.ts";
import { packageFoldersAround, trackedFiles, worktreeAround } from "./tracked.ts";
import { readGrants, sharingTrust } from "./trust-record.ts";
import type { Build, CodeRule, Environment } from "./types.ts";

/** Why some of a project's code may not run yet, and how to allow it. It follows a sentence on what is missing. */
export type Withheld = string;

const NAMED_FILES = 3;

/** A pattern fits the end of a path. The file system may ignore case. */
function matcherOf(patterns: string[], root: string): (path: string) => boolean {
  const options = { dot: true, nocase: true };
  const fitsName = picomatch(
    patterns.map((pattern) => posix.basename(pattern)),
    options,
  );
  const fitsPath = picomatch(
    patterns.map((pattern) => `**/${pattern}`),
    options,
  );
  return (path) => fitsName(basename(path)) && fitsPath(relative(root, path).replaceAll(sep, "/"));
}

function fileSignature(path: string): string {
  const stats = statIfExists(path);
  return stats && !stats.isDirectory() ? signatureOf(path, stats) : "";
}

/**
 * Decides whether a clone's own code may run: once the user has trusted the workspace, built the project or installed
 * its dependencies. It keeps what it has looked at, so it is replaced when `isOutdated` or `dependsOn` says so.
 */
export class OwnCode {
  /** All that was withheld so far, for `sextant trust` to show. */
  readonly withheldFiles = new Set<string>();
  readonly #root: string;
  readonly #env: Environment;
  readonly #indexedFiles: () => string[];
  readonly #tracked = new Map<string, string[]>();
  readonly #packageReasons = new Map<string, string | undefined>();
  readonly #matchers = new Map<string, (path: string) => boolean>();
  readonly #found = new Map<string, string[]>();
  readonly #signatures = new Map<string, string>();
  readonly #data = new Map<string, unknown>();
  /** Each tells whether the user may since have built a project whose code was withheld. */
  readonly #awaited = new Map<string, () => boolean>();
  #isTrusted: boolean | undefined;
  #hasSearchedTooEarly = false;

  constructor(workspaceRoot: string, env: Environment, indexedFiles: () => string[]) {
    this.#root = workspaceRoot;
    this.#env = env;
    this.#indexedFiles = indexedFiles;
  }

  /** Whether the user has run `sextant trust` in the workspace, or in another worktree of its repository. */
  get isTrusted(): boolean {
    this.#isTrusted ??= readGrants(this.#root, this.#env).length > 0;
    return this.#isTrusted;
  }

  isOutdated(): boolean {
    return (
      this.#hasSearchedTooEarly ||
      [...this.#signatures].some(([path, signature]) => fileSignature(path) !== signature) ||
      [...this.#awaited.values()].some((hasChanged) => hasChanged())
    );
  }

  /** Whether this change may add code to a project, or take it away. */
  dependsOn({ path, type }: FileChange): boolean {
    if (this.#signatures.has(path)) return true;
    return type !== "changed" && [...this.#matchers.values()].some((matches) => matches(path));
  }

  /** Makes the decisions depend on which files match these patterns. Returns the test. */
  watch(patterns: string[]): (path: string) => boolean {
    const matches = this.#matchers.get(patterns.join()) ?? matcherOf(patterns, this.#root);
    this.#matchers.set(patterns.join(), matches);
    return matches;
  }

  exists(path: string): boolean {
    const signature = this.#signatures.get(path) ?? fileSignature(path);
    this.#signatures.set(path, signature);
    return signature !== "";
  }

  /** The content of a JSON, YAML or TOML file. Undefined if it is missing or does not parse. */
  data(path: string, format?: string): unknown {
    if (!this.#data.has(path) && this.exists(path)) {
      const parsed = parseFile(path, format);
      this.#data.set(path, "value" in parsed ? (parsed.value ?? {}) : undefined);
    }
    return this.#data.get(path);
  }

  /** What `patterns` match below `folder`, and in it and the folders above it. Ignored files count if git tracks them. */
  find(folder: string, patterns: string[]): string[] {
    if (patterns.length === 0 || !isInside(this.#root, folder)) return [];
    const below = this.#search(patterns).filter((path) => isInside(folder, path));
    return [...new Set([...this.above(folder, patterns), ...below])];
  }

  /** What `patterns` match in `folder` and the folders above it, nearest first. */
  above(folder: string, patterns: string[]): string[] {
    if (!isInside(this.#root, folder)) return [];
    this.watch(patterns);
    // Loading the library for globs would delay the first call by 10 ms.
    const arePlain = patterns.every((pattern) => !picomatch.scan(pattern).isGlob);
    const namesIn = (cwd: string) =>
      arePlain
        ? patterns.filter((name) => statIfExists(join(cwd, name))?.isFile())
        : glob.sync(patterns, { cwd, dot: true, deep: 3, suppressErrors: true });
    return [...ancestors(folder, this.#root)].flatMap((cwd) => namesIn(cwd).map((name) => join(cwd, name)));
  }

  /** Applies a program's rule to the project in `folder`. */
  withheldBy(rule: CodeRule, folder: string): Withheld | undefined {
    const withKeys = Object.entries(rule.keys ?? {}).flatMap(([pattern, keys]) =>
      this.find(folder, [pattern]).filter((path) => this.#mayHaveKey(path, keys)),
    );
    return this.withheld([...this.find(folder, rule.files ?? []), ...withKeys], rule, folder);
  }

  /** A file that does not parse here may do so for the program that reads it. */
  #mayHaveKey(path: string, keys: string[]): boolean {
    const data = this.data(path);
    return data === undefined || hasKey(data, keys);
  }

  /** Undefined if these files, which a program would run for the project in `folder`, may all run. */
  withheld(files: string[], build: Build, folder: string): Withheld | undefined {
    const loadsPackages = build.evidence.some((pattern) => pattern.startsWith("node_modules/"));
    return this.#unbuilt(files, build, folder) ?? (loadsPackages ? this.withheldPackages(files) : undefined);
  }

  /** What git tracks in a `node_modules` that these files load from. Installing beside it is no consent to it. */
  withheldPackages(files: string[]): Withheld | undefined {
    const folders = [...new Set(files.map(dirname))];
    for (const packages of new Set(folders.flatMap((folder) => packageFoldersAround(folder, this.#root)))) {
      if (!this.#packageReasons.has(packages))
        this.#packageReasons.set(packages, untrustedReason(packages, { workspaceRoot: this.#root, env: this.#env }));
      const reason = this.#packageReasons.get(packages);
      if (reason) return reason;
    }
    return undefined;
  }

  #unbuilt(files: string[], build: Build, folder: string): Withheld | undefined {
    if (files.length === 0 || this.isTrusted) return undefined;
    // Code outside the workspace runs because the project names it.
    const ownerOf = (file: string) => (isInside(this.#root, file) ? dirname(file) : folder);
    const byClone = groupBy(files, (file) => this.#cloneAround(ownerOf(file)));
    const refused = [...byClone].flatMap(([clone, own]) => {
      if (!clone || !this.#supplies(clone, folder, own)) return [];
      const places = [folder, ...own.map(ownerOf)].filter((place) => isInside(clone, place));
      return this.#isBuilt(clone, places, build) ? [] : own;
    });
    if (refused.length === 0) return undefined;
    for (const file of refused) this.withheldFiles.add(file);
    const more = refused.length > NAMED_FILES ? ` and ${refused.length - NAMED_FILES} more` : "";
    const ways = [...(build.action ? [build.action] : []), "runs `sextant trust` in the workspace"].join(", or ");
    const names = `${refused.slice(0, NAMED_FILES).join(", ")}${more}`;
    return `The project's own code (${names}) may not run yet. To allow it, the user ${ways}.`;
  }

  /** The repository that holds `folder`. A submodule is a part of the one above it. */
  #cloneAround(folder: string): string | undefined {
    const worktree = worktreeAround(folder, this.#root);
    const outer = worktree && worktree !== this.#root ? worktreeAround(dirname(worktree), this.#root) : undefined;
    return worktree && outer && this.#trackedIn(outer).includes(worktree) ? this.#cloneAround(outer) : worktree;
  }

  /** A project of which git tracks nothing is one that the user has started. */
  #supplies(clone: string, folder: string, files: string[]): boolean {
    const code = new Set(files.flatMap((file) => [...ancestors(file, clone)]));
    return this.#trackedIn(clone).some((path) => code.has(path) || isInside(folder, path) || isInside(path, folder));
  }

  #isBuilt(clone: string, places: string[], build: Build): boolean {
    const names = new Set(places.flatMap((place) => [...ancestors(place, clone)]).map((path) => relative(clone, path)));
    const traces = () =>
      sharingTrust(clone).flatMap((worktree) =>
        [...names].map((name) => {
          const folder = join(worktree, name);
          return { worktree, folder, found: tracesIn(folder, build.evidence, worktree) };
        }),
      );
    const seen = traces();
    if (seen.some(({ found, folder, worktree }) => hasUntrackedTrace(found, folder, worktree))) return true;
    if (build.isDoneElsewhere?.()) return true;
    const before = JSON.stringify(seen);
    this.#awaited.set(
      JSON.stringify([clone, [...names], build.evidence]),
      () =>
        JSON.stringify(traces()) !== before ||
        !!build.isDoneElsewhere?.() ||
        readGrants(this.#root, this.#env).length > 0,
    );
    return false;
  }

  #trackedIn(worktree: string): string[] {
    const files = this.#tracked.get(worktree) ?? trackedFiles(worktree, this.#root);
    this.#tracked.set(worktree, files);
    return files;
  }

  #search(patterns: string[]): string[] {
    const known = this.#found.get(patterns.join());
    if (known) return known;
    const matches = this.watch(patterns);
    const indexed = this.#indexedFiles();
    this.#hasSearchedTooEarly ||= indexed.length === 0;
    const found = [...new Set([...indexed.filter(matches), ...this.#trackedIn(this.#root).filter(matches)])];
    this.#found.set(patterns.join(), found);
    return found;
  }
}
