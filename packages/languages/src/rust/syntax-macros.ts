import type { Node } from "web-tree-sitter";
import { extentOf, type Overwrite, overwrite, type ParsedFile } from "#analysis/syntax/nodes.ts";
import { parseFile, type QueryLanguage } from "#analysis/syntax/query-syntax.ts";

/** Each level of macros inside macros costs one more parse of the file. */
const DEEPEST_NESTING = 8;
const ITEM = /_item$|_declaration$|^macro_definition$|^macro_invocation$/;

/**
 * The grammar sees only tokens in a macro's arguments. Where they are items, as in `cfg_if!` or `thread_local!`, this
 * blanks the macro around them and parses again. `read` gets `file` itself if there is no such macro.
 */
export function withMacrosOpened<T>(
  language: QueryLanguage,
  file: ParsedFile,
  read: (opened: ParsedFile) => T,
  depth = 0,
): T {
  const invocations = depth < DEEPEST_NESTING ? invocationsAmongItems(file.root) : [];
  if (invocations.length === 0) return read(file);
  const parsed = file.parsedText;
  const edits = invocations.flatMap((invocation) => {
    const opening = editsThatOpen(invocation);
    const { start, end } = extentOf(invocation);
    const local = opening.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
    return parseFile(language, overwrite(parsed.slice(start, end), local), file.path, holdsItems) ? opening : [];
  });
  if (edits.length === 0) return read(file);
  return parseFile(language, overwrite(parsed, edits), file.path, (opened) =>
    withMacrosOpened(language, { ...opened, text: file.text }, read, depth + 1),
  );
}

const unwrapped = (item: Node) => (item.type === "expression_statement" ? (item.firstChild ?? item) : item);

export function invocationsAmongItems(root: Node): Node[] {
  const lists = [root];
  const invocations: Node[] = [];
  for (const list of lists) {
    for (const item of list.namedChildren.map(unwrapped)) {
      if (item.type === "macro_invocation") invocations.push(item);
      else if (item.lastChild?.type === "declaration_list") lists.push(item.lastChild);
    }
  }
  return invocations;
}

function holdsItems({ root }: ParsedFile): boolean {
  const items = root.namedChildren.filter(({ isExtra, type }) => !isExtra && type !== "empty_statement");
  return !root.hasError && items.length > 0 && items.every((item) => ITEM.test(unwrapped(item).type));
}

function editsThatOpen(invocation: Node): Overwrite[] {
  const macro = invocation.childForFieldName("macro");
  const tokens = invocation.lastChild;
  if (!macro || tokens?.type !== "token_tree") return [];
  const name = (macro.childForFieldName("name") ?? macro).text;
  const inner = name === "cfg_if" ? openBranches(tokens) : name === "bitflags" ? flagsAsTraits(tokens) : [];
  return [
    { start: invocation.startIndex, end: tokens.startIndex + 1 },
    ...inner,
    // The last item may lack its semicolon.
    { start: tokens.endIndex - 1, end: tokens.endIndex, replacement: ";" },
  ];
}

const isBraced = (token: Node) => token.type === "token_tree" && token.firstChild?.type === "{";
const between = (tokens: Node) => tokens.children.slice(1, -1).filter(({ isExtra }) => !isExtra);

/** Keeps only the insides of the braces in `if #[cfg(a)] { ... } else { ... }`. */
function openBranches(tokens: Node): Overwrite[] {
  return between(tokens).flatMap((token) => {
    const { start, end } = extentOf(token);
    if (!isBraced(token)) return [{ start, end }];
    return [
      { start, end: start + 1 },
      { start: end - 1, end },
    ];
  });
}

/** Turns `struct F: u8 { const A = 1; }` into `trait F: u8 { const A :T; }`, which has the same names and extents. */
function flagsAsTraits(tokens: Node): Overwrite[] {
  const edits: Overwrite[] = [];
  for (const token of between(tokens)) {
    if (token.type === "struct") edits.push({ ...extentOf(token), replacement: "trait" });
    let start: number | undefined;
    for (const part of isBraced(token) ? between(token) : []) {
      if (part.type === "=") start ??= part.startIndex;
      if (part.type !== ";" || start === undefined) continue;
      if (part.startIndex - start > 1) edits.push({ start, end: part.startIndex, replacement: ":T" });
      start = undefined;
    }
  }
  return edits;
}
