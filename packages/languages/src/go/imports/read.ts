import type { Node } from "web-tree-sitter";
import type { FileScope, NameUse, WrittenBinding } from "#analysis/imports/rules.ts";
import type { Extent, Name } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { contains, extentOf, nameOf } from "#analysis/syntax/nodes.ts";
import { parseFile } from "#analysis/syntax/query-syntax.ts";
import { Rereading } from "#analysis/syntax/rereading.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { repairGo } from "../repair.ts";

/** The field that holds the names which each kind of node declares. */
const DECLARING_FIELDS = new Map(
  Object.entries({
    parameter_declaration: "name",
    variadic_parameter_declaration: "name",
    type_parameter_declaration: "name",
    var_spec: "name",
    const_spec: "name",
    type_spec: "name",
    type_alias: "name",
    function_declaration: "name",
    short_var_declaration: "left",
    range_clause: "left",
    receive_statement: "left",
    type_switch_statement: "alias",
  }),
);
const SCOPES =
  /^(block|func_literal|function_type|method_elem|(function|method)_declaration|(if|for|\w+_switch)_statement|\w+_case)$/;

interface Names {
  declared: Name[];
  uses: NameUse[];
}

const NAMES = new Rereading<Names>((earlier, fresh, splice) => ({
  declared: splice(earlier.declared, fresh.declared),
  uses: splice(earlier.uses, fresh.uses),
}));

export interface GoScope extends FileScope {
  packageClause: (Extent & { name: string }) | undefined;
  /** Each `import`, with whether it has brackets. */
  declarations: (Extent & { isGrouped: boolean; bindings: WrittenBinding[] })[];
}

/** The name that a package has by custom: `yaml` for `gopkg.in/yaml.v3`, `chi` for `github.com/go-chi/chi/v5`. */
export function packageNameOf(importPath: string): string {
  const last =
    importPath
      .replace(/\/v\d+$/, "")
      .split("/")
      .at(-1) ?? "";
  return last.replace(/^go-/, "").split(/[.-]/)[0] ?? last;
}

export function readGo(text: string, path: string, grammars: Grammars): GoScope {
  return parseFile({ grammar: grammars.get("go"), repair: repairGo }, text, path, (file) => {
    const top = file.root.namedChildren;
    const clause = top.find(({ type }) => type === "package_clause");
    const declarations = top
      .filter(({ type }) => type === "import_declaration")
      .map((node) => ({
        ...extentOf(node),
        isGrouped: node.lastChild?.type === "import_spec_list",
        bindings: node.descendantsOfType("import_spec").map((spec) => bindingOf(spec, node)),
      }));
    const imports = declarations.flatMap(({ bindings }) => bindings);
    const { declared, uses } = NAMES.of({ grammar: grammars.get("go"), seams: {} }, file, ({ nodes }) =>
      namesIn(nodes, text),
    );
    return {
      imports,
      otherImports: [],
      declared: declared.map(({ name }) => name),
      uses,
      hasWildcard: imports.some(({ local }) => local === "."),
      isClean: !file.root.hasError,
      packageClause: clause ? { ...extentOf(clause), name: clause.lastNamedChild?.text ?? "" } : undefined,
      declarations,
    };
  });
}

function bindingOf(spec: Node, declaration: Node): WrittenBinding {
  const specifier = spec.childForFieldName("path")?.text.slice(1, -1) ?? "";
  const alias = spec.childForFieldName("name")?.text;
  const local = alias ?? packageNameOf(specifier);
  const isKept = ["_", ".", "C"].includes(local);
  return { local, specifier, kind: alias && "aliased", at: extentOf(spec), statement: extentOf(declaration), isKept };
}

function namesIn(nodes: Node[], text: string): Names {
  const ofType = (types: string[]) => nodes.flatMap((node) => node.descendantsOfType(types));
  const declarations = ofType([...DECLARING_FIELDS.keys(), "method_declaration"]).flatMap(declaredBy);
  const declaring = new Set(declarations.map(({ node }) => node.startIndex));
  const locals = groupBy(
    declarations.filter(({ scope }) => scope),
    ({ node }) => node.text,
  );
  const uses = ofType(["identifier", "type_identifier", "package_identifier"]).flatMap((node): NameUse[] => {
    const name = nameOf(node, text);
    if (name.name === "_" || declaring.has(name.at.start)) return [];
    if (locals.get(name.name)?.some(({ scope }) => scope && contains(scope, name.at))) return [];
    const { parent } = node;
    if (parent?.type === "package_clause" || parent?.type === "import_spec") return [];
    const isFirst = parent?.startIndex === name.at.start;
    if (parent?.type === "qualified_type" && !isFirst) return [];
    const member =
      isFirst && ["selector_expression", "qualified_type"].includes(parent.type) ? parent.lastChild?.text : undefined;
    // The key of a composite literal is a field's name or a value, as its type decides.
    const isDoubtful =
      parent?.parent?.type === "keyed_element" && parent.parent.startIndex === name.at.start && !member;
    return [{ ...name, isType: false, member, isDoubtful }];
  });
  return { declared: declarations.flatMap(({ node, scope }) => (scope ? [] : nameOf(node, text))), uses };
}

/** The names that a node declares, each with the code that sees it. One of the package has no `scope`. */
function declaredBy(node: Node): { node: Node; scope: Extent | undefined }[] {
  if (node.type === "method_declaration") {
    const typeParameters = node.childForFieldName("receiver")?.descendantsOfType("type_arguments")[0];
    return (typeParameters?.descendantsOfType("type_identifier") ?? []).map((name) => ({
      node: name,
      scope: extentOf(node),
    }));
  }
  const field = DECLARING_FIELDS.get(node.type) ?? "";
  if (field === "left" && !node.children.some(({ type }) => type === ":=")) return [];
  const names = node
    .childrenForFieldName(field)
    .flatMap((child) => (child.type === "expression_list" ? child.namedChildren : child));
  const scope = scopeOf(node);
  return names.filter(({ isNamed }) => isNamed).map((name) => ({ node: name, scope }));
}

function scopeOf(node: Node): Extent | undefined {
  if (node.type === "type_switch_statement")
    return { start: node.childForFieldName("value")?.endIndex ?? 0, end: node.endIndex };
  const isTypeParameter = node.type === "type_parameter_declaration";
  let owner = isTypeParameter ? node.parent?.parent : node.parent;
  while (owner && !isTypeParameter && !SCOPES.test(owner.type)) owner = owner.parent;
  if (!owner) return undefined;
  // In `func f(url *url.URL)` and `url := url.Parse(s)`, the second `url` is still the package.
  const body =
    node.type.endsWith("parameter_declaration") && !isTypeParameter
      ? (owner.childForFieldName("body")?.startIndex ?? owner.endIndex)
      : undefined;
  const start =
    isTypeParameter || node.type.startsWith("type_") ? (node.parent ?? node).startIndex : (body ?? node.endIndex);
  return { start, end: owner.endIndex };
}
