import type { Node } from "web-tree-sitter";
import { field, isField, itemsOf } from "#analysis/changes/signature/trees.ts";
import type { DottedPath, ExportEntry, TopLevel, WarningFilter } from "#analysis/changes/symbol-move/rules.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf, nameOf, trimmedExtentOf } from "#analysis/syntax/nodes.ts";
import { lastNameIn } from "./checks/trees.ts";
import { isTypeCheckingBlock } from "./imports/uses.ts";
import { alwaysBinds } from "./partly-bound.ts";
import { isProbe } from "./probes.ts";
import { Scopes } from "./scopes.ts";

const MUTATORS = ["append", "extend", "insert", "update", "add", "setdefault", "sort", "pop", "remove", "discard"];
/** These change their object even where the result is used. The `add` of `x = np.add(a, b)` does not. */
const TAKERS = ["pop", "popitem", "popleft", "setdefault"];
const CHANGERS = [...MUTATORS, "clear", "reverse", "appendleft"];
const PATCHERS = ["setattr", "delattr", "object"];
/** Modules whose decorators hand nothing to anyone. */
const PLAIN_DECORATORS = [
  "functools",
  "typing",
  "t",
  "dataclasses",
  "contextlib",
  "abc",
  "enum",
  "attr",
  "attrs",
  "mark",
  "mock",
];
const PLACE_BOUND = {
  __file__: "folder",
  __package__: "folder",
  globals: "file",
  __spec__: "file",
  __doc__: "file",
} as const;

export function valueOfAll(root: Node): Node | undefined {
  const statements = root.namedChildren.map((each) => each.firstChild);
  return field(
    statements.find((each) => field(each, "left")?.text === "__all__"),
    "right",
  );
}

/** The list or tuple that `__all__` starts as. */
export function listOfExports(root: Node): Node | undefined {
  const value = valueOfAll(root);
  return ["list", "tuple", "expression_list"].includes(value?.type ?? "") ? value : undefined;
}

/** Its first entries, and those that `+=`, `extend` and `append` add. */
function entriesOfAll(root: Node): ExportEntry[] {
  const additions = root.namedChildren.filter(({ firstChild: inner }) => {
    const target = inner?.type === "call" ? field(field(inner, "function"), "object") : field(inner, "left");
    return target?.text === "__all__" && inner?.type !== "assignment";
  });
  const entryAt = (item: Node, extent: Node) => {
    const name = item.child(1)?.text ?? "";
    return { local: name, exported: name, entry: extentOf(extent) };
  };
  return [
    ...itemsOf(listOfExports(root)).flatMap((item) => (item.type === "string" ? entryAt(item, item) : [])),
    ...additions.flatMap((statement) => {
      const items = statement.descendantsOfType("string");
      return items.map((item) => entryAt(item, items.length === 1 ? statement : item));
    }),
  ];
}

export function readTopLevel(text: string, path: string, grammars: Grammars): TopLevel {
  const grammar = grammars.get("python");
  return grammar.parse(text, (root) => {
    const scopes = new Scopes({ root, text, parsedText: text, path }, grammar, "all");
    const statements = itemsOf(root);
    const closing = statements.find((each) => field(each, "condition")?.text.startsWith("__name__"));
    const bodies = root
      .descendantsOfType(["function_definition", "lambda"])
      .flatMap((each) => field(each, "body") ?? []);
    const guarded = root.descendantsOfType("block").filter(isTypeCheckingBlock);
    const calls = root.descendantsOfType(["call", "decorator"]);
    const bindings = [...scopes.module.bindings];
    const uses = scopes.uses.filter(({ isSpelled }) => !isSpelled);
    const patches = patchesIn(calls, text);
    const assigned = new Set(
      root.descendantsOfType(["assignment", "augmented_assignment"]).map((each) => field(each, "left")?.endIndex),
    );
    const pathOf = ({ parts }: (typeof uses)[number]): DottedPath => {
      const end = parts.at(-1)?.at.end ?? 0;
      const patch = patches.get(end);
      if (patch) return { parts: [...parts, patch], replaces: "by string" };
      return { parts, replaces: assigned.has(end) ? "by assignment" : undefined };
    };
    return {
      statements: statements.map((each) => trimmedExtentOf(each, text)),
      exports: entriesOfAll(root),
      attachments: statements.flatMap((each) => {
        const name = completedBy(each);
        return name ? { name, statement: trimmedExtentOf(each, text) } : [];
      }),
      writes: bindings.flatMap(([name, all]) => all.map(({ from }) => ({ name, at: { start: from - 1, end: from } }))),
      altered: new Set(
        root
          .descendantsOfType(["assignment", "augmented_assignment", "delete_statement", "call"])
          .flatMap(alteredBy)
          .map(({ startIndex }) => startIndex),
      ),
      deferred: [...bodies, ...(closing ? [closing] : [])].map(extentOf),
      lazyImports: guarded.map(extentOf),
      invoked: new Set(calls.map((each) => (each.type === "call" ? each : (each.firstNamedChild ?? each)).startIndex)),
      curried: new Set(
        calls.flatMap(({ firstNamedChild: callee }) => (callee?.type === "call" ? callee.startIndex : [])),
      ),
      definedFrom: new Map(
        bindings.flatMap(([name, all]) => {
          const ends = all.map(({ from }) => from).filter((from) => scopes.at(from - 1) === scopes.module);
          return ends.length > 0 ? [[name, Math.min(...ends)] as const] : [];
        }),
      ),
      partlyBound: new Set(
        bindings.flatMap(([name, all]) =>
          alwaysBinds(
            root,
            all.map(({ from }) => from),
          )
            ? []
            : name,
        ),
      ),
      paths: uses.map(pathOf),
      shorthands: new Set(),
      placeBound: [
        ...Object.entries(PLACE_BOUND).flatMap(([name, to]) =>
          scopes.usesOf(name).map(({ parts: [use] }) => ({ ...use, to })),
        ),
        ...bodies.flatMap(pickledNamesIn),
      ],
      registered: statements
        .filter(isRegistered)
        .flatMap((each) => field(field(each, "definition"), "name")?.text ?? []),
      acts: statements
        .filter((each) => each.firstChild?.type === "call" || completedBy(each))
        .map((each) => trimmedExtentOf(each, text)),
      mocks: [],
      warningFilters: calls.filter((each) => lastNameIn(each)?.text === "filterwarnings").map(warningFilterOf),
      probes: statements.filter(isProbe).map((each) => trimmedExtentOf(each, text)),
      closing: closing && extentOf(closing),
      hasLiveImports: false,
    };
  });
}

/** The `"name"` of `setattr(module, "name", …)` and `patch.object(module, "name")`, by where the module's path ends. */
function patchesIn(calls: Node[], text: string) {
  return new Map(
    calls.flatMap((call) => {
      const [target, name] = PATCHERS.includes(lastNameIn(call)?.text ?? "") ? itemsOf(field(call, "arguments")) : [];
      const content = name?.type === "string" ? name.child(1) : undefined;
      return target && content ? [[target.endIndex, nameOf(content, text)] as const] : [];
    }),
  );
}

/** Of `warnings.filterwarnings(action, message, category, module)`. */
function warningFilterOf(call: Node): WarningFilter {
  const given = itemsOf(field(call, "arguments"));
  const stringAt = (position: number, keyword: string) => {
    const value =
      field(
        given.find((each) => field(each, "name")?.text === keyword),
        "value",
      ) ?? given[position];
    const content = value?.type === "string" ? value.child(1) : undefined;
    return content?.type === "string_content" ? content : undefined;
  };
  const module = stringAt(3, "module");
  const ignoresOneMessage = stringAt(0, "action")?.text === "ignore" && !!stringAt(1, "message");
  return { ...extentOf(call), module: module && extentOf(module), ignoresOneMessage };
}

/** pickle looks up a string that `__reduce__` returns in the module of the class. */
function pickledNamesIn(body: Node): TopLevel["placeBound"] {
  if (!field(body.parent, "name")?.text.startsWith("__reduce")) return [];
  return body
    .descendantsOfType("return_statement")
    .filter(({ firstNamedChild }) => firstNamedChild?.type === "string")
    .map((each) => ({ name: "the name that __reduce__ returns", at: extentOf(each), to: "file" }));
}

/** The `a` of `a.b = 1`, `a["b"] = 1` and `a.update(b)`. */
function completedBy(statement: Node): string | undefined {
  const inner = statement.type === "expression_statement" ? statement.firstChild : undefined;
  const isMutation = inner?.type === "call" && MUTATORS.includes(lastNameIn(inner)?.text ?? "");
  let node = isMutation
    ? field(inner, "function")
    : inner?.type.endsWith("assignment")
      ? field(inner, "left")
      : undefined;
  if (node?.type === "identifier") return undefined;
  while (node?.type === "attribute" || node?.type === "subscript") node = node.firstChild ?? undefined;
  return node?.type === "identifier" ? node.text : undefined;
}

/** The members and items that a node assigns, deletes, or calls to change their holder. Each starts with that holder. */
function alteredBy(node: Node): Node[] {
  const isMember = ({ type }: Node) => type === "attribute" || type === "subscript";
  if (node.type === "call") {
    const method = lastNameIn(node)?.text ?? "";
    const isForEffect = ["expression_statement", "lambda"].includes(node.parent?.type ?? "");
    const changes = TAKERS.includes(method) || (isForEffect && CHANGERS.includes(method));
    return changes ? itemsOf(node).filter(isMember) : [];
  }
  const [target] = itemsOf(node);
  return target ? (isMember(target) ? [target] : itemsOf(target).filter(isMember)) : [];
}

/** `@app.route(…)` and `@register` do their work only if the module is loaded. */
function isRegistered(statement: Node): boolean {
  return itemsOf(statement.type === "decorated_definition" ? statement : undefined).some((decorator) => {
    const name = decorator.type === "decorator" ? lastNameIn(decorator.firstNamedChild ?? undefined) : undefined;
    const owner = name && isField(name, "attribute") ? lastNameIn(field(name.parent, "object"))?.text : undefined;
    return owner ? !PLAIN_DECORATORS.includes(owner) : /regist|receiver|fixture|task|hook/.test(name?.text ?? "");
  });
}
