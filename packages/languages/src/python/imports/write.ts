import { indentAt, startsLine } from "#analysis/editing/lines.ts";
import type { SortKey } from "#analysis/imports/layout.ts";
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
  removeItem,
  removeStatement,
  separatesGroups,
  sortedIndex,
  textAt,
} from "#analysis/imports/layout.ts";
import type { Binding, Splice, WrittenBinding } from "#analysis/imports/rules.ts";
import type { Statement } from "./read.ts";
import { isRelative, type ModuleFile } from "./specifiers.ts";
import { isStandardModule } from "./standard-library.ts";

const USUAL_WIDTH = 88;
/** isort and ruff put constants first, then classes, then the rest. */
const byType = (name: string) =>
  `${/^[A-Z][A-Z\d_]+\b/.test(name) ? 0 : /^[A-Z]/.test(name) ? 1 : 2}${name.toLowerCase()}`;

export function statementFor({ local, specifier, imported }: Binding): string {
  if (imported) return `from ${specifier} import ${itemOf({ local, specifier, imported })}`;
  return `import ${specifier}${specifier.split(".")[0] === local ? "" : ` as ${local}`}`;
}

function itemOf({ local, imported }: Binding): string {
  return local === imported ? local : `${imported} as ${local}`;
}

function isGuarded({ path }: ModuleFile, { isTypeOnly }: Binding): boolean {
  return !!isTypeOnly && !path.endsWith(".pyi");
}

/** The name under which the file holds `typing`, if it does. */
function typingModuleOf({ scope }: ModuleFile): string | undefined {
  return scope.imports.find(({ specifier, imported }) => specifier === "typing" && !imported)?.local;
}

export function prerequisites(file: ModuleFile, binding: Binding): Binding[] {
  const hasGuard = file.scope.statements.some(({ place }) => place === "typing");
  if (!isGuarded(file, binding) || hasGuard || typingModuleOf(file)) return [];
  return [{ local: "TYPE_CHECKING", specifier: "typing", imported: "TYPE_CHECKING" }];
}

export function addImport(file: ModuleFile, binding: Binding): Splice[] {
  const { text, scope } = file;
  const place = isGuarded(file, binding) ? "typing" : "head";
  const peers = scope.statements.filter((statement) => statement.place === place);
  const lines = statementFor(binding);
  if (peers.length === 0) {
    const last = scope.statements.findLast((statement) => statement.place === "head");
    const module = typingModuleOf(file);
    const guard = `if ${module ? `${module}.` : ""}TYPE_CHECKING:\n${indented(lines, indentUnit(text, "    "))}`;
    const block = place === "typing" ? guard : lines;
    return [
      last
        ? linesAfter(text, last, block, true)
        : firstLines(text, scope.headEnd, block, scope.startsWithDefinition ? 2 : 1),
    ];
  }
  const joinable = peers.find(
    ({ from, bindings }) =>
      from?.specifier === binding.specifier &&
      bindings.length > 0 &&
      bindings.every(({ local, imported }) => local === imported),
  );
  if (joinable && binding.local === binding.imported && !firstAnswer(file.models(), keepsOnePerLine))
    return addToList(file, joinable, binding);
  const ranked = peers.map(({ start, end, from, bindings: [first] }) => ({
    start,
    end,
    ...rankAndKey(file, from?.specifier ?? first?.specifier ?? "", from && (first?.imported ?? "*")),
  }));
  const added = { ...rankAndKey(file, binding.specifier, binding.imported), lines };
  const orders = [byType, ignoringCase].flatMap((byName) => [
    statementOrder(byName, true),
    statementOrder(byName, false),
  ]);
  const style = {
    orders: [...orders, statementOrder(() => "", true), statementOrder(() => "", false)],
    separatesGroups: separatesGroups(text, ranked) ?? true,
  };
  return [placeStatement(text, ranked, added, style)];
}

function rankAndKey(file: ModuleFile, specifier: string, firstName = "") {
  return { rank: rankOf(file, specifier), key: `${specifier} ${firstName}` };
}

/** The farthest relative import comes first. isort puts each `import a` before any `from`, unless it is told not to. */
function statementOrder(byName: SortKey, isPlainFirst: boolean): SortKey {
  return (key) => {
    const [module = "", name = ""] = key.split(" ");
    return `${isPlainFirst && name ? 1 : 0}${module.toLowerCase().replace(/^\.+/, (dots) => "\0".repeat(dots.length))} ${byName(name)}`;
  };
}

/** Undefined where no module gives the file more than one name. */
function keepsOnePerLine({ scope }: ModuleFile): boolean | undefined {
  const plain = scope.statements.filter(
    ({ from, place, bindings }) =>
      from && place === "head" && bindings.every(({ local, imported }) => local === imported),
  );
  if (plain.some(({ bindings }) => bindings.length > 1)) return false;
  return new Set(plain.map(({ from }) => from?.specifier)).size < plain.length || undefined;
}

function rankOf(file: ModuleFile, specifier: string): number {
  if (specifier === "__future__") return 0;
  if (isRelative(specifier)) return 4;
  if (isStandardModule(specifier)) return 1;
  return file.resolve(specifier) === "external" ? 2 : 3;
}

function addToList({ text }: ModuleFile, statement: Statement, binding: Binding): Splice[] {
  const extents = statement.bindings.map(({ at }) => at);
  const items = extents.map((at) => textAt(text, at));
  const item = itemOf(binding);
  const index = sortedIndex(items, item, [byType, ignoringCase, byCodePoint]);
  const written = textAt(text, statement);
  if (written.includes("\\") && !written.includes("#"))
    return [wrapped(text, statement, items.toSpliced(index, 0, item))];
  const neighbour = extents[index] ?? extents.at(-1) ?? statement;
  const isOnePerLine = extents.every(({ start }) => startsLine(text, start));
  if (isOnePerLine || written.includes("#") || fitsLine(text, neighbour.start, item.length + 2, USUAL_WIDTH))
    return insertItem(text, extents, index, item);
  if (!written.includes("\n")) return [wrapped(text, statement, items.toSpliced(index, 0, item))];
  const lineBreak = `\n${indentAt(text, neighbour.start) || indentUnit(text, "    ")}`;
  const previous = extents[index - 1];
  return [
    previous ? insertAt(previous.end, `,${lineBreak}${item}`) : insertAt(neighbour.start, `${item},${lineBreak}`),
  ];
}

function wrapped(text: string, statement: Statement, items: string[]): Splice {
  const indent = indentAt(text, statement.start);
  const lines = indented(items.map((item) => `${item},\n`).join(""), indent + indentUnit(text, "    "));
  return {
    start: statement.start,
    end: statement.end,
    text: `from ${statement.from?.specifier} import (\n${lines}${indent})`,
  };
}

function statementOf({ scope }: ModuleFile, binding: WrittenBinding): Statement {
  return scope.statements.find(({ bindings }) => bindings.includes(binding)) as Statement;
}

export function removeImport(file: ModuleFile, binding: WrittenBinding): Splice[] {
  const statement = statementOf(file, binding);
  const { start, end, bindings, leaves } = statement;
  if (bindings.length > 1)
    return removeItem(
      file.text,
      bindings.map(({ at }) => at),
      binding.at,
    );
  return [leaves === "pass" ? { start, end, text: "pass" } : removeStatement(file.text, leaves ?? statement)];
}

/** An import at the top is better removed and added again, which also merges and sorts it. */
export function repointImport(file: ModuleFile, binding: WrittenBinding, specifier: string): Splice[] | undefined {
  const { text } = file;
  const statement = statementOf(file, binding);
  const { from, bindings, place } = statement;
  const comment = /^[ \t]*#.*/.exec(text.slice(statement.end))?.[0] ?? "";
  if (!from || (place === "head" && !comment && !binding.isKept)) return undefined;
  if (bindings.length === 1) return [{ ...from.at, text: specifier }];
  const own = `from ${specifier} import ${textAt(text, binding.at)}`;
  const added = startsLine(text, statement.start)
    ? linesAfter(text, statement, own + comment)
    : insertAt(statement.end, `; ${own}`);
  return [...removeImport(file, binding), added];
}
