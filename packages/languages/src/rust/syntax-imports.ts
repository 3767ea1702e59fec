import type { Node } from "web-tree-sitter";
import type { Extent, Import, ImportedName, Name } from "#analysis/syntax/facts.ts";
import { contains, extentOf, nameOf, type ParsedFile } from "#analysis/syntax/nodes.ts";

const INCLUDES = ["include", "include_str", "include_bytes"];
const STRINGS = ["string_literal", "raw_string_literal"];

type Named = Pick<Import, "specifier" | "at" | "kind" | "alias"> & { names?: ImportedName[] };

/** Their kinds are `use`, `extern crate`, `mod`, `path` for a `#[path]` on a `mod`, and `include`. */
export function importsOf({ root, text }: ParsedFile): Import[] {
  const imports: Import[] = [];
  const modules: (Extent & { name: string })[] = [];
  const types = ["use_declaration", "extern_crate_declaration", "mod_item", "macro_invocation", "token_tree"];
  for (const node of root.descendantsOfType(types)) {
    const statement = extentOf(node);
    while (modules.length > 0 && !contains(modules.at(-1) as Extent, statement)) modules.pop();
    const name = node.type === "mod_item" && node.childForFieldName("body") && node.childForFieldName("name");
    if (name) {
      modules.push({ ...statement, name: pathsOf(node, text)[0]?.name ?? identifier(name, text).name });
      continue;
    }
    for (const named of namedBy(node, text)) {
      const isReexport = node.firstChild?.type === "visibility_modifier";
      const within = modules.length > 0 && { within: modules.map((module) => module.name) };
      imports.push({ names: [], ...named, statement, isReexport, ...within });
    }
  }
  return imports;
}

function namedBy(node: Node, text: string): Named[] {
  if (node.type === "use_declaration") return usedBy(node, text);
  if (node.type === "token_tree") return namedInTokens(node, text);
  if (node.type === "macro_invocation") {
    const macro = node.childForFieldName("macro");
    return included(macro?.childForFieldName("name") ?? macro, node.lastChild, text);
  }
  const nameNode = node.childForFieldName("name");
  if (!nameNode) return [];
  const name = identifier(nameNode, text);
  if (node.type === "extern_crate_declaration") return [{ ...as("extern crate", name), ...aliasOf(node, text) }];
  const paths = pathsOf(node, text);
  const moved = paths.map((path) => ({ ...as("path", path), alias: name }));
  return paths.some(({ isConditional }) => !isConditional) ? moved : [...moved, as("mod", name)];
}

const as = (kind: string, { name, at }: Name): Named => ({ kind, specifier: name, at });

/** Without the `r#` that lets a keyword be a name. */
function identifier(node: Node, text: string): Name {
  const { name, at } = nameOf(node, text);
  return name.startsWith("r#") ? { name: name.slice(2), at: { start: at.start + 2, end: at.end } } : { name, at };
}

function aliasOf(node: Node, text: string): { alias?: Name } {
  const alias = node.childForFieldName("alias");
  return alias ? { alias: identifier(alias, text) } : {};
}

function contentOf(string: Node | null | undefined, text: string): Name[] {
  const parts = string && STRINGS.includes(string.type) ? string.namedChildren : [];
  const [first, last] = [parts[0], parts.at(-1)];
  if (!first || !last) return [];
  return [{ name: text.slice(first.startIndex, last.endIndex), at: { start: first.startIndex, end: last.endIndex } }];
}

/** The insides of the `#[...]` before an item. */
export function attributesOf(item: Node): Node[] {
  const attributes: Node[] = [];
  for (let node = item.previousSibling; node?.isExtra || node?.type === "attribute_item"; node = node.previousSibling) {
    if (node.firstNamedChild?.type === "attribute") attributes.push(node.firstNamedChild);
  }
  return attributes;
}

/** From `#[path = "a.rs"]` and `#[cfg_attr(unix, path = "a.rs")]`. */
function pathsOf(module: Node, text: string): (Name & { isConditional: boolean })[] {
  return attributesOf(module).flatMap((attribute) => {
    const isConditional = attribute.firstChild?.text === "cfg_attr";
    const tokens = (isConditional ? attribute.lastChild : attribute)?.children ?? [];
    return tokens
      .flatMap((token, index) => (token.text === "path" ? contentOf(tokens[index + 2], text) : []))
      .map((path) => ({ ...path, isConditional }));
  });
}

function included(macro: Node | null | undefined, tokens: Node | null | undefined, text: string): Named[] {
  if (macro?.type !== "identifier" || !INCLUDES.includes(macro.text)) return [];
  return contentOf(tokens?.firstNamedChild, text).map((path) => as("include", path));
}

/** `mod a;` and `include!("a.rs")` in the body of a macro, or in arguments that are not items. */
function namedInTokens(tree: Node, text: string): Named[] {
  return tree.children.flatMap((token, index, tokens) => {
    const [next, afterNext] = [tokens[index + 1], tokens[index + 2]];
    if (next?.type === "!") return included(token, afterNext, text);
    const isModule = token.type === "mod" && next?.type === "identifier" && afterNext?.type === ";";
    return isModule ? [as("mod", identifier(next, text))] : [];
  });
}

/** One for each module that the tree takes names from. `use a;` and `use a::{self}` take the module whole. */
function usedBy(statement: Node, text: string): Named[] {
  const used = new Map<string, Named & { names: ImportedName[] }>();
  const wholes: Named[] = [];
  const pending = [{ node: statement.childForFieldName("argument"), prefix: undefined as Name | undefined }];
  const joined = (prefix: Name | undefined, path: Node | null): Name | undefined => {
    if (!path) return prefix;
    const { name, at } = nameOf(path, text);
    return { name: (prefix ? `${prefix.name}::` : "") + name.replace(/\s|\br#/g, ""), at };
  };
  const take = (module: Name, name: ImportedName) => {
    const entry = used.get(module.name) ?? { ...as("use", module), names: [] };
    used.set(module.name, entry);
    entry.names.push(name);
  };
  for (const { node, prefix } of pending) {
    if (!node || node.isExtra) continue;
    if (node.type === "use_list") {
      for (const child of node.namedChildren) pending.push({ node: child, prefix });
    } else if (node.type === "scoped_use_list") {
      pending.push({ node: node.childForFieldName("list"), prefix: joined(prefix, node.childForFieldName("path")) });
    } else if (node.type === "use_wildcard") {
      const module = joined(prefix, node.firstNamedChild);
      if (module) take(module, { name: "*", at: { start: node.endIndex - 1, end: node.endIndex } });
    } else {
      const path = node.type === "use_as_clause" ? (node.childForFieldName("path") ?? node) : node;
      const name = identifier(path.childForFieldName("name") ?? path, text);
      const module = joined(prefix, path.childForFieldName("path"));
      if (module && name.name !== "self") take(module, { ...name, ...aliasOf(node, text) });
      else wholes.push({ ...as("use", module ?? name), ...aliasOf(node, text) });
    }
  }
  return [...wholes, ...used.values()].sort((a, b) => a.at.start - b.at.start);
}
