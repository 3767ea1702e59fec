import type { Node } from "web-tree-sitter";
import type { Declared } from "#analysis/syntax/declarations.ts";
import type { Seams } from "#analysis/syntax/edited-part.ts";
import type { Syntax } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { beforeSpace, captured, type Match, type ParsedFile, withCaptures } from "#analysis/syntax/nodes.ts";
import { outlineOf, parseFile, type QueryLanguage, querySyntax } from "#analysis/syntax/query-syntax.ts";
import outlineQuery from "./outline.scm" with { type: "text" };
import { attributesOf, importsOf } from "./syntax-imports.ts";
import { invocationsAmongItems, withMacrosOpened } from "./syntax-macros.ts";
import { repairRust } from "./syntax-repair.ts";

/** An attribute belongs to the item that follows it. */
export const RUST_SEAMS: Seams = { follows: ({ type }) => type !== "attribute_item" };

export function rustSyntax(grammars: Grammars): Syntax {
  const language: QueryLanguage = {
    grammar: grammars.get("rust"),
    outlineQuery,
    // Its `impl` blocks and macros apply in files that do not name it.
    isGlobal: true,
    repair: repairRust,
    expand,
    accepts: ({ declaration }) => declaration.name !== "_",
    refine,
    isExported,
  };
  return {
    ...querySyntax(language),
    blockHeading: (text, path, offset) =>
      parseFile(language, text, path, ({ root }) => implHeading(root.descendantForIndex(offset)?.parent)),
    links: (text, path) =>
      parseFile(language, text, path, (file) =>
        withMacrosOpened(language, file, (opened) => ({
          imports: importsOf(opened),
          isGlobal: language.isGlobal,
          isClean: !file.root.hasError,
        })),
      ),
    outline: (text, path) =>
      parseFile(language, text, path, (file) => {
        if (invocationsAmongItems(file.root).length === 0) return outlineOf({ ...language, seams: RUST_SEAMS }, file);
        const outline = outlineOf(language, file);
        return withMacrosOpened(language, file, (opened) =>
          opened === file ? outline : { ...outline, declarations: outlineOf(language, opened).declarations },
        );
      }),
  };
}

/** `impl<T: Copy> S<T>` for `struct S<T: Copy = u8>`. */
function implHeading(type: Node | null | undefined): string | undefined {
  if (!type || !["struct_item", "enum_item", "union_item"].includes(type.type)) return undefined;
  const parameters = (type.childForFieldName("type_parameters")?.namedChildren ?? []).filter((each) =>
    each.childForFieldName("name"),
  );
  const withoutDefault = ({ children, text, startIndex }: Node) =>
    text.slice(0, (children.find((each) => each.type === "=")?.startIndex ?? Infinity) - startIndex).trimEnd();
  const nameOf = (node: Node) => node.childForFieldName("name")?.text ?? "";
  const listed = (items: string[]) => (items.length > 0 ? `<${items.join(", ")}>` : "");
  const bounds = type.namedChildren.find((each) => each.type === "where_clause")?.text.split(/\s+/) ?? [];
  const heading = `impl${listed(parameters.map(withoutDefault))} ${nameOf(type)}${listed(parameters.map(nameOf))}`;
  return [heading, ...bounds].join(" ").replace(/,$/, "");
}

function expand(match: Match): Match | Match[] {
  if (captured(match, "_negative")) return [];
  const type = captured(match, "_type");
  return type ? withCaptures(match, { name: typeNameIn(type) }) : match;
}

/** `S` of `&mut a::S<T>`. A type without a name, such as `[u8]`, stands for itself. */
function typeNameIn(type: Node): Node {
  const inner = (node: Node) =>
    node.childForFieldName("name") ?? node.childForFieldName("type") ?? node.childForFieldName("trait");
  let name = type;
  for (let next = inner(name); next; next = inner(name)) name = next;
  return name;
}

function refine({ declaration, node, parent }: Declared, { text }: ParsedFile): void {
  if (declaration.name.startsWith("r#")) {
    declaration.name = declaration.name.slice(2);
    declaration.at = { start: declaration.at.start + 2, end: declaration.at.end };
  }
  if (declaration.kind === "function" && takesSelf(node)) declaration.kind = "method";
  if (declaration.kind === "type alias" && parent?.declaration.role === "block") declaration.kind = "associated type";
  // The rest undoes what was rewritten to open a macro.
  if (declaration.kind === "trait" && text.endsWith("struct", beforeSpace(text, declaration.at.start))) {
    declaration.kind = "struct";
  }
  const { whole, signature } = declaration;
  if (node.lastChild?.type === ";" && text[whole.end - 1] !== ";") {
    whole.end = beforeSpace(text, whole.end - 1);
    signature.end = Math.min(signature.end, whole.end);
  }
}

function takesSelf(definition: Node): boolean {
  const parameters = definition.childForFieldName("parameters")?.namedChildren ?? [];
  return parameters.some(
    (each) => each.type === "self_parameter" || each.childForFieldName("pattern")?.type === "self",
  );
}

function isExported({ declaration, node, parent }: Declared, { text }: ParsedFile): boolean {
  if (declaration.kind === "macro") return attributesOf(node).some((each) => each.firstChild?.text === "macro_export");
  const isPublic = node.firstChild?.type === "visibility_modifier" && text.startsWith("pub", node.startIndex);
  if (declaration.role === "block" || isPublic) return true;
  // These have no visibility of their own.
  if (parent?.node.type === "impl_item") return parent.node.childForFieldName("trait") !== null;
  return (
    ["trait_item", "enum_item", "enum_variant"].includes(parent?.node.type ?? "") && !!parent?.declaration.isExported
  );
}
