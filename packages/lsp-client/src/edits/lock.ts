import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { utimes } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { folderKey } from "../config/folders.ts";
import { codeOf, SextantError } from "../errors.ts";

const HEARTBEAT_MS = 5000;
const ABANDONED_MS = 60_000;
const RETRY_MS = 20;

export type Release = () => void;

/**
 * Excludes other writers, in this process and in others. A contender leaves a ticket and then looks for rivals, so of
 * two at least one sees the other. No ticket's name is used twice, so a dead process's can be removed without a race.
 */
export class Lock {
  readonly #folder: string;
  readonly #key: string;
  #self: { space: string; start: string | undefined } | undefined;

  constructor(folder: string, key: string) {
    this.#folder = folder;
    this.#key = key;
  }

  tryAcquire(): Release | undefined {
    this.#self ??= { space: processSpace(), start: startOf(process.pid) };
    const self = this.#self;
    const name = [this.#key, self.space, process.pid, self.start ?? "", randomUUID()].join(".");
    const ticket = join(this.#folder, name);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(ticket, "", { mode: 0o600 });
    const heartbeat = setInterval(() => utimes(ticket, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
    const release = () => {
      clearInterval(heartbeat);
      rmSync(ticket, { force: true });
    };
    let isAlone = false;
    try {
      const rivals = readdirSync(this.#folder).filter((other) => other !== name && other.startsWith(`${this.#key}.`));
      const dead = rivals.filter((rival) => !this.#isHeld(rival, self.space));
      for (const rival of dead) rmSync(join(this.#folder, rival), { force: true });
      isAlone = dead.length === rivals.length;
      return isAlone ? release : undefined;
    } finally {
      if (!isAlone) release();
    }
  }

  async acquire(signal: AbortSignal | undefined): Promise<Release> {
    while (!signal?.aborted) {
      const release = this.tryAcquire();
      if (release) return release;
      // A holder's death sends no signal, so this looks again; at random, or two that met would meet again.
      await delay(Math.random() * RETRY_MS);
    }
    if (signal.reason instanceof SextantError) throw signal.reason;
    throw new SextantError("cancelled", "The call ended before its turn to write. Nothing was changed.");
  }

  #isHeld(ticket: string, ownSpace: string): boolean {
    const [, space, pid, start] = ticket.split(".");
    if (space === ownSpace) {
      if (start) return startOf(Number(pid)) === start;
      if (!isRunning(Number(pid))) return false;
    }
    // Its process is in another container, or its id may have been used again: only the heartbeat tells.
    const stats = statSync(join(this.#folder, ticket), { throwIfNoEntry: false });
    return stats !== undefined && Date.now() - stats.mtimeMs < ABANDONED_MS;
  }
}

/** Names the set of processes whose ids this one can look up. */
function processSpace(): string {
  return folderKey(hostname() + (fromProc(() => readlinkSync("/proc/self/ns/pid")) ?? ""));
}

/** When a live process started, where /proc tells. A zombie is dead, though it still takes signals. */
function startOf(pid: number): string | undefined {
  const stat = fromProc(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields?.[0] === "Z" ? undefined : fields?.[19];
}

function fromProc(read: () => string): string | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
