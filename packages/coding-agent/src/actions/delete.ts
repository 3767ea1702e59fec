import { planDeletion, renumberedBy } from "#analysis/changes/delete.ts";
import { titleOf } from "#analysis/changes/editable.ts";
import { checkStrictly } from "#analysis/changes/strict-check.ts";
import { FORCE, refusal } from "#analysis/changes/verdict.ts";
import { planOf } from "#analysis/editing/revision.ts";
import type { Declared } from "#analysis/queries/declared.ts";
import { splitSelectors } from "#analysis/queries/names/selector.ts";
import { listSome, uniqueBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Action, Context } from "../action.ts";
import { clip, plural } from "../render/budget.ts";
import { type Change, renderChange } from "../render/changes.ts";
import { PossibleUsesRemain } from "../render/possible.ts";
import { resolveDeclarations } from "../target/declarations.ts";
import { dividedByAlso } from "./also.ts";
import { quoted, quotedAfter, withLines } from "./located.ts";
import { intentOf, type Prepared, refuseIfIncomplete, write } from "./write.ts";

const SHOWN_USES = 8;
const LEAVE_THEM =
  'Repeat the call with also: "none" if none of them needs it, or "uses" to remove those that are imports or items of a list.';
const NOT_ENTRIES =
  "delete can remove only imports and items of a list. Change these first, or leave them out of also.";

export const remove: Action<Change> = {
  name: "delete",
  summary: "Delete declarations that nothing uses, with their exports and imports",
  examples: ["--symbol Cart.total", "src/cart.ts --symbol total,Item --no-apply"],
  takes: ["file", "line", "symbol", "also", "apply", "force"],
  writes: "by default",
  run: (context) => write(context, () => prepare(context)),
  render: renderChange,
};

async function prepare(context: Context): Promise<Prepared> {
  const { workspace, call, params } = context;
  const intent = intentOf(context);
  const symbols = await symbolsNamed(context);
  const label = `deletion of ${listSome([...new Set(symbols.flatMap((each) => each.slice(0, 1).map(titleOf)))])}`;
  const { files, users, uses, possible, mentions, stuck } = await planDeletion(
    context,
    symbols,
    (places) => dividedByAlso(context, places).taken,
  );
  if (uses.length > 0) {
    const evidence = `${plural(uses.length, "use")}:\n${linesOf(context, uses)}`;
    if (!intent.isForced) throw refusal(`The ${label} would leave ${evidence}\nChange those first. ${FORCE}`);
    call.effects.add(`It leaves ${evidence}`);
  }
  refuseIfIncomplete(context, "uses");
  if (stuck.length > 0 && !intent.isForced) throw new PossibleUsesRemain(label, quoted(context, stuck), NOT_ENTRIES);
  if (possible.length > 0 && !intent.isForced && !params.also?.trim()) {
    if (!intent.isPreview) throw new PossibleUsesRemain(label, quoted(context, possible), LEAVE_THEM);
    call.notes.add(`It is not applied while possible uses remain. ${LEAVE_THEM}`);
  }

  const renumbered = renumberedBy(symbols.flat());
  if (renumbered.length > 0) call.effects.add(`This changes the implicit numbers of ${listSome(renumbered)}.`);
  const plan = planOf(workspace.root, files);
  const broken = files.find((file) => !file.layout.isParserUnsure && !file.parsesAsWellAs(file.reverted()));
  if (broken && !intent.isForced)
    throw refusal(`The ${label} would leave ${broken.path} with a syntax error. ${FORCE}`);
  const mustBeBuilt = symbols.map(([first]) => first?.file.path ?? "");
  const checked = await checkStrictly(context, intent, { label, plan, users, reachesFurther: true, mustBeBuilt });
  return {
    kind: "change",
    label,
    plan,
    ...checked,
    possible: quotedAfter(context, plan, possible),
    leftovers: quotedAfter(context, plan, mentions),
  };
}

async function symbolsNamed(context: Context): Promise<Declared[][]> {
  const { line, symbol = "" } = context.params;
  const selectors = line === undefined ? splitSelectors(symbol) : [];
  const symbols: Declared[][] = [];
  for (const selector of selectors.length > 0 ? selectors : [context.params.symbol]) {
    const { declared, at } = await resolveDeclarations(context, selector);
    const isOneOverload = at && context.workspace.code.languageOf(declared[0].file.path)?.hasDistinctOverloads;
    symbols.push(isOneOverload ? declared.slice(0, 1) : declared);
  }
  return symbols;
}

function linesOf(context: Context, uses: Span[]): string {
  const lines = uniqueBy(withLines(context, uses), ({ path, range }) => `${path}:${range.start.line}`).map(
    ({ path, range: { start }, line }) => `  ${path}:${start.line + 1}: ${clip(line, start.character)}`,
  );
  const rest = lines.length - SHOWN_USES;
  return [...lines.slice(0, SHOWN_USES), ...(rest > 0 ? [`  and ${plural(rest, "more line")}`] : [])].join("\n");
}
