import { SymbolKind } from "vscode-languageserver-protocol";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import type { Declaration } from "../syntax/facts.ts";
import type { OutlineSymbol } from "./symbols.ts";

const NAME_SEARCH_CHARS = 2000;

/** The protocol's kinds, in the order of their numbers. */
const KINDS =
  "file module namespace package class method property field constructor enum interface function variable constant string number boolean array object key null member struct event operator parameter".split(
    " ",
  );

const ROLES: Record<string, Declaration["role"]> = {
  method: "callable",
  constructor: "callable" as const,
  function: "callable",
  operator: "callable",
  class: "type",
  enum: "type",
  interface: "type",
  struct: "type",
  file: "namespace",
  module: "namespace",
  namespace: "namespace",
  package: "namespace",
};

const WORD = String.raw`[\p{ID_Continue}$]+`;
const GENERICS = String.raw`(?:<.*>|\[.*\])`;
/** Servers name symbols as `(*Set).Add`, `Shape::area`, `M:run`, `Box<T>`, `add(int)` or `(get) size`. */
const DECORATED_NAME = new RegExp(
  String.raw`^(?:\(\w+\) )?(?<owner>(?:\(?\*?${WORD}${GENERICS}?\)?(?:\.|::?))*)(?<name>[#~]?${WORD}[?!']?)${GENERICS}?(?:\(.*\))?$`,
  "u",
);

export function kindName(kind: number): string {
  return KINDS[kind - 1] ?? "symbol";
}

/** A name as a server reports it, without its parameters and with its owner apart. */
export function plainName(reported: string): { name: string; owner: string[] } {
  const { name = reported, owner = "" } = (reported.length < 500 && DECORATED_NAME.exec(reported)?.groups) || {};
  return { name, owner: owner.replace(new RegExp(GENERICS, "g"), "").match(new RegExp(WORD, "gu")) ?? [] };
}

/** A server's outline in the shape that a parser gives. It has no comments, bodies or bases. */
export function toDeclarations(symbols: OutlineSymbol[], source: SourceText): Declaration[] {
  const { document, text } = source;
  return symbols.map(({ name: reported, kind: number, range, selection, children }) => {
    const from = document.offsetAt(selection.start);
    const selected = text.slice(from, document.offsetAt(selection.end));
    const whole = { start: document.offsetAt(range.start), end: document.offsetAt(range.end) };
    whole.end = whole.start + text.slice(whole.start, whole.end).trimEnd().length;
    // A heading such as `impl Show for Box` selects the type that it adds to.
    const isBlock = number === SymbolKind.Object && selected !== "" && reported.includes(` ${selected}`);
    const { name, owner } = plainName(isBlock ? selected : reported);
    const [offset] = offsetsOfWord(text.slice(from, Math.min(whole.end, from + NAME_SEARCH_CHARS)), name);
    const start = from + (offset ?? 0);
    const at = { start, end: start + (offset === undefined ? Math.min(selected.length, name.length) : name.length) };
    const kind = kindName(number);
    const lineEnd = at.end + text.slice(at.end, at.end + NAME_SEARCH_CHARS).search(/\s*(\{|$)/m);
    return {
      name,
      at,
      kind,
      role: isBlock ? "block" : (ROLES[kind] ?? "value"),
      whole,
      signature: { start: whole.start, end: lineEnd },
      members: toDeclarations(children, source),
      ...(owner.length > 0 && { owner }),
      isExported: false,
    };
  });
}
