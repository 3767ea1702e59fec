import type { Declared } from "#analysis/queries/declared.ts";
import { placeOf } from "#analysis/queries/declared.ts";
import { aroundFolder, lookUp, namesakesOf, similarName } from "#analysis/queries/names/lookup.ts";
import type { NamedSymbol } from "#analysis/queries/names/matching.ts";
import { declares, namesOf, selectorOf } from "#analysis/queries/names/matching.ts";
import { usedIn } from "#analysis/queries/names/same-symbol.ts";
import { spell } from "#analysis/queries/names/selector.ts";
import type { Target } from "#analysis/queries/navigation.ts";
import { listSome } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import { invalid } from "../params.ts";
import { clip } from "../render/budget.ts";
import { describeGaps } from "../render/gaps.ts";

const LISTED = 15;

interface Choice extends Place {
  name: string;
  /** A qualified name that selects it. */
  selector?: string | undefined;
}

/** Finds the one symbol that a qualified name stands for, in a file or the workspace. Several are an error. */
export async function targetNamed(
  context: Context,
  selector: string,
  options: { path?: string; followsImports?: boolean },
): Promise<Target> {
  const { workspace } = context;
  const { symbols, candidates, last } = await lookUp(context, selector, options);
  const { name } = last;
  if (symbols.length === 0) return useIn(context, selector, options.path, name, candidates);
  const [symbol, ...others] = symbols.length > 1 ? nearestOf(context, selector, symbols) : symbols;
  if (!symbol || others.length > 0) {
    const choices = symbols.slice(0, LISTED).map((each) => ({
      ...placeOf(each[0]),
      name: each[0].declaration.name,
      selector: selectorOf(workspace, each, candidates),
    }));
    throw ambiguous(context, selector, choices, symbols.length);
  }
  const [first, ...twins] = symbol;
  const target = { ...placeOf(first), name: first.declaration.name, twins: twins.map(placeOf), declared: symbol };
  if (context.params.new_name !== undefined && !declares(first.declaration, last)) {
    throw invalid(
      `${name} is another name for ${target.name}, declared at ${target.path}:${target.position.line + 1}. Pass that name, or the file and line where ${name} is written.`,
    );
  }
  return target;
}

/** The one in the package around the caller's folder, if that leaves one. */
function nearestOf(context: Context, selector: string, symbols: NamedSymbol[]): NamedSymbol[] {
  const near = aroundFolder(context, symbols, context.caller.cwd);
  if (near.length !== 1) return symbols;
  const elsewhere = new Set(symbols.filter((symbol) => symbol !== near[0]).map(([{ file }]) => file.path));
  context.call.notes.add(
    `This is the ${selector} of the package around the current folder. For the one in ${listSome([...elsewhere])}, pass file.`,
  );
  return near;
}

/** A file may use a name that it does not declare. */
async function useIn(
  context: Context,
  selector: string,
  path: string | undefined,
  name: string,
  candidates: Declared[],
): Promise<Target> {
  const { call, workspace } = context;
  const isMentioned =
    path && name === selector.replace(/\(\)$/, "") && workspace.sources.mentioning([path], name).length > 0;
  const uses = (isMentioned ? await usedIn(context, path, name) : []).map((place) => ({ ...place, name }));
  if (uses.length > 1) throw ambiguous(context, selector, uses.slice(0, LISTED), uses.length);
  if (uses[0]) return uses[0];
  if (call.gaps.size > 0)
    throw new SextantError("server", `${selector} was not found, but: ${describeGaps(call.gaps)}`);
  const namesakes = candidates.length > 0 ? candidates : await namesakesOf(context, name, path);
  const qualified = [...new Set(namesakes.map((each) => namesOf(each).map(spell).join(".")))];
  const near = qualified.slice(0, 3).join(" or ") || (await similarName(context, name, path));
  const next = path
    ? "Leave out file to search the workspace, or pass line."
    : "Search with symbols, or pass file and line.";
  throw invalid(
    `No declaration of ${clip(selector)} is in ${path ?? "the workspace"}. ${near ? `Did you mean ${near}? ` : ""}${next}`,
  );
}

function ambiguous({ workspace }: Context, given: string, choices: Choice[], count: number): SextantError {
  const lines = choices.map(({ path, position, name, selector }) => {
    const line = workspace.sources.read(path)?.line(position.line) ?? "";
    const nth = offsetsOfWord(line, name).indexOf(position.character) + 1;
    const symbol = JSON.stringify(nth > 1 ? `${name}#${nth}` : name);
    return `  file: "${path}", line: ${position.line + 1}, symbol: ${symbol}${selector ? `  (${selector})` : ""}`;
  });
  const rest = count > LISTED ? [`  and ${count - LISTED} more: qualify it, as in Class.${given}`] : [];
  const how = choices.some(({ selector }) => selector) ? ", or pass the name in parentheses alone as symbol" : "";
  return invalid([`${given} names ${count} symbols. Choose one${how}:`, ...lines, ...rest].join("\n"));
}
