import { type Editable, editableOf, refuseForeign } from "#analysis/changes/editable.ts";
import { apartFromImports, withPackage } from "#analysis/changes/given-code.ts";
import { append, insertBeside, insertInside } from "#analysis/editing/insert.ts";
import { Revision } from "#analysis/editing/revision.ts";
import { declarationsIn, type Placed } from "#analysis/editing/slot.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import { closest } from "#lsp-client/closest.ts";
import { listSome } from "#lsp-client/collections.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Action, Context } from "../action.ts";
import { invalid, MalformedCall } from "../params.ts";
import { clip } from "../render/budget.ts";
import { type Change, renderChange, type Unchanged } from "../render/changes.ts";
import { resolveDeclarations } from "../target/declarations.ts";
import { absolutePath, namedFile } from "../target/files.ts";
import { preparePlaced, textGiven } from "./placing.ts";
import { write } from "./write.ts";

const PLACES = ["before", "after", "inside"] as const;

type Where = (typeof PLACES)[number];

const OTHER_WORDS = new Map<string, Where>([
  ["above", "before"],
  ["below", "after"],
]);

interface Site {
  before: Revision;
  place(text: string): Placed;
}

export const insert: Action<Change | Unchanged> = {
  name: "insert",
  summary: "Add code before, after or inside a declaration, or at the end of a file",
  examples: ["--symbol Cart --query inside --text 'clear() {}'", "src/tax.ts --text -"],
  takes: ["file", "line", "symbol", "query", "text", "apply", "force"],
  writes: "by default",
  run,
  render: renderChange,
};

function run(context: Context): Promise<Change | Unchanged> {
  const text = textGiven(context, "the code to add");
  const { symbol, line, query = "after" } = context.params;
  const word = query.trim().toLowerCase();
  const where = PLACES.find((place) => place === word) ?? OTHER_WORDS.get(word);
  if (!where) {
    const message = `query must be before, after or inside, not ${JSON.stringify(clip(query))}.`;
    throw new MalformedCall(message, { ...context.params, query: closest(word, PLACES) ?? "after" });
  }
  return write<Unchanged>(context, async () => {
    const isAtEnd = symbol === undefined && line === undefined;
    const { before, place } = isAtEnd ? atEndOfFile(context, where) : await nearSymbol(context, where);
    const code = apartFromImports(context.workspace, before, text, isAtEnd);
    if (code.text.trim() === "") return preparePlaced(context, { label: "insertion of imports", before, code });
    const placed = place(code.text);
    const names = [...new Set(declarationsIn(placed).map(({ name }) => name))];
    const label = names.length > 0 ? `insertion of ${listSome(names)}` : "insertion";
    return preparePlaced(context, { label, before, placed, code });
  });
}

function atEndOfFile(context: Context, where: Where): Site {
  const { workspace, params, call } = context;
  if (params.file === undefined || params.file === "*" || where === "before") {
    throw invalid(
      "insert needs symbol: the declaration to add it next to. With file alone, it goes at that file's end.",
    );
  }
  const path = absolutePath(context, params.file);
  if (!statIfExists(path) && /[*?]|[\\/]$/.test(params.file)) throw invalid(`${params.file} is no file's name.`);
  refuseForeign(workspace, path);
  call.footprint.addFiles([path]);
  const before = Revision.of(workspace.code, path, statIfExists(path) ? namedFile(context).source.text : undefined);
  return { before, place: (text) => append(before, withPackage(workspace, before, text)) };
}

async function nearSymbol(context: Context, where: Where): Promise<Site> {
  const { declared, at } = await resolveDeclarations(context);
  const inFile = declared.filter(({ file }) => file.path === declared[0].file.path);
  const [{ file, declarations, addressed }] = editableOf(context.workspace, inFile, at) as [Editable];
  const parts = declarations.toSorted((a, b) => a.whole.start - b.whole.start) as [Declaration, ...Declaration[]];
  if (where === "inside") {
    const container =
      addressed ?? parts.find(({ members }) => members.length > 0) ?? parts.findLast(({ body }) => body);
    return { before: file, place: (text) => insertInside(file, container ?? parts[0], text) };
  }
  // Nothing may come between overloads that share one body. A prototype is not where a definition's neighbour belongs.
  const language = file.code.languageOf(file.path);
  const own = language?.hasDistinctOverloads || parts[0].role !== "callable" ? addressed : undefined;
  const defined = language?.hasPrototypes ? parts.filter(({ body }) => body) : [];
  const run = own ? [own] : defined.length > 0 ? defined : parts;
  const anchor = (where === "before" ? run[0] : run.at(-1)) as Declaration;
  return { before: file, place: (text) => insertBeside(file, anchor, where, text) };
}
