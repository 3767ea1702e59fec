import type { Syntax } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { querySyntax } from "#analysis/syntax/query-syntax.ts";
import linksQuery from "./links.scm" with { type: "text" };
import outlineQuery from "./outline.scm" with { type: "text" };

export function pythonSyntax(grammars: Grammars): Syntax {
  return querySyntax({
    grammar: grammars.get("python"),
    outlineQuery,
    linksQuery,
    isGlobal: false,
    refine({ declaration, parent }) {
      if (declaration.kind === "function" && parent?.declaration.kind === "class") declaration.kind = "method";
    },
    isExported: ({ declaration: { name } }) => !name.startsWith("_") || name.endsWith("__"),
  });
}
