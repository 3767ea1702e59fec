import type { Node } from "web-tree-sitter";
import type { NameUse } from "#analysis/imports/rules.ts";
import { descendantsIn, type Part } from "#analysis/syntax/edited-part.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { contains, extentOf, nameOf, type ParsedFile } from "#analysis/syntax/nodes.ts";
import type { Scopes } from "../scopes.ts";
import { lastName } from "../syntax.ts";

const TAKING_TYPES = ["cast", "TypeVar", "NewType", "assert_type"];

export function isTypeCheckingBlock(block: Node): boolean {
  return (
    block.parent?.type === "if_statement" && lastName(block.parent.childForFieldName("condition")) === "TYPE_CHECKING"
  );
}

/** A use, as far as one part of a file tells. */
export interface LocalUse extends NameUse {
  /** Whether it is in an annotation, which the file may put off. */
  isAnnotation: boolean;
  /** The body of the outer class in whose own scope it stands. Another member may bind its name. */
  inClass?: { start: number };
}

/** The uses of names that no function or inner class around them binds. */
export function usesIn({ text }: ParsedFile, part: Part, scopes: Scopes): LocalUse[] {
  const found = descendantsIn(part, [
    "future_import_statement",
    "type",
    "string_content",
    "if_statement",
    "type_parameter",
    "global_statement",
    "augmented_assignment",
    "delete_statement",
    "comment",
  ]);
  const ofType = (...types: string[]) => found.filter(({ type }) => types.includes(type));
  const annotations = ofType("type").map(extentOf);
  const strings = ofType("string_content").map(extentOf);
  const guarded = ofType("if_statement")
    .flatMap((node) => node.childForFieldName("consequence") ?? [])
    .filter(isTypeCheckingBlock)
    .map(extentOf);
  const [isAnnotation, isQuoted, isGuarded] = [annotations, strings, guarded].map(coverOf) as [Cover, Cover, Cover];
  const ofHolder = part.holder?.childrenForFieldName("type_parameters") ?? [];
  const typeVariables = [...ofHolder, ...ofType("type_parameter")].flatMap(typeVariablesOf);

  const isFeature = coverOf(ofType("future_import_statement").map(extentOf));
  const read = scopes.uses
    .filter(({ parts }) => !isFeature(parts[0].at))
    .map(({ parts: [head, member] }): NameUse => {
      const isType = isGuarded(head.at) || (isAnnotation(head.at) && isQuoted(head.at));
      // A string outside an annotation is an entry of `__all__`, which may name a submodule.
      return { ...head, isType, member: member?.name, isDoubtful: isQuoted(head.at) && !isAnnotation(head.at) };
    });
  // These statements bind a name, and need the variable that is there.
  const rebound = ofType("global_statement", "augmented_assignment", "delete_statement")
    .flatMap((node) => (node.type === "augmented_assignment" ? node.namedChildren.slice(0, 1) : node.namedChildren))
    .filter(({ type }) => type === "identifier")
    .map((node): NameUse => ({ ...nameOf(node, text), isType: false }));
  const spelled = ofType("string_content", "comment")
    .filter((node) => mayNameTypes(node) && !isAnnotation(extentOf(node)))
    .flatMap((node) => wordsIn(node, !isQuotedType(node)));
  const outerClasses = new Set(scopes.outerClasses);
  return [...read, ...rebound, ...spelled]
    .flatMap((each): LocalUse | [] => {
      const { name, at } = each;
      const [use, scope] = [{ ...each, isAnnotation: isAnnotation(at) }, scopes.at(at.start)];
      if (outerClasses.has(scope) && !scope.outer.has(name)) return { ...use, inClass: { start: scope.start } };
      return (scopes.holderOf(name, at.start) ?? scopes.module) === scopes.module ? use : [];
    })
    .filter(({ name, at }) => !typeVariables.some((variable) => variable.name === name && contains(variable.owner, at)))
    .sort((one, other) => one.at.start - other.at.start);
}

type Cover = (at: Extent) => boolean;

/** Whether one of the extents, which are in source order, holds a place. */
function coverOf(extents: Extent[]): Cover {
  const outermost: Extent[] = [];
  for (const extent of extents) if (extent.start >= (outermost.at(-1)?.end ?? 0)) outermost.push(extent);
  return (at) => {
    let [low, high] = [0, outermost.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((outermost[middle]?.start ?? 0) <= at.start) low = middle;
      else high = middle;
    }
    const nearest = outermost[low];
    return !!nearest && contains(nearest, at);
  };
}

/** The `T` of `def first[T]()` and `type Pair[T] = ...`, which the signature sees too. */
function typeVariablesOf(list: Node): { name: string; owner: Extent }[] {
  const alias = list.parent?.parent?.parent;
  const isAlias = alias?.type === "type_alias_statement" && alias.childForFieldName("left")?.endIndex === list.endIndex;
  const owner = isAlias ? alias : list.parent?.type.endsWith("_definition") ? list.parent : undefined;
  if (!owner) return [];
  return list.namedChildren.map((each) => ({
    name: each.descendantsOfType("identifier")[0]?.text ?? "",
    owner: extentOf(owner),
  }));
}

/** As in `cast("Order", x)`, `Orders = list["Order"]`, `__all__ += ["Order"]` and `# type: Order`. */
function mayNameTypes(node: Node): boolean {
  if (node.type === "comment") return /^#\s*type:(?!\s*ignore)/.test(node.text);
  let holder = node.parent?.parent;
  while (holder && ["list", "tuple", "keyword_argument", "argument_list"].includes(holder.type)) holder = holder.parent;
  const head = holder?.firstChild;
  if (holder?.type === "subscript")
    return /^([A-Z][a-z]|(list|dict|set|tuple|type)$)/.test(lastName(head) ?? "") && lastName(head) !== "Literal";
  if (holder?.type === "assignment") return lastName(holder.childForFieldName("type")?.firstChild) === "TypeAlias";
  const isCall = holder?.type === "call";
  if (isCall && TAKING_TYPES.includes(lastName(head) ?? "")) return true;
  return (isCall || holder?.type === "augmented_assignment") && (head?.firstChild ?? head)?.text === "__all__";
}

/** The strings of `TypeVar("T", bound="Order")` after the first, and the first of `cast`. One with quotes in it holds values too. */
function isQuotedType({ text, parent: string }: Node): boolean {
  const argument = string?.parent?.type === "keyword_argument" ? string.parent : string;
  const list = argument?.parent;
  if (list?.type !== "argument_list" || text.includes("'") || text.includes('"')) return false;
  const callee = lastName(list.parent?.firstChild);
  return list.firstNamedChild?.id === argument?.id ? callee === "cast" : callee === "TypeVar";
}

function wordsIn({ text, startIndex }: Node, isDoubtful: boolean): NameUse[] {
  return [...text.matchAll(/(?<![.\p{ID_Continue}])([\p{ID_Start}_]\p{ID_Continue}*)(?:\.(\w+))?/gu)].map(
    ({ index, 1: name = "", 2: member }) => ({
      name,
      at: { start: startIndex + index, end: startIndex + index + name.length },
      isType: true,
      member,
      isDoubtful,
    }),
  );
}
