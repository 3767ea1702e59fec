import type { Node } from "web-tree-sitter";
import { nextLineStart } from "#analysis/editing/lines.ts";
import type { FileScope, WrittenBinding } from "#analysis/imports/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";
import { parseFile } from "#analysis/syntax/query-syntax.ts";
import { attributesOf } from "../syntax-imports.ts";
import { repairRust } from "../syntax-repair.ts";
import { declaredIn, inlineModuleOf, usesIn } from "./uses.ts";

/** A path in a `use`, or a list of further paths. */
export interface UseTree extends Extent {
  /** The whole path that leads to it. Of a list, the path that its members continue. */
  path: string[];
  members?: UseTree[];
  binding?: WrittenBinding;
}

export interface UseStatement extends Extent {
  tree: UseTree;
  within: string | undefined;
  /** Whether it is private, has no attribute, and stands among a module's items. Only such a one takes more names. */
  isPlain: boolean;
  /** With its attributes. */
  whole: Extent;
}

export interface RustScope extends FileScope {
  statements: UseStatement[];
  /** Where the first `use` of each module would go: below the lines that end here. The file's own is under "". */
  headEnds: Map<string, { offset: number; firstItem: number }>;
}

export function readRust(text: string, path: string, grammars: Grammars): RustScope {
  const grammar = grammars.get("rust");
  return parseFile({ grammar, repair: repairRust }, text, path, (file) => {
    const { root } = file;
    const nodes = root.descendantsOfType("use_declaration");
    const statements = nodes.map(statementOf);
    const isTop = (index: number) => nodes[index]?.parent?.type === "source_file";
    const leaves = statements.map(({ tree }) => treesIn(tree).filter(({ members }) => !members));
    const bindingsOf = (trees: UseTree[]) => trees.flatMap(({ binding }) => binding ?? []);
    const modules = root.descendantsOfType("mod_item").flatMap((node) => node.childForFieldName("body") ?? []);
    const inner = statements.flatMap(({ tree }, index) =>
      isTop(index)
        ? []
        : [
            {
              scope: extentOf(nodes[index]?.parent ?? root),
              names: bindingsOf(treesIn(tree)).map(({ local }) => local),
            },
          ],
    );
    return {
      imports: bindingsOf(leaves.filter((_, index) => isTop(index)).flat()),
      otherImports: bindingsOf(leaves.filter((_, index) => !isTop(index)).flat()),
      declared: declaredIn(root),
      uses: usesIn(file, grammar, inner),
      hasWildcard: leaves.flat().some(({ binding }) => !binding),
      isClean: !root.hasError,
      statements,
      headEnds: new Map([root, ...modules].map((body) => [inlineModuleOf(body) ?? "", headEndOf(body, text)])),
    };
  });
}

export function treesIn(tree: UseTree): UseTree[] {
  return [tree, ...(tree.members ?? []).flatMap(treesIn)];
}

/** Inner attributes, the module's own doc and its `mod` lines come before its imports. */
function headEndOf(body: Node, text: string): { offset: number; firstItem: number } {
  const items = body.namedChildren;
  const isHead = (node: Node, index: number) =>
    node.type === "inner_attribute_item" ||
    node.type === "extern_crate_declaration" ||
    (node.type === "mod_item" && !node.childForFieldName("body")) ||
    (node.isExtra &&
      (/^\/[/*]!/.test(node.text) || /\n\s*\n/.test(text.slice(node.endIndex - 1, items[index + 1]?.startIndex))));
  const firstCode = items.findIndex(
    (node, index) => !isHead(node, index) && !node.isExtra && node.type !== "attribute_item",
  );
  const last = items.slice(0, firstCode < 0 ? undefined : firstCode).findLast(isHead);
  const opening = body.type === "source_file" ? 0 : body.startIndex + 1;
  return {
    offset: last ? nextLineStart(text, last.endIndex - 1) : opening,
    firstItem: items[0]?.startIndex ?? opening,
  };
}

function statementOf(node: Node): UseStatement {
  const attributes = attributesOf(node);
  const isPublic = node.firstChild?.type === "visibility_modifier";
  const isItem = ["source_file", "declaration_list"].includes(node.parent?.type ?? "");
  const within = inlineModuleOf(node);
  const statement = extentOf(node);
  const treeOf = (part: Node, prefix: string[]): UseTree => {
    const list =
      part.type === "use_list" ? part : part.type === "scoped_use_list" ? part.childForFieldName("list") : null;
    const written =
      part.type === "use_list" ? null : list || part.type === "use_as_clause" ? part.childForFieldName("path") : part;
    const path = [...prefix, ...(written?.text.replace(/\s/g, "").split("::") ?? [])];
    if (list)
      return {
        ...extentOf(part),
        path,
        members: list.namedChildren.filter(({ isExtra }) => !isExtra).map((member) => treeOf(member, path)),
      };
    if (part.type === "use_wildcard") return { ...extentOf(part), path };
    const parts = path.at(-1) === "self" ? path.slice(0, -1) : path;
    const imported = parts.at(-1) ?? "";
    const local = part.childForFieldName("alias")?.text ?? imported;
    const binding = {
      local,
      imported,
      specifier: parts.slice(0, -1).join("::"),
      within,
      at: extentOf(part),
      statement,
      isKept: isPublic || local === "_",
      isConditional: attributes.length > 0,
    };
    return { ...extentOf(part), path, binding };
  };
  return {
    ...statement,
    tree: treeOf(node.childForFieldName("argument") ?? node, []),
    within,
    isPlain: isItem && !isPublic && attributes.length === 0,
    whole: { start: attributes.at(-1)?.parent?.startIndex ?? statement.start, end: statement.end },
  };
}
