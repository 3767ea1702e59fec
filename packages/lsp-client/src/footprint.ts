import { isMap } from "./collections.ts";
import { fromUri } from "./protocol/uri.ts";

/** The files whose part of an answer went out of date while it was being found. */
export type Outdated = ReadonlySet<string> | "all";

/** What one attempt at an answer rests on. A change on disk that touches none of it cannot make that answer wrong. */
export class Footprint {
  /** Names that were searched for. Any file that holds one counts as one of the `files`. */
  readonly words = new Set<string>();
  /** Files that were checked in passing and found clean. Only a change to what they import matters. */
  readonly bystanders = new Set<string>();
  /** Files that are to be moved or deleted, so that a change to one of their importers matters too. */
  readonly leaving = new Set<string>();
  readonly #outdatedByAttempt: Outdated[] = [];
  readonly #files = new Set<string>();
  readonly #messages: unknown[] = [];

  addFiles(paths: Iterable<string>): void {
    for (const path of paths) this.#files.add(path);
  }

  /** Takes in the files that a request or a reply names. They are picked out only if something changes. */
  addMessage(message: unknown): void {
    this.#messages.push(message);
  }

  /** The files that the answer is about. A change to one of them, or to what it imports, matters. */
  get files(): ReadonlySet<string> {
    this.addFiles(Array.from(urisIn(this.#messages.splice(0)), (uri) => fromUri(uri) ?? uri));
    return this.#files;
  }

  get attempt(): number {
    return this.#outdatedByAttempt.length;
  }

  /** Whether what an earlier attempt found about one of its `files` was undisturbed when that attempt ended. */
  held(attempt: number, path: string): boolean {
    const outdated = this.#outdatedByAttempt[attempt] ?? "all";
    return outdated !== "all" && !outdated.has(path);
  }

  /** Ends an attempt and starts the next. After `all`, nothing that was found so far holds. */
  renew(outdated: Outdated): void {
    if (outdated === "all") this.#outdatedByAttempt.fill("all");
    this.#outdatedByAttempt.push(outdated);
    for (const set of [this.words, this.bystanders, this.leaving, this.#files]) set.clear();
    this.#messages.length = 0;
  }
}

const isEmptyList = (value: unknown) => Array.isArray(value) && value.length === 0;

/** A workspace edit has them as keys, and every other message as values. Files with no edits are left out. */
function urisIn(messages: unknown[]): Set<string> {
  const uris = new Set<string>();
  for (const value of messages) {
    if (typeof value === "string" && value.startsWith("file:/")) uris.add(value);
    else if (Array.isArray(value)) for (const item of value) messages.push(item);
    else if (isMap(value) && !isEmptyList(value.edits)) {
      for (const [key, member] of Object.entries(value)) if (!isEmptyList(member)) messages.push(key, member);
    }
  }
  return uris;
}
