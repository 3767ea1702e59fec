import { indentAt } from "#analysis/editing/lines.ts";
import {
  byCodePoint,
  firstAnswer,
  firstLines,
  fitsLine,
  indented,
  indentUnit,
  insertAt,
  insertItem,
  placeStatement,
  removeItem,
  removeStatement,
  separatesGroups,
  sortedIndex,
  textAt,
} from "#analysis/imports/layout.ts";
import type { Binding, ImportingFile, Splice, WrittenBinding } from "#analysis/imports/rules.ts";
import { type RustScope, treesIn, type UseStatement, type UseTree } from "./read.ts";

export type RustFile = ImportingFile<RustScope>;

const USUAL_WIDTH = 100;
/** rustfmt puts `self` first. Before the 2024 edition it goes on with lower case, then types, then constants. */
const selfFirst = (item: string) => (item === "self" ? "" : item);
const byCase = (item: string) =>
  item === "self" ? "" : `${/^[a-z_]/.test(item) ? 0 : /[a-z]/.test(item) ? 1 : 2}${item}`;
const byPath = (path: string) =>
  path
    .replace(/^self\b/, "\0")
    .replace(/^super\b/, "\u0001")
    .replace(/^crate\b/, "\u0002")
    .split("::")
    .map(byCase)
    .join("\0");

const itemOf = ({ local, imported }: Binding) => (imported && imported !== local ? `${imported} as ${local}` : local);

export const describe = (binding: Binding): string =>
  `use ${binding.specifier ? `${binding.specifier}::` : ""}${itemOf(binding)};`;

function rankOf([first = ""]: string[]): number {
  return ["std", "core", "alloc"].includes(first) ? 0 : ["crate", "super", "self"].includes(first) ? 2 : 1;
}

function ranked({ text }: RustFile, statements: UseStatement[]) {
  return statements.map(({ start, end, tree }) => ({ start, end, rank: rankOf(tree.path), key: textAt(text, tree) }));
}

export function addImport(file: RustFile, binding: Binding): Splice[] {
  const { text, scope } = file;
  const own = scope.statements.filter(({ within }) => within === binding.within);
  const peers = own.filter(({ isPlain }) => isPlain);
  const lines = describe(binding);
  const joined = join(
    text,
    peers.flatMap(({ tree }) => treesIn(tree)),
    binding,
  );
  if (joined) return joined;
  if (peers.length > 0) {
    const showsGroups = (model: RustFile) =>
      separatesGroups(
        model.text,
        ranked(
          model,
          model.scope.statements.filter((each) => each.isPlain && !each.within),
        ),
      );
    const hasGroups = separatesGroups(text, ranked(file, peers)) ?? firstAnswer(file.models(), showsGroups) ?? true;
    const added = {
      rank: hasGroups ? rankOf(binding.specifier.split("::")) : 0,
      key: lines.slice("use ".length, -1),
      lines,
    };
    const statements = ranked(file, peers).map((each) => (hasGroups ? each : { ...each, rank: 0 }));
    return [placeStatement(text, statements, added, { orders: [byPath, byCodePoint], separatesGroups: true })];
  }
  const { offset = 0, firstItem = 0 } = scope.headEnds.get(binding.within ?? "") ?? {};
  const block = indented(lines, indentAt(text, firstItem));
  return [text[offset - 1] === "{" ? insertAt(offset, `\n${block}\n`) : firstLines(text, offset, block)];
}

/** Into the list that the longest part of its path leads to, or together with a lone name of the same module. */
function join(text: string, trees: UseTree[], binding: Binding): Splice[] | undefined {
  const parts = binding.specifier.split("::");
  const leadsOn = ({ path }: UseTree) => path.length > 0 && path.every((part, index) => part === parts[index]);
  const list = trees
    .filter((tree) => tree.members?.length && leadsOn(tree))
    .sort((one, other) => other.path.length - one.path.length)[0];
  const lone = trees.find(
    (tree) =>
      tree.binding?.specifier === binding.specifier && tree.path.at(-1) !== "self" && textAt(text, tree).includes("::"),
  );
  if (lone?.binding && list?.path.length !== parts.length) {
    const written = textAt(text, lone);
    const items = [itemOf(lone.binding), itemOf(binding)].sort((one, other) => (byCase(one) < byCase(other) ? -1 : 1));
    return [{ start: lone.start + written.lastIndexOf("::") + 2, end: lone.end, text: `{${items.join(", ")}}` }];
  }
  if (!list?.members) return undefined;
  const item = [...parts.slice(list.path.length), itemOf(binding)].join("::");
  const index = sortedIndex(
    list.members.map((member) => textAt(text, member)),
    item,
    [byCase, selfFirst],
  );
  const items = list.members.map((member) => textAt(text, member));
  const isFlat = !/\/[/*]/.test(textAt(text, list)) && items.every((each) => !each.includes("{"));
  if (!isFlat || fitsLine(text, (list.members[index - 1] ?? list).end, item.length + 2, USUAL_WIDTH)) {
    return insertItem(text, list.members, index, item);
  }
  const indent = indentAt(text, list.start);
  const lines = filledLines(items.toSpliced(index, 0, item), indent + indentUnit(text, "    "));
  return [{ start: text.indexOf("{", list.start), end: list.end, text: `{\n${lines}\n${indent}}` }];
}

/** As many on each line as fit, which is how rustfmt breaks a list. */
function filledLines(items: string[], indent: string): string {
  const lines: string[] = [];
  for (const item of items) {
    const joined = `${lines.at(-1)} ${item},`;
    if (lines.length > 0 && joined.length < USUAL_WIDTH) lines[lines.length - 1] = joined;
    else lines.push(`${indent}${item},`);
  }
  return lines.join("\n");
}

export function removeImport({ text, scope }: RustFile, binding: WrittenBinding): Splice[] {
  const statement = scope.statements.find(({ start }) => start === binding.statement.start) as UseStatement;
  const trees = treesIn(statement.tree);
  let leaving = trees.find((tree) => tree.binding === binding);
  for (;;) {
    const list = trees.find(({ members }) => leaving && members?.includes(leaving));
    if (!list?.members || !leaving) return [removeStatement(text, statement.whole)];
    const [only, ...more] = list.members.filter((member) => member !== leaving);
    if (more.length > 0 || textAt(text, list).includes("//")) return removeItem(text, list.members, leaving);
    if (only) {
      // rustfmt leaves no braces around one name.
      const prefix = textAt(text, list).split("{")[0] ?? "";
      const rest = textAt(text, only);
      return [
        {
          start: list.start,
          end: list.end,
          text: /^self\b/.test(rest) ? prefix.slice(0, -2) + rest.slice("self".length) : prefix + rest,
        },
      ];
    }
    leaving = list;
  }
}
