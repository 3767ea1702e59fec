import type { Node } from "web-tree-sitter";
import type { Extent, Name } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf, nameOf } from "#analysis/syntax/nodes.ts";
import { append } from "#lsp-client/collections.ts";

const FACTS_QUERY = `
(selector_expression operand: (_) @operand field: (_) @selected)
(qualified_type package: (_) @operand name: (_) @selected)
(keyed_element . (literal_element (identifier) @key))
[(parameter_declaration name: (_) @local) (variadic_parameter_declaration name: (_) @local)
 (type_parameter_declaration name: (_) @local) (var_spec name: (_) @local) (const_spec name: (_) @local)
 (type_spec name: (_) @local) (type_alias name: (_) @local)]
[(short_var_declaration left: (_ (identifier) @local)) (range_clause left: (_ (identifier) @local))
 (receive_statement left: (_ (identifier) @local)) (type_switch_statement alias: (_ (identifier) @local))]
[(field_identifier) (label_name) (package_identifier)] @label
(package_clause (_) @package)
(call_expression function: (selector_expression field: (_) @method (#eq? @method "Run"))
  arguments: (argument_list . (interpreted_string_literal) @title . (_) .))
`;

/** What tells the meaning of a name in a file that no server builds. All by where the name starts. */
export interface GoFacts {
  /** What stands before its dot. */
  operands: Map<number, string>;
  /** The key of a composite literal, which is a field or a value according to the literal's type. */
  keys: Set<number>;
  /** A field, a label or a package. */
  labels: Set<number>;
  /** By name: the top-level declarations in which something local has it. */
  locals: Map<string, Extent[]>;
  /** The first of two arguments to `Run`, which in a test file is the title of a subtest. */
  titles: Extent[];
  packageName?: Extent;
}

export function readGoFacts(text: string, _path: string, grammars: Grammars): GoFacts {
  const grammar = grammars.get("go");
  const facts: GoFacts = { operands: new Map(), keys: new Set(), labels: new Set(), locals: new Map(), titles: [] };
  grammar.parse(text, (root) => {
    for (const { captures } of grammar.query(FACTS_QUERY).matches(root)) {
      const [first, second] = captures;
      if (second?.name === "title") facts.titles.push(extentOf(second.node));
      else if (second && first) facts.operands.set(second.node.startIndex, first.node.text);
      else if (first?.name === "package") facts.packageName = extentOf(first.node);
      else if (first?.name === "key") facts.keys.add(first.node.startIndex);
      else if (first?.name === "label") facts.labels.add(first.node.startIndex);
      else if (first) addLocal(facts, first.node);
    }
  });
  return facts;
}

/** Every name that can stand for a declaration of a package. */
export function readGoNames(text: string, _path: string, grammars: Grammars): Name[] {
  const grammar = grammars.get("go");
  const query = grammar.query("[(identifier) (type_identifier)] @name (selector_expression field: (_) @name)");
  return grammar.parse(text, (root) => query.captures(root).map(({ node }) => nameOf(node, text)));
}

function addLocal({ locals }: GoFacts, name: Node): void {
  let outermost = name;
  let isLocal = false;
  for (; outermost.parent?.parent; outermost = outermost.parent) {
    isLocal ||= ["block", "parameter_list", "type_parameter_list"].includes(outermost.type);
  }
  if (isLocal) append(locals, name.text, extentOf(outermost));
}
