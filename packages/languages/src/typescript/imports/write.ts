import { isBuiltin } from "node:module";
import { extname } from "node:path";
import { isDotted } from "#analysis/changes/paths/notations.ts";
import { indentAt } from "#analysis/editing/lines.ts";
import {
  byCodePoint,
  firstAnswer,
  firstLines,
  fitsLine,
  ignoringCase,
  indented,
  indentUnit,
  insertAt,
  insertItem,
  linesAfter,
  placeStatement,
  type Ranked,
  removeItem,
  removeStatement,
  separatesGroups,
  sortedIndex,
  textAt,
} from "#analysis/imports/layout.ts";
import type { Binding, Splice, WrittenBinding } from "#analysis/imports/rules.ts";
import { contains } from "#analysis/syntax/nodes.ts";
import { targetOf } from "./specifiers.ts";
import type { Statement } from "./statements.ts";
import { mixesTypes, paddingOf, quoteOf, type ScriptFile, semicolonOf, typeStyleOf, usesRequire } from "./style.ts";

const USUAL_WIDTH = 80;
const ORDERS = [ignoringCase, byCodePoint];
const byLocalName = (item: string) => item.split(" ").at(-1)?.toLowerCase() ?? item;
/** Sorters put `../a` before `./a`, and the farthest first. */
const SPECIFIER_ORDERS = [(text: string) => text.toLowerCase().replaceAll("../", "\0"), ...ORDERS];

/** A binding in the form that one file needs. */
interface Wanted extends Binding {
  form: Statement["form"];
}

function formFor(file: ScriptFile, binding: Binding): Wanted {
  const { kind, imported } = binding;
  const isTypeOnly =
    binding.isTypeOnly && (kind === "reexport" ? !file.scope.isJavaScript : typeStyleOf(file) !== "plain");
  if (kind === "reexport" || (kind === "equals" && !file.scope.isJavaScript))
    return { ...binding, isTypeOnly, form: kind };
  // What CommonJS exports as a whole is the default export to an ES module.
  if (usesRequire(file))
    return {
      ...binding,
      form: "require",
      isTypeOnly: false,
      imported: imported === "default" && kind !== "require" ? undefined : imported,
    };
  return { ...binding, isTypeOnly, form: "import", imported: imported ?? (kind ? "default" : undefined) };
}

export function addImport(file: ScriptFile, binding: Binding): Splice[] {
  const wanted = formFor(file, binding);
  const { block, codeStart } = file.scope;
  // A `require` takes effect where it stands, so only those at the top serve every use.
  const own = file.scope.statements.filter(
    (each) => each.isTopLevel && block && contains(block, each) && (each.form !== "require" || each.start < codeStart),
  );
  const alike = own.filter(({ form, specifier }) => form === wanted.form && specifier === wanted.specifier);
  return join(file, alike, wanted) ?? [place(file, own, wanted)];
}

function join(file: ScriptFile, statements: Statement[], wanted: Wanted): Splice[] | undefined {
  if (wanted.imported === undefined || wanted.attributes) return undefined;
  const isDefault = wanted.imported === "default" && wanted.form === "import";
  const fitting = statements.filter(({ isTypeOnly }) => isTypeOnly === !!wanted.isTypeOnly);
  const mayMix = () => wanted.isTypeOnly && !isDefault && statements.length > 0 && mixesTypes(file);
  for (const statement of fitting.length > 0 || !mayMix() ? fitting : statements) {
    const { list, bindings, form, isTypeOnly } = statement;
    const item = itemOf(wanted, !isTypeOnly);
    if (list && !isDefault) return addToList(file, statement, list, item);
    if (form !== "import" || isTypeOnly) continue;
    if (list && list.items.length === bindings.length) return [insertAt(list.start, `${wanted.local}, `)];
    const [only] = bindings;
    if (!isDefault && bindings.length === 1 && only?.imported === "default")
      return [insertAt(only.at.end, `, ${braced(file, item)}`)];
  }
  return undefined;
}

function addToList(
  file: ScriptFile,
  statement: Statement,
  list: NonNullable<Statement["list"]>,
  item: string,
): Splice[] {
  const { text } = file;
  const nameOf = (written: string) => written.replace(/^type\s+/, "");
  const items = list.items.map((each) => textAt(text, each));
  const index = sortedIndex(items.map(nameOf), nameOf(item), [...ORDERS, byLocalName]);
  const isPlainLine = !/\n|\/[/*]/.test(textAt(text, list));
  if (!isPlainLine || fitsLine(text, list.start, item.length + 2, USUAL_WIDTH))
    return insertItem(text, list.items, index, item);
  const indent = indentAt(text, statement.start);
  const lines = items
    .toSpliced(index, 0, item)
    .map((each) => `${each},\n`)
    .join("");
  return [{ ...list, text: `{\n${indented(lines, indent + indentUnit(text, "  "))}${indent}}` }];
}

function itemOf({ local, imported, isTypeOnly, form }: Wanted, marksType: boolean): string {
  const renamed = local === imported ? local : `${imported}${form === "require" ? ":" : " as"} ${local}`;
  return isTypeOnly && marksType ? `type ${renamed}` : renamed;
}

function braced(file: ScriptFile, item: string): string {
  const padding = paddingOf(file);
  return `{${padding}${item}${padding}}`;
}

export function statementFor(file: ScriptFile, wanted: Wanted, keyword = requireKeywordOf(file)): string {
  const { local, imported, form, isTypeOnly, attributes } = wanted;
  const [quote, end] = [quoteOf(file), semicolonOf(file)];
  const source = quote + wanted.specifier.replaceAll(quote, `\\${quote}`) + quote;
  if (form === "require")
    return `${keyword} ${imported ? braced(file, itemOf(wanted, false)) : local} = require(${source})${end}`;
  const isListed = imported !== undefined && (imported !== "default" || form === "reexport");
  const isInline = isListed && !!isTypeOnly && typeStyleOf(file) === "inline";
  const start = `${form === "reexport" ? "export" : "import"} ${isTypeOnly && !isInline ? "type " : ""}`;
  if (form === "equals") return `${start}${local} = require(${source})${end}`;
  const taken = isListed ? braced(file, itemOf(wanted, isInline)) : imported ? local : `* as ${local}`;
  return `${start}${taken} from ${source}${attributes ? ` ${attributes}` : ""}${end}`;
}

function requireKeywordOf({ text, scope }: ScriptFile): string {
  const required = scope.statements.filter(({ form }) => form === "require");
  return required.length > 0 && required.every(({ start }) => text.startsWith("var", start)) ? "var" : "const";
}

function rankOf(file: ScriptFile, specifier: string): number {
  if (isBuiltin(specifier)) return 0;
  if (isDotted(specifier)) return 3;
  return /^([#~$]|@\/)/.test(specifier) || (!/^@./.test(specifier) && targetOf(file, specifier)) ? 2 : 1;
}

function ranked(file: ScriptFile, statements: Statement[]): Ranked[] {
  return statements.map(({ start, end, specifier }) => ({ start, end, rank: rankOf(file, specifier), key: specifier }));
}

function place(file: ScriptFile, statements: Statement[], wanted: Wanted): Splice {
  const { text, scope } = file;
  const lines = statementFor(file, wanted);
  const leading = statements.filter(({ start, form }) => start < scope.codeStart && form !== "reexport");
  // An import for its side effect may have to run first, so nothing is sorted in above it.
  const peers = (wanted.form === "reexport" ? statements.filter(({ form }) => form === "reexport") : leading).filter(
    ({ bindings }) => bindings.length > 0,
  );
  const last = leading.at(-1);
  if (peers.length === 0)
    return last ? linesAfter(text, last, lines, wanted.form === "reexport") : firstImport(file, lines);
  const groups = ranked(
    file,
    hasTypesLast(peers) ? peers.filter(({ isTypeOnly }) => isTypeOnly === !!wanted.isTypeOnly) : peers,
  );
  const rank = rankOf(file, wanted.specifier);
  const isNewGroup = groups.every((each) => each.rank !== rank);
  const shownBy = (model: ScriptFile) =>
    separatesGroups(
      model.text,
      ranked(
        model,
        model.scope.statements.filter(({ start }) => start < model.scope.codeStart),
      ),
    );
  const style = { orders: SPECIFIER_ORDERS, separatesGroups: isNewGroup && !!firstAnswer(file.models(), shownBy) };
  return placeStatement(text, groups, { rank, key: wanted.specifier, lines }, style);
}

/** Whether the imports of types follow all others, although their modules would sort earlier. */
function hasTypesLast(statements: Statement[]): boolean {
  const first = statements.findIndex(({ isTypeOnly }) => isTypeOnly);
  const [above, below] = [statements[first - 1], statements[first]];
  if (!above || !below || statements.slice(first).some(({ isTypeOnly }) => !isTypeOnly)) return false;
  return isDotted(above.specifier) === isDotted(below.specifier)
    ? below.specifier < above.specifier
    : isDotted(above.specifier);
}

export function firstImport({ text, path, scope: { block, headEnd } }: ScriptFile, lines: string): Splice {
  if (!block) {
    const [open, close] = { ".astro": ["---", "---"], ".vue": ["<script setup>", "</script>"] }[extname(path)] ?? [
      "<script>",
      "</script>",
    ];
    return insertAt(0, `${open}\n${lines}\n${close}\n\n`);
  }
  if (block.start === 0 || headEnd > block.start)
    return firstLines(text, headEnd, indented(lines, indentAt(text, block.start + textAt(text, block).search(/\S|$/))));
  const code = textAt(text, block).search(/\S/);
  const lead = text[block.start - 1] === "\n" ? "" : "\n";
  return insertAt(
    block.start,
    `${lead}${indented(lines, code < 0 ? "" : indentAt(text, block.start + code))}\n${code < 0 ? "" : "\n"}`,
  );
}

function statementOf({ scope }: ScriptFile, binding: WrittenBinding): Statement {
  return scope.statements.find(({ bindings }) => bindings.includes(binding)) as Statement;
}

export function removeImport(file: ScriptFile, binding: WrittenBinding): Splice[] {
  const { text } = file;
  const statement = statementOf(file, binding);
  const { bindings, list, declarator } = statement;
  if (bindings.length === 1) {
    if (!declarator || declarator.all.length === 1) return [removeStatement(text, statement)];
    return removeItem(text, declarator.all, declarator);
  }
  if (list && list.items.length > 1 && contains(list, binding.at)) return removeItem(text, list.items, binding.at);
  const clauses = [
    ...bindings.map(({ at }) => at).filter((at) => !list || !contains(list, at)),
    ...(list ? [list] : []),
  ];
  return removeItem(text, clauses, list && contains(list, binding.at) ? list : binding.at);
}

/** An import at the top is better removed and added again, which also merges and sorts it. */
export function repointImport(file: ScriptFile, binding: WrittenBinding, specifier: string): Splice[] | undefined {
  const statement = statementOf(file, binding);
  const { form, isTopLevel, start, bindings, specifierAt } = statement;
  const isJoinable = file.scope.statements.some((each) => each.form === form && each.specifier === specifier);
  const staysInPlace = !isTopLevel || (form === "require" && start >= file.scope.codeStart);
  if (bindings.length === 1 && (staysInPlace || !isJoinable)) return [{ ...specifierAt, text: specifier }];
  if (!staysInPlace) return undefined;
  const keyword = file.text.startsWith("var", start) ? "var" : file.text.startsWith("let", start) ? "let" : "const";
  return [
    ...removeImport(file, binding),
    linesAfter(file.text, statement, statementFor(file, { ...binding, specifier, form }, keyword)),
  ];
}
