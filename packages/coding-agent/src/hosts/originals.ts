import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { diffChars } from "diff";
import { folderKey, stateFolder } from "#lsp-client/config/folders.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { ancestors, canonical } from "#lsp-client/files/paths.ts";

interface Original {
  /** The hash of the file's text once Sextant is taken out of it. */
  stripped?: string;
  /** The original text, as ranges of the stripped text and the characters between them. */
  pieces?: (string | [start: number, end: number])[];
  /** Set in the record of a folder that setup made. The files of several hosts can come to share it. */
  isMade?: boolean;
}

/**
 * What a settings file cannot tell once Sextant is in it: whether it had an empty `"hooks": {}`, how that was spaced,
 * or whether it was there at all. Only the difference is kept, since such files hold secrets.
 */
export class Originals {
  readonly #folder: string;

  constructor(env: Environment) {
    this.#folder = join(stateFolder(env), "setup");
  }

  /** Call before any file is written. `stripped` is what taking Sextant out again would leave. */
  keep(path: string, text: string | undefined, stripped: string): void {
    for (const folder of ancestors(dirname(path))) if (!existsSync(folder)) this.#write(folder, { isMade: true });
    rmSync(this.#recordOf(path), { force: true });
    if (text !== undefined && (text !== stripped || text === ""))
      this.#write(path, { stripped: folderKey(stripped), pieces: piecesOf(text, stripped) });
  }

  /** The file's text before setup, unless something else in it has changed since. */
  textOf(path: string, stripped: string): string | undefined {
    const { stripped: hash, pieces } = this.#read(path);
    if (hash !== folderKey(stripped)) return undefined;
    return pieces?.map((piece) => (typeof piece === "string" ? piece : stripped.slice(...piece))).join("");
  }

  /** Call once Sextant is out of the file. Removes the folders that setup made above it, if they are empty. */
  release(path: string): void {
    for (const folder of ancestors(dirname(path))) {
      if (!this.#read(folder).isMade || !existsSync(folder) || readdirSync(folder).length > 0) break;
      rmdirSync(folder);
      rmSync(this.#recordOf(folder));
    }
    rmSync(this.#recordOf(path), { force: true });
  }

  #write(path: string, original: Original): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(this.#recordOf(path), JSON.stringify(original));
  }

  #read(path: string): Original {
    const record = this.#recordOf(path);
    return existsSync(record) ? JSON.parse(readFileSync(record, "utf8")) : {};
  }

  #recordOf(path: string): string {
    return join(this.#folder, `${folderKey(canonical(path))}.json`);
  }
}

function piecesOf(text: string, stripped: string): Original["pieces"] {
  let offset = 0;
  return diffChars(stripped, text).flatMap<string | [number, number]>(({ value, added, removed }) => {
    if (added) return [value];
    offset += value.length;
    return removed ? [] : [[offset - value.length, offset]];
  });
}
