import type { Node, QueryMatch } from "web-tree-sitter";
import type { Declaration, Extent, Name } from "./facts.ts";
import {
  captured,
  contains,
  extentOf,
  nameOf,
  outerFirst,
  type ParsedFile,
  pathParts,
  trimmedExtentOf,
} from "./nodes.ts";
import { Surroundings } from "./surroundings.ts";

/** A declaration with the node that declares it. Its members and bases are not there yet. */
export interface Declared {
  declaration: Declaration;
  node: Node;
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
interface Matched extends Extent {
  is: "declaration";
  name: Name;
  node: Node;
  role: Declaration["role"];
  kind: string;
  isHoisted: boolean;
  parts: QueryMatch["captures"];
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

export function declarationsOf(matches: QueryMatch[], file: ParsedFile, hooks: DeclarationHooks): Declaration[] {
  const surroundings = new Surroundings(matches, file.text);
  const top: Declaration[] = [];
  const hoisted = new Map<Declaration, Declaration[]>();
  const open: Frame[] = [];

  for (const item of itemsOf(matches, file.text)) {
    while (open.length > 0 && !contains(open.at(-1) as Frame, item)) open.pop();
    if (item.is === "base") {
      const type = open.at(-1)?.type;
      if (type) addBase(type, item, file.text);
      continue;
    }
    const frame = open.findLast((outer) => outer.holds(item));
    const { start, end } = item;
    if (item.is !== "declaration") {
      const { declared, type } = frame ?? {};
      open.push({ start, end, declared, type, dropsValues: true, isLocal: true, holds: () => true });
      continue;
    }
    if (item.role === "value" && frame?.dropsValues && !item.isHoisted) continue;

    const declaration = declarationOf(item, surroundings, file.text);
    const declared = { declaration, node: item.node, parent: frame?.declared };
    if (hooks.accepts?.(declared, file) === false) continue;
    hooks.refine?.(declared, file);
    const isLocal = !item.isHoisted && (frame?.isLocal ?? false);
    declaration.isExported = !isLocal && hooks.isExported(declared, file);
    if (item.isHoisted) {
      if (frame?.type) hoisted.get(frame.type)?.push(declaration);
      continue;
    }
    (frame?.declared?.declaration.members ?? top).push(declaration);

    const { role, body } = declaration;
    const isType = role === "type" || role === "block";
    if (isType) hoisted.set(declaration, []);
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
  for (const [type, members] of hoisted) addNewNames(type, members);
  return top;
}

function itemsOf(matches: QueryMatch[], text: string): Item[] {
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
        isHoisted: "hoisted" in (match.setProperties ?? {}),
        parts: [...match.captures, ...(byName.get(name.at.start)?.parts ?? [])],
      });
    }
  }
  const nameStart = (item: Item) => (item.is === "declaration" ? item.name.at.start : item.end);
  return [...items, ...byName.values()].sort((a, b) => outerFirst(a, b) || nameStart(a) - nameStart(b));
}

function declarationOf(matched: Matched, surroundings: Surroundings, text: string): Declaration {
  const { name, node, role, kind, parts } = matched;
  const all = (capture: string) => parts.filter((part) => part.name === capture).map((part) => part.node);
  const extents = [node, ...all("whole")].map((piece) => trimmedExtentOf(piece, text));
  const whole = {
    start: surroundings.startOfAttributes(Math.min(...extents.map(({ start }) => start))),
    end: Math.max(...extents.map(({ end }) => end)),
  };
  const [body] = all("body").map((piece) => trimmedExtentOf(piece, text));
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

/** `a::B<T>::C[U]` gives `a::B::C`. */
function withoutGenerics(path: string): string {
  let depth = 0;
  let result = "";
  for (const character of path) {
    if ("<[(".includes(character)) depth++;
    else if (">])".includes(character)) depth = Math.max(0, depth - 1);
    else if (depth === 0) result += character;
  }
  return result.trim();
}

function addBase(type: Declaration, { start, end }: Extent, text: string): void {
  const written = text.slice(start, end);
  const name = withoutGenerics(written);
  let at: Extent | undefined;
  for (const part of pathParts(name)) {
    const partStart = start + written.indexOf(part, at ? at.end - start : 0);
    at = { start: partStart, end: partStart + part.length };
  }
  if (!at || type.bases?.at(-1)?.at.start === at.start) return;
  type.bases ??= [];
  type.bases.push({ name, at });
}

function addNewNames(type: Declaration, members: Declaration[]): void {
  if (members.length === 0) return;
  const names = new Set(type.members.map(({ name }) => name));
  for (const member of members) {
    if (!names.has(member.name)) type.members.push(member);
    names.add(member.name);
  }
  type.members.sort((a, b) => a.at.start - b.at.start);
}
