import type { Node } from "web-tree-sitter";
import type { Declared } from "#analysis/syntax/declarations.ts";
import type { Syntax } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { trimmedExtentOf } from "#analysis/syntax/nodes.ts";
import { querySyntax } from "#analysis/syntax/query-syntax.ts";
import outlineQuery from "./outline.scm" with { type: "text" };

const WITH_BODY = ["module", "class", "method", "singleton_method"];
const VISIBILITIES = ["public", "protected", "private"];

export function rubySyntax(grammars: Grammars): Syntax {
  return querySyntax({
    grammar: grammars.get("ruby"),
    outlineQuery,
    // Whatever any file has required is in scope everywhere.
    isGlobal: true,
    refine({ declaration, node }, { text }) {
      if (declaration.name.startsWith(":")) {
        declaration.name = declaration.name.slice(1);
        declaration.at = { start: declaration.at.start + 1, end: declaration.at.end };
      }
      if (!WITH_BODY.includes(node.type)) return;
      // An empty body has no node, so the signature is found from its own last part.
      const last = ["parameters", "superclass", "name"].map((field) => node.childForFieldName(field)).find(Boolean);
      const body = node.childForFieldName("body");
      if (last) declaration.signature.end = last.endIndex;
      if (body) declaration.body = trimmedExtentOf(body, text);
    },
    isExported: (declared) => declared.declaration.kind !== "variable" && !isPrivate(declared),
  });
}

/** By `private def`, or by the last bare `private` above it. */
function isPrivate({ declaration: { kind }, node }: Declared): boolean {
  if (kind !== "method" && kind !== "attribute") return false;
  const { parent } = node;
  const call = parent?.type === "argument_list" ? parent.parent : undefined;
  const modifier = call?.childForFieldName("method")?.text ?? "";
  if (VISIBILITIES.includes(modifier)) return modifier === "private";
  const isLabel = (sibling: Node) =>
    sibling.startIndex < node.startIndex && sibling.type === "identifier" && VISIBILITIES.includes(sibling.text);
  return (call?.parent ?? parent)?.namedChildren.findLast(isLabel)?.text === "private";
}
