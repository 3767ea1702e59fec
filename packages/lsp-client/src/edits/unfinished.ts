import { rmSync } from "node:fs";
import { relative } from "node:path";
import { listSome } from "../collections.ts";
import { codeOf, messageOf, SextantError } from "../errors.ts";
import type { History } from "./history.ts";
import { RecordFile } from "./record.ts";
import { pathsOf } from "./steps.ts";
import { blockedPaths, complete, isWhole, rehearseRewind, rewind } from "./transaction.ts";

export const NAMED_FILES = 10;

/** What became of a change that was to be taken back. */
export type Ending =
  /** `left` names the files that could be neither restored nor completed, and where their earlier texts are. */
  | { isKept: false; left: string | undefined }
  /** Other writers' edits to `blocked` rule out taking all of it back, so all of it stays. */
  | { isKept: true; blocked: string[] };

/** Brings a change that failed, was refused or lost its writer to an end: wholly made or wholly taken back. */
export class Unfinished {
  readonly #root: string;
  readonly #history: History;

  constructor(workspaceRoot: string, history: History) {
    this.#root = workspaceRoot;
    this.#history = history;
  }

  /** For records whose writer died; the caller holds the lock. Returns a note on each. */
  recover(): string[] {
    return this.#history.unfinished.flatMap((path) => {
      let file: RecordFile | undefined;
      try {
        file = RecordFile.open(path);
        if (file) return [this.#recoverOne(file)];
        rmSync(path);
        return [];
      } catch (cause) {
        throw this.unrestored(file?.path ?? path, cause);
      } finally {
        file?.close();
      }
    });
  }

  /** Takes a change back, unless only a part of it could be. */
  takeBack(file: RecordFile): Ending {
    const rehearsed = rehearseRewind(file);
    const blocked = blockedPaths(rehearsed);
    if (blocked.length > 0 && (file.path === this.#history.written || complete(file))) {
      this.#history.keep(file);
      return { isKept: true, blocked };
    }
    file.moveTo(this.#history.undoing);
    const left = rewind(file, rehearsed);
    const texts = left.flatMap((step) =>
      "path" in step && step.after?.kind === "file"
        ? [{ name: relative(this.#root, step.path), bytes: step.after.bytes }]
        : [],
    );
    const saved = texts.length > 0 ? ` The earlier text is in ${this.#history.save(file.record.id, texts)}.` : "";
    rmSync(file.path);
    const paths = listSome(left.flatMap(pathsOf), NAMED_FILES);
    const note = `Changed by something else meanwhile, so not restored: ${paths}.${saved}`;
    return { isKept: false, left: left.length > 0 ? note : undefined };
  }

  /** Takes back a change that stopped with `cause` and throws that. Returns only if the change has to stay. */
  abandon(file: RecordFile, cause: unknown): string[] {
    const step = file.record.steps[file.cursor - 1];
    const failure = codeOf(cause) && step ? `Cannot write ${pathsOf(step)[0]}: ${messageOf(cause)}.` : undefined;
    let left: string | undefined;
    try {
      const ending = this.takeBack(file);
      if (ending.isKept) return ending.blocked;
      left = ending.left;
    } catch (error) {
      left = this.unrestored(file.path, error).message;
    }
    if (left) throw new SextantError("refused", `${failure ?? messageOf(cause)}\n${left}`, { cause });
    throw failure ? new SextantError("refused", `${failure} Every file is as it was.`, { cause }) : cause;
  }

  unrestored(record: string, cause: unknown): SextantError {
    return new SextantError(
      "refused",
      `A change is half written, and restoring it failed: ${messageOf(cause)}. Fix that, and the next call ` +
        `restores it. To keep the files as they are instead, delete ${record}.`,
      { cause },
    );
  }

  #recoverOne(file: RecordFile): string {
    const { id, label } = file.record;
    const subject = `An interrupted change (${label})`;
    if (file.path === this.#history.written || (file.path === this.#history.pending && isWhole(file))) {
      this.#history.keep(file);
      return `${subject} was written in full and stays, but may not have been checked. Undo id: ${id}`;
    }
    const ending = this.takeBack(file);
    if (!ending.isKept) return `${subject} was taken back.${ending.left ? ` ${ending.left}` : ""}`;
    const blocked = listSome(ending.blocked, NAMED_FILES);
    return `${subject} was completed, because later edits to ${blocked} rule out taking it back. Undo id: ${id}`;
  }
}
