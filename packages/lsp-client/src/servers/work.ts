import type { ProgressToken } from "vscode-languageserver-protocol";

/** How long a server that gives no signal must say nothing before it counts as done. */
export const QUIET_MS = 700;
/** How long work that was announced may take to begin. */
const ANNOUNCED_MS = 5000;
/** Work of which nothing was heard for this long was left open by mistake. */
const ABANDONED_MS = 5 * 60_000;
/** A server may open a token for each request and never end it. */
const MAX_TASKS = 200;

export interface Task {
  /** Undefined while it is announced and has not begun. */
  title: string | undefined;
  announcedAt: number;
  /** When it began, or its percentage last rose. */
  advancedAt: number;
  heardAt: number;
  percentage: number;
}

export interface ProgressReport {
  kind?: string;
  title?: string;
  percentage?: number;
}

/** The work that a server reports through `$/progress`. */
export class Work {
  /** When some work last ended. */
  endedAt = 0;
  readonly #tasks = new Map<ProgressToken, Task>();
  /** The titles of work that requests themselves cause, which says nothing of how far the server has loaded. */
  readonly #routine = new Set<string>();

  /** How many tasks have begun and not ended. */
  get size(): number {
    return this.begun.length;
  }

  get isIdle(): boolean {
    return this.size === 0 && this.announced.length === 0;
  }

  get begun(): Task[] {
    const now = performance.now();
    return [...this.#tasks.values()].filter((task) => this.matters(task) && now - task.heardAt < ABANDONED_MS);
  }

  /** The tasks that may yet begin. A server that has let one lapse makes its tokens ahead of need. */
  get announced(): Task[] {
    const tasks = [...this.#tasks.values()].filter(({ title }) => title === undefined);
    return tasks.some((task) => this.lapsesAt(task) <= performance.now()) ? [] : tasks;
  }

  lapsesAt({ announcedAt }: Task): number {
    return announcedAt + ANNOUNCED_MS;
  }

  matters({ title }: Task): boolean {
    return title !== undefined && !this.#routine.has(title);
  }

  markRoutine(tasks: Task[]): void {
    for (const { title } of tasks) if (title !== undefined) this.#routine.add(title);
  }

  announce(token: ProgressToken): Task {
    const now = performance.now();
    const fresh = { title: undefined, announcedAt: now, advancedAt: now, heardAt: now, percentage: 0 };
    const task = this.#tasks.get(token) ?? fresh;
    this.#tasks.set(token, task);
    if (this.#tasks.size > MAX_TASKS) {
      for (const [old, other] of this.#tasks) if (other !== task && !this.matters(other)) this.#tasks.delete(old);
    }
    return task;
  }

  report(token: ProgressToken, { kind, title = "", percentage = 0 }: ProgressReport): void {
    const now = performance.now();
    const task = kind === "begin" ? this.announce(token) : this.#tasks.get(token);
    if (!task) return;
    task.heardAt = now;
    if (kind === "begin") task.title = String(title);
    if (kind === "begin" || percentage > task.percentage) Object.assign(task, { advancedAt: now, percentage });
    if (kind !== "end") return;
    this.#tasks.delete(token);
    if (task.title === undefined || this.matters(task)) this.endedAt = now;
  }
}
