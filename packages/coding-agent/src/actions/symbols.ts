import { relative } from "node:path";
import type { FoundSymbol, OutlineSymbol } from "#analysis/queries/symbols.ts";
import { outlineOf, searchSymbols } from "#analysis/queries/symbols.ts";
import type { Action, Context } from "../action.ts";
import { required } from "../params.ts";
import { type Matches, type Outline, renderOutline, renderSymbols } from "../render/symbols.ts";
import { namedFile } from "../target/files.ts";
import { declarationsIn, segmentsOf } from "../target/outline.ts";

export const symbols: Action<Outline | Matches> = {
  name: "symbols",
  summary: "A file's outline, or a search of the workspace",
  examples: ["src/cart.ts", "'*' --query total"],
  takes: ["file", "query"],
  run,
  render: (answer, view) => ("path" in answer ? renderOutline(answer, view) : renderSymbols(answer, view)),
};

async function run(context: Context): Promise<Outline | Matches> {
  const { params, workspace } = context;
  if (params.file !== undefined && params.file !== "*") {
    const { path, source } = namedFile(context);
    const imports = [...source.text.matchAll(/^import\s+(?:type\s+)?(?:[\w$]+\s*,\s*)?(?:\{[^}]*\}|.*)/gm)];
    const isImport = ({ selection }: OutlineSymbol) => {
      const offset = source.document.offsetAt(selection.start);
      return imports.some((match) => match.index <= offset && offset < match.index + match[0].length);
    };
    const outline = declarationsIn((await outlineOf(context, path)).filter((symbol) => !isImport(symbol)));
    return { path, symbols: params.query ? matching(outline, params.query.toLowerCase()) : outline };
  }
  const query = required(
    params,
    "query",
    "part of a name to search the workspace for. For one file's outline, pass file",
  ).trim();
  const wanted = query.toLowerCase().replaceAll("::", ".");
  const nameOf = ({ name }: FoundSymbol) => (segmentsOf(name).at(-1) ?? name).toLowerCase();
  const fits = ({ name, container = "", path }: FoundSymbol) =>
    [[...segmentsOf(container), ...segmentsOf(name)].join("."), name, relative(workspace.root, path)].some((text) =>
      text.toLowerCase().includes(wanted),
    );
  const rank = (symbol: FoundSymbol) =>
    [nameOf(symbol) === wanted, nameOf(symbol).startsWith(wanted), nameOf(symbol).includes(wanted), true].indexOf(true);
  const found = (await searchSymbols(context, query.split(/\.|::/).findLast(Boolean) ?? query))
    .filter(fits)
    .map((symbol) => ({ symbol, rank: rank(symbol) }))
    .sort(
      (a, b) =>
        a.rank - b.rank ||
        a.symbol.path.localeCompare(b.symbol.path) ||
        a.symbol.range.start.line - b.symbol.range.start.line,
    );
  return { query, symbols: found.map(({ symbol }) => symbol) };
}

function matching(outline: OutlineSymbol[], query: string): OutlineSymbol[] {
  return outline.flatMap((symbol) => {
    if (symbol.name.toLowerCase().includes(query)) return [symbol];
    const children = matching(symbol.children, query);
    return children.length > 0 ? [{ ...symbol, children }] : [];
  });
}
