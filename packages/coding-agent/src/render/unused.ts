import type { Unused, UnusedDeclaration } from "#analysis/impact/unused.ts";
import { groupBy } from "#lsp-client/collections.ts";
import type { SymbolDetail } from "../result.ts";
import { andMore, plural, type Row, toRows } from "./budget.ts";
import { firstThatFit } from "./paths.ts";
import { type AnswerView, pointOf, type Rendered, type View } from "./view.ts";

const APART_CHARS = 700;
const NAMES_IN_ROW = 20;

function detailOf(view: View, declaration: UnusedDeclaration): SymbolDetail {
  const { name, kind, endLine, qualifiedName } = declaration;
  const point = pointOf(view, declaration);
  const container = qualifiedName.slice(0, -name.length - 1);
  return { name, kind, ...point, endLine, ...(container && { container }), selector: `${point.file}:${qualifiedName}` };
}

/** A row's names can be passed to `delete` as they are. */
function rowsOf(symbols: SymbolDetail[]): Row[] {
  return [...groupBy(symbols, ({ file }) => file)].flatMap(([file, own]) => {
    const names = own.map(({ name, container }) => (container ? `${container}.${name}` : name));
    return Array.from({ length: Math.ceil(names.length / NAMES_IN_ROW) }, (_, index) => {
      const part = names.slice(index * NAMES_IN_ROW, (index + 1) * NAMES_IN_ROW);
      return { text: `${file}: ${part.join(", ")}`, count: part.length };
    });
  });
}

function apart(title: string, symbols: SymbolDetail[], { isPaged }: AnswerView): string[] {
  if (symbols.length === 0) return [];
  const rows = rowsOf(symbols);
  const lines = firstThatFit(
    rows.map(({ text }) => text),
    isPaged ? Infinity : APART_CHARS,
  );
  const rest = rows.slice(lines.length).reduce((sum, { count = 0 }) => sum + count, 0);
  return [`${title} (${symbols.length}):`, ...lines, ...(rest > 0 ? [andMore(rest)] : [])];
}

export function renderUnused(answer: Unused, view: AnswerView): Rendered {
  const listOf = (declarations: UnusedDeclaration[]) => declarations.map((each) => detailOf(view, each));
  const details = {
    symbols: listOf(answer.dead),
    withEffects: listOf(answer.withEffects),
    testOnly: listOf(answer.testOnly),
    publicExports: listOf(answer.publicOnly),
    checkedFiles: answer.files,
  };
  const listed = answer.publicOnly.filter(({ isTested }) => view.isPaged || !isTested);
  const tested = answer.publicOnly.length - listed.length;
  const scope = plural(answer.files, "file");
  const head =
    answer.dead.length > 0
      ? `${plural(answer.dead.length, "unused declaration")} (${scope} read). To remove them, pass the names to delete.`
      : `${view.isComplete ? "No" : "Otherwise no"} dead code in ${scope}.`;
  const others = [
    ...apart("Unused, but set by a call that may matter", details.withEffects, view),
    ...apart("Used only by tests", details.testOnly, view),
    ...apart(`Public exports that nothing here uses${view.isPaged ? " outside the tests" : ""}`, listOf(listed), view),
    ...(tested > 0 ? [`Not listed: ${plural(tested, "public export")} that only tests use here.`] : []),
  ];
  const rows = rowsOf(details.symbols);
  return view.isPaged
    ? { head, rows: [...rows, ...others.flatMap(toRows)], details }
    : { head, rows, tail: others, details };
}
