import type { Node } from "web-tree-sitter";
import { matchesIn, type Part, wholeOf } from "#analysis/syntax/edited-part.ts";
import type { Extent, Name } from "#analysis/syntax/facts.ts";
import type { Grammar } from "#analysis/syntax/grammars.ts";
import { captured, contains, extentOf, nameOf, outerFirst, type ParsedFile } from "#analysis/syntax/nodes.ts";
import scopesQuery from "./scopes.scm" with { type: "text" };
import { targetsIn } from "./targets.ts";

export interface Scope extends Extent {
  kind: "module" | "function" | "class" | "comprehension";
  parent: Scope | undefined;
  bindings: Map<string, Binding[]>;
  /** The names that a statement hands to an outer scope. */
  outer: Map<string, "global" | "nonlocal">;
  /** Of a comprehension, its first iterable, which runs in the scope around it. */
  hole?: Extent;
}

export interface Binding {
  at: Extent;
  /** Whether it is `import name` or `import name.more`, with no alias. */
  isModule: boolean;
  /** From where on it holds. */
  from: number;
}

/** A read of a variable, with the attributes that follow it: `a.b.c`. */
export interface Use {
  parts: [Name, ...Name[]];
  /** Whether the program sees its spelling, as in `f"{a.b=}"` and `__all__`. */
  isSpelled: boolean;
}

/** Which variable each name in a Python file is. */
export class Scopes {
  readonly #module: Scope;
  readonly #scopes: Scope[];
  readonly #uses = new Map<string, Use[]>();

  /** Uses are collected for these `names` only, or for all. */
  constructor(file: ParsedFile, grammar: Grammar, names: Set<string> | "all", part: Part = wholeOf(file)) {
    const matches = matchesIn(part, grammar.query(scopesQuery));
    const nodes = new Map<string, Node[]>();
    for (const { name, node } of matches.flatMap(({ captures }) => captures)) append(nodes, name, node);
    const all = (capture: string) => nodes.get(capture) ?? [];

    this.#module = newScope("module", { start: 0, end: Number.POSITIVE_INFINITY });
    const kinds = ["function", "class", "comprehension"] as const;
    const inner = kinds.flatMap((kind) => all(kind).map((node) => scopeOf(kind, node)));
    this.#scopes = nested([this.#module, ...inner.sort(outerFirst)]);

    const notUses = new Set(all("label").map(({ startIndex }) => startIndex));
    const bind = (node: Node, scope: Scope, from: number, isModule = false) => {
      if (node.type !== "identifier") return;
      notUses.add(node.startIndex);
      append(this.#bindingScope(node.text, scope).bindings, node.text, { at: extentOf(node), isModule, from });
    };
    for (const kind of ["global", "nonlocal"] as const) {
      for (const node of all(kind)) this.at(node.startIndex).outer.set(node.text, kind);
    }
    for (const match of matches) {
      const [target, parameters, owner] = ["target", "parameters", "owner"].map((name) => captured(match, name));
      const end = (captured(match, "statement") ?? target)?.endIndex ?? 0;
      for (const node of target ? targetsIn(target) : []) bind(node, this.at(node.startIndex), end);
      if (parameters && owner) for (const node of namesOf(parameters)) bind(node, this.#ofBody(owner), 0);
    }
    for (const node of all("module")) bind(node, this.at(node.startIndex), node.endIndex, true);
    for (const node of all("walrus")) {
      let scope = this.at(node.startIndex);
      while (scope.kind === "comprehension" && scope.parent) scope = scope.parent;
      bind(node, scope, node.endIndex);
    }
    // The statement spells the name, so it stands in the way of a new one as a binding does.
    for (const node of [...all("global"), ...all("nonlocal")]) bind(node, this.at(node.startIndex), node.endIndex);

    const printed = new Set(all("printed").flatMap((node) => identifiersIn(node).map(({ startIndex }) => startIndex)));
    const use = (parts: Use["parts"], isSpelled: boolean) => {
      const [{ name }] = parts;
      if (names === "all" || names.has(name)) append(this.#uses, name, { parts, isSpelled });
    };
    for (const node of all("identifier")) {
      const isWanted = !notUses.has(node.startIndex) && (names === "all" || names.has(node.text));
      if (isWanted) use(chainFrom(node, file.text), printed.has(node.startIndex));
    }
    for (const node of all("exports").flatMap((list) => list.descendantsOfType("string_content"))) {
      use([nameOf(node, file.text)], true);
    }
    for (const parts of quotedChains(all("annotation"), grammar)) use(parts, false);
  }

  get module(): Scope {
    return this.#module;
  }

  /** The scopes of the classes that stand in no other scope. */
  get outerClasses(): Scope[] {
    return this.#scopes.filter(({ kind, parent }) => kind === "class" && parent === this.#module);
  }

  get uses(): Use[] {
    return [...this.#uses.values()].flat();
  }

  usesOf(name: string): Use[] {
    return this.#uses.get(name) ?? [];
  }

  /** The scope whose code is at this offset. */
  at(offset: number): Scope {
    let [low, high] = [0, this.#scopes.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#scopes[middle]?.start ?? 0) <= offset) low = middle;
      else high = middle;
    }
    const point = { start: offset, end: offset + 1 };
    let scope = this.#scopes[low];
    while (scope && (!contains(scope, point) || (scope.hole && contains(scope.hole, point)))) scope = scope.parent;
    return scope ?? this.#module;
  }

  /** The scope that holds the variable `name` as seen from this offset. Undefined for a builtin or an unknown name. */
  holderOf(name: string, offset: number): Scope | undefined {
    const start = this.at(offset);
    const fromModule = () => (this.#module.bindings.has(name) ? this.#module : undefined);
    for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
      // Functions and classes inside a class do not see its names.
      if (scope.kind === "class" && scope !== start) continue;
      if (scope.outer.get(name) === "global") return fromModule();
      const bindings = scope.bindings.get(name);
      if (!bindings) continue;
      // Until a class has bound a name, it reads the module's.
      return scope.kind === "class" && bindings.every(({ from }) => from > offset) ? fromModule() : scope;
    }
    return undefined;
  }

  /** A body may itself start with a scope, as in `lambda a: [b for b in a]`. */
  #ofBody(body: Node): Scope {
    let scope = this.at(body.startIndex);
    while (scope.parent && (scope.kind === "comprehension" || scope.end < body.endIndex)) scope = scope.parent;
    return scope;
  }

  #bindingScope(name: string, scope: Scope): Scope {
    let holder = scope;
    while (holder.parent && (holder.outer.has(name) || (holder !== scope && holder.kind === "class"))) {
      holder = holder.outer.get(name) === "global" ? this.#module : holder.parent;
    }
    return holder;
  }
}

function append<Value>(map: Map<string, Value[]>, key: string, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

function newScope(kind: Scope["kind"], extent: Extent): Scope {
  return { ...extent, kind, parent: undefined, bindings: new Map(), outer: new Map() };
}

function scopeOf(kind: Scope["kind"], node: Node): Scope {
  const firstLoop = kind === "comprehension" ? node.children.find(({ type }) => type === "for_in_clause") : undefined;
  const iterable = firstLoop?.childForFieldName("right");
  return { ...newScope(kind, extentOf(node)), ...(iterable && { hole: extentOf(iterable) }) };
}

/** Gives each of the sorted scopes its parent. */
function nested(scopes: Scope[]): Scope[] {
  const open: Scope[] = [];
  for (const scope of scopes) {
    while (open.length > 0 && !contains(open.at(-1) as Scope, scope)) open.pop();
    scope.parent = open.findLast(({ hole }) => !hole || !contains(hole, scope));
    open.push(scope);
  }
  return scopes;
}

const identifiersIn = (node: Node): Node[] => node.descendantsOfType("identifier");

/** Every form of parameter starts with its name. */
function namesOf(parameters: Node): Node[] {
  return parameters.namedChildren.flatMap((parameter) => identifiersIn(parameter).slice(0, 1));
}

function chainFrom(head: Node, text: string): Use["parts"] {
  const parts: Use["parts"] = [nameOf(head, text)];
  let node = head.parent;
  if (node?.type === "dotted_name")
    return [
      parts[0],
      ...identifiersIn(node)
        .slice(1)
        .map((part) => nameOf(part, text)),
    ];
  for (; node?.type === "attribute" && node.lastChild && node.startIndex === head.startIndex; node = node.parent) {
    parts.push(nameOf(node.lastChild, text));
  }
  return parts;
}

/** The names in annotations that are written as strings. */
function quotedChains(annotations: Node[], grammar: Grammar): Use["parts"][] {
  const strings = new Map(
    annotations.flatMap((node) => node.descendantsOfType("string")).map((string) => [string.startIndex, string]),
  );
  return [...strings.values()].filter(isReference).flatMap((string) => {
    const content = string.child(1);
    if (content?.type !== "string_content") return [];
    const { text, startIndex } = content;
    const shifted = ({ name, at }: Name) => ({ name, at: { start: at.start + startIndex, end: at.end + startIndex } });
    return grammar.parse(text, (root) =>
      (root.hasError ? [] : identifiersIn(root))
        .filter((node) => node.previousSibling?.type !== ".")
        .map((node) => chainFrom(node, text).map(shifted) as Use["parts"]),
    );
  });
}

/** The strings of `Literal[...]`, of a call and of the later arguments of `Annotated[...]` are values. */
function isReference(string: Node): boolean {
  for (let node = string.parent; node && node.type !== "block" && node.type !== "module"; node = node.parent) {
    if (node.type === "call") return false;
    const generic = ["subscript", "generic_type"].includes(node.type) ? node.firstChild?.text.split(".").at(-1) : "";
    if (generic === "Literal") return false;
    const first = node.type === "generic_type" ? node.lastChild?.firstNamedChild : node.namedChild(1);
    if (generic === "Annotated" && first && first.endIndex < string.startIndex) return false;
  }
  return true;
}
