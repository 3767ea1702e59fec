import type { Call } from "#lsp-client/call.ts";
import { type Findings, mergeFindings, notChecked } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import { type Push, SILENCE_MS } from "#lsp-client/servers/pushes.ts";
import { QUIET_MS } from "#lsp-client/servers/work.ts";
import { canPull, checkEach, inBatches, pull } from "./pull.ts";
import { pushedProblems } from "./push.ts";

/** No language's parser accepts this. */
const NONSENSE = ') ] } ( " \\';
const LINE_BREAK = /\r\n?|\n/;

/**
 * For a server that only pushes: its last push, once it has been quiet. Silence is no answer, so a file of which the
 * server says nothing is probed: it is shown with an error at its end, then as it is. The second push is the verdict.
 */
export class QuietPushes {
  readonly #client: Client;
  /** A line in which the server has found an error, for one that lets nonsense pass. */
  #faultyLine: string;
  /** The version of each document that was probed in vain. */
  readonly #silentAt = new Map<string, number | undefined>();
  /** The documents whose probe the server may still answer. */
  readonly #probed = new Set<string>();
  #reportsEachCheck = false;

  constructor(client: Client) {
    this.#client = client;
    this.#faultyLine = client.traits.faultyLine ?? "";
  }

  check(call: Call, paths: string[], overlay: Overlay | undefined): Promise<Findings> {
    return inBatches(this.#client, call, paths, (batch) => this.#checkBatch(call, batch, overlay));
  }

  async #checkBatch(call: Call, paths: string[], overlay: Overlay | undefined): Promise<Findings> {
    const found: Findings[] = [];
    const collect = (files: string[], patience: number) =>
      this.#client.shared(call, async () => {
        await this.#ask(call, files, patience);
        const answered = files.filter((path) => this.#isAnswered(path));
        found.push(await checkEach(answered, (path) => this.#problemsOf(call, path)));
        return files.filter((path) => !answered.includes(path));
      });
    let silent = await collect(paths, this.#usualWait);
    // A compiler that stops at the first error answers one probe a round.
    for (let left = silent.filter((path) => !this.#wasSilent(path)); left.length > 0; ) {
      const woken = await this.#probe(call, left, overlay);
      const stillSilent = woken.length > 0 ? await collect(woken, SILENCE_MS) : [];
      silent = silent.filter((path) => !woken.includes(path) || stillSilent.includes(path));
      left = woken.length > 0 ? left.filter((path) => !woken.includes(path)) : [];
    }
    for (const path of silent) {
      this.#silentAt.set(path, this.#client.documents.version(path));
      this.#client.pushes.writeOff(path);
    }
    this.#client.settling?.noteUnfinished(call);
    const reason = `${this.#client.name} published no diagnostics, even for an error put there to test it. It may not check such files, or be slow: call again.`;
    return mergeFindings([...found, notChecked(silent, "failed", reason)]);
  }

  /** Has the server look at each file as things now stand, and waits for what it says. */
  async #ask(call: Call, paths: string[], patience: number): Promise<void> {
    const { documents, pushes, work, settling } = this.#client;
    if (paths.some((path) => !pushes.isSentSinceChange(path)) || work.size > 0) await settling?.settle(call, "project");
    const predatesWork = (path: string) => (pushes.get(path)?.at ?? Number.POSITIVE_INFINITY) < work.endedAt;
    const isOutdated = (path: string) =>
      !pushes.isSentSinceChange(path) || (!this.#reportsEachCheck && predatesWork(path));
    for (let round = 0; round < 2; round++) {
      for (const path of paths) {
        if (isOutdated(path)) documents.resend(path);
        if (!pushes.has(path) && !this.#wasSilent(path)) documents.announceSaved(path);
      }
      await this.#quiet(call, paths, patience);
      // What it pushed while it was indexing may not hold, and it need not push again.
      if (!paths.some(isOutdated)) return;
    }
    this.#reportsEachCheck = true;
  }

  /** Waits for a push about each file, for as long as they keep coming, and then for the server to be quiet. */
  async #quiet(call: Call, paths: string[], patience: number): Promise<void> {
    const client = this.#client;
    const { pushes, work } = client;
    const startedAt = performance.now();
    const doneAt = () => {
      if (paths.every((path) => canPull(client, path))) return 0;
      const heardAt = Math.max(work.endedAt, ...paths.map((path) => pushes.get(path)?.at ?? 0));
      if (!paths.every((path) => this.#isAnswered(path))) return Math.max(startedAt, heardAt) + patience;
      // A push without a version may be about an earlier text, and then the next one takes about as long again.
      const mayBeOld = (path: string) => pushes.isOwed(path) && pushes.get(path)?.version === undefined;
      return heardAt + (paths.some(mayBeOld) ? this.#usualWait : QUIET_MS);
    };
    await this.#waitUntil(call, doneAt);
    for (const path of paths) if (this.#isAnswered(path)) pushes.writeOff(path);
  }

  /** Returns the files about which the server has spoken. No other call sees the probe. */
  #probe(call: Call, paths: string[], overlay: Overlay = new Map()): Promise<string[]> {
    const client = this.#client;
    const { documents, pushes } = client;
    const patience = this.#silentAt.size > 0 ? Math.min(2 * this.#usualWait, SILENCE_MS) : SILENCE_MS;
    const probes = paths.map((path): [string, string] => {
      const text = overlay.get(path) ?? client.service.sources.read(path)?.text ?? "";
      return [path, `${text}\n${this.#faultyLine}\n${NONSENSE}\n`];
    });
    return client.withOverlay(call, new Map([...overlay, ...probes]), async () => {
      const startedAt = performance.now();
      const hasSpoken = (path: string) => pushes.has(path) || canPull(client, path);
      for (const path of paths) this.#probed.add(path);
      await this.#waitUntil(call, () => {
        if (paths.every(hasSpoken)) return 0;
        const heardAt = Math.max(...paths.map((path) => pushes.get(path)?.at ?? 0));
        return heardAt > 0 ? heardAt + this.#usualWait : Math.max(startedAt, client.work.endedAt) + patience;
      });
      for (const path of paths) {
        const lastLine = (documents.text(path) ?? "").split(LINE_BREAK).length - 4;
        // An error in the probe's own lines shows that the server has caught up.
        if (reachesPast(pushes.get(path), lastLine)) pushes.writeOff(path);
      }
      return paths.filter(hasSpoken);
    });
  }

  async #waitUntil(call: Call, time: () => number): Promise<void> {
    const client = this.#client;
    for (;;) {
      await client.settling?.settle(call, "project");
      const wanted = time();
      const left = wanted - performance.now();
      if (left <= 0) return;
      await client.untilOrAfter(call, () => time() < wanted, left);
    }
  }

  get #usualWait(): number {
    return Math.min(QUIET_MS + 2 * this.#client.pushes.latency, SILENCE_MS);
  }

  #wasSilent(path: string): boolean {
    return this.#silentAt.get(path) === this.#client.documents.version(path);
  }

  #isAnswered(path: string): boolean {
    const { documents, pushes } = this.#client;
    // A server can register for pulls after its first check was asked for, and then never pushes.
    if (canPull(this.#client, path)) return true;
    const push = pushes.get(path);
    if (!push) return false;
    if (push.version !== undefined) return push.version === documents.version(path);
    return !this.#probed.has(path) || !reachesPast(push, this.#linesOf(path).length);
  }

  async #problemsOf(call: Call, path: string) {
    if (canPull(this.#client, path)) return pull(this.#client, call, path);
    this.#probed.delete(path);
    const problems = pushedProblems(this.#client, path);
    const error = problems.find(({ severity }) => severity === "error") ?? problems[0];
    if (error && !this.#client.traits.faultyLine) this.#faultyLine = this.#linesOf(path)[error.range.start.line] ?? "";
    return problems;
  }

  #linesOf(path: string): string[] {
    return (this.#client.documents.text(path) ?? "").split(LINE_BREAK);
  }
}

function reachesPast(push: Push | undefined, lastLine: number): boolean {
  return !!push && !push.fault && push.diagnostics.some(({ range }) => range.start.line > lastLine);
}
