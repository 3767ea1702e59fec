import { basename } from "node:path";
import type { Node } from "web-tree-sitter";
import { lineEnd, nextLine } from "#analysis/imports/layout.ts";
import type { FileScope, WrittenBinding } from "#analysis/imports/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf, type ParsedFile, trimmedExtentOf } from "#analysis/syntax/nodes.ts";
import { parseFile } from "#analysis/syntax/query-syntax.ts";
import { Scopes } from "../scopes.ts";
import { pythonQueries } from "../syntax.ts";
import { isTypeCheckingBlock, usesIn } from "./uses.ts";

const STATEMENTS = ["import_statement", "import_from_statement", "future_import_statement"];
const KEEPING_COMMENT = /#.*(noqa(?!:)|F401|unused-import|reportUnusedImport)/i;
const FILE_COMMENT = /^#!|coding[:=]|copyright|spdx-|^#\s*(ruff|flake8|mypy|pyright|pylint):/i;

export interface Statement extends Extent {
  /** Of `from module import`. A plain `import` has none. */
  from?: { specifier: string; at: Extent };
  bindings: WrittenBinding[];
  /** `head` is the top level before any code. `typing` is a top-level `if TYPE_CHECKING:`. */
  place: "head" | "typing" | "elsewhere";
  /** Where it is all that a block holds: what goes with it, or `pass` if the block has to stay. */
  leaves?: Extent | "pass";
}

export interface ModuleScope extends FileScope {
  statements: Statement[];
  /** The start of the line below the docstring and the heading comments. */
  headEnd: number;
  /** Whether a function or a class comes first after the imports, and so has two blank lines above it. */
  startsWithDefinition: boolean;
}

export function readModule(text: string, path: string, grammars: Grammars): ModuleScope {
  const language = pythonQueries(grammars);
  return parseFile(language, text, path, (file) => {
    const scopes = new Scopes(file, language.grammar, "all");
    const top = file.root.namedChildren;
    const docstring = top.find(({ type }) => type !== "comment");
    const hasDocstring = docstring?.type === "expression_statement" && docstring.firstChild?.type === "string";
    const code = top.filter((node) => node.type !== "comment" && !(hasDocstring && node.id === docstring.id));
    const firstImport = code.findIndex(({ type }) => STATEMENTS.includes(type));
    // Code above the first import may prepare for it, as by changing `sys.path`, so new imports go below it too.
    const isLate = code.slice(0, Math.max(0, firstImport)).some(({ type }) => type.endsWith("_definition"));
    const firstCode = code.slice(isLate ? 0 : Math.max(0, firstImport)).find((node) => !isAmongImports(node));
    const statements = file.root
      .descendantsOfType(STATEMENTS)
      .map((node) => statementOf(node, file, firstCode?.startIndex ?? text.length));
    const bindings = statements.flatMap((statement) => statement.bindings);
    const isTop = ({ at }: WrittenBinding) => scopes.at(at.start) === scopes.module;
    const imports = bindings.filter(isTop);
    const timesImported = (name: string) => imports.filter(({ local }) => local === name).length;
    const hasLazyAnnotations =
      path.endsWith(".pyi") ||
      imports.some(({ specifier, imported }) => specifier === "__future__" && imported === "annotations");
    return {
      imports,
      otherImports: bindings.filter((binding) => !isTop(binding)),
      declared: [...scopes.module.bindings].flatMap(([name, all]) => (all.length > timesImported(name) ? [name] : [])),
      uses: usesIn(file, scopes, hasLazyAnnotations),
      hasWildcard: statements.some((statement) => statement.bindings.length === 0),
      isClean: !file.root.hasError,
      statements,
      headEnd: hasDocstring ? nextLine(text, docstring.endIndex) : headingEnd(top, text),
      startsWithDefinition: !!code[0]?.type.endsWith("_definition"),
    };
  });
}

/** An import, or an `if TYPE_CHECKING:` of which nothing runs. */
function isAmongImports(node: Node): boolean {
  const block = node.childForFieldName("consequence");
  return (
    STATEMENTS.includes(node.type) || (!!block && isTypeCheckingBlock(block) && !node.childForFieldName("alternative"))
  );
}

/** Whether an `elif` or the `else` of an `if` may give the name another meaning. */
function isInOtherBranch(statement: Node, name: string): boolean {
  return statement
    .childrenForFieldName("alternative")
    .flatMap((branch) => branch.descendantsOfType(["identifier", "wildcard_import"]))
    .some(({ text }) => text === name || text === "*");
}

/** Comments right above the first statement are that statement's, unless they are about the file. */
function headingEnd(top: Node[], text: string): number {
  const firstCode = top.findIndex(({ type }) => type !== "comment");
  const comments = firstCode < 0 ? top : top.slice(0, firstCode);
  const last = comments.findLast(
    (comment, index) =>
      FILE_COMMENT.test(comment.text) || top[index + 1]?.startPosition.row !== comment.endPosition.row + 1,
  );
  return last ? nextLine(text, last.startIndex) : 0;
}

function statementOf(node: Node, { text, path }: ParsedFile, codeStart: number): Statement {
  const statement = trimmedExtentOf(node, text);
  const dotted = (part: Node | null) => part?.text.replace(/[\s\\]/g, "") ?? "";
  const module = node.type === "import_statement" ? null : (node.childForFieldName("module_name") ?? node.child(1));
  const from = module ? { specifier: dotted(module), at: extentOf(module) } : undefined;
  const block = node.parent?.type === "block" ? node.parent : undefined;
  const guard = block && isTypeCheckingBlock(block) ? block.parent : undefined;
  const isTopGuard = guard?.parent?.type === "module";
  const isSilenced = KEEPING_COMMENT.test(text.slice(statement.start, lineEnd(text, statement.end)));
  const bindings = node.childrenForFieldName("name").map((item): WrittenBinding => {
    const name = dotted(item.type === "aliased_import" ? item.childForFieldName("name") : item);
    const alias = item.childForFieldName("alias")?.text;
    const [head = name, member] = name.split(".");
    const isOffered =
      !!from &&
      basename(path).startsWith("__init__.") &&
      (from.specifier.startsWith(".") || path.includes(from.specifier.split(".")[0] ?? ""));
    return {
      local: alias ?? head,
      specifier: from?.specifier ?? name,
      imported: from && name,
      isTypeOnly: !!guard,
      at: extentOf(item),
      statement,
      isKept: isSilenced || isOffered || alias === name || from?.specifier === "__future__",
      isConditional: !!block && !(isTopGuard && !isInOtherBranch(guard, alias ?? head)),
      member: alias ? undefined : member,
    };
  });
  const isAlone = block?.namedChildren.filter(({ type }) => type !== "comment").length === 1;
  const leaves = isTopGuard && !guard.childForFieldName("alternative") ? trimmedExtentOf(guard, text) : "pass";
  const place = isTopGuard ? "typing" : !block && statement.start < codeStart ? "head" : "elsewhere";
  return { ...statement, ...(from && { from }), bindings, place, ...(isAlone && { leaves }) };
}
