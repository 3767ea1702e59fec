import { checkEach, whileOpen } from "#analysis/diagnostics/pull.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { Call } from "#lsp-client/call.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { type Findings, mergeFindings, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";

/**
 * pyright 1.1.414 notes the errors that it meets in a file during any request, and reports them at that file's next
 * check, even if an edit to another file has mended them since. Only a change to the file itself makes it forget them.
 *
 * The changes that come with no request between them begin one new state, and the states are numbered.
 */
export class Leftovers {
  readonly #client: Client;
  readonly #code: CodeIndex;
  #state = 0;
  /** The lull in which the last change came. */
  #lull: number | undefined;
  /** The changed files whose dependents have yet to be marked, with the state of the first such change, in that order. */
  readonly #untraced = new Map<string, number>();
  /** The files without problems, for which nothing can be noted until a change reaches them. */
  readonly #clean = new Set<string>();
  /** The last state in which a file, or one that it imports, changed. */
  readonly #reachedIn = new Map<string, number>();
  /** The first state in which errors may have been noted for a file. It is 0 for a file that was never checked. */
  readonly #notedFrom = new Map<string, number>();
  /** The files that were edited or had problems. Sending these again beforehand is cheaper than a second check. */
  readonly #likelyFaulty = new Set<string>();
  /** The files that the server has checked since they were last asked for. It answers for others from memory. */
  readonly #checked = new Set<string>();
  /** The files whose check in this state took out all that was noted, with the count of interruptions at that time. */
  readonly #emptied = new Map<string, number>();

  constructor(client: Client, code: CodeIndex) {
    this.#client = client;
    this.#code = code;
  }

  onChange(paths: string[]): void {
    if (paths.length === 0) return;
    const { interruptions } = this.#client;
    if (interruptions.lull === undefined || interruptions.lull !== this.#lull) this.#state++;
    this.#lull = interruptions.lull;
    // It evaluates each line once between interruptions, so nothing more was noted for these.
    for (const [path, count] of this.#emptied)
      if (interruptions.noWorkFollowed(count)) this.#notedFrom.set(path, this.#state);
    this.#emptied.clear();
    for (const path of paths) {
      if (!this.#untraced.has(path)) this.#untraced.set(path, this.#state);
      this.#clean.delete(path);
      this.#reachedIn.set(path, this.#state);
      this.#likelyFaulty.add(path);
    }
  }

  onCheck(path: string): void {
    this.#checked.add(path);
  }

  /** Takes note of the answer for a file. A leftover hint is not worth sending most of an untyped project again. */
  async observe(path: string, answer: Promise<Problem[]>): Promise<Problem[]> {
    const state = this.#state;
    const { count } = this.#client.interruptions;
    this.#checked.delete(path);
    const problems = await answer;
    if (this.#checked.delete(path) && state === this.#state) this.#emptied.set(path, count);
    this.#clean.delete(path);
    if (problems.some(({ severity }) => severity !== "hint")) this.#likelyFaulty.add(path);
    else if (state === this.#state) {
      this.#clean.add(path);
      this.#likelyFaulty.delete(path);
      this.#notedFrom.set(path, state + 1);
    }
    return problems;
  }

  /** The findings of `check`, which passes each answer to `observe`, with no error left over from an earlier state. */
  async without(call: Call, paths: string[], check: (paths: string[]) => Promise<Findings>): Promise<Findings> {
    const suspects = this.#suspectsAmong(paths);
    const faulty = () => suspects.filter((path) => this.#likelyFaulty.has(path) && this.#mayHaveSome(path));
    await this.#forget(call, faulty());
    const first = await check(paths);
    const doubted = new Set(faulty());
    if (doubted.size === 0) return first;
    await this.#forget(call, [...doubted]);
    const isSure = ({ path }: { path: string }) => !doubted.has(path);
    const sure = { problems: first.problems.filter(isSure), unchecked: first.unchecked.filter(isSure) };
    return mergeFindings([sure, await check([...doubted])]);
  }

  #mayHaveSome(path: string): boolean {
    return (this.#notedFrom.get(path) ?? 0) < (this.#reachedIn.get(path) ?? 0);
  }

  #suspectsAmong(paths: string[]): string[] {
    // The check of a file that was just edited needs no import graph.
    const isUnknown = (path: string) => !this.#mayHaveSome(path) && (this.#notedFrom.get(path) ?? 0) < this.#state;
    if (paths.some(isUnknown)) this.#trace();
    return paths.filter((path) => this.#mayHaveSome(path));
  }

  #trace(): void {
    for (const [first, changes] of groupBy([...this.#untraced], ([, state]) => state)) {
      const changed = changes.map(([path]) => path);
      const last = changed.reduce((latest, path) => Math.max(latest, this.#reachedIn.get(path) ?? 0), first);
      for (const path of this.#code.imports.dependents(changed)) {
        const from = this.#notedFrom.get(path) ?? 0;
        if (last < from) continue;
        if (this.#clean.delete(path)) this.#notedFrom.set(path, Math.max(from, first));
        this.#reachedIn.set(path, Math.max(last, this.#reachedIn.get(path) ?? 0));
      }
    }
    this.#untraced.clear();
  }

  async #forget(call: Call, paths: string[]): Promise<void> {
    const resend = async (path: string) => {
      this.#client.documents.resend(path, "empty edit");
      return [];
    };
    // A file that cannot be opened fails its check too.
    await checkEach(paths, (path) => whileOpen(this.#client, call, path, Infinity, () => resend(path)));
    for (const path of paths) this.#notedFrom.set(path, this.#state);
  }
}
