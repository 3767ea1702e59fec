import { sourceOf } from "#analysis/queries/source.ts";
import type { Action, Context } from "../action.ts";
import { invalid } from "../params.ts";
import { quoter, refuseToQuote } from "../quote.ts";
import { toRows } from "../render/budget.ts";
import type { Rendered, View } from "../render/view.ts";
import { shown } from "../render/view.ts";
import { resolveTarget } from "../target/target.ts";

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
  const target = await resolveTarget(context, { followsImports: true });
  const parts = await sourceOf(context, target);
  if (parts.length === 0) throw invalid(`No source was found for ${target.name}. Try hover for its type.`);
  return parts.map(({ path, first, last }) => {
    refuseToQuote(path);
    const quote = quoter(context.workspace.sources, path);
    return {
      path,
      firstLine: first,
      lines: Array.from({ length: last - first + 1 }, (_, index) => quote(first + index)),
    };
  });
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
