import { existsSync } from "node:fs";
import { join, parse } from "node:path";
import { PARSED_BYTES } from "#analysis/index/link-table.ts";
import { holderOf, type WordFilter } from "#analysis/index/word-filter.ts";
import type { Grammar } from "#analysis/syntax/grammars.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { canonical, entriesOf, isPackageFolder } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { IdleQueue } from "#lsp-client/idle-queue.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { searchPathOf } from "../environment/search-path.ts";
import { possibleImportsOf } from "../modules.ts";
import { candidatesIn, mayDisguise, membersUsedThrough } from "./unnamed.ts";

/** Past this many files that wait to be read, a question is not worth the wait. */
const MOST_READ_AT_ONCE = 200;
/** How much text one edit may have parsed: for each file whose check that may spare, and in all. */
const PARSED_BYTES_A_FILE = 20_000;
const MOST_PARSED_BYTES = 600_000;

const isPython = (path: string) => path.endsWith(".py") || path.endsWith(".pyi");

/** The files and folders in a folder that can be imported. */
function modulesIn(folder: string): string[] {
  const isPackage = (name: string) => name !== "__pycache__" && !isPackageFolder(name);
  return entriesOf(folder)
    .filter((entry) => (entry.name.includes(".") ? isPython(entry.name) : !entry.isFile() && isPackage(entry.name)))
    .map(({ name }) => join(folder, name));
}

/**
 * The names of the members that code may use without spelling them, from the project and from the libraries that its
 * imports lead to. The first question starts the search, and until that ends, any member may be one. No name is ever
 * dropped, which errs towards checking more.
 */
export class UnnamedMembers {
  readonly #service: Service;
  readonly #grammar: Grammar;
  readonly #otherFolders: () => string[];
  readonly #names = new Set<string>();
  #hasAllNames = false;
  /** The files and folders that are yet to be read. */
  readonly #unread = new Set<string>();
  readonly #queue = new IdleQueue<string>((path) => this.#read(path));
  /** The top-level modules and packages that no file read so far imports, by name. */
  #unimported = new Map<string, string[]>();
  readonly #entered = new Set<string>();
  /** The words of each file that is not parsed yet. */
  readonly #unparsed = new Map<string, WordFilter>();
  #state: "idle" | "asking" | "listed" = "idle";

  /** `otherFolders` are those that the checker reads beside the interpreter's path. */
  constructor(service: Service, grammar: Grammar, otherFolders: () => string[]) {
    this.#service = service;
    this.#grammar = grammar;
    this.#otherFolders = otherFolders;
  }

  /** A test for the members that one edit alters. Once it has had its share of parsing, an open question gets a yes. */
  test(fileCount: number): (member: string) => boolean {
    const budget = { bytes: Math.min(fileCount * PARSED_BYTES_A_FILE, MOST_PARSED_BYTES) };
    return (member) => this.#mayHold(member, budget);
  }

  #mayHold(member: string, budget: { bytes: number }): boolean {
    // If the search cannot start, any member stays one.
    if (this.#state === "idle") void Promise.allSettled([this.#start()]);
    if (this.#state !== "listed") return true;
    let reads = 0;
    for (const path of this.#unread) {
      if (this.#unread.size + reads++ > MOST_READ_AT_ONCE) return true;
      this.#read(path);
    }
    const isKnown = () => this.#hasAllNames || this.#names.has(member);
    const maySpell = holderOf(member);
    for (const [path, words] of this.#unparsed) {
      if (isKnown()) return true;
      const text = maySpell(words) ? readForSearch(path)?.toString() : undefined;
      // The filter claims some words that are not there.
      if (!text?.includes(member)) continue;
      if (budget.bytes <= 0 || text.length > PARSED_BYTES) return true;
      budget.bytes -= text.length;
      this.#parse(path, text);
    }
    return isKnown();
  }

  async #start(): Promise<void> {
    this.#state = "asking";
    const service = this.#service;
    const searchPath = await searchPathOf(service);
    if (searchPath.length === 0 && service.launch.toolchain?.python) return;
    // The checker reads the standard library's stubs in place of its source.
    const libraries = searchPath.filter((folder) => !existsSync(join(folder, "os.py")));
    const modules = [...libraries, ...this.#otherFolders()].flatMap(modulesIn);
    this.#unimported = groupBy(modules, (path) => parse(path).name.replace(/-stubs$/, ""));
    this.#import(["builtins"]);
    this.#add(service.disk.files({ key: "python modules", accepts: isPython, ignored: true }));
    service.onChanges((changes) => this.#add(changes.map(({ path }) => path).filter(isPython)));
    this.#state = "listed";
  }

  #import(names: string[]): void {
    for (const name of names) {
      const paths = this.#unimported.get(name);
      if (paths) this.#add(paths);
      this.#unimported.delete(name);
    }
  }

  #add(paths: string[]): void {
    for (const path of paths) this.#unread.add(path);
    this.#queue.add(paths);
  }

  #read(path: string): void {
    if (!this.#unread.has(path)) return;
    if (isPython(path)) this.#note(path);
    else this.#enter(path);
    this.#unread.delete(path);
  }

  #enter(folder: string): void {
    const real = canonical(folder);
    if (this.#entered.has(real)) return;
    this.#entered.add(real);
    this.#add(modulesIn(real));
  }

  #note(path: string): void {
    const bytes = statIfExists(path)?.isFile() ? readForSearch(path) : undefined;
    const text = bytes?.toString() ?? "";
    this.#import(possibleImportsOf(text));
    const words = bytes && candidatesIn(bytes, path.endsWith(".pyi"));
    if (words) this.#unparsed.set(path, words);
    else this.#unparsed.delete(path);
    // Its effect is on the members of other files, so no question would lead to it.
    if (mayDisguise(text)) this.#parse(path, text);
  }

  #parse(path: string, text: string): void {
    const names = this.#grammar.parse(text, (root) => membersUsedThrough(root, text));
    if (names === "all") this.#hasAllNames = true;
    else for (const name of names) this.#names.add(name);
    this.#unparsed.delete(path);
  }
}
