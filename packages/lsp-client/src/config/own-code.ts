import { basename, dirname, join, relative, sep } from "node:path";
import glob from "fast-glob";
import picomatch from "picomatch";
import { groupBy, isMap } from "../collections.ts";
import { ancestors, isInside } from "../files/paths.ts";
import { signatureOf } from "../files/stamps.ts";
import type { FileChange } from "../files/tree.ts";
import { hasUntrackedTrace, tracesIn } from "./evidence.ts";
import { untrustedReason } from "./executables.ts";
import { parseFile } from "./syntax.ts";
import { packageFoldersAround, trackedFiles, worktreeAround } from "./tracked.ts";
import { readGrants, sharingTrust } from "./trust-record.ts";
import type { Build, CodeRule, Environment } from "./types.ts";

/** Code of a project that may not run yet. */
export interface Withheld {
  files: string[];
  /** Names the code, and says how to allow it. It follows a sentence on what is missing. */
  reason: string;
}

const NAMED_FILES = 3;

/** Whether parsed data has one of these keys at any depth, with a value that is not empty. */
export function hasKey(value: unknown, keys: string[]): boolean {
  if (Array.isArray(value)) return value.some((item) => hasKey(item, keys));
  const isSet = (inner: unknown) => !!inner && !(Array.isArray(inner) && inner.length === 0);
  return (
    isMap(value) &&
    Object.entries(value).some(([key, inner]) => (keys.includes(key) && isSet(inner)) || hasKey(inner, keys))
  );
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
  readonly #searches = new Map<string, { matches(path: string): boolean; found: string[] }>();
  readonly #signatures = new Map<string, string>();
  readonly #data = new Map<string, unknown>();
  /** Each tells whether the user may since have built a project whose code was withheld. */
  readonly #awaited = new Map<string, () => boolean>();

  constructor(workspaceRoot: string, env: Environment, indexedFiles: () => string[]) {
    this.#root = workspaceRoot;
    this.#env = env;
    this.#indexedFiles = indexedFiles;
  }

  isOutdated(): boolean {
    return (
      [...this.#signatures].some(([path, signature]) => signatureOf(path) !== signature) ||
      [...this.#awaited.values()].some((hasChanged) => hasChanged())
    );
  }

  /** Whether this change may add code to a project, or take it away. */
  dependsOn({ path, type }: FileChange): boolean {
    if (this.#signatures.has(path)) return true;
    return type !== "changed" && [...this.#searches.values()].some(({ matches }) => matches(path));
  }

  exists(path: string): boolean {
    const signature = this.#signatures.get(path) ?? signatureOf(path);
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
    return [...ancestors(folder, this.#root)].flatMap((cwd) =>
      glob.sync(patterns, { cwd, dot: true, deep: 3, suppressErrors: true }).map((name) => join(cwd, name)),
    );
  }

  /** Applies a program's rule to the project in `folder`. */
  withheldBy(rule: CodeRule, folder: string): Withheld | undefined {
    const withKeys = Object.entries(rule.keys ?? {}).flatMap(([pattern, keys]) =>
      this.find(folder, [pattern]).filter((path) => this.mayHaveKey(path, keys)),
    );
    return this.withheld([...this.find(folder, rule.files ?? []), ...withKeys], rule, folder);
  }

  /** A file that does not parse here may do so for the program that reads it. */
  mayHaveKey(path: string, keys: string[]): boolean {
    const data = this.data(path);
    return data === undefined || hasKey(data, keys);
  }

  /** Undefined if these files, which a program would run for the project in `folder`, may all run. */
  withheld(files: string[], build: Build, folder: string): Withheld | undefined {
    const withheld = this.#unbuilt(files, build, folder) ?? this.#untrustedPackages(files, build, folder);
    for (const file of withheld?.files ?? []) this.withheldFiles.add(file);
    return withheld;
  }

  /** Whether the user has trusted the workspace or built the project, or it is no clone's. */
  #unbuilt(files: string[], build: Build, folder: string): Withheld | undefined {
    if (files.length === 0 || readGrants(this.#root, this.#env).length > 0) return undefined;
    // Code outside the workspace runs because the project names it.
    const ownerOf = (file: string) => (isInside(this.#root, file) ? dirname(file) : folder);
    const byClone = groupBy(files, (file) => this.#cloneAround(ownerOf(file)));
    const refused = [...byClone].flatMap(([clone, own]) => {
      if (!clone || !this.#supplies(clone, folder, own)) return [];
      const places = [folder, ...own.map(ownerOf)].filter((place) => isInside(clone, place));
      return this.#isBuilt(clone, places, build) ? [] : own;
    });
    if (refused.length === 0) return undefined;
    const more = refused.length > NAMED_FILES ? ` and ${refused.length - NAMED_FILES} more` : "";
    const ways = [...(build.action ? [build.action] : []), "runs `sextant trust` in the workspace"].join(", or ");
    const names = `${refused.slice(0, NAMED_FILES).join(", ")}${more}`;
    return {
      files: refused,
      reason: `The project's own code (${names}) may not run yet. To allow it, the user ${ways}.`,
    };
  }

  /** Installing dependencies is no consent to what git tracks among them. */
  #untrustedPackages(files: string[], build: Build, folder: string): Withheld | undefined {
    if (!build.evidence.some((pattern) => pattern.startsWith("node_modules/"))) return undefined;
    const loadingFrom = new Set([folder, ...files.map(dirname)]);
    for (const packages of new Set([...loadingFrom].flatMap((from) => packageFoldersAround(from, this.#root)))) {
      if (!this.#packageReasons.has(packages))
        this.#packageReasons.set(packages, untrustedReason(packages, { workspaceRoot: this.#root, env: this.#env }));
      const reason = this.#packageReasons.get(packages);
      if (reason) return { files, reason };
    }
    return undefined;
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
          return { worktree, folder, found: tracesIn(folder, build.evidence) };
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
    const known = this.#searches.get(patterns.join());
    if (known) return known.found;
    const options = { dot: true, nocase: true };
    const fitsName = picomatch(
      patterns.map((pattern) => pattern.slice(pattern.lastIndexOf("/") + 1)),
      options,
    );
    const fitsPath = picomatch(
      patterns.map((pattern) => `**/${pattern}`),
      options,
    );
    const matches = (path: string) =>
      fitsName(basename(path)) && fitsPath(relative(this.#root, path).replaceAll(sep, "/"));
    const found = [
      ...new Set([...this.#indexedFiles().filter(matches), ...this.#trackedIn(this.#root).filter(matches)]),
    ];
    this.#searches.set(patterns.join(), { matches, found });
    return found;
  }
}
