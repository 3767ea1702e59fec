import type { Node } from "web-tree-sitter";
import type { Import, Syntax } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf, nameOf } from "#analysis/syntax/nodes.ts";
import { querySyntax } from "#analysis/syntax/query-syntax.ts";
import outlineQuery from "./outline.scm" with { type: "text" };

const PATHS = ["scoped_type_identifier", "scoped_identifier", "field_access"];

export function javaSyntax(grammars: Grammars): Syntax {
  return querySyntax({
    grammar: grammars.get("java"),
    outlineQuery,
    // A class is in scope throughout its package, and can be named in full from anywhere.
    isGlobal: true,
    imports: (_, { root, text }) =>
      root.namedChildren.filter(({ type }) => type === "import_declaration").flatMap((node) => importOf(node, text)),
    implicitLinks: ({ root }) => ({ namespace: packageOf(root), qualifiedTypes: qualifiedTypesIn(root) }),
    // The methods of an anonymous class in an initializer block would pass for those of the class around it.
    accepts: ({ node, parent }) =>
      parent?.declaration.role !== "type" || node.parent?.parent?.type !== "object_creation_expression",
    isExported({ node }) {
      const statement = node.type === "variable_declarator" ? node.parent : node;
      const modifiers = statement?.children.find(({ type }) => type === "modifiers");
      return !modifiers?.children.some(({ type }) => type === "private");
    },
  });
}

function packageOf(root: Node): string[] {
  const declaration = root.namedChildren.find(({ type }) => type === "package_declaration");
  const path = declaration?.namedChildren.find(({ type }) => type === "identifier" || type === "scoped_identifier");
  return path?.descendantsOfType("identifier").map(({ text }) => text) ?? [];
}

/** In an expression the grammar cannot tell `shop.Cart` from a field, so a capital stands for a type. */
function qualifiedTypesIn(root: Node): [string, string][] {
  return root.descendantsOfType(PATHS).flatMap((path): [string, string][] => {
    const [outer, type = ""] = [path.firstChild, path.lastChild?.text];
    const qualifier = outer && PATHS.includes(outer.type) ? outer.lastChild : outer;
    return qualifier?.childCount === 0 && /^\p{Lu}/u.test(type) ? [[qualifier.text, type]] : [];
  });
}

/** `a.b.*` and `static a.B.m` take a name from what is before the last dot. Any other import names a class. */
function importOf(statement: Node, text: string): Import[] {
  const child = (...types: string[]) => statement.children.find(({ type }) => types.includes(type));
  const path = child("identifier", "scoped_identifier");
  const star = child("asterisk");
  const isMember = !star && child("static");
  const from = isMember ? path?.childForFieldName("scope") : path;
  const taken = isMember ? path?.childForFieldName("name") : star;
  if (!from) return [];
  const parts = from.descendantsOfType("identifier").map((part) => part.text);
  const names = taken ? [nameOf(taken, text)] : [];
  return [{ specifier: parts.join("."), at: extentOf(from), statement: extentOf(statement), names, isReexport: false }];
}
