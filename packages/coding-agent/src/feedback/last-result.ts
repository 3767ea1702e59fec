import { groupBy } from "#lsp-client/collections.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import { isSameText, type Text, type Writes } from "./writes.ts";

const FOLLOWED_CHANGES = 100;

/** What a check found on disk. It is the next write's baseline, provided that nothing but that write came between. */
export class LastResult {
  /** The disk's version when it was found. */
  readonly version: number;
  readonly #problems = new Map<string, Problem[]>();
  readonly #texts: Map<string, Text>;
  readonly #changed = new Set<string>();

  constructor(version: number, writes: Writes) {
    this.version = version;
    this.#texts = new Map([...writes].map(([path, { after }]) => [path, after]));
  }

  add(paths: string[], { problems, unchecked }: Findings): void {
    const byPath = groupBy(problems, ({ path }) => path);
    for (const path of paths) this.#problems.set(path, byPath.get(path) ?? []);
    for (const { path } of unchecked) this.#problems.delete(path);
  }

  notice(changes: FileChange[]): void {
    if (this.#changed.size + changes.length > FOLLOWED_CHANGES) this.#problems.clear();
    else for (const { path } of changes) this.#changed.add(path);
  }

  /** The disk must be in sync. */
  noteText(path: string, text: Text): void {
    if (!this.#changed.has(path)) this.#texts.set(path, text);
  }

  /** The problems of `paths` before `writes`; undefined unless that is just the state that was checked. */
  before(writes: Writes, paths: string[]): Findings | undefined {
    const holds =
      [...this.#changed].every((path) => writes.has(path)) &&
      [...writes].every(([path, { before }]) => before !== undefined && isSameText(before, this.#texts.get(path))) &&
      paths.every((path) => this.#problems.has(path));
    return holds ? { problems: paths.flatMap((path) => this.#problems.get(path) ?? []), unchecked: [] } : undefined;
  }
}
