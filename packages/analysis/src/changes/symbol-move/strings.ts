import { basename, dirname, extname } from "node:path";
import { uniqueBy } from "#lsp-client/collections.ts";
import { hasWord, offsetsOfWord } from "#lsp-client/files/sources.ts";
import { type Span, spanKey } from "#lsp-client/protocol/places.ts";
import type { Splice } from "../../imports/rules.ts";
import type { Occurrences } from "../../occurrences/occurrences.ts";
import type { Possible } from "../../occurrences/rules.ts";
import { extentOf } from "../../occurrences/text.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import type { Importer } from "./importers.ts";
import type { ModuleMove } from "./move.ts";

/** A place that names the source's module and a name in it. `edit` makes it name the destination's. */
export type Respellable<Place extends Span = Span> = Place & { edit?: Splice | undefined; widensFilter?: boolean };

/** The places that no import leads to the moved names. */
export interface Unconfirmed {
  /** Dotted paths in strings and settings, as `mock.patch` and entry points take. */
  paths: Respellable[];
  possible: Respellable<Possible>[];
  mentions: Respellable[];
}

/** Replaces the source's dotted name where it stands right before `span`. */
function respelled<Place extends Span>(
  { files, rules, source, destination }: ModuleMove,
  span: Place,
): Respellable<Place> {
  const [from, to] = [source, destination].map((path) => rules.dottedNameOf?.(files.open(path)));
  const text = files.workspace.sources.readIfText(span.path);
  if (!from || !to || !text) return span;
  const end = extentOf(text, span).start - 1;
  const start = end - from.length;
  const isPath = ".:".includes(text.text.charAt(end)) && text.text.startsWith(from, start) && start >= 0;
  return isPath && !/[\p{ID_Continue}.]/u.test(text.text.charAt(start - 1))
    ? { ...span, edit: { start, end, text: to } }
    : span;
}

/** The word without which no text can name the source's module. */
function stemOf({ files, source }: ModuleMove): string {
  const stem = files.workspace.code.modulePath(source)?.at(-1) ?? basename(source, extname(source));
  return stem === "index" ? basename(dirname(source)) : stem;
}

export function unconfirmedOf(move: ModuleMove, found: Occurrences[]): Unconfirmed {
  const { sources, code } = move.files.workspace;
  const stem = stemOf(move);
  const strings = found
    .flatMap(({ confirmed }) => confirmed)
    .filter(({ path, range }) => {
      const offset = sources.readIfText(path)?.document.offsetAt(range.start) ?? 0;
      return code.classify(path, offset) === "string";
    });
  const possible = found.flatMap((each) => each.possible).map((use) => respelled(move, use));
  const isPath = ({ edit, reason }: Respellable<Possible>) => edit && reason.kind === "string";
  // Anything else that holds the name can mean the symbol only by way of a module that is named at run time.
  const mayBeAffected = ({ path, range, reason }: Possible) => {
    if (reason.kind === "convention" || reason.kind === "unread") return !reason.isByNameAlone;
    const text = sources.readIfText(path);
    if (!text || path === move.source) return false;
    const isInImport = (offset: number) =>
      code.links(path)?.imports.some(({ statement }) => statement.start <= offset && offset < statement.end);
    const isLoose = (offset: number) => {
      const kind = code.classify(path, offset);
      if (!kind) return text.document.positionAt(offset).line === range.start.line;
      const isWhole =
        `./"'`.includes(text.text.charAt(offset - 1)) && `"'`.includes(text.text.charAt(offset + stem.length));
      return kind === "string" && isWhole && !!move.rules.dottedNameOf && !isInImport(offset);
    };
    return offsetsOfWord(text.text, stem).some(isLoose);
  };
  return {
    paths: uniqueBy(
      [...possible.filter(isPath), ...strings.map((span) => respelled(move, span)).filter(({ edit }) => edit)],
      spanKey,
    ),
    possible: possible.filter((use) => !isPath(use) && (use.edit || mayBeAffected(use))),
    mentions: found.flatMap(({ mentions }) => mentions.map((span) => respelled(move, span))).filter(({ edit }) => edit),
  };
}

/** The strings that replace one of the source's names, as `mock.patch("shop.cart.fetch")` does. */
export function patchesOf(move: ModuleMove, names: string[]): (Respellable & { name: string })[] {
  const { files, rules, source, scope } = move;
  const dotted = rules.dottedNameOf?.(files.open(source));
  if (!dotted) return [];
  const { sources, code } = files.workspace;
  scope.call.footprint.words.add(stemOf(move));
  return sources.holding(code.files(), stemOf(move)).flatMap((path) => {
    const text = sources.readIfText(path)?.text ?? "";
    return names.flatMap((name) =>
      offsetsOfWord(text, `${dotted}.${name}`).flatMap((offset) => {
        const at = { start: offset + dotted.length + 1, end: offset + dotted.length + 1 + name.length };
        const isWhole = `"'`.includes(text.charAt(at.end)) && text[offset - 1] === text[at.end];
        return isWhole ? { ...respelled(move, files.spanOf(path, at)), name } : [];
      }),
    );
  });
}

/**
 * The strings that pick code by the name of its module: a filter of warnings, or the logger that `__name__` names.
 * A filter gains the destination where that catches no other warnings.
 */
export function namingsOf(move: ModuleMove, usesOwnName: boolean): Respellable<Possible>[] {
  const { files, rules, cargo, source, destination, topLevel } = move;
  const dotted = rules.dottedNameOf?.(files.open(source));
  const mayWarn = [...topLevel.invoked].some((start) => cargo.holds({ start, end: start + 1 }));
  if (!dotted || !(mayWarn || usesOwnName)) return [];
  const { sources, code, disk } = files.workspace;
  const reason = {
    kind: "convention",
    detail: "this names the old module, and the moved code will go by the new one",
  } as const;
  return sources.holding(disk.files({ ownOnly: true }), stemOf(move)).flatMap((path) => {
    const text = sources.readIfText(path)?.text ?? "";
    const isFiltering = hasWord(text, "filterwarnings");
    const isCode = code.languageOf(path) === code.languageOf(source);
    const filters = (isFiltering && isCode && files.topLevel(rules, path, text).warningFilters) || [];
    const picks = (at: Extent) => {
      const [lead, next] = [text.charAt(at.start - 1), text.charAt(at.end)];
      // In settings and in pytest's marks a filter is `action:message:category:module`.
      if (lead === ":") return isFiltering && next !== ".";
      if (!isCode || lead !== next || !`"'`.includes(lead)) return false;
      return usesOwnName || filters.some((call) => contains(call, at));
    };
    const widened = (at: Extent) => {
      const filter = filters.find(({ module }) => module?.start === at.start && module.end === at.end);
      const isSafe = filter && (filter.ignoresOneMessage || files.get(destination).original === undefined);
      const added = isSafe && rules.dottedNameOf?.(files.open(destination));
      // A pattern matches the start of a name, so it is closed to keep out the modules with longer names.
      return added ? { edit: { ...at, text: `${dotted}|${added}$` }, widensFilter: true } : {};
    };
    return offsetsOfWord(text, dotted)
      .map((start) => ({ start, end: start + dotted.length }))
      .filter(picks)
      .map((at) => ({ ...files.spanOf(path, at), reason, ...widened(at) }));
  });
}

/** A mock of the source no longer covers what has left it. */
export function mocksOf(move: ModuleMove, importers: Importer[]): Possible[] {
  const { files, rules, source } = move;
  const { sources, code } = files.workspace;
  if (rules.offersEverything) return [];
  const holding = sources.holding(code.files(), stemOf(move));
  const paths = new Set([...holding, ...importers.map(({ file }) => file.path)]);
  return [...paths].flatMap((path) => {
    const isMocking =
      code.languageOf(path) === code.languageOf(source) && /mock/i.test(sources.readIfText(path)?.text ?? "");
    const mocks = isMocking ? files.topLevel(rules, path, sources.readIfText(path)?.text).mocks : [];
    return mocks
      .filter(({ name }) => files.targetsOf(path, name)[0] === source)
      .map(({ at }) => ({
        ...files.spanOf(path, at),
        reason: { kind: "convention", detail: "this mock would no longer cover it" } as const,
      }));
  });
}
