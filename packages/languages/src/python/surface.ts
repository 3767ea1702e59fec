import { basename } from "node:path";
import type { Node } from "web-tree-sitter";
import { descendantsIn, editedParts, type Part } from "#analysis/syntax/edited-part.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { afterSpace, beforeSpace, extentOf, type ParsedFile } from "#analysis/syntax/nodes.ts";
import { parseFile } from "#analysis/syntax/query-syntax.ts";
import { Cutter, type Surface, type SurfacePart, withLeadingSpace } from "#analysis/syntax/surface.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { memberUsesIn } from "./members/uses.ts";
import { pythonSeams } from "./seams.ts";
import { disguises } from "./surface-aliases.ts";
import { QUALIFIERS } from "./surface-attributes.ts";
import { definitionIn, docstringOf, isDirective, readFunction } from "./surface-bodies.ts";
import { ClassReader } from "./surface-classes.ts";
import { shadowsIn } from "./surface-shadows.ts";
import { isMainGuard, pythonQueries } from "./syntax.ts";
import { targetsIn } from "./targets.ts";

const IMPORTS = ["import_statement", "import_from_statement"];
/** These decide which names a module has. */
const MODULE_HOOKS = ["__all__", "__getattr__", "__path__"];

export function pythonSurface(grammars: Grammars): (text: string, path: string) => Surface | undefined {
  const language = pythonQueries(grammars);
  const read = (file: ParsedFile) => (file.root.hasError ? undefined : new SurfaceReader(file).read());
  return (text, path) => (isNotebook(path) ? undefined : parseFile(language, text, path, read));
}

export function editedPythonSurface(grammars: Grammars, path: string, before: string, after: string) {
  const language = pythonQueries(grammars);
  const isSound = ({ root, text, parsedText }: ParsedFile) => !root.hasError && text === parsedText;
  const read = (old: ParsedFile, now: ParsedFile): [SurfacePart[], SurfacePart[]] | undefined => {
    const parts = isSound(old) && isSound(now) ? editedParts(pythonSeams, old, now) : undefined;
    // If the surfaces differ, both are read whole after this.
    if (!parts || parts[1].end - parts[1].start > after.length / 2) return undefined;
    return [new SurfaceReader(old).partsOf(parts[0]), new SurfaceReader(now).partsOf(parts[1])];
  };
  if (isNotebook(path)) return undefined;
  return parseFile(language, before, path, (old) => parseFile(language, after, path, (now) => read(old, now)));
}

class SurfaceReader {
  readonly #file: ParsedFile;
  readonly #cuts: Extent[] = [];
  readonly #classes: ClassReader;
  readonly #hidesQualifiers: boolean;

  constructor(file: ParsedFile) {
    this.#file = file;
    this.#classes = new ClassReader(file.text, this.#cuts);
    this.#hidesQualifiers = QUALIFIERS.some((qualifier) => disguises(file.root, file.text, qualifier));
  }

  read(): Surface {
    const { root, text } = this.#file;
    const found = root.descendantsOfType(["comment", "class_definition", "class_pattern", ...IMPORTS]);
    const comments = found.filter(({ type }) => type === "comment");
    return {
      parts: this.#finished(this.#partsIn(root.namedChildren, false), comments),
      plainImports: found.filter(({ type }) => IMPORTS.includes(type)).map(extentOf),
      prose: this.#proseOf(comments),
      shadows: shadowsIn(root.namedChildren, text),
      memberUses: memberUsesIn(root, found, text),
    };
  }

  /** A method is read as if its class declared no attribute elsewhere, which can only make more of it count. */
  partsOf(part: Part): SurfacePart[] {
    const { nodes, holder } = part;
    const parts = holder ? this.#classes.partsOf(holder, nodes) : this.#partsIn(nodes, false);
    const imports = descendantsIn(part, [...IMPORTS, "future_import_statement"]).map((each) =>
      this.#noted("all", each),
    );
    return [...imports, ...this.#finished(parts, descendantsIn(part, ["comment"]))];
  }

  #finished(parts: SurfacePart[], comments: Node[]): SurfacePart[] {
    const prose = this.#proseOf(comments).map((comment) => withLeadingSpace(this.#file.text, comment));
    const cutter = new Cutter([...this.#cuts, ...prose]);
    for (const part of parts) part.shown = part.shown.flatMap((extent) => cutter.remainsOf(extent));
    // mypy takes its options for the whole file from a comment on any line.
    const options = comments.filter((comment) => this.#textOf(comment).includes("mypy:"));
    return [...options.map((comment) => this.#noted("all", comment)), ...parts];
  }

  #proseOf(comments: Node[]): Extent[] {
    return comments.filter((comment) => !isDirective(comment, this.#file.text)).map(extentOf);
  }

  /** `isScript` is for the code under `if __name__ == "__main__"`, which cannot stop the rest of the module. */
  #partsIn(statements: Node[], isScript: boolean): SurfacePart[] {
    const parts: SurfacePart[] = [];
    let imports: SurfacePart[] = [];
    for (const statement of statements) {
      // The column tells which branch a statement belongs to.
      const column = statement.type === "comment" ? "" : statement.startPosition.column;
      const own = this.#partsOf(statement, isScript).map((part) => ({ ...part, note: `${column} ${part.note}` }));
      if (this.#mayMove(statement, own)) imports.push(...own);
      else if (own.length > 0) {
        parts.push(...byName(imports), ...own);
        imports = [];
      }
    }
    return [...parts, ...byName(imports)];
  }

  /** Imports of different names can swap places, except in a package, where each also binds its submodule. */
  #mayMove(statement: Node, parts: SurfacePart[]): boolean {
    const isPackage = basename(this.#file.path).startsWith("__init__.");
    return IMPORTS.includes(statement.type) && !isPackage && parts.every(({ names }) => names !== "all");
  }

  #partsOf(statement: Node, isScript: boolean): SurfacePart[] {
    const definition = definitionIn(statement);
    if (MODULE_HOOKS.includes(this.#textOf(definition.childForFieldName("name"))))
      return [{ names: "all", shown: [extentOf(statement)] }];
    if (definition.type === "class_definition") return this.#classes.partsOf(statement);
    const blocks = definition.type === "function_definition" ? [] : blocksOf(statement);
    if (blocks.length > 0) return this.#branches(statement, blocks, isScript);
    const parts = this.#partsOfOther(statement, isScript);
    for (const { names } of parts) this.#classes.rebind(names);
    return parts;
  }

  #partsOfOther(statement: Node, isScript: boolean): SurfacePart[] {
    if (definitionIn(statement).type === "function_definition") {
      const { name, header, globals, isInferred, yields } = readFunction(statement, this.#file.text, this.#cuts);
      return [{ names: [name, ...globals], shown: [isInferred ? extentOf(statement) : header], note: `${yields}` }];
    }
    if (statement.type === "comment") {
      const matters = isDirective(statement, this.#file.text);
      // A type comment follows the assignment that it belongs to.
      return matters ? [{ names: "all", shown: [extentOf(statement)] }] : [];
    }
    if (IMPORTS.includes(statement.type)) return this.#imported(statement);
    if (statement.type === "pass_statement" || docstringOf(statement)) return [];
    return this.#withPrivateValue(statement, this.#simple(statement, isScript));
  }

  /** Other files see a variable's declared type. Its value narrows it only for the code of its own file. */
  #withPrivateValue(statement: Node, part: SurfacePart): SurfacePart[] {
    const assignment = statement.firstChild?.type === "assignment" ? statement.firstChild : undefined;
    const [type, value] = ["type", "right"].map((field) => assignment?.childForFieldName(field));
    const isQualified = this.#hidesQualifiers || QUALIFIERS.some((word) => this.#textOf(type).includes(word));
    const isOneVariable = assignment?.firstChild?.type === "identifier" && part.names.length === 1;
    if (!type || !value || isQualified || !isOneVariable) return [part];
    return [
      { ...part, shown: [extentOf(type)], note: `${part.names} has a value` },
      { ...part, shown: [extentOf(value)], note: `${part.names}`, isPrivate: true },
    ];
  }

  /** One part for each name, so that adding one leaves the others as they were. */
  #imported(statement: Node): SurfacePart[] {
    const names = statement.childrenForFieldName("name");
    if (names.length === 0) return [this.#noted("all", statement)];
    const module = this.#textOf(statement.childForFieldName("module_name"));
    return names.map((name) => ({
      names: [this.#textOf(name.childForFieldName("alias") ?? name.firstChild)],
      shown: [],
      note: `${module} import ${this.#textOf(name)}`,
    }));
  }

  /** A condition can narrow any variable, and make any code unreachable. */
  #branches(statement: Node, blocks: Node[], isScript: boolean): SurfacePart[] {
    const isGuard = blocks.length === 1 && isMainGuard(statement);
    const names = isScript ? this.#boundIn(statement) : "all";
    const { text } = this.#file;
    let start = statement.startIndex;
    return blocks.flatMap((block) => {
      const header: SurfacePart = {
        names,
        shown: [{ start: afterSpace(text, start), end: beforeSpace(text, block.startIndex) }],
      };
      start = block.endIndex;
      return [header, ...this.#partsIn(block.namedChildren, isScript || isGuard)];
    });
  }

  #simple(statement: Node, isScript: boolean): SurfacePart {
    const names = this.#boundIn(statement);
    // The names that `__all__` lists are no uses.
    if (names.some((name) => MODULE_HOOKS.includes(name))) return this.#noted("all", statement);
    const isAssignment = statement.firstChild?.type.endsWith("assignment") && statement.namedChildCount === 1;
    // A call may never return, and an assertion narrows.
    const isContained = isScript || isAssignment || statement.type === "type_alias_statement";
    return { names: isContained ? names : "all", shown: [extentOf(statement)] };
  }

  /** The variables that a statement assigns to or calls a method of, since `items.append(1)` can give `items` its type. */
  #boundIn(statement: Node): string[] {
    const binders = ["assignment", "augmented_assignment", "for_statement", "type_alias_statement"];
    const targets = statement
      .descendantsOfType([...binders, "as_pattern_target", "named_expression", "call", "case_pattern"])
      .flatMap((node) => {
        if (node.type === "case_pattern") return node.descendantsOfType("identifier");
        if (node.type !== "call") return targetsIn(node.childForFieldName("left") ?? node.firstNamedChild ?? node);
        const callee = node.childForFieldName("function");
        return node.parent?.type === "expression_statement" && callee?.type === "attribute" ? callee : [];
      });
    return targets.flatMap((target) => this.#textOf(target.descendantsOfType("identifier")[0]) || []);
  }

  #noted(names: SurfacePart["names"], node: Node): SurfacePart {
    return { names, shown: [], note: this.#textOf(node) };
  }

  #textOf(node: Node | null | undefined): string {
    return node ? this.#file.text.slice(node.startIndex, node.endIndex) : "";
  }
}

function byName(imports: SurfacePart[]): SurfacePart[] {
  const nameOf = ({ names }: SurfacePart) => names[0] ?? "";
  return imports.toSorted((a, b) => Number(nameOf(a) > nameOf(b)) - Number(nameOf(a) < nameOf(b)));
}

/** The blocks of a compound statement, those of its `else` and `except` clauses too. */
function blocksOf(statement: Node): Node[] {
  return statement.namedChildren.flatMap((child) =>
    child.type === "block" ? child : child.type.endsWith("_clause") ? blocksOf(child) : [],
  );
}
