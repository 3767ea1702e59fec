import { sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { readSource } from "./text.ts";

/** The library remembers every path that it is asked about. */
const REMEMBERED_PATHS = 2000;

/** One file of ignore patterns, chained to those that count for less. */
export class IgnoreRules {
  readonly #folder: string;
  readonly #outer: IgnoreRules | undefined;
  readonly #ignoreCase: boolean;
  readonly #text: string;
  #patterns: { forFiles?: Ignore; forFolders?: Ignore } = {};
  #asked = 0;

  /** The patterns in `file`, which are relative to `folder`. Like git, this passes over a file that it cannot read. */
  static read(file: string, folder: string, ignoreCase: boolean, outer?: IgnoreRules): IgnoreRules | undefined {
    try {
      const text = readSource(file)?.text;
      return text && /^[^#\r\n]/m.test(text) ? new IgnoreRules(text, folder, ignoreCase, outer) : outer;
    } catch {
      return outer;
    }
  }

  private constructor(text: string, folder: string, ignoreCase: boolean, outer: IgnoreRules | undefined) {
    this.#text = text;
    this.#folder = folder.endsWith(sep) ? folder : folder + sep;
    this.#ignoreCase = ignoreCase;
    this.#outer = outer;
  }

  /** Whether the patterns ignore this entry itself. The folders above it are for the caller to ask about. */
  ignores(path: string, isFolder: boolean): boolean {
    const relative = path.slice(this.#folder.length).replaceAll(sep, "/");
    const { ignored, unignored } = this.#patternsFor(isFolder).test(relative);
    return ignored || (!unignored && !!this.#outer?.ignores(path, isFolder));
  }

  /**
   * The library ignores a path if it ignores a folder above it, although another file may take that folder back. So a
   * last pattern takes back every folder, and a folder is asked about as a file, against patterns without their `/`.
   */
  #patternsFor(isFolder: boolean): Ignore {
    const options = { ignorecase: this.#ignoreCase, allowRelativePaths: true };
    const kind = isFolder ? "forFolders" : "forFiles";
    const known = this.#patterns[kind];
    if (known && ++this.#asked % REMEMBERED_PATHS !== 0) return known;
    const patterns = known ?? `${isFolder ? this.#text.replace(/\/ *$/gm, "") : this.#text}\n!*/`;
    this.#patterns[kind] = ignore(options).add(patterns);
    return this.#patterns[kind];
  }
}
