import { closeSync, constants, openSync, readSync } from "node:fs";
import { codeOf } from "#lsp-client/errors.ts";
import type { Unchecked } from "#lsp-client/protocol/problem.ts";
import type { Service } from "#lsp-client/servers/service.ts";

export const UNREADABLE = "Permission to read it is denied. Make it readable for this user.";
const NOT_UTF8 = "It is not UTF-8 text (UTF-16 or binary). Save it as UTF-8.";

/** Finds the files that a checker would pass over in silence, or read as something else. */
export class Legibility {
  readonly #service: Service;
  readonly #legible = new Set<string>();

  constructor(service: Service) {
    this.#service = service;
    service.watch((changes) => {
      for (const { path } of changes) this.#legible.delete(path);
    });
  }

  illegible(paths: string[]): Unchecked[] {
    const found: Unchecked[] = [];
    for (const path of paths) {
      if (this.#legible.has(path)) continue;
      const reason = obstacleIn(path);
      if (reason) found.push({ path, why: "failed", reason });
      else if (this.#service.disk.isIndexed(path)) this.#legible.add(path);
    }
    return found;
  }
}

function obstacleIn(path: string): string | undefined {
  const start = Buffer.alloc(4, " ");
  let file: number | undefined;
  try {
    // Opening a named pipe would otherwise wait for a writer.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    readSync(file, start, 0, start.length, 0);
  } catch (error) {
    return ["EACCES", "EPERM"].includes(codeOf(error) ?? "") ? UNREADABLE : undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
  const hasWideBom = [0xfffe, 0xfeff].includes(start.readUInt16BE());
  const hasWideCharacters = (start[0] === 0 && start[2] === 0) || (start[1] === 0 && start[3] === 0);
  return hasWideBom || hasWideCharacters ? NOT_UTF8 : undefined;
}
