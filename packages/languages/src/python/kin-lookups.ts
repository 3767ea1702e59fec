// Finds the code that looks up an attribute or a global under a name that it makes at run time.

import type { Node } from "web-tree-sitter";
import {
  affixesOf,
  type BuiltName,
  builtFrom,
  builtUse,
  canBuild,
  hasFixedPart,
  type Pieces,
} from "#analysis/kin/built-names.ts";
import { reliedOn } from "#analysis/kin/conventions.ts";
import { declarationsIn, filesHolding, filesSpelling, namesakesIn } from "#analysis/kin/lookups.ts";
import type { Possible, UseSearch } from "#analysis/occurrences/rules.ts";
import { type Declared, holds, keyOf } from "#analysis/queries/declared.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { type Classes, classOf } from "./kin-classes.ts";
import { lastName } from "./syntax.ts";

const SIGNS = [
  "getattr",
  "hasattr",
  "methodcaller",
  "attrgetter",
  "globals(",
  "vars(",
  "__dict__",
  "dir(",
  "getmembers",
];
/** The dispatch of `ast`, docutils and most other libraries. */
const VISITOR = { prefix: "visit_", suffix: "" };
const NEARBY = 200;
const SELVES = ["self", "cls", "type(self)", "self.__class__"];
/** How many assignments a name is followed through. */
const DEEPEST = 3;

interface Lookup extends BuiltName {
  /** Where it looks: in the object whose method it is, in its own module, or in any other object. */
  within: "self" | "module" | "other";
  /** Whether what it finds is called there and then. */
  isCalled: boolean;
}

/** The lookups that can find a member or a top-level declaration, also those in a library's base class. */
export async function lookupsOf(search: UseSearch, classes: Classes, declared: Declared): Promise<Possible[]> {
  const { code, client, name } = search;
  const { sources, disk } = client.service;
  const owner = classOf(declared);
  const lineage = owner ? await classes.lineageOf(owner) : [];
  const { prefixes, suffixes } = affixesOf(name);
  // In "%s_done" the format's letter is part of the word.
  const words = [...prefixes, ...suffixes, ...suffixes.map((suffix) => `%s${suffix}`)];
  const homes = [declared, ...lineage].map(({ file }) => file.path);
  const paths = [...new Set([...homes, ...words.flatMap((word) => filesHolding(search, word))])].filter((path) => {
    const text = sources.read(path)?.text;
    return SIGNS.some((sign) => text?.includes(sign));
  });

  const canReach = async (path: string, lookup: Lookup): Promise<boolean> => {
    if (lookup.within === "module")
      return !owner && path === declared.file.path && (hasFixedPart(lookup) || lookup.isCalled);
    const isOwn = !isDependency(disk.root, path);
    if (lookup.within === "other") return isOwn && hasFixedPart(lookup);
    const callsAny = isOwn && lookup.isCalled && declared.declaration.kind === "method" && !name.startsWith("_");
    if (!owner || !(hasFixedPart(lookup) || callsAny)) return false;
    const around = declarationsIn(
      search,
      path,
      ({ kind, whole }) => kind === "class" && holds(whole, lookup.at.start),
    ).at(-1);
    if (!around) return hasFixedPart(lookup);
    if (lineage.some((each) => keyOf(each) === keyOf(around))) return true;
    return (await classes.lineageOf(around)).some((each) => keyOf(each) === keyOf(owner));
  };

  const found: Possible[] = [];
  for (const path of paths) {
    for (const lookup of code.derived(path, readLookups) ?? []) {
      if (canBuild(lookup, name) && (await canReach(path, lookup))) found.push(...builtUse(search, path, lookup));
    }
  }
  return found;
}

/** A visitor finds `visit_Leaf` or `_process_leaf` by the name of the class `Leaf`, and would not after its rename. */
export function dispatchesOn(search: UseSearch): Possible[] {
  const { code, client, name } = search;
  const snakeCase = name.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})/gu, "_").toLowerCase();
  const spellings = [...new Set([name, name.toLowerCase(), snakeCase])];
  const looking = new Set(filesSpelling(search, "getattr"));
  const dispatchers = filesSpelling(search, "__name__").filter((path) => {
    const text = looking.has(path) ? (client.service.sources.readIfText(path)?.text ?? "") : "";
    return dispatchesByClass(text);
  });
  const lookups = dispatchers.flatMap((path) => code.derived(path, readLookups) ?? []).filter(hasFixedPart);
  const affixes = uniqueBy([VISITOR, ...lookups], ({ prefix, suffix }) => `${prefix} ${suffix}`);
  return affixes.flatMap(({ prefix, suffix }) =>
    spellings.flatMap((spelling) => {
      const method = prefix + spelling + suffix;
      const handlers = namesakesIn(search, filesHolding(search, method), method);
      return handlers.map((handler) => reliedOn(handler, `it may be looked up by the name of the class ${name}`, true));
    }),
  );
}

/** Spares parsing the many files that have the two words far apart. */
function dispatchesByClass(text: string): boolean {
  for (let at = text.indexOf(".__name__"); at >= 0; at = text.indexOf(".__name__", at + 1)) {
    if (text.slice(Math.max(0, at - NEARBY), at + NEARBY).includes("getattr(")) return true;
  }
  return false;
}

function readLookups(text: string, path: string, grammars: Grammars): Lookup[] {
  if (isNotebook(path)) return [];
  return grammars.get("python").parse(text, (root) =>
    root.descendantsOfType(["call", "subscript"]).flatMap((node) => {
      const { holder, pieces } = lookupAt(node) ?? {};
      const built = pieces && builtFrom(pieces, extentOf(node));
      return built ? { ...built, within: withinOf(holder), isCalled: isCalled(node) } : [];
    }),
  );
}

function lookupAt(node: Node): { holder: Node | undefined; pieces: Pieces } | undefined {
  if (node.type === "subscript") return lookupInNamespace(node.firstChild, node.childForFieldName("subscript"));
  const callee = node.firstChild;
  const called = lastName(callee);
  if (called === "getattr" || called === "hasattr") {
    const [holder, key] = argumentsOf(node);
    return key && { holder, pieces: piecesOf(key) };
  }
  if (called === "get") return lookupInNamespace(callee?.firstChild, argumentsOf(node)[0]);
  if (called === "methodcaller" || called === "attrgetter") {
    const [key] = argumentsOf(node);
    return key && { holder: undefined, pieces: piecesOf(key) };
  }
  if (called !== "startswith" && called !== "endswith") return undefined;
  // `for name in dir(self): if name.startswith("check_")`
  const loop = closest(
    node,
    (each) =>
      each.type === "for_statement" || each.type.endsWith("_comprehension") || each.type === "generator_expression",
  );
  const clause = loop?.type === "for_statement" ? loop : loop?.children.find(({ type }) => type === "for_in_clause");
  const calls = clause?.childForFieldName("right")?.descendantsOfType("call") ?? [];
  const listing = calls.find(({ firstChild }) =>
    ["dir", "vars", "getmembers", "globals"].includes(lastName(firstChild) ?? ""),
  );
  const [affix] = argumentsOf(node);
  if (!listing || !affix) return undefined;
  const fixed = piecesOf(affix);
  // A test for underscores only tells private names from public ones.
  if (!fixed.join("").replaceAll("_", "")) return undefined;
  return {
    holder: argumentsOf(listing)[0] ?? listing,
    pieces: called === "startswith" ? [...fixed, null] : [null, ...fixed],
  };
}

/** `globals()[key]`, `vars(a)[key]` and `a.__dict__[key]`. */
function lookupInNamespace(mapping: Node | null | undefined, key: Node | null | undefined) {
  if (!mapping || !key) return undefined;
  if (lastName(mapping) === "__dict__") return { holder: mapping.firstChild ?? undefined, pieces: piecesOf(key) };
  const isNamespace = mapping.type === "call" && ["globals", "vars"].includes(mapping.firstChild?.text ?? "");
  return isNamespace ? { holder: argumentsOf(mapping)[0] ?? mapping, pieces: piecesOf(key) } : undefined;
}

function withinOf(holder: Node | undefined): Lookup["within"] {
  const written = holder?.text ?? "";
  if (SELVES.includes(written)) return "self";
  return ["globals()", "vars()", "sys.modules[__name__]"].includes(written) ? "module" : "other";
}

function isCalled(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === "call") return true;
  const variable = parent?.type === "assignment" ? parent.firstChild?.text : undefined;
  return (
    !!variable &&
    scopeOf(node)
      .descendantsOfType("call")
      .some(({ firstChild }) => firstChild?.text === variable)
  );
}

function piecesOf(node: Node, depth = 0): Pieces {
  const inner = (child: Node | null | undefined) => (child ? piecesOf(child, depth) : [null]);
  switch (node.type) {
    case "string":
      return node.namedChildren.slice(1, -1).map((part) => (part.type === "string_content" ? part.text : null));
    case "concatenated_string":
    case "parenthesized_expression":
      return node.namedChildren.filter(({ isExtra }) => !isExtra).flatMap(inner);
    case "binary_operator": {
      const operator = node.childForFieldName("operator")?.type;
      if (operator === "+") return [...inner(node.firstChild), ...inner(node.lastChild)];
      return operator === "%"
        ? formatted(inner(node.firstChild), "%", (text) => text.lastIndexOf("%") + "%s".length)
        : [null];
    }
    case "call":
      if (lastName(node.firstChild) === "lower") {
        const pieces = inner(node.firstChild?.firstChild);
        return pieces.includes(null) ? pieces : [null];
      }
      if (lastName(node.firstChild) !== "format") return [null];
      return formatted(inner(node.firstChild?.firstChild), "{", (text) => text.lastIndexOf("}") + 1);
    case "identifier": {
      const assignments = depth < DEEPEST ? scopeOf(node).descendantsOfType("assignment") : [];
      const last = assignments.findLast(
        (each) => each.endIndex <= node.startIndex && each.firstChild?.text === node.text,
      );
      const value = last?.childForFieldName("right");
      return value ? piecesOf(value, depth + 1) : [null];
    }
    default:
      return [null];
  }
}

/** What a format string keeps: the text before its first field and after its last. */
function formatted(format: Pieces, opener: string, endOfLastField: (text: string) => number): Pieces {
  const text = format.join("");
  if (format.includes(null) || !text.includes(opener)) return [null];
  return [text.slice(0, text.indexOf(opener)), null, text.slice(endOfLastField(text))];
}

function argumentsOf(call: Node): Node[] {
  return call.childForFieldName("arguments")?.namedChildren.filter(({ isExtra }) => !isExtra) ?? [];
}

function closest(node: Node, accepts: (node: Node) => boolean): Node | undefined {
  let outer = node.parent;
  while (outer && !accepts(outer)) outer = outer.parent;
  return outer ?? undefined;
}

const scopeOf = (node: Node): Node => closest(node, ({ type }) => type === "function_definition") ?? node.tree.rootNode;
