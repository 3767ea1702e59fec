import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { folderKey, stateFolder } from "../config/folders.ts";
import type { Environment } from "../config/types.ts";
import { codeOf, messageOf, SextantError } from "../errors.ts";
import { digestAt, isListed, readEntry } from "./disk.ts";
import { History, KEPT } from "./history.ts";
import { Lock } from "./lock.ts";
import type { EditPlan } from "./plan.ts";
import { type ChangeRecord, RecordFile } from "./record.ts";
import { pathsOf } from "./steps.ts";
import { advance, replay, rewind, staleError } from "./transaction.ts";

export interface CommitOptions {
  /** Says what the change is, in `undo`'s answer and in notes on recovery. */
  label: string;
  caller?: string;
  signal?: AbortSignal;
  /** Runs after the write, inside the lock. If it throws, all is restored and its error is thrown. */
  verify?: () => Promise<void>;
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

const NAMED_FILES = 10;

/** The one way to write to a workspace: whole or not at all, one writer at a time, and with a way back. */
export class Journal {
  readonly #root: string;
  readonly #journals: string;
  readonly #locks: string;
  readonly #history: History;
  readonly #lock: Lock;
  readonly #notes: string[] = [];
  #hasSwept = false;

  constructor(workspaceRoot: string, env: Environment) {
    this.#root = workspaceRoot;
    this.#journals = join(stateFolder(env), "journal");
    this.#locks = join(stateFolder(env), "locks");
    this.#history = new History(join(this.#journals, folderKey(workspaceRoot)));
    this.#lock = new Lock(this.#locks, folderKey(workspaceRoot));
  }

  /** Throws "stale" if a file differs from what the plan read, and "refused" if a write fails. */
  commit(plan: EditPlan, { label, caller, signal, verify }: CommitOptions): Promise<{ id: string }> {
    return this.#exclusively(signal, async () => {
      if (plan.isEmpty) throw new SextantError("refused", "The edit changes nothing.");
      const { read, steps, outcome } = plan.toChange();
      const changed = read.find(({ path, bytes }) => !readEntry(path)?.bytes.equals(bytes));
      if (changed) throw staleError(changed.path);

      // A letter first, so that no host takes the id for a number.
      const id = `c${randomBytes(3).toString("hex")}`;
      const file = this.#begin({ id, label, steps, outcome });
      try {
        advance(file);
        await verify?.();
        renameSync(this.#history.pending, this.#history.pathFor(id, caller));
      } catch (error) {
        throw this.#rollBack(file, error);
      } finally {
        file.close();
      }
      this.#tidy();
      return { id };
    });
  }

  undo({ id, caller, signal }: UndoOptions): Promise<Undone> {
    return this.#exclusively(signal, async () => {
      this.#history.prune();
      const item = this.#history.find(id, caller);
      const file = item && RecordFile.open(item.path);
      if (!file) throw new SextantError("input", nothingToUndo(id, caller));
      const { record } = file;
      try {
        refuseIfEdited(record);
        // From here the change counts as interrupted, so after a kill recovery completes the undo.
        renameSync(item.path, this.#history.pending);
        this.#takeBack(file, item.path);
      } finally {
        file.close();
      }
      return { id: record.id, label: record.label, files: filesOf(record) };
    });
  }

  /** Takes back a change whose writer died. Returns notes on what was restored or had to be left, each once. */
  async recover(): Promise<string[]> {
    if (existsSync(this.#history.pending)) {
      try {
        // Where the lock is held the writer is alive, and its change is not ours to touch.
        const release = this.#lock.tryAcquire();
        try {
          if (release) this.#recoverPending();
        } finally {
          release?.();
        }
      } catch (error) {
        this.#notes.push(messageOf(error));
      }
    }
    return this.#notes.splice(0);
  }

  async #exclusively<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    const release = await this.#lock.acquire(signal).catch((error) => {
      throw error instanceof SextantError ? error : unwritableJournal(error);
    });
    try {
      mkdirSync(this.#history.folder, { recursive: true, mode: 0o700 });
      this.#recoverPending();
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

  /** Returns the error to throw for a change that failed with `cause`. */
  #rollBack(file: RecordFile, cause: unknown): unknown {
    const step = file.record.steps[file.cursor - 1];
    const failure = codeOf(cause) && step ? `Cannot write ${pathsOf(step)[0]}: ${messageOf(cause)}.` : undefined;
    let left: string | undefined;
    try {
      left = this.#restore(file);
    } catch (error) {
      left = this.#unrestored(error);
    }
    if (left) return new SextantError("refused", `${failure ?? messageOf(cause)}\n${left}`, { cause });
    return failure ? new SextantError("refused", `${failure} Every file is as it was.`, { cause }) : cause;
  }

  #takeBack(file: RecordFile, committedPath: string): void {
    try {
      const left = this.#restore(file);
      if (left) this.#notes.push(left);
    } catch (cause) {
      try {
        replay(file);
        renameSync(this.#history.pending, committedPath);
      } catch {
        throw new SextantError("refused", this.#unrestored(cause), { cause });
      }
      throw new SextantError("refused", `Cannot undo: ${messageOf(cause)}. The change is still in place.`, { cause });
    }
  }

  #recoverPending(): void {
    if (!existsSync(this.#history.pending)) return;
    let file: RecordFile | undefined;
    try {
      file = RecordFile.open(this.#history.pending);
      if (!file) rmSync(this.#history.pending);
      else this.#notes.push(recoveryNote(file.record, this.#restore(file)));
    } catch (cause) {
      throw new SextantError("refused", this.#unrestored(cause), { cause });
    } finally {
      file?.close();
    }
  }

  /** Rewinds the pending record and drops it. Says what had to be left, if anything. */
  #restore(file: RecordFile): string | undefined {
    const left = rewind(file);
    const texts = left.flatMap((step) =>
      "path" in step && step.after?.kind === "file"
        ? [{ name: relative(this.#root, step.path), bytes: step.after.bytes }]
        : [],
    );
    const saved = texts.length > 0 ? ` The earlier text is in ${this.#history.save(file.record.id, texts)}.` : "";
    rmSync(this.#history.pending);
    if (left.length === 0) return undefined;
    return `Changed by something else meanwhile, so not restored: ${listed(left.flatMap(pathsOf))}.${saved}`;
  }

  #unrestored(cause: unknown): string {
    return (
      `A change is half written, and restoring it failed: ${messageOf(cause)}. Fix that, and the next call ` +
      `restores it. To keep the files as they are instead, delete ${this.#history.pending}.`
    );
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

function refuseIfEdited({ id, label, outcome }: ChangeRecord): void {
  const edited = outcome
    .filter(({ path, digests }) => (digests.length === 0 ? isListed(path) : !digests.includes(digestAt(path) ?? "")))
    .map(({ path }) => path);
  if (edited.length === 0) return;
  throw new SextantError(
    "refused",
    `Cannot undo ${id} (${label}), because of later edits to ${listed(edited)}. Take those back first.`,
  );
}

function filesOf({ steps, outcome }: ChangeRecord): string[] {
  const written = outcome.filter(({ digests }) => digests.length > 0);
  const deleted = steps.flatMap((step) =>
    "path" in step && !step.after && step.before?.kind !== "folder" ? step : [],
  );
  return [...new Set([...written, ...deleted].map(({ path }) => path))];
}

function recoveryNote({ label }: ChangeRecord, left: string | undefined): string {
  return `An interrupted change (${label}) was taken back.${left ? ` ${left}` : ""}`;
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

function listed(paths: string[]): string {
  const more = paths.length - NAMED_FILES;
  return paths.slice(0, NAMED_FILES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
