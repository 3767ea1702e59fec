// Makes up random moves, signature changes and deletions. Nothing here knows whether Sextant can do them.
import { basename, dirname, extname, join } from "node:path";
import { INERT } from "../random-symbols.ts";
import { isFixedByLibrary, platformOf } from "./impossible.ts";

const TEST_FILE = /(^|\/)(tests?|__tests__|benchmarks?)\/|_test\.go$|\.(test|spec)\.\w+$|^(setup|run\w+)\.py$/;
const CALLABLE = ["function", "method", "constructor", "const"];
const RECEIVER = /^(&('\w+ )?(mut )?|mut )?(self|cls|this)\b/;

/** A new parameter, a value for it, and the same with a default. */
const ADDED = {
  typescript: ["extra9: number", "7", "extra9 = 7"],
  javascript: ["extra9", "7", "extra9 = 7"],
  python: ["extra9", "7", "extra9=7"],
  go: ["extra9 int", "7"],
  rust: ["_extra9: u8", "7"],
};

const blanked = (copy, text) => text.replace(INERT[copy.language], (inert) => inert.replace(/[^\n]/g, "~"));
const count = (text, word) => text.split(/[^\w$]+/).filter((each) => each === word).length;

/** The declarations outside the tests, each once, in a random order. */
export async function declarationsOf(copy, tool, random) {
  const found = [];
  for (const file of copy.sources().filter((each) => !TEST_FILE.test(each))) {
    const visit = (symbols = [], depth = 0, parent = undefined) => {
      for (const symbol of symbols) {
        const isRepeated =
          symbols.findLast(({ name, container }) => name === symbol.name && container === symbol.container) !== symbol;
        const isNamed = /^[\w$]+$/.test(symbol.name) && symbol.name !== "default" && !symbol.kind.startsWith("impl");
        if (isNamed && !isRepeated) found.push({ ...symbol, file, depth, parent });
        visit(symbol.children, depth + 1, symbol.name);
      }
    };
    visit((await tool.call({ action: "symbols", file })).details.symbols);
  }
  return random.shuffle(found);
}

function placeOf(copy, { file, line, column, name }) {
  const before = copy
    .read(file)
    .split("\n")
    [line - 1].slice(0, column - 1);
  return { file, line, symbol: `${name}#${count(before, name) + 1}` };
}

/** Half go to a new file, and half to another file of the folder. */
export function* movesOf(copy, declarations, random) {
  const isMember = ({ container, kind }) => container && !(copy.language === "go" && kind === "method");
  const topLevel = declarations.filter((each) => each.depth === 0 && !isMember(each) && !/^__\w+__$/.test(each.name));
  const constraintOf = (file) => /^\/\/ ?(go:|\+)build.*/m.exec(copy.read(file))?.[0];
  for (const [index, declaration] of topLevel.entries()) {
    const { file, name } = declaration;
    const type = extname(file) === ".vue" ? ".ts" : extname(file);
    const isPeer = (other) =>
      other !== file &&
      dirname(other) === dirname(file) &&
      extname(other) === type &&
      !TEST_FILE.test(other) &&
      !basename(other).startsWith("__") &&
      constraintOf(other) === constraintOf(file);
    const peers = copy.sources().filter(isPeer);
    const ending = platformOf(copy, file);
    const fresh = join(dirname(file), `moved${index}${ending}${type}`);
    const new_name = random.below(2) === 0 && peers.length > 0 ? random.pick(peers) : fresh;
    const isImpossible = platformOf(copy, new_name) !== ending;
    yield { name, isImpossible, params: { action: "move", ...placeOf(copy, declaration), new_name } };
  }
}

/** The parameters as they are written, and the code after them. Undefined for what is no function. */
function parametersOf(copy, { file, line, column, endLine, name }) {
  const text = copy
    .read(file)
    .split("\n")
    .slice(line - 1, endLine)
    .join("\n")
    .slice(column - 1 + name.length);
  const code = copy.language === "rust" ? text : blanked(copy, text);
  const lead = /^\s*(=\s*(async\s+)?(function\s*[\w$]*\s*)?)?(?=[(<[])/.exec(code);
  if (!lead) return undefined;
  const items = [];
  let [depth, start] = [0, undefined];
  for (let at = lead[0].length; at < code.length; at++) {
    const character = code[at];
    if ("([{<".includes(character) && depth++ === 0 && character === "(") start = at + 1;
    if (")]}".includes(character) || (character === ">" && !"=-".includes(code[at - 1]))) depth--;
    if (start === undefined || !(depth === 0 || (depth === 1 && character === ","))) continue;
    items.push(
      text
        .slice(start, at)
        .replace(/(^|\s)(#|\/\/) .*$/gm, "")
        .trim(),
    );
    start = at + 1;
    const isCall = lead[1] && !lead[3] && !/^\s*(:|=>)/.test(code.slice(at + 1));
    if (depth === 0) return isCall ? undefined : { items: items.filter(Boolean), rest: text.slice(at) };
  }
  return undefined;
}

/** Go's `a, b int` as `a int, b int`. */
function ungrouped(items) {
  const typeAfter = (index) =>
    items
      .slice(index)
      .find((item) => item.includes(" "))
      ?.replace(/^\S+/, "") ?? "";
  return items.map((item, index) => (item.includes(" ") ? item : item + typeAfter(index)));
}

/** Each is one of: a required parameter added, an optional one added, two swapped, an unused one dropped. */
export function* signaturesOf(copy, declarations, random) {
  for (const declaration of declarations.filter(({ kind }) => CALLABLE.includes(kind))) {
    const written = parametersOf(copy, declaration);
    const above = copy
      .read(declaration.file)
      .split("\n")
      .slice(Math.max(0, declaration.line - 3), declaration.line);
    // The language itself fixes the parameters of accessors, operators and entry points.
    const isFixed =
      /^(__(?!init__)\w+__|main|init)$/.test(declaration.name) ||
      /property$|\.setter$|@(t\.|typing\.)?overload/m.test(above.join("\n")) ||
      new RegExp(`\\b[gs]et ${declaration.name.replaceAll("$", "\\$")}\\b`).test(above.at(-1));
    if (!written || isFixed) continue;
    const items = copy.language === "go" ? ungrouped(written.items) : written.items;
    const [required, value, optional] = ADDED[declaration.file.endsWith(".js") ? "javascript" : copy.language];
    const first = RECEIVER.test(items[0] ?? "") ? 1 : 0;
    const isRest = (item) => /^(\*|\/|\.\.\.)|\s\.\.\./.test(item);
    const isOptional = (item) => /^[\w$]+\?|=(?!>)/.test(blanked(copy, item).replace(/\(.*\)|<.*>|\{.*\}/gs, ""));
    const end = (test) =>
      [...items, undefined].findIndex((item, index) => index >= first && (item === undefined || test(item)));
    const [plainEnd, requiredEnd] = [end(isRest), end((item) => isRest(item) || isOptional(item))];
    const between = (from, to) => from + random.below(to - from);
    const swapIn = (from, to) => () => {
      const [a, b] = random.shuffle(Array.from({ length: to - from }, (_, index) => from + index));
      return { items: items.with(a, items[b]).with(b, items[a]) };
    };
    const nameOf = (item) => /^(?:mut )?([\w$]+)/.exec(item)?.[1];
    const hasBody = /[{:]/.test(written.rest) && declaration.endLine > declaration.line;
    const unused = items
      .slice(first, plainEnd)
      .filter((item) => hasBody && nameOf(item) && count(written.rest, nameOf(item)) === 0);
    const isNamed = copy.language !== "go" || items.every((item) => item.includes(" "));
    const changes = Object.entries({
      add:
        isNamed &&
        (() => ({
          items: items.toSpliced(between(first, requiredEnd + 1), 0, required),
          query: `${nameOf(required)}=${value}`,
        })),
      "add optional": optional && (() => ({ items: items.toSpliced(between(requiredEnd, plainEnd + 1), 0, optional) })),
      swap:
        isNamed &&
        (requiredEnd - first > 1
          ? swapIn(first, requiredEnd)
          : plainEnd - requiredEnd > 1 && swapIn(requiredEnd, plainEnd)),
      drop: isNamed && unused.length > 0 && (() => ({ items: items.toSpliced(items.indexOf(random.pick(unused)), 1) })),
    }).filter(([, make]) => make);
    if (changes.length === 0) continue;
    const [kind, make] = random.pick(changes);
    const { items: next, query } = make();
    const params = { action: "signature", ...placeOf(copy, declaration), text: `(${next.join(", ")})`, query };
    const isImpossible = kind !== "add optional" && isFixedByLibrary(copy, declaration);
    yield { name: declaration.name, isImpossible, params };
  }
}

/** The rarest names first: one that no other code spells is dead, or is found at run time. */
export function* deletionsOf(copy, declarations) {
  const code = copy
    .sources()
    .map((file) => blanked(copy, copy.read(file)))
    .join("\n");
  const counts = Map.groupBy(code.split(/[^\w$]+/), (word) => word);
  const namesakes = Map.groupBy(declarations, ({ name }) => name);
  const countOf = ({ name }) => (counts.get(name)?.length ?? 0) / namesakes.get(name).length;
  for (const declaration of declarations.toSorted((a, b) => countOf(a) - countOf(b)))
    yield { name: declaration.name, params: { action: "delete", ...placeOf(copy, declaration) } };
}
