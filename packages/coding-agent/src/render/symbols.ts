import type { OutlinedFile } from "#analysis/queries/declared.ts";
import type { FoundSymbol } from "#analysis/queries/search-symbols.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import type { SymbolDetail } from "../result.ts";
import { clip, plural, type Row } from "./budget.ts";
import { pointOf, type Rendered, shown, type View } from "./view.ts";

export interface Matches {
  query: string;
  symbols: FoundSymbol[];
}

const SHOWN_SYMBOLS = 200;

export function renderOutline(file: OutlinedFile, view: View): Rendered {
  const { path, source, declarations } = file;
  const detail = (declaration: Declaration): SymbolDetail => {
    const { name, kind, role, at, whole, owner, bases, members } = declaration;
    const start = source.document.positionAt(at.start);
    // Two blocks of one type differ in what they implement.
    const implemented = role === "block" && bases?.[0] ? `${bases[0].name} for ` : "";
    return {
      ...pointOf(view, { path, range: { start, end: start } }),
      name: implemented + name,
      kind,
      endLine: source.document.positionAt(Math.max(at.start, whole.end - 1)).line + 1,
      ...(owner?.length && { container: owner.join(".") }),
      ...(members.length > 0 && { children: members.map(detail) }),
    };
  };
  const rowsOf = (all: SymbolDetail[], indent: string): Row[] =>
    all.flatMap(({ name, kind, line, endLine, container, children = [] }) => [
      {
        text: `${indent}${kind} ${container ? `${container}.` : ""}${clip(name)} ${line}${endLine > line ? `-${endLine}` : ""}`,
      },
      ...rowsOf(children, `${indent}  `),
    ]);
  const details = { symbols: declarations.map(detail) };
  return {
    head: `${declarations.length > 0 ? "Symbols" : "No symbols"} in ${shown(view, path)}`,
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
      kind,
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
