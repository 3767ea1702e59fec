import { dirname } from "node:path";
import type { Declared } from "#analysis/queries/declared.ts";
import { placeOf } from "#analysis/queries/declared.ts";
import { findInLibraries } from "#analysis/queries/libraries/find.ts";
import type { Lookup } from "#analysis/queries/names/lookup.ts";
import { aroundFolder, declaredByParsers, lookUp, namesakesOf, similarName } from "#analysis/queries/names/lookup.ts";
import type { NamedSymbol } from "#analysis/queries/names/matching.ts";
import { declares, namesOf, preferring, selectorOf } from "#analysis/queries/names/matching.ts";
import { usedIn } from "#analysis/queries/names/same-symbol.ts";
import { parseSegments, spell } from "#analysis/queries/names/selector.ts";
import type { Target } from "#analysis/queries/navigation.ts";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import { ACTION_MANIFEST } from "../manifest.ts";
import { writesOf } from "../may-write.ts";
import { invalid } from "../params.ts";
import { clip, plural } from "../render/budget.ts";
import { describeGaps } from "../render/gaps.ts";

const LISTED = 15;

interface Choice extends Place {
  name: string;
  /** A qualified name that selects it. */
  selector?: string | undefined;
}

interface Options {
  path?: string | undefined;
  /** Only the symbols under it count. */
  folder?: string | undefined;
  followsImports?: boolean;
  /** A library's module or package will do, and a bare name is likely to be one. */
  wantsMembers?: boolean;
  /** What is declared inside another declaration counts only if nothing else has the name. */
  wantsTopLevel?: boolean;
}

/** Finds the one symbol that a qualified name stands for: in a file, the workspace or a library. Several are an error. */
export async function targetNamed(context: Context, selector: string, options: Options): Promise<Target> {
  const { workspace } = context;
  const { symbols, candidates, last } = await lookUpLoosely(context, selector, options);
  const { name } = last;
  if (symbols.length === 0) return undeclared(context, selector, options, name, candidates);
  const outer = options.wantsTopLevel ? preferring(symbols, standsAlone) : symbols;
  const fitting = options.wantsMembers && outer.length > 1 ? holdersAmong(context, selector, outer) : outer;
  const [symbol, ...others] = fitting.length > 1 ? nearestOf(context, selector, fitting) : fitting;
  if (!symbol || others.length > 0) {
    const choices = likeliest(fitting).map((each) => ({
      ...placeOf(each[0]),
      name: each[0].declaration.name,
      selector: selectorOf(workspace, each, candidates),
    }));
    throw ambiguous(context, selector, choices, fitting.length);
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

/** The symbols to offer as choices. The keys of objects and what functions declare are left out of a long list. */
function likeliest(symbols: NamedSymbol[]): NamedSymbol[] {
  const rank = ([declared]: NamedSymbol) => {
    if (isTopLevel(declared)) return declared.declaration.isExported ? 0 : 1;
    return declared.declaration.owner || ["type", "block"].includes(declared.parents.at(-1)?.role ?? "") ? 2 : 3;
  };
  const sorted = symbols.toSorted((a, b) => rank(a) - rank(b));
  return sorted.length > LISTED ? preferring(sorted, (symbol) => rank(symbol) < 3).slice(0, LISTED) : sorted;
}

/** The key of an object that is passed to a call has no parent either. */
function isTopLevel({ declaration: { owner, kind, isExported }, parents }: Declared): boolean {
  const isKey = !isExported && ["property", "method"].includes(kind);
  return !owner && !isKey && parents.every(({ role }) => role === "namespace");
}

/** A Go method is written at the top level too. */
const standsAlone = ([declared]: NamedSymbol) =>
  declared.parents.length === 0 && (isTopLevel(declared) || !!declared.declaration.owner);

/** Whoever asks for members means a type or a top-level value, and not a field, a method or an associated type of that name. */
function holdersAmong({ workspace, call }: Context, selector: string, symbols: NamedSymbol[]): NamedSymbol[] {
  const isHolder = ([declared]: NamedSymbol) => declared.declaration.role === "type" || isTopLevel(declared);
  // A module's declarations for `import` and for `require` say the same.
  const moduleOf = ([{ file, declaration }]: NamedSymbol) =>
    `${dirname(file.path)} ${workspace.code.modulePath(file.path) ?? file.path} ${declaration.kind}`;
  const modules = [
    ...groupBy(
      preferring(preferring(symbols, isHolder), ([declared]) => declared.parents.at(-1)?.role !== "block"),
      moduleOf,
    ).values(),
  ];
  const holders = modules.flatMap((same) => same.filter(([{ file }]) => file.path === same.at(-1)?.[0].file.path));
  if (holders.length === 1)
    call.notes.add(
      `${selector} also names ${plural(symbols.length - 1, "other symbol")}. For one of those, qualify it or pass file.`,
    );
  return holders;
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

/** Models write `Box[T]` for `Box`, and `total(a, b)` with arguments that are in no signature. */
async function lookUpLoosely(context: Context, selector: string, { folder, ...options }: Options): Promise<Lookup> {
  const inFolder = (found: Lookup) => ({
    ...found,
    symbols: found.symbols.filter(([{ file }]) => !folder || isInside(folder, file.path)),
  });
  const exact = inFolder(await lookUp(context, selector, options));
  const plain = selector.replace(/(?<=[\p{ID_Continue}$])(\[[^\]"'`.\d][^\]"'`.]*\](?=$|\.)|\((?!\d+\)).*\)$)/gu, "");
  if (exact.symbols.length > 0 || plain === selector) return exact;
  const loose = inFolder(await lookUp(context, plain, options));
  // A hint that fits none of several overloads was meant to choose, and a write must not take them all.
  const isSafe = !isWrite(context) || loose.symbols.every((symbol) => symbol.length === 1);
  return loose.symbols.length > 0 && isSafe ? loose : exact;
}

function isWrite({ params }: Context): boolean {
  return writesOf(ACTION_MANIFEST, params) !== undefined;
}

/** A file may use a name that it does not declare, and a read may be about a library. */
async function undeclared(
  context: Context,
  selector: string,
  { path, folder, wantsMembers = false }: Options,
  name: string,
  candidates: Declared[],
): Promise<Target> {
  const { call, workspace } = context;
  const isMentioned =
    path && name === selector.replace(/\(\)$/, "") && workspace.sources.mentioning([path], name).length > 0;
  const uses = (isMentioned ? await usedIn(context, path, name) : []).map((place) => ({ ...place, name }));
  if (uses.length > 1) throw ambiguous(context, selector, uses.slice(0, LISTED), uses.length);
  if (uses[0]) return uses[0];
  const namesakes = candidates.length > 0 ? candidates : await namesakesOf(context, name, path);
  const qualified = [...new Set(namesakes.map((each) => namesOf(each).map(spell).join(".")))];
  const near = qualified.slice(0, 3).join(" or ") || (await similarName(context, name, path));
  // A slip in one of the workspace's own names is not worth starting servers for.
  const outer = parseSegments(selector)
    .slice(0, -1)
    .map(({ written }) => written);
  const isOwnType = async () =>
    (await declaredByParsers(context, outer.join("."))).some(([{ declaration }]) => declaration.role === "type");
  const isLikelySlip = outer.length === 0 && !!near && !wantsMembers;
  const reach = outer.length > 0 && (await isOwnType()) ? "imports" : isLikelySlip ? "dependencies" : "any";
  const library = isWrite(context)
    ? {}
    : await findInLibraries(context, selector, { path: path ?? folder, reach, acceptsPackage: wantsMembers });
  if (library.target) return library.target;
  if (library.lacking) throw invalid(`${library.lacking}. Use members to see what it has.`);
  if (call.gaps.size > 0)
    throw new SextantError("server", `${selector} was not found, but: ${describeGaps(call.gaps)}`);
  const next =
    (path ?? folder)
      ? "Leave out file to search the workspace, or pass line."
      : "Search with symbols, or pass file and line.";
  const unsearched = library.obstacle ? ` Libraries could not be searched: ${library.obstacle}` : "";
  throw invalid(
    `No declaration of ${clip(selector)} is in ${path ?? folder ?? "the workspace"}. ${near ? `Did you mean ${near}? ` : ""}${next}${unsearched}`,
  );
}

function ambiguous({ workspace }: Context, given: string, choices: Choice[], count: number): SextantError {
  const lines = choices.map(({ path, position, name, selector }) => {
    const line = workspace.sources.read(path)?.line(position.line) ?? "";
    const nth = offsetsOfWord(line, name).indexOf(position.character) + 1;
    const symbol = JSON.stringify(nth > 1 ? `${name}#${nth}` : name);
    return `  file: "${path}", line: ${position.line + 1}, symbol: ${symbol}${selector ? `  (${selector})` : ""}`;
  });
  const rest = count > lines.length ? [`  and ${count - lines.length} more: qualify it, as in Class.${given}`] : [];
  const how = choices.some(({ selector }) => selector) ? ", or pass the name in parentheses alone as symbol" : "";
  return invalid([`${given} names ${count} symbols. Choose one${how}:`, ...lines, ...rest].join("\n"));
}
