import { closeSync, fchmodSync, fstatSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { stateFolder } from "./config/folders.ts";
import type { Environment } from "./config/types.ts";
import { messageOf, SextantError } from "./errors.ts";
import { stackOf } from "./stack.ts";

const OWNER_ONLY = 0o600;

/** The file that `SEXTANT_LOG` names. `1` stands for one in the user's state folder. */
function tracePath(cwd: string, env: Environment): string | undefined {
  const wanted = env.SEXTANT_LOG;
  if (!wanted || wanted === "0") return undefined;
  return wanted === "1" ? join(stateFolder(env), "trace.jsonl") : resolve(cwd, wanted);
}

/** Records what happens in a workspace, one JSON object a line, for as long as a call that asked for it is under way. */
export class Trace {
  readonly #files = new Map<string, { descriptor: number; users: number }>();

  /** Starts writing where the caller's environment asks, if it does. A file that cannot be opened fails no call. */
  open(cwd: string, env: Environment): { close(): void; problem?: string } {
    const path = tracePath(cwd, env);
    if (!path) return { close() {} };
    try {
      const file = this.#files.get(path) ?? { descriptor: openPrivately(path), users: 0 };
      this.#files.set(path, file);
      file.users++;
      const close = () => {
        if (--file.users > 0) return;
        this.#files.delete(path);
        closeSync(file.descriptor);
      };
      return { close };
    } catch (error) {
      return { close() {}, problem: `Nothing was traced: ${messageOf(error)}. Set SEXTANT_LOG to a writable file.` };
    }
  }

  /** The message for whatever a call threw. An error that Sextant did not foresee leaves its stack in the trace. */
  explain(error: unknown): string {
    if (error instanceof SextantError) return error.message;
    const isTraced = this.#files.size > 0;
    if (isTraced) this.write("error", { stack: stackOf(error) });
    if (error instanceof Error && "syscall" in error) return `The call failed: ${error.message}`;
    const next = isTraced
      ? `Its stack is in ${[...this.#files.keys()].join(" and ")}.`
      : "To report it, set SEXTANT_LOG to a file and repeat the call.";
    return `Sextant failed, through a bug of its own (${messageOf(error)}). ${next}`;
  }

  write(event: string, fields: object): void {
    if (this.#files.size === 0) return;
    try {
      const line = `${JSON.stringify({ time: new Date().toISOString(), event, ...fields })}\n`;
      for (const { descriptor } of this.#files.values()) writeSync(descriptor, line);
    } catch {
      // A full disk, or input that is no JSON, costs the trace a line. It must not fail the call that is traced.
    }
  }
}

/** A trace holds source code, so a file that was already there is made private too. */
function openPrivately(path: string): number {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const descriptor = openSync(path, "a", OWNER_ONLY);
  if (fstatSync(descriptor).isFile()) fchmodSync(descriptor, OWNER_ONLY);
  return descriptor;
}
