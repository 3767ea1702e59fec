import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Language, type Node, Parser, Query, type Tree } from "web-tree-sitter";
import { RecentTrees } from "./recent-trees.ts";

/** One tree-sitter grammar. It is read from the disk when it first parses. */
export class Grammar {
  readonly #wasmFile: string;
  readonly #queries = new Map<string, Query>();
  #loaded: { language: Language; trees: RecentTrees } | undefined;

  constructor(wasmFile: string) {
    this.#wasmFile = wasmFile;
  }

  /** The tree lives in the parser's own memory, and only for the length of `read`. */
  parse<T>(text: string, read: (root: Node) => T): T {
    const tree = this.open(text);
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  }

  /** For a reader that awaits something. It must `delete` the tree. */
  open(text: string): Tree {
    // The grammars let a line comment run past a lone carriage return, where Python, Java and C# end it.
    const tree = this.#load().trees.parse(text.includes("\r") ? text.replace(/\r(?!\n)/g, "\n") : text);
    if (!tree) throw new Error(`${this.#wasmFile} gave no tree.`);
    return tree;
  }

  query(source: string): Query {
    const query = this.#queries.get(source) ?? new Query(this.#load().language, source);
    this.#queries.set(source, query);
    return query;
  }

  #load(): { language: Language; trees: RecentTrees } {
    if (!this.#loaded) {
      const bytes = readFileSync(createRequire(import.meta.url).resolve(this.#wasmFile));
      const language = Language.loadSync(new WebAssembly.Module(bytes));
      this.#loaded = { language, trees: new RecentTrees(new Parser().setLanguage(language)) };
    }
    return this.#loaded;
  }
}

/** The grammars that a workspace has used. None can parse before `ready` resolves. */
export class Grammars {
  readonly #grammars = new Map<string, Grammar>();
  /** web-tree-sitter has one WASM instance a process, and a second `init` during the first replaces it. */
  static #ready: Promise<void> | undefined;

  ready(): Promise<void> {
    Grammars.#ready ??= Parser.init();
    return Grammars.#ready;
  }

  /** `name` is as in `tree-sitter-NAME.wasm`. */
  get(name: string): Grammar {
    return this.fromFile(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`);
  }

  /** `file` is a package's file, or what an import of a `.wasm` file gives. */
  fromFile(file: string): Grammar {
    const grammar = this.#grammars.get(file) ?? new Grammar(file);
    this.#grammars.set(file, grammar);
    return grammar;
  }
}
