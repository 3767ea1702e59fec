import { rmSync } from "node:fs";
import { relative } from "node:path";
import { listSome } from "../collections.ts";
import { codeOf, messageOf, SextantError } from "../errors.ts";
import type { History } from "./history.ts";
import { RecordFile } from "./record.ts";
import { pathsOf, type Step } from "./steps.ts";
import { blockedPaths, complete, isWhole, rehearseRewind, rewind } from "./transaction.ts";

export const NAMED_FILES = 10;

/** What became of a change that was to be taken back. */
export interface Ending {
  /** Other writers' edits to these files rule out taking all of it back. If there are any, none of it was. */
  blocked: string[];
  /** Names the files in which another writer's edit stood in the way, and where the texts meant for them are. */
  left?: string | undefined;
}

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

  /** Takes a change back, unless only a part of it could be. Then it stays, and what it lacks is written. */
  takeBack(file: RecordFile): Ending {
    const rehearsed = rehearseRewind(file);
    const blocked = blockedPaths(rehearsed);
    if (blocked.length > 0) {
      const unmade = file.path === this.#history.written ? [] : complete(file);
      const left = this.#setAside(file, unmade, "written", "The text that it would have written");
      this.#history.keep(file);
      return { blocked, left };
    }
    file.moveTo(this.#history.undoing);
    const left = this.#setAside(file, rewind(file, rehearsed), "restored", "The earlier text");
    rmSync(file.path);
    return { blocked, left };
  }

  /** Takes back a change that stopped with `cause` and throws that. Returns only if the change has to stay. */
  abandon(file: RecordFile, cause: unknown): Ending {
    const step = file.record.steps[file.cursor - 1];
    const failure = codeOf(cause) && step ? `Cannot write ${pathsOf(step)[0]}: ${messageOf(cause)}.` : undefined;
    let left: string | undefined;
    try {
      const ending = this.takeBack(file);
      if (ending.blocked.length > 0) return ending;
      left = ending.left;
    } catch (error) {
      left = this.unrestored(file.path, error).message;
    }
    if (left) throw new SextantError("refused", `${failure ?? messageOf(cause)}\n${left}`, { cause });
    throw failure ? new SextantError("refused", `${failure} Every file is as it was.`, { cause }) : cause;
  }

  /** Saves the texts of steps that could not be made, and says so. */
  #setAside(file: RecordFile, steps: Step[], verb: string, text: string): string | undefined {
    if (steps.length === 0) return undefined;
    const texts = steps.flatMap((step) =>
      "path" in step && step.after?.kind === "file"
        ? [{ name: relative(this.#root, step.path), bytes: step.after.bytes }]
        : [],
    );
    const saved = texts.length > 0 ? ` ${text} is in ${this.#history.save(file.record.id, texts)}.` : "";
    return `Changed by something else meanwhile, so not ${verb}: ${listSome(steps.flatMap(pathsOf), NAMED_FILES)}.${saved}`;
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
    const { blocked, left } = this.takeBack(file);
    const rest = left ? ` ${left}` : "";
    if (blocked.length === 0) return `${subject} was taken back.${rest}`;
    const reason = `later edits to ${listSome(blocked, NAMED_FILES)} rule out taking it back`;
    return `${subject} ${left ? "stays" : "was completed"}, because ${reason}.${rest} Undo id: ${id}`;
  }
}
