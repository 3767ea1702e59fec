import type { FoundSymbol, OutlineSymbol } from "#analysis/queries/symbols.ts";
import type { SymbolDetail } from "../result.ts";
import { kindName } from "../target/outline.ts";
import { clip, plural, type Row } from "./budget.ts";
import { pointOf, type Rendered, shown, type View } from "./view.ts";

export interface Outline {
  path: string;
  symbols: OutlineSymbol[];
}

export interface Matches {
  query: string;
  symbols: FoundSymbol[];
}

const SHOWN_SYMBOLS = 200;

export function renderOutline({ path, symbols }: Outline, view: View): Rendered {
  const detail = ({ name, kind, range, selection, children }: OutlineSymbol): SymbolDetail => ({
    ...pointOf(view, { path, range: selection }),
    name,
    kind: kindName(kind),
    endLine: range.end.line + 1,
    ...(children.length > 0 && { children: children.map(detail) }),
  });
  const rowsOf = (all: SymbolDetail[], indent: string): Row[] =>
    all.flatMap(({ name, kind, line, endLine, children = [] }) => [
      { text: `${indent}${kind} ${clip(name)} ${line}${endLine > line ? `-${endLine}` : ""}` },
      ...rowsOf(children, `${indent}  `),
    ]);
  const details = { symbols: symbols.map(detail) };
  return {
    head: `${symbols.length > 0 ? "Symbols" : "No symbols"} in ${shown(view, path)}`,
    rows: rowsOf(details.symbols, ""),
    details,
  };
}

export function renderSymbols({ query, symbols: found }: Matches, view: View): Rendered {
  const symbols = found.map((symbol): SymbolDetail => {
    const { name, kind, container, range } = symbol;
    return {
      ...pointOf(view, symbol),
      name,
      kind: kindName(kind),
      endLine: range.end.line + 1,
      ...(container && { container }),
    };
  });
  const rows = symbols.slice(0, SHOWN_SYMBOLS).map(({ file, line, kind, name, container }) => ({
    group: file,
    text: `${line}: ${kind} ${clip(name)}${container ? ` in ${clip(container)}` : ""}`,
  }));
  const head =
    found.length === 0 ? `No symbols match ${query}.` : `Found ${plural(found.length, "symbol")} matching ${query}`;
  const tail =
    found.length > SHOWN_SYMBOLS ? [`Only the best ${SHOWN_SYMBOLS} are listed. Use a longer query for the rest.`] : [];
  return { head, rows, headings: true, tail, details: { symbols } };
}
