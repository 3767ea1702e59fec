import type { Node } from "web-tree-sitter";
import type { NameUse } from "#analysis/imports/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import type { Grammar } from "#analysis/syntax/grammars.ts";
import { contains, extentOf, nameOf, type ParsedFile } from "#analysis/syntax/nodes.ts";
import { Rereading } from "#analysis/syntax/rereading.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { RUST_SEAMS } from "../syntax.ts";

/** Where a type's name is that of a trait. */
const TRAIT_PLACES = [
  "trait_bounds",
  "dynamic_type",
  "abstract_type",
  "bounded_type",
  "higher_ranked_trait_bound",
  "function_type",
];
const WITH_PATTERN = ["parameter", "let_declaration", "let_condition", "for_expression", "match_arm"];
const USES = new Rereading<NameUse[]>((earlier, fresh, splice) => splice(earlier, fresh));

/** Names that are bound in a part of the file. */
export interface Bound {
  scope: Extent;
  names: string[];
  /** A variable hides no module or type of its name. Its scope is taken to be its whole function. */
  areVariables?: boolean;
}

/** The names of a module's or a block's items. */
export function declaredIn(body: Node): string[] {
  return body.namedChildren.flatMap((item) => {
    if (item.type === "foreign_mod_item" && item.lastChild) return declaredIn(item.lastChild);
    const name = item.childForFieldName("alias") ?? item.childForFieldName("name");
    return name && /_(item|definition|declaration)$/.test(item.type) ? [name.text] : [];
  });
}

/** The path of the modules written out around a node. */
export function inlineModuleOf(node: Node): string | undefined {
  const names: string[] = [];
  for (let outer = node.parent; outer; outer = outer.parent) {
    if (outer.type === "mod_item") names.unshift(outer.childForFieldName("name")?.text ?? "");
  }
  return names.join("::") || undefined;
}

/** `isType` marks the name of a type that is surely no trait. A use in an inline module counts, since `use super::*` may give it the file's imports. */
export function usesIn(file: ParsedFile, grammar: Grammar, innerImports: Bound[]): NameUse[] {
  return USES.of({ grammar, seams: RUST_SEAMS }, file, ({ nodes }) =>
    nodes.flatMap((node) => usesUnder(node, file.text, innerImports)),
  );
}

function usesUnder(root: Node, text: string, innerImports: Bound[]): NameUse[] {
  const bound = [
    ...innerImports,
    ...root
      .descendantsOfType([...WITH_PATTERN, "closure_parameters", "type_parameters", "block", "mod_item"])
      .flatMap(boundBy),
  ];
  const scopesOf = groupBy(
    bound.flatMap(({ names, ...where }) => names.map((name) => ({ name, ...where }))),
    ({ name }) => name,
  );
  const modules = root
    .descendantsOfType("mod_item")
    .flatMap((node) => node.childForFieldName("body") ?? [])
    .map((body) => ({ ...extentOf(body), path: inlineModuleOf(body) }));
  const imports = root.descendantsOfType("use_declaration").map(extentOf);
  return root
    .descendantsOfType(["identifier", "type_identifier", "string_content"])
    .flatMap((node) => {
      if (node.type === "string_content") return capturedIn(node);
      const at = extentOf(node);
      const statement = imports.find((each) => contains(each, at));
      return statement ? usesInImport(node, text, statement) : usesAt(node, text);
    })
    .flatMap((use) => {
      const hiding = scopesOf.get(use.name)?.filter(({ scope }) => contains(scope, use.at)) ?? [];
      if (hiding.some(({ areVariables }) => !areVariables)) return [];
      return hiding.length > 0 && !use.member ? { ...use, isDoubtful: true } : use;
    })
    .map((use) => ({ ...use, within: modules.findLast((module) => contains(module, use.at))?.path }));
}

function boundBy(node: Node): Bound[] {
  const body = node.type === "mod_item" ? node.childForFieldName("body") : node.type === "block" ? node : undefined;
  if (body !== undefined) return body ? [{ scope: extentOf(body), names: declaredIn(body) }] : [];
  if (node.type === "type_parameters") {
    const names = node.namedChildren.flatMap(
      (each) => (each.childForFieldName("name") ?? each.childForFieldName("left") ?? each).text,
    );
    return [{ scope: extentOf(node.parent ?? node), names }];
  }
  const pattern = node.type === "closure_parameters" ? node : node.childForFieldName("pattern");
  const variables = (pattern?.descendantsOfType(["identifier", "shorthand_field_identifier"]) ?? []).filter(
    (each) => /^[a-z_]/.test(each.text) && each.parent?.type !== "scoped_identifier",
  );
  let owner = node;
  while (owner.parent?.parent && !["function_item", "closure_expression"].includes(owner.type)) owner = owner.parent;
  return [{ scope: extentOf(owner), names: variables.map((each) => each.text), areVariables: true }];
}

function usesAt(node: Node, text: string): NameUse[] {
  const { parent } = node;
  const name = nameOf(node, text);
  const use = { ...name, isType: false };
  if (!parent || node.previousSibling?.type === "." || ["lifetime", "label"].includes(parent.type)) return [];
  const isAfterPath = node.previousSibling?.type === "::";
  if (isAfterPath) return node.previousSibling?.previousSibling?.type === "super" ? [{ ...use, isDoubtful: true }] : [];
  const member = node.nextSibling?.type === "::" ? node.nextSibling.nextSibling?.text : undefined;
  if (parent.type === "token_tree") {
    const isDerived = parent.previousSibling?.text === "derive";
    return [{ ...use, member, isDoubtful: !isDerived && !member }];
  }
  const isDeclared =
    parent.childForFieldName("name")?.id === node.id && !/^(scoped_|struct_expression)/.test(parent.type);
  if (isDeclared) return [];
  return [
    {
      ...use,
      member,
      isDoubtful: parent.type === "attribute",
      isType: node.type === "type_identifier" && !isTrait(node),
    },
  ];
}

function isTrait(name: Node): boolean {
  const type = name.parent?.type === "generic_type" ? name.parent : name;
  return TRAIT_PLACES.includes(type.parent?.type ?? "") || type.parent?.childForFieldName("trait")?.id === type.id;
}

/** The start of a path in a `use` may be another import: `use Shape::Circle`, or `use super::Shape`. */
function usesInImport(node: Node, text: string, statement: Extent): NameUse[] {
  const before = text.slice(statement.start, node.startIndex);
  const isStart = /\buse\s+$/.test(before) && node.nextSibling?.type === "::";
  return isStart || /\buse\s+super::/.test(before) ? [{ ...nameOf(node, text), isType: false, isDoubtful: true }] : [];
}

/** The `LIMIT` of `println!("{LIMIT}")`. */
function capturedIn({ text, startIndex }: Node): NameUse[] {
  return [...text.matchAll(/(?<=\{)[A-Z_]\w*/g)].map(({ index, 0: name }) => ({
    name,
    at: { start: startIndex + index, end: startIndex + index + name.length },
    isType: false,
    isDoubtful: true,
  }));
}
