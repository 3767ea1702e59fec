import type { Node } from "web-tree-sitter";
import type { Declaration, Extent, Name } from "./facts.ts";
import type { Hoisted } from "./hoisting.ts";
import {
  baseAt,
  captured,
  contains,
  extentOf,
  type Match,
  nameOf,
  outerFirst,
  type ParsedFile,
  pathParts,
  trimmedExtentOf,
  withoutGenerics,
} from "./nodes.ts";
import { Surroundings } from "./surroundings.ts";

/** A declaration with the node that declares it. Its members and bases are not there yet. */
export interface Declared {
  declaration: Declaration;
  node: Node;
  /** The captures of all the patterns that matched it. */
  match: Match;
  /** The declaration that it is written in. */
  parent: Declared | undefined;
}

/** What a query cannot say of a declaration. Outer declarations come first. */
export interface DeclarationHooks {
  /** Returns false for a match that is no declaration after all. */
  accepts?(declared: Declared, file: ParsedFile): boolean;
  /** Corrects the declaration in place, such as a kind that depends on its parent. */
  refine?(declared: Declared, file: ParsedFile): void;
  /** Not asked of what is local to a function. */
  isExported(declared: Declared, file: ParsedFile): boolean;
}

/** All the matches of one name. The extent is the declaring node's. */
interface Matched extends Extent, Match {
  is: "declaration";
  name: Name;
  node: Node;
  role: Declaration["role"];
  kind: string;
  hoistedTo: "type" | "file" | undefined;
}

type Item = Matched | (Extent & { is: "base" | "local" });

/** A declaration or a local scope that later items may be inside of. */
interface Frame extends Extent {
  /** For a local scope, the declaration around it. */
  declared: Declared | undefined;
  /** The nearest type or block, which may be itself. */
  type: Declaration | undefined;
  dropsValues: boolean;
  isLocal: boolean;
  holds(item: Item): boolean;
}

const ROLES = ["callable", "type", "namespace", "value", "block"] as const;

/** Where a match is hoisted, the result still needs `settleHoisted`. */
export function declarationsOf(matches: Match[], file: ParsedFile, hooks: DeclarationHooks): Declaration[] {
  const surroundings = new Surroundings(matches, file.text);
  const top: Declaration[] = [];
  const open: Frame[] = [];

  for (const item of itemsOf(matches, file.text)) {
    while (open.length > 0 && !contains(open.at(-1) as Frame, item)) open.pop();
    if (item.is === "base") {
      const type = open.at(-1)?.type;
      if (type) addBase(type, baseAt(item, file.text));
      continue;
    }
    const frame = open.findLast((outer) => outer.holds(item));
    const { start, end } = item;
    if (item.is !== "declaration") {
      const { declared, type } = frame ?? {};
      open.push({ start, end, declared, type, dropsValues: true, isLocal: true, holds: () => true });
      continue;
    }
    if (item.role === "value" && frame?.dropsValues && !item.hoistedTo) continue;

    const declaration = declarationOf(item, surroundings, file.text);
    const declared = { declaration, node: item.node, match: item, parent: frame?.declared };
    if (hooks.accepts?.(declared, file) === false) continue;
    hooks.refine?.(declared, file);
    const isLocal = !item.hoistedTo && (frame?.isLocal ?? false);
    declaration.isExported = !isLocal && hooks.isExported(declared, file);
    if (item.hoistedTo) {
      const members = item.hoistedTo === "file" ? top : frame?.type?.members;
      const hoisted: Hoisted = { ...declaration, rank: item.patternIndex };
      members?.push(hoisted);
      continue;
    }
    (frame?.declared?.declaration.members ?? top).push(declaration);

    const { role, body } = declaration;
    const isType = role === "type" || role === "block";
    open.push({
      start,
      end,
      declared,
      type: isType ? declaration : frame?.type,
      dropsValues: role === "callable",
      isLocal: isLocal || role === "callable",
      holds: (inner) => inner.start >= item.name.at.end || (body !== undefined && contains(body, inner)),
    });
  }
  return top;
}

function itemsOf(matches: Match[], text: string): Item[] {
  const items: Item[] = [];
  const byName = new Map<number, Matched>();
  for (const match of matches.toSorted((a, b) => a.patternIndex - b.patternIndex)) {
    for (const { name: capture, node } of match.captures) {
      if (capture === "base" || capture === "local") items.push({ is: capture, ...extentOf(node) });
      const role = ROLES.find((candidate) => capture.startsWith(candidate) && capture[candidate.length] === ".");
      const nameNode = role && captured(match, "name");
      if (!role || !nameNode) continue;
      const name = nameOf(nameNode, text);
      // Error recovery invents names that have no text.
      if (!name.name) continue;
      byName.set(name.at.start, {
        is: "declaration",
        ...extentOf(node),
        name,
        node,
        role,
        kind: capture.slice(role.length + 1).replaceAll("_", " "),
        patternIndex: match.patternIndex,
        hoistedTo: hoistingOf(match),
        captures: [...match.captures, ...(byName.get(name.at.start)?.captures ?? [])],
      });
    }
  }
  const nameStart = (item: Item) => (item.is === "declaration" ? item.name.at.start : item.end);
  return [...items, ...byName.values()].sort((a, b) => outerFirst(a, b) || nameStart(a) - nameStart(b));
}

function hoistingOf({ setProperties }: Match): Matched["hoistedTo"] {
  if (!setProperties || !("hoisted" in setProperties)) return undefined;
  return setProperties.hoisted === "file" ? "file" : "type";
}

function declarationOf(matched: Matched, surroundings: Surroundings, text: string): Declaration {
  const { name, node, role, kind, captures } = matched;
  const all = (capture: string) => captures.filter((part) => part.name === capture).map((part) => part.node);
  const span = (nodes: Node[]): Extent =>
    nodes
      .map((piece) => trimmedExtentOf(piece, text))
      .reduce((a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) }));
  const whole = span([node, ...all("whole")]);
  whole.start = surroundings.startOfAttributes(whole.start);
  const body = all("body").length > 0 ? span(all("body")) : undefined;
  const rest = body?.start ?? all("initializer")[0]?.startIndex;
  const signatureEnd = rest === undefined || rest < name.at.end ? whole.end : endBefore(rest, surroundings, text);
  const doc = surroundings.docAbove(whole.start);
  const owners = new Map(all("owner").map((owner) => [owner.startIndex, nameOf(owner, text).name]));
  return {
    ...name,
    kind,
    role,
    whole,
    ...(doc && { doc }),
    signature: {
      start: Math.min(surroundings.skipForwards(whole.start), name.at.start),
      end: Math.max(signatureEnd, name.at.end),
    },
    ...(body && { body }),
    members: [],
    ...(owners.size > 0 && { owner: [...owners.values()].flatMap((path) => pathParts(withoutGenerics(path))) }),
    isExported: false,
  };
}

/** The end of a signature whose body or value starts at `offset`, without the `=`, `=>` or `:` between them. */
function endBefore(offset: number, surroundings: Surroundings, text: string): number {
  const end = surroundings.endOfCodeBefore(offset);
  const joiner = ["=>", "=", ":"].find((token) => text.endsWith(token, end));
  return joiner ? surroundings.endOfCodeBefore(end - joiner.length) : end;
}

function addBase(type: Declaration, base: Name | undefined): void {
  if (!base || type.bases?.at(-1)?.at.start === base.at.start) return;
  type.bases ??= [];
  type.bases.push(base);
}
