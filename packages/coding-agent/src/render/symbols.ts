import type { OutlineSymbol } from "#analysis/queries/symbols.ts";
import type { Answer } from "../answer.ts";
import type { SymbolDetail } from "../result.ts";
import { kindName } from "../target/outline.ts";
import { clip, plural, type Row, toRows } from "./budget.ts";
import { pointOf, type Rendered, shown, type View } from "./view.ts";

const SHOWN_SYMBOLS = 200;

export function renderOutline({ path, symbols }: Extract<Answer, { kind: "outline" }>, view: View): Rendered {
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

export function renderSymbols({ query, symbols: found }: Extract<Answer, { kind: "symbols" }>, view: View): Rendered {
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

export function renderSource({ excerpts }: Extract<Answer, { kind: "source" }>, view: View): Rendered {
  const source = excerpts.map(({ path, firstLine, lines }) => ({
    file: shown(view, path),
    line: firstLine + 1,
    endLine: firstLine + lines.length,
    text: lines.join("\n"),
  }));
  const rows = source.flatMap(({ file, line, endLine, text }) => [
    { text: `${file}:${line}-${endLine}` },
    ...toRows(text).map((row, index) => ({ text: `${line + index}: ${row.text}`.trimEnd() })),
  ]);
  return { head: "", rows, details: { source } };
}

const ENTITIES: Record<string, string> = { nbsp: " ", lt: "<", gt: ">", amp: "&", quot: '"' };

/** Keeps code as it is, and takes the markup out of the prose. */
export function renderHover({ subject, text }: Extract<Answer, { kind: "hover" }>): Rendered {
  const plain = (prose: string) =>
    prose
      .replace(/^\s*(-{3,}|_{3,})\s*$|^\[[^\]]* on pkg\.go\.dev\]\(.*\)$|^#{1,6} /gm, "")
      .replace(/!?\[([^\]]*)\]\((?:[^()\s]|\([^()]*\))*\)/g, "$1")
      .replace(/\*\*([^*\n]+)\*\*|\*(@\w+)\*/g, "$1$2")
      .replace(/\\([\\`*_{}[\]()#+\-.!<>|~])/g, "$1")
      .replace(/&(nbsp|lt|gt|amp|quot);/g, (_, name: string) => ENTITIES[name] ?? "");
  const parts = text.split(/^ {0,3}```.*$/m).map((part, index) => (index % 2 === 1 ? part : plain(part)));
  const hover = parts
    .join("")
    .replace(/[ \t]+$/gm, "")
    .replace(/\n{2,}/g, "\n")
    .trim();
  return {
    head: hover ? "" : `No hover information for ${subject}.`,
    rows: hover ? toRows(hover) : [],
    details: { hover },
  };
}
