import { createRequire } from "node:module";
import { basename } from "node:path";
import type { Comment, EcmaScriptModule, Program, parseSync } from "oxc-parser";
import type { SyntaxFault } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { nestsTooDeeply } from "./nesting.ts";

export type Dialect = "jsx" | "ts" | "tsx" | "dts";

export interface Script {
  text: string;
  dialect: Dialect;
  isJavaScript: boolean;
  /** Whether it is a component's script, which is a module whatever it holds. */
  isEmbedded: boolean;
  isClean: boolean;
  faults: SyntaxFault[];
  comments: Comment[];
  /** The top-level imports and exports. They cost a quarter of what the tree does. */
  record: EcmaScriptModule;
  /** Built on first use. It is empty after an error that the parser cannot get past. */
  tree(): Program;
}

/** A file before an edit, and after it. */
const KEPT_SCRIPTS = 2;
/** A snippet, such as a type in a comment, must not push out the file that it is from. */
const SMALLEST_KEPT = 500;
/** A tree takes some 20 times the memory of its text. */
const LARGEST_KEPT = 500_000;

// CommonJS and Astro run a file as a function's body, where these are allowed.
const FUNCTION_BODY_ERRORS = [
  "A 'return' statement can only be used within a function body.",
  "Unexpected new.target expression",
];

/** As in TypeScript, any JavaScript file may hold JSX, and `styles.d.css.ts` is a declaration file. */
export function dialectOf(path: string): Dialect {
  if (/\.d\.([cm]ts|(.+\.)?ts)$/i.test(basename(path))) return "dts";
  if (/\.[cm]?ts$/i.test(path)) return "ts";
  return /\.tsx$/i.test(path) ? "tsx" : "jsx";
}

/** oxc is a native addon. It is loaded on first use, and from outside the bundle. */
export class ScriptParser {
  #oxc: { parseSync: typeof parseSync } | undefined;
  /** Several readers parse one text in turn. The latest comes first. */
  #kept: Script[] = [];
  static readonly #shared = new WeakMap<Grammars, ScriptParser>();

  /** The parser of the workspace that has these grammars. */
  static of(grammars: Grammars): ScriptParser {
    const parser = ScriptParser.#shared.get(grammars) ?? new ScriptParser();
    ScriptParser.#shared.set(grammars, parser);
    return parser;
  }

  parse(text: string, dialect: Dialect, isEmbedded = false): Script {
    if (text.length < SMALLEST_KEPT || text.length > LARGEST_KEPT) return this.#parse(text, dialect, isEmbedded);
    const script =
      this.#kept.find((each) => each.text === text && each.dialect === dialect && each.isEmbedded === isEmbedded) ??
      this.#parse(text, dialect, isEmbedded);
    this.#kept = [script, ...this.#kept.filter((each) => each !== script)].slice(0, KEPT_SCRIPTS);
    return script;
  }

  #parse(text: string, dialect: Dialect, isEmbedded: boolean): Script {
    this.#oxc ??= createRequire(import.meta.url)("oxc-parser") as { parseSync: typeof parseSync };
    const isParsable = !nestsTooDeeply(text);
    const result = this.#oxc.parseSync("script", isParsable ? text : "", { lang: dialect, sourceType: "unambiguous" });
    const faults = result.errors
      .filter(({ message }) => !FUNCTION_BODY_ERRORS.includes(message))
      .map(({ message, labels }) => ({ offset: labels[0]?.start ?? 0, message }));
    return {
      text,
      dialect,
      isJavaScript: dialect === "jsx",
      isEmbedded,
      isClean: isParsable && faults.length === 0,
      faults,
      comments: result.comments,
      record: result.module,
      tree: () => result.program,
    };
  }
}
