import type { Extent, Name } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf, nameOf } from "#analysis/syntax/nodes.ts";
import { append } from "#lsp-client/collections.ts";

const FACTS_QUERY = `
(macro_rule) @macro
(attribute (identifier) @attribute_name) @attribute
[(let_declaration pattern: (_) @pattern) (parameter pattern: (_) @pattern) (closure_parameters) @pattern
 (for_expression pattern: (_) @pattern) (let_condition pattern: (_) @pattern) (match_pattern . (_) @pattern)]
[(field_identifier) (shorthand_field_identifier) (lifetime) (label) (metavariable)] @label
(shorthand_field_initializer) @pattern
`;

/** What tells the meaning of a name in code that no server builds. */
export interface RustFacts {
  /** The rules of `macro_rules!`. */
  macroRules: Extent[];
  /** Each by its first name, and with all its arguments. */
  attributes: Name[];
  /** By name: where a pattern may bind a variable of it. */
  bindings: Map<string, number[]>;
  /** Where fields, methods after a dot, lifetimes and labels end. */
  labelEnds: Set<number>;
}

export function readRustFacts(text: string, _path: string, grammars: Grammars): RustFacts {
  const grammar = grammars.get("rust");
  const facts: RustFacts = { macroRules: [], attributes: [], bindings: new Map(), labelEnds: new Set() };
  grammar.parse(text, (root) => {
    for (const { captures } of grammar.query(FACTS_QUERY).matches(root)) {
      const [first, second] = captures;
      if (!first) continue;
      if (second) facts.attributes.push({ name: second.node.text, at: extentOf(first.node) });
      else if (first.name === "macro") facts.macroRules.push(extentOf(first.node));
      else if (first.name === "label") facts.labelEnds.add(first.node.endIndex);
      else {
        for (const node of first.node.descendantsOfType(["identifier", "shorthand_field_identifier"])) {
          const { name, at } = nameOf(node, text);
          // A capital starts the name of a constant or a variant, which a pattern only matches.
          if (name.charAt(0) === name.charAt(0).toLowerCase()) append(facts.bindings, name, at.start);
        }
      }
    }
  });
  return facts;
}
