import type { OutlineSymbol } from "#analysis/queries/symbols.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import { contains } from "#lsp-client/protocol/places.ts";

const KINDS =
  "file module namespace package class method property field constructor enum interface function variable constant string number boolean array object key null member struct event operator parameter".split(
    " ",
  );

export function kindName(kind: number): string {
  return KINDS[kind - 1] ?? "symbol";
}

export function isCallable({ kind }: OutlineSymbol): boolean {
  return ["method", "constructor", "function", "operator"].includes(kindName(kind));
}

/** Whether what it holds is local to it. */
export function hasBody(symbol: OutlineSymbol): boolean {
  return isCallable(symbol) || ["variable", "constant", "property"].includes(kindName(symbol.kind));
}

export function isImplementationBlock({ name }: OutlineSymbol): boolean {
  return /^impl[\s<]/.test(name);
}

/** Servers name symbols as `(*Set).Add`, `impl<T> Show for Box<T>`, `add(int)` or `Shape::area`. */
export function segmentsOf(name: string): string[] {
  let bare = name;
  while (/<[^<>]*>/.test(bare)) bare = bare.replace(/<[^<>]*>/g, "");
  const typeOnly = bare
    .replace(/^impl\b(.*\bfor\b)?\s*(&('\w+)?\s*(mut )?)?|^\((get|set)\) |\[[^\]]*\]/g, "")
    .replace(/(?<=[^.(])\(.*$/, "");
  return typeOnly.match(/#?[\p{ID_Continue}$]+/gu) ?? [];
}

/** The symbols around a position, outermost first. */
export function enclosing(symbols: OutlineSymbol[], position: Place["position"]): OutlineSymbol[] {
  const outer = symbols.findLast((symbol) => contains(symbol.range, position) || contains(symbol.selection, position));
  return outer ? [outer, ...enclosing(outer.children, position)] : [];
}

/** Declarations without the locals, parameters and callbacks inside them. */
export function declarationsIn(symbols: OutlineSymbol[], isInBody = false): OutlineSymbol[] {
  const isNamed = ({ name }: OutlineSymbol) => !/^<.*>$|callback$/.test(name);
  const isWorthShowing = (symbol: OutlineSymbol) =>
    isNamed(symbol) && (isCallable(symbol) || kindName(symbol.kind) === "class");
  return symbols
    .filter((symbol) => !isInBody || isWorthShowing(symbol))
    .map((symbol) => ({ ...symbol, children: declarationsIn(symbol.children, hasBody(symbol)) }));
}
