import { isAbsolute } from "node:path";
import { definitionsAt } from "#analysis/queries/ask.ts";
import { clientFor } from "#analysis/queries/navigator.ts";
import type { OutlineSymbol } from "#analysis/queries/symbols.ts";
import { outlineOf } from "#analysis/queries/symbols.ts";
import { groupBy } from "#lsp-client/collections.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Action, Context } from "../action.ts";
import { invalid } from "../params.ts";
import { toRows } from "../render/budget.ts";
import type { Rendered, View } from "../render/view.ts";
import { shown } from "../render/view.ts";
import { enclosing } from "../target/outline.ts";
import { resolveTarget } from "../target/target.ts";
import { lineOfClosing } from "./located.ts";
import { withOwnDeclaration } from "./navigation.ts";

const STATEMENT_LINES = 2000;
const DEFINES_BLOCK = /^\s*(async )?def /;
const LEADING = /^\s*(\/\/|\/\*|#(?!include|define|if|else|endif|pragma)|--|@|\[\[|template\b)/;

interface Excerpt {
  path: string;
  firstLine: number;
  lines: string[];
}

export const source: Action<Excerpt[]> = {
  name: "source",
  summary: "A symbol's whole definition",
  examples: ["--symbol Cart.total"],
  takes: ["file", "line", "symbol"],
  run,
  render,
};

async function run(context: Context): Promise<Excerpt[]> {
  const { call, params, workspace } = context;
  const target = await resolveTarget(context);
  const here: Span = { path: target.path, range: { start: target.position, end: target.position } };
  const found = await definitionsAt(await clientFor(context, target.path, "textDocument/definition"), call, target);
  const spans = found.length === 0 && params.line === undefined ? [here] : withOwnDeclaration(target, found);
  const excerpts = [];
  for (const [path, inFile] of groupBy(spans, (span) => span.path)) {
    const text = isAbsolute(path) ? workspace.sources.read(path) : undefined;
    if (!text) continue;
    const outline = await outlineOf(context, path);
    // To some servers each assignment to a property defines it, beside its getter and setter.
    const functions = inFile.filter(({ range }) => DEFINES_BLOCK.test(text.line(range.start.line)));
    const ranges = (functions.length > 0 ? functions : inFile)
      .flatMap((span) => linesOf(text, outline, span))
      .sort((a, b) => a[0] - b[0]);
    let last: Excerpt | undefined;
    for (const [from, to] of ranges) {
      if (!last || from > last.firstLine + last.lines.length + 1) {
        last = { path, firstLine: from, lines: [] };
        excerpts.push(last);
      }
      while (last.firstLine + last.lines.length <= to) last.lines.push(text.line(last.firstLine + last.lines.length));
    }
  }
  if (excerpts.length === 0) throw invalid(`No source was found for ${target.name}. Try hover for its type.`);
  return excerpts;
}

/** The first and last line of a declaration and of each of its overloads. */
function linesOf(text: SourceText, outline: OutlineSymbol[], { range }: Span): [number, number][] {
  const around = enclosing(outline, range.start);
  const index = around.findLastIndex(({ selection, range: whole }) =>
    [selection, whole].some(({ start }) => start.line === range.start.line),
  );
  const siblings = around[index - 1]?.children ?? outline;
  const ranges =
    index < 0 ? [range] : siblings.filter(({ name }) => name === around[index]?.name).map((symbol) => symbol.range);
  return ranges.map(({ start, end }) => {
    // Some servers give a variable's name for its whole range.
    const last =
      start.line === end.line
        ? lineOfClosing(text, start.line, /[()[\]{}]/g, STATEMENT_LINES)
        : end.line - (end.character === 0 ? 1 : 0);
    return [
      startOfComment(text, start.line),
      DEFINES_BLOCK.test(text.line(start.line)) ? endOfIndented(text, start.line, last) : last,
    ];
  });
}

/** The last line after `from` that is indented more deeply than `header`. */
function endOfIndented(text: SourceText, header: number, from: number): number {
  const indent = text.line(header).search(/\S/);
  let last = from;
  for (let line = from + 1; line < text.document.lineCount; line++) {
    const depth = text.line(line).search(/\S/);
    if (depth > indent) last = line;
    else if (depth >= 0) break;
  }
  return last;
}

/** Takes in the doc comment, decorators and attributes right above a line. */
function startOfComment(text: SourceText, line: number): number {
  let first = line;
  while (first > 0) {
    const above = text.line(first - 1);
    if (/\*\/\s*$/.test(above)) {
      let opening = first - 1;
      while (opening > 0 && !text.line(opening).includes("/*")) opening--;
      if (!/^\s*\/\*/.test(text.line(opening))) break;
      first = opening;
    } else if (LEADING.test(above)) first--;
    else break;
  }
  return first;
}

function render(excerpts: Excerpt[], view: View): Rendered {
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
