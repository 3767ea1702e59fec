import type { Node } from "web-tree-sitter";
import type { Declared } from "#analysis/syntax/declarations.ts";
import type { Syntax } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { captured, trimmedExtentOf } from "#analysis/syntax/nodes.ts";
import { querySyntax } from "#analysis/syntax/query-syntax.ts";
import outlineQuery from "./outline.scm" with { type: "text" };

const WITH_BODY = ["module", "class", "method", "singleton_method"];
const VISIBILITIES = ["public", "protected", "private"];

const isLabel = (node: Node) => node.type === "identifier" && VISIBILITIES.includes(node.text);

export function rubySyntax(grammars: Grammars): Syntax {
  const labels = new WeakMap<Declared, Node[]>();

  /** By `private def`, or by the last bare `private` above it. */
  function isPrivate({ declaration: { kind, at }, match, parent }: Declared): boolean {
    if (!parent || (kind !== "method" && kind !== "attribute")) return false;
    const modifier = captured(match, "_modifier")?.text ?? "";
    if (VISIBILITIES.includes(modifier)) return modifier === "private";
    const found = labels.get(parent) ?? parent.node.childForFieldName("body")?.namedChildren.filter(isLabel) ?? [];
    labels.set(parent, found);
    return found.findLast(({ startIndex }) => startIndex < at.start)?.text === "private";
  }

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
