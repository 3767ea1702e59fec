import type { Node } from "web-tree-sitter";
import type { Declared } from "#analysis/syntax/declarations.ts";
import type { Import, Syntax } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { baseAt, captured, extentOf, type Match, type ParsedFile, withCaptures } from "#analysis/syntax/nodes.ts";
import { parseFile, type QueryLanguage, querySyntax } from "#analysis/syntax/query-syntax.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { exportEntryAt } from "./export-entries.ts";
import { functionalFields } from "./functional-fields.ts";
import { indentationFaults } from "./indentation.ts";
import linksQuery from "./links.scm" with { type: "text" };
import { Notebook } from "./notebook.ts";
import outlineQuery from "./outline.scm" with { type: "text" };
import { repairPython } from "./repair.ts";
import { pythonSeams } from "./seams.ts";
import { sharedTarget } from "./sharing.ts";
import { targetsIn } from "./targets.ts";

const PROPERTY_DECORATORS = ["property", "cached_property", "abstractproperty", "getter", "setter", "deleter"];
const MAIN_GUARDS = ['__name__ == "__main__"', "__name__ == '__main__'"];

export function pythonSyntax(grammars: Grammars): Syntax {
  const language = pythonQueries(grammars);
  const module = querySyntax(language);
  return {
    links(text, path) {
      if (!isNotebook(path)) return module.links(text, path);
      const notebook = new Notebook(text, language.grammar);
      return notebook.linksInFile(module.links(notebook.code, path));
    },
    outline(text, path) {
      if (!isNotebook(path)) return module.outline(text, path);
      const notebook = new Notebook(text, language.grammar);
      return notebook.outlineInFile(module.outline(notebook.code, path));
    },
    // No server gives a place in a notebook's JSON.
    endOfBinding: (text, path, offset) => (isNotebook(path) ? undefined : module.endOfBinding(text, path, offset)),
    faults: (text, path) => (isNotebook(path) ? [] : module.faults(text, path)),
    sharing: module.sharing,
    exportEntry: (text, path, offset) => parseFile(language, text, path, ({ root }) => exportEntryAt(root, offset)),
  };
}

export function pythonQueries(grammars: Grammars): QueryLanguage {
  const grammar = grammars.get("python");
  return {
    grammar,
    seams: pythonSeams,
    outlineQuery,
    linksQuery,
    isGlobal: false,
    repair: repairPython,
    overlookedFaults: (file) => indentationFaults(grammar, file),
    sharing: sharedTarget,
    expand,
    accepts,
    refine,
    isExported,
    imports: (found) => found.map(normalized),
  };
}

function isExported({ declaration: { name }, parent, node }: Declared): boolean {
  if (name.startsWith("_") && !name.endsWith("__")) return false;
  if (parent || node.startPosition.column === 0) return true;
  for (let around = node.parent; around; around = around.parent)
    if (around.type === "block" && around.parent && isMainGuard(around.parent)) return false;
  return true;
}

/** Whether it is `if __name__ == "__main__"`, whose block no importer runs. */
export function isMainGuard(statement: Node): boolean {
  return MAIN_GUARDS.includes(statement.childForFieldName("condition")?.text ?? "");
}

/** Any name that a module imports can be imported from it. A dotted name may have spaces and line breaks in it. */
function normalized(found: Import): Import {
  return { ...found, specifier: found.specifier.replace(/[\s\\]/g, ""), isReexport: found.names.length > 0 };
}

function expand(match: Match): Match | Match[] {
  const [first, second] = match.captures;
  if (first?.name === "_targets") return targetsIn(first.node).flatMap((target) => declare(match, target, target));
  if (first?.name === "_assignment") return assignedBy(match, first.node);
  if (second?.name === "_slots") return slotsIn(match, second.node);
  return match;
}

/** In `a = b = 1`, both are declared by the whole statement. */
function assignedBy(match: Match, statement: Node): Match[] {
  const targets: Node[] = [];
  let value: Node | null = statement;
  for (; value?.type === "assignment"; value = value.childForFieldName("right")) {
    const left = value.childForFieldName("left");
    if (left) targets.push(left);
  }
  return targets.flatMap(targetsIn).flatMap((target) => declare(match, target, statement, value));
}

function declare(match: Match, target: Node, statement: Node, initializer?: Node | null): Match[] {
  if (target.type === "identifier") {
    return [withCaptures(match, { "value.variable": statement, name: target, initializer })];
  }
  if (target.type !== "attribute" || target.firstChild?.type !== "identifier") return [];
  const name = target.childForFieldName("attribute");
  const attribute = withCaptures(match, {
    "value.attribute": statement,
    name,
    initializer,
    _object: target.firstChild,
  });
  return [{ ...attribute, setProperties: { hoisted: null } }];
}

function slotsIn(match: Match, value: Node): Match[] {
  // As in `Base.__slots__ + ("own",)`.
  if (value.type === "binary_operator") return value.namedChildren.flatMap((operand) => slotsIn(match, operand));
  const entries = ["set", "dictionary"].includes(value.type) ? value.namedChildren : targetsIn(value);
  return entries.flatMap((entry) => {
    const string = entry.type === "pair" ? entry.firstChild : entry;
    const name = string?.type === "string" && string.childCount === 3 ? string.child(1) : null;
    const isSlot = name?.type === "string_content" && !["__dict__", "__weakref__"].includes(name.text);
    return isSlot ? [withCaptures(match, { "value.slot": entry, name })] : [];
  });
}

function accepts({ declaration, parent, match }: Declared): boolean {
  if (declaration.kind === "slot") return parent?.declaration.name === "__slots__" && isInClass(parent);
  if (declaration.kind !== "attribute") return true;
  let method = parent;
  while (method && method.declaration.role !== "type" && !isInClass(method)) method = method.parent;
  if (method?.declaration.role !== "callable" || decoratorsOf(method.node).includes("staticmethod")) return false;
  const first = method.node.childForFieldName("parameters")?.namedChildren.find(({ isExtra }) => !isExtra);
  const self = first?.type === "identifier" ? first : first?.firstChild;
  return self?.text === captured(match, "_object")?.text;
}

const isInClass = ({ parent }: Declared) => parent?.declaration.kind === "class";

function refine(declared: Declared, { text }: ParsedFile): void {
  const { declaration, node } = declared;
  if (declaration.kind === "function" && isInClass(declared)) {
    const isDecorated = declaration.whole.start < declaration.signature.start;
    const isProperty = isDecorated && decoratorsOf(node).some((name) => PROPERTY_DECORATORS.includes(name));
    declaration.kind = isProperty ? "property" : "method";
  }
  if (declaration.kind === "variable") {
    if (lastName(node.childForFieldName("type")?.firstChild) === "TypeAlias") {
      Object.assign(declaration, { kind: "type alias", role: "type" });
    } else if (/^[\p{Lu}\d_]+$/u.test(declaration.name) && declaration.name !== "_") declaration.kind = "constant";
    else if (isInClass(declared) && node.type !== "global_statement") declaration.kind = "attribute";
  }
  const bases = declaration.kind === "class" ? node.childForFieldName("superclasses")?.namedChildren : undefined;
  for (const value of bases ?? [captured(declared.match, "initializer")])
    declaration.members.push(...functionalFields(value, text));
  const aliased = aliasedBy(declared);
  const base = aliased && baseAt(extentOf(aliased), text);
  if (base) declaration.bases = [base];
}

/** The `Base` of `Alias = Base` or `type Alias = Base[int]`. */
function aliasedBy({ declaration, node, match }: Declared): Node | undefined {
  const initializer = captured(match, "initializer");
  const value = initializer?.type === "type" ? initializer.firstChild : initializer;
  if (!value) return undefined;
  const isPath = lastName(value) !== undefined && value.descendantsOfType(["call", "subscript", "string"]).length === 0;
  if (declaration.role === "type")
    return isPath || ["subscript", "generic_type"].includes(value.type) ? value : undefined;
  return isPath && node.firstChild?.type === "identifier" ? value : undefined;
}

function decoratorsOf(definition: Node): string[] {
  const { parent } = definition;
  if (parent?.type !== "decorated_definition") return [];
  return parent.children.filter(({ type }) => type === "decorator").map((each) => lastName(each.firstNamedChild) ?? "");
}

/** `c` of `a.b.c`. */
export function lastName(expression: Node | null | undefined): string | undefined {
  if (expression?.type === "attribute") return expression.childForFieldName("attribute")?.text;
  return expression?.type === "identifier" ? expression.text : undefined;
}
