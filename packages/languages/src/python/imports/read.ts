import { basename } from "node:path";
import type { Node } from "web-tree-sitter";
import { lineEnd, nextLineStart } from "#analysis/editing/lines.ts";
import type { FileScope, NameUse, WrittenBinding } from "#analysis/imports/rules.ts";
import { descendantsIn, type Part } from "#analysis/syntax/edited-part.ts";
import type { Extent, Name } from "#analysis/syntax/facts.ts";
import type { Grammar, Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf, type ParsedFile, trimmedExtentOf } from "#analysis/syntax/nodes.ts";
import { parseFile } from "#analysis/syntax/query-syntax.ts";
import { Rereading } from "#analysis/syntax/rereading.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { type Scope, Scopes } from "../scopes.ts";
import { pythonQueries } from "../syntax.ts";
import { isTypeCheckingBlock, type LocalUse, usesIn } from "./uses.ts";

const STATEMENTS = ["import_statement", "import_from_statement", "future_import_statement"];
const KEEPING_COMMENT = /#.*(noqa(?!:)|F401|unused-import|reportUnusedImport)/i;
const FILE_COMMENT = /^#!|coding[:=]|copyright|spdx-|^#\s*(ruff|flake8|mypy|pyright|pylint):/i;

export interface Statement extends Extent {
  /** Of `from module import`. A plain `import` has none. */
  from?: { specifier: string; at: Extent };
  bindings: WrittenBinding[];
  /** Whether it binds the module's variables, and not those of a function or a class. */
  isTop: boolean;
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

/** What the parts of a file tell, each by itself. */
interface Facts {
  statements: Statement[];
  /** Each binding of one of the module's variables. */
  variables: Name[];
  /** Each binding in an outer class: the class's body, and from where on it holds. Only a `start` moves with an edit. */
  members: (Name & { inClass: { start: number }; from: { start: number } })[];
  uses: LocalUse[];
}

const FACTS = new Rereading<Facts>((earlier, fresh, splice) => ({
  statements: splice(earlier.statements, fresh.statements),
  variables: splice(earlier.variables, fresh.variables),
  members: splice(earlier.members, fresh.members),
  uses: splice(earlier.uses, fresh.uses),
}));

export function readModule(text: string, path: string, grammars: Grammars): ModuleScope {
  const language = pythonQueries(grammars);
  return parseFile(language, text, path, (file) => {
    const facts = FACTS.of(language, file, (part) => factsOf(file, language.grammar, part));
    const top = file.root.namedChildren;
    const docstring = top.find(({ type }) => type !== "comment");
    const hasDocstring = docstring?.type === "expression_statement" && docstring.firstChild?.type === "string";
    const code = top.filter((node) => node.type !== "comment" && !(hasDocstring && node.id === docstring.id));
    const firstImport = code.findIndex(({ type }) => STATEMENTS.includes(type));
    // Code above the first import may prepare for it, as by changing `sys.path`, so new imports go below it too.
    const isLate = code.slice(0, Math.max(0, firstImport)).some(({ type }) => type.endsWith("_definition"));
    const firstCode = code.slice(isLate ? 0 : Math.max(0, firstImport)).find((node) => !isAmongImports(node));
    const codeStart = firstCode?.startIndex ?? text.length;
    const statements = facts.statements.map(
      (each): Statement => (each.place === "head" && each.start >= codeStart ? { ...each, place: "elsewhere" } : each),
    );
    const imports = statements.flatMap(({ isTop, bindings }) => (isTop ? bindings : []));
    const imported = groupBy(imports, ({ local }) => local);
    const hasLazyAnnotations =
      path.endsWith(".pyi") ||
      imports.some(({ specifier, imported }) => specifier === "__future__" && imported === "annotations");
    return {
      imports,
      otherImports: statements.flatMap(({ isTop, bindings }) => (isTop ? [] : bindings)),
      declared: [...groupBy(facts.variables, ({ name }) => name)].flatMap(([name, all]) =>
        all.length > (imported.get(name)?.length ?? 0) ? [name] : [],
      ),
      uses: freeUses(facts, hasLazyAnnotations),
      hasWildcard: statements.some((statement) => statement.bindings.length === 0),
      isClean: !file.root.hasError,
      statements,
      headEnd: hasDocstring ? nextLineStart(text, docstring.endIndex) : headingEnd(top, text),
      startsWithDefinition: !!code[0]?.type.endsWith("_definition"),
    };
  });
}

function factsOf(file: ParsedFile, grammar: Grammar, part: Part): Facts {
  const scopes = new Scopes(file, grammar, "all", part);
  const bindingsOf = ({ bindings }: Scope) =>
    [...bindings]
      .flatMap(([name, all]) => all.map(({ at, from }) => ({ name, at, from: { start: from } })))
      .sort((one, other) => one.at.start - other.at.start);
  return {
    statements: descendantsIn(part, STATEMENTS).map((node) =>
      statementOf(node, file, scopes.at(node.startIndex) === scopes.module),
    ),
    variables: bindingsOf(scopes.module),
    members: scopes.outerClasses.flatMap((scope) =>
      bindingsOf(scope).map((binding) => ({ ...binding, inClass: { start: scope.start } })),
    ),
    uses: usesIn(file, part, scopes),
  };
}

/** Until a class has bound a name, it reads the module's. */
function freeUses({ uses, members }: Facts, hasLazyAnnotations: boolean): NameUse[] {
  const byName = groupBy(members, ({ name }) => name);
  const isMember = ({ name, at, inClass }: LocalUse) =>
    inClass && byName.get(name)?.some((each) => each.inClass.start === inClass.start && each.from.start <= at.start);
  return uses
    .filter((use) => !isMember(use))
    .map((use) => (hasLazyAnnotations && use.isAnnotation ? { ...use, isType: true } : use));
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
  return last ? nextLineStart(text, last.startIndex) : 0;
}

function statementOf(node: Node, { text, path }: ParsedFile, isTop: boolean): Statement {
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
  const place = isTopGuard ? "typing" : block ? "elsewhere" : "head";
  return { ...statement, ...(from && { from }), bindings, isTop, place, ...(isAlone && { leaves }) };
}
