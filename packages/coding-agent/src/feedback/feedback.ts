import { dirname, resolve } from "node:path";
import { textOf } from "#analysis/changes/draft.ts";
import type { Workspace } from "#analysis/workspace.ts";
import { homeFolder } from "#lsp-client/config/folders.ts";
import { messageOf } from "#lsp-client/errors.ts";
import { canonical, isDependency } from "#lsp-client/files/paths.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { shorten } from "../render/view.ts";
import type { Caller, FeedbackEvent, WrittenFile } from "../types.ts";
import { Agent } from "./agent.ts";
import { History } from "./history.ts";
import { couldNotCheck } from "./report.ts";
import type { Text } from "./writes.ts";
import { isSameText } from "./writes.ts";

const KEPT_AGENTS = 32;
const KEPT_PROBLEMS = 10_000;
/** Each written file is open in its server while the baseline is taken. */
const COMPARED_FILES = 500;
/** A write that was announced longer ago than this was probably refused. */
const ANNOUNCEMENT_MS = 60_000;

/** A hook without a daemon forgets everything when it exits, so it cannot put a report off. */
function outlivesEvent({ id, runtime }: Caller): boolean {
  return id !== undefined || !runtime?.startsWith("in-process");
}

/** Tells each agent what its own writes broke. */
export class Feedback {
  readonly #workspace: Workspace;
  /** The least recently heard from comes first. */
  readonly #agents = new Map<string, Agent>();
  readonly #unsubscribe: () => void;
  #history: History | undefined;
  /** The errors that the tool's own answers have given since the last command began. */
  #answered: Problem[] = [];

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#unsubscribe = workspace.disk.subscribe((changes) => {
      const agents = [...this.#agents.values()];
      for (const result of agents.flatMap((agent) => agent.results)) result.notice(changes);
      this.#history?.notice(
        changes,
        agents.flatMap((agent) => agent.watch ?? []),
      );
    });
  }

  /** Never rejects. */
  async handle(event: FeedbackEvent, caller: Caller): Promise<string | undefined> {
    const report = await this.#report(event, caller);
    // Recovery may write to the project, so it runs only where the agent hears of it, and after the agent's own
    // writes have been told apart.
    const isHeard = event?.type === "turn-end" || (event?.type === "after" && !event.defer);
    const notes = isHeard ? await this.#workspace.journal.recover() : [];
    const view = { cwd: caller.cwd, root: this.#workspace.root };
    return (
      [...notes.map((note) => `Sextant: ${shorten(view, note)}`), ...(report ? [report] : [])].join("\n") || undefined
    );
  }

  async #report(event: FeedbackEvent, caller: Caller): Promise<string | undefined> {
    const startedAt = Date.now();
    const agent = this.#agent(event?.agent);
    try {
      // Choosing a file's server can take a parser.
      await this.#workspace.code.grammars.ready();
      switch (event?.type) {
        case "before":
          await (event.files ? this.#beforeWrite(agent, event.files, caller) : this.#beforeCommand(agent, caller));
          return undefined;
        case "after":
          await (event.files ? this.#afterWrite(agent, event.files, caller) : this.#afterCommand(agent, caller));
          return event.defer && outlivesEvent(caller) ? undefined : await agent.hear(caller, startedAt, false);
        case "turn-end":
          agent.announced.clear();
          if (agent.results.length > 0) await this.#workspace.sync();
          return await agent.hear(caller, startedAt, true);
        default:
          throw new Error('The event\'s type must be "before", "after" or "turn-end".');
      }
    } catch (error) {
      const isWorthSaying = event?.type !== "before" && agent.isNews(messageOf(error));
      return isWorthSaying
        ? couldNotCheck({ cwd: caller.cwd, root: this.#workspace.root }, messageOf(error))
        : undefined;
    }
  }

  /** A command that ran the CLI has shown these errors, so its report leaves them out. */
  noteAnswered(problems: Problem[]): void {
    this.#answered = [...this.#answered, ...problems].slice(-KEPT_PROBLEMS);
  }

  close(): void {
    this.#unsubscribe();
    for (const agent of this.#agents.values()) agent.stop();
  }

  async #beforeWrite(agent: Agent, files: string[], caller: Caller): Promise<void> {
    const paths = files.flatMap((file) => this.#checkedPath(file, caller) ?? []);
    if (paths.length > 0) await this.#workspace.sync();
    for (const path of paths) {
      const text = textOf(path);
      agent.announced.set(path, { text, at: Date.now(), count: (agent.announced.get(path)?.count ?? 0) + 1 });
      for (const result of agent.results) result.noteText(path, text);
    }
    await agent.prepareFor(paths, caller);
  }

  async #afterWrite(agent: Agent, files: WrittenFile[], caller: Caller): Promise<void> {
    const written = files.flatMap(({ path: file, before }) => {
      const path = this.#checkedPath(file, caller);
      return path ? [{ path, before }] : [];
    });
    if (written.length > 0 || agent.results.length > 0) await this.#workspace.disk.sync();
    const earlier = new Map<string, Text>();
    for (const { path, before } of written) {
      const given = typeof before === "string" ? before.replace(/^\uFEFF/, "") : before;
      earlier.set(path, given === undefined ? this.#textBefore(agent, path) : given);
    }
    this.#attribute(agent, earlier, false);
  }

  #textBefore({ announced, watch }: Agent, path: string): Text {
    const known = announced.get(path);
    if (known) return known.text;
    if (watch?.files.has(path)) return this.#history?.earlierTexts(watch, [path]).get(path);
    return watch && !this.#workspace.disk.isIgnored(path) ? textOf(path) : undefined;
  }

  async #beforeCommand(agent: Agent, caller: Caller): Promise<void> {
    const history = await this.#historyFor(caller);
    agent.watch = history?.watch();
    this.#answered = [];
  }

  async #afterCommand(agent: Agent, caller: Caller): Promise<void> {
    const history = await this.#historyFor(caller);
    if (!history) return;
    const isPresumed = !agent.watch;
    const watch = agent.watch ?? history.sinceCommit();
    agent.watch = history.watch();
    const announcements = [...this.#agents.values()].filter((other) => other !== agent).map((other) => other.announced);
    const isAnothers = (path: string) =>
      announcements.some((files) => (files.get(path)?.at ?? 0) > Date.now() - ANNOUNCEMENT_MS);
    const paths = [...watch.files.keys()].filter((path) => !isAnothers(path));
    const { earlier, replaced, mixed } = history.beforeCommand(watch, paths);
    agent.forget(replaced);
    agent.cannotCheck(mixed);
    this.#attribute(agent, earlier, isPresumed);
    if (earlier.size > 0) agent.heardOf(this.#answered.splice(0));
  }

  /** Makes these files' changes the agent's, and nobody else's. */
  #attribute(agent: Agent, earlier: Map<string, Text>, isPresumed: boolean): void {
    const writes = new Map<string, { before: Text; after: string | null }>();
    for (const [path, before] of earlier) {
      const after = textOf(path);
      if (!isSameText(before, after) && (before !== undefined || after !== null)) writes.set(path, { before, after });
      // Several writes to one file may be announced together, and land one by one.
      const announced = agent.announced.get(path);
      if (announced && --announced.count > 0) announced.text = after;
      else agent.announced.delete(path);
      if (!isPresumed) for (const { watch } of this.#agents.values()) watch?.files.delete(path);
    }
    if (writes.size > COMPARED_FILES) {
      throw new Error(
        `It wrote ${writes.size} files, over the limit of ${COMPARED_FILES}. Call lsp diagnostics with file "*".`,
      );
    }
    agent.wrote(writes, isPresumed);
  }

  /** A host that was started outside any project must not set off an index of everything. */
  async #historyFor({ env }: Caller): Promise<History | undefined> {
    const { root } = this.#workspace;
    if (root === dirname(root) || root === canonical(homeFolder(env))) return undefined;
    await this.#workspace.sync();
    this.#history ??= new History(this.#workspace, env);
    return this.#history;
  }

  #checkedPath(file: string, { cwd, env }: Caller): string | undefined {
    const path = canonical(resolve(cwd, file));
    return !isDependency(this.#workspace.root, path) && this.#workspace.handles(path, env) ? path : undefined;
  }

  #agent(name: string): Agent {
    const agent = this.#agents.get(name) ?? new Agent(this.#workspace);
    this.#agents.delete(name);
    this.#agents.set(name, agent);
    for (const [oldest, forgotten] of this.#agents) {
      if (this.#agents.size <= KEPT_AGENTS) break;
      forgotten.stop();
      this.#agents.delete(oldest);
    }
    return agent;
  }
}
