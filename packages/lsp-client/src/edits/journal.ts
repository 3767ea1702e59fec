import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listSome } from "../collections.ts";
import { folderKey, stateFolder } from "../config/folders.ts";
import type { Environment } from "../config/types.ts";
import { codeOf, messageOf, SextantError } from "../errors.ts";
import { digestAt, isListed, readEntry } from "./disk.ts";
import { History, KEPT, ownerKey } from "./history.ts";
import { Lock } from "./lock.ts";
import type { EditPlan, PlannedFile } from "./plan.ts";
import { type ChangeRecord, RecordFile } from "./record.ts";
import { reversalOf } from "./reversal.ts";
import { advance, complete, overwrittenFiles, staleError } from "./transaction.ts";
import { type Ending, NAMED_FILES, Unfinished } from "./unfinished.ts";

export interface CommitOptions {
  /** Says what the change is, in `undo`'s answer and in notes on recovery. */
  label: string;
  caller?: string;
  signal?: AbortSignal;
  /** Runs after the write, inside the lock. If it throws, all is restored and its error is thrown. */
  verify?: () => Promise<void>;
}

export interface Committed {
  id: string;
  /** The files in which another program has already undone or replaced the change. */
  overwritten: string[];
  /** For a change that stays despite an error, because other writers' edits to `blocked` rule out taking it all back. */
  keptDespite?: Ending & { error: unknown };
}

export interface UndoOptions {
  id?: string;
  /** Without an id, this caller's last change is undone; without either, the workspace's last. */
  caller?: string;
  signal?: AbortSignal;
}

export interface Undone {
  id: string;
  label: string;
  /** The files that were put back or removed, each at the path where the change had left it. */
  files: string[];
}

/** The one way to write to a workspace: whole or not at all, one writer at a time, and with a way back. */
export class Journal {
  readonly #journals: string;
  readonly #locks: string;
  readonly #history: History;
  readonly #unfinished: Unfinished;
  readonly #lock: Lock;
  readonly #notes: string[] = [];
  #hasSwept = false;

  constructor(workspaceRoot: string, env: Environment) {
    this.#journals = join(stateFolder(env), "journal");
    this.#locks = join(stateFolder(env), "locks");
    this.#history = new History(join(this.#journals, folderKey(workspaceRoot)));
    this.#unfinished = new Unfinished(workspaceRoot, this.#history);
    this.#lock = new Lock(this.#locks, folderKey(workspaceRoot));
  }

  /** Throws "stale" if a file differs from what the plan read, and "refused" if a write fails. */
  commit(plan: EditPlan, { label, caller, signal, verify }: CommitOptions): Promise<Committed> {
    return this.#exclusively(signal, async () => {
      if (plan.isEmpty) throw new SextantError("refused", "The edit changes nothing.");
      const { read, steps, outcome } = plan.toChange();
      const changed = read.find(({ path, bytes }) => !readEntry(path)?.bytes.equals(bytes));
      if (changed) throw staleError(changed.path);

      // A letter first, so that no host takes the id for a number.
      const id = `c${randomBytes(3).toString("hex")}`;
      const file = this.#begin({ id, label, owner: ownerKey(caller), steps, outcome });
      let keptDespite: Committed["keptDespite"];
      try {
        advance(file);
        if (verify) {
          file.moveTo(this.#history.written);
          await verify();
        }
        this.#history.keep(file);
      } catch (error) {
        keptDespite = { error, ...this.#unfinished.abandon(file, error) };
      } finally {
        file.close();
      }
      this.#tidy();
      return { id, overwritten: overwrittenFiles(steps), keptDespite };
    });
  }

  /** The id of the change that `undo` would take back. */
  nextToUndo({ id, caller }: UndoOptions): string | undefined {
    return this.#history.find(id, caller)?.id;
  }

  /** Says what `undo` would take back and how, or refuses as it would. */
  planUndo(options: UndoOptions): Promise<{ id: string; files: PlannedFile[] }> {
    return this.#withUndoable(options, ({ record }) => ({ id: record.id, files: reversalOf(record) }));
  }

  undo(options: UndoOptions): Promise<Undone> {
    return this.#withUndoable(options, (file) => {
      const { record, path } = file;
      // From here, recovery completes the undo after a kill.
      file.moveTo(this.#history.undoing);
      this.#takeBack(file, path);
      return { id: record.id, label: record.label, files: filesOf(record) };
    });
  }

  /** Ends a change whose writer died. That may write to the project, so pass on the notes: each is returned once. */
  async recover(): Promise<string[]> {
    if (this.#history.unfinished.length > 0) {
      try {
        // Where the lock is held the writer is alive, and its change is not ours to touch.
        const release = this.#lock.tryAcquire();
        try {
          if (release) this.#notes.push(...this.#unfinished.recover());
        } finally {
          release?.();
        }
      } catch (error) {
        this.#notes.push(messageOf(error));
      }
    }
    return this.#notes.splice(0);
  }

  #withUndoable<T>({ id, caller, signal }: UndoOptions, work: (file: RecordFile) => T): Promise<T> {
    return this.#exclusively(signal, async () => {
      this.#history.prune();
      const item = this.#history.find(id, caller);
      const file = item && RecordFile.open(item.path);
      if (!file) throw new SextantError("input", nothingToUndo(id, caller));
      try {
        refuseIfEdited(file.record);
        return work(file);
      } finally {
        file.close();
      }
    });
  }

  async #exclusively<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    const release = await this.#lock.acquire(signal).catch((error) => {
      throw error instanceof SextantError ? error : unwritableJournal(error);
    });
    try {
      mkdirSync(this.#history.folder, { recursive: true, mode: 0o700 });
      this.#notes.push(...this.#unfinished.recover());
      return await work();
    } catch (error) {
      throw codeOf(error) ? new SextantError("refused", `${messageOf(error)}. Nothing was changed.`) : error;
    } finally {
      this.#housekeep(release);
    }
  }

  #begin(record: ChangeRecord): RecordFile {
    try {
      return RecordFile.create(this.#history.pending, record);
    } catch (error) {
      rmSync(this.#history.pending, { force: true });
      throw unwritableJournal(error);
    }
  }

  #takeBack(file: RecordFile, committedPath: string): void {
    let ending: Ending;
    try {
      ending = this.#unfinished.takeBack(file);
    } catch (cause) {
      try {
        if (complete(file).length > 0) throw cause;
        file.moveTo(committedPath);
      } catch {
        throw this.#unfinished.unrestored(file.path, cause);
      }
      throw new SextantError("refused", `Cannot undo: ${messageOf(cause)}. The change is still in place.`, { cause });
    }
    if (ending.blocked.length > 0) throw laterEdits(file.record, ending.blocked);
    if (ending.left) this.#notes.push(ending.left);
  }

  #tidy(): void {
    this.#housekeep(() => this.#history.prune());
    if (!this.#hasSwept) this.#housekeep(() => this.#sweep());
    this.#hasSwept = true;
  }

  /** Removes the journals of workspaces that are no longer used, which nothing else would prune. */
  #sweep(): void {
    for (const key of readdirSync(this.#journals)) {
      const history = new History(join(this.#journals, key));
      const release = history.isAbandoned ? new Lock(this.#locks, key).tryAcquire() : undefined;
      try {
        if (release && history.isAbandoned) rmSync(history.folder, { recursive: true });
      } finally {
        release?.();
      }
    }
  }

  /** For work after the outcome is settled: its failure must not pass for the change's. */
  #housekeep(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#notes.push(`Cannot tidy the journal: ${messageOf(error)}.`);
    }
  }
}

function refuseIfEdited(record: ChangeRecord): void {
  const edited = record.outcome
    .filter(({ path, digests }) => (digests.length === 0 ? isListed(path) : !digests.includes(digestAt(path) ?? "")))
    .map(({ path }) => path);
  if (edited.length > 0) throw laterEdits(record, edited);
}

function laterEdits({ id, label }: ChangeRecord, paths: string[]): SextantError {
  return new SextantError(
    "refused",
    `Cannot undo ${id} (${label}), because of later edits to ${listSome(paths, NAMED_FILES)}. Take those back first.`,
  );
}

function filesOf({ steps, outcome }: ChangeRecord): string[] {
  const written = outcome.filter(({ digests }) => digests.length > 0);
  const deleted = steps.flatMap((step) =>
    "path" in step && !step.after && step.before?.kind !== "folder" ? step : [],
  );
  return [...new Set([...written, ...deleted].map(({ path }) => path))];
}

function nothingToUndo(id: string | undefined, caller: string | undefined): string {
  if (id !== undefined) {
    return `No change has the id ${id}. It may be undone already, or older than the ${KEPT.changes} changes or ${KEPT.days} days that are kept.`;
  }
  if (caller === undefined) return "There is no change to undo in this workspace.";
  return "You have made no change to undo. To undo another caller's, pass its id as query.";
}

function unwritableJournal(cause: unknown): SextantError {
  return new SextantError(
    "refused",
    `Cannot write the journal: ${messageOf(cause)}. Nothing was changed. Set XDG_STATE_HOME to a writable folder with free space.`,
    { cause },
  );
}
