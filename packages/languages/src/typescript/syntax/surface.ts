import type { Class, Comment, Node, VariableDeclaration } from "oxc-parser";
import type { Extent } from "#analysis/syntax/facts.ts";
import { Cutter, type Surface, type SurfacePart, withLeadingSpace } from "#analysis/syntax/surface.ts";
import { isReference } from "./comment-tags.ts";
import { isModule } from "./globals.ts";
import { type AnyFunction, bindingsIn, extentOf, isFunction, nameIn, pathIn, walk } from "./nodes.ts";
import type { Script } from "./parser.ts";

const NEVER_UNIONS = [
  "TSFunctionType",
  "TSConstructorType",
  "TSTypeLiteral",
  "TSArrayType",
  "TSStringKeyword",
  "TSNumberKeyword",
];

export function surfaceOf(script: Script): Surface | undefined {
  return script.isClean ? new SurfaceReader(script).read() : undefined;
}

class SurfaceReader {
  readonly #script: Script;
  readonly #plainImports: Extent[] = [];
  /** The bodies and values that a declared type stands for. */
  readonly #sealed: Extent[] = [];
  /** The sealed functions that use `this`, which changes the order in which a call around them is inferred. */
  readonly #usingThis: number[] = [];
  readonly #strings: Extent[] = [];
  #isUsedUnnamed = false;

  constructor(script: Script) {
    this.#script = script;
  }

  read(): Surface {
    const { text, comments } = this.#script;
    const isPragma = (comment: Comment) => isReference(comment) || comment.value.includes("@jsx");
    const prose = comments.filter((each) => !isPragma(each) && !each.value.includes("@deprecated")).map(extentOf);
    const pragmas = comments
      .filter(isPragma)
      .map(({ value }): SurfacePart => ({ names: "all", shown: [], note: value }));
    let previousEnd = 0;
    const parts = this.#script.tree().body.flatMap((statement) => {
      const isDeprecated = text.slice(previousEnd, statement.start).includes("@deprecated");
      previousEnd = statement.end;
      const own = this.#partsOf(statement);
      return isDeprecated ? own.map((part) => ({ ...part, note: `${part.note} deprecated` })) : own;
    });
    const cutter = new Cutter([...this.#sealed, ...prose.map((comment) => withLeadingSpace(text, comment))]);
    for (const part of parts) {
      const uses = this.#usingThis.filter((at) => part.shown.some(({ start, end }) => start <= at && at < end));
      part.shown = part.shown.flatMap((extent) => cutter.remainsOf(extent));
      if (uses.length > 0) part.note += ` this in ${uses.map((at) => part.shown.findIndex(({ end }) => at <= end))}`;
    }
    return {
      parts: [...pragmas, ...parts],
      plainImports: this.#plainImports,
      prose: [...prose, ...this.#strings],
      isUsedUnnamed: this.#isUsedUnnamed || !isModule(this.#script),
    };
  }

  #partsOf(statement: Node): SurfacePart[] {
    switch (statement.type) {
      case "ImportDeclaration":
        return this.#linked(statement, statement.specifiers, ({ local }) => local, true);
      case "ExportAllDeclaration": {
        this.#plainImports.push(extentOf(statement));
        const name = statement.exported && nameIn(statement.exported)?.name;
        return [{ names: name ? [name] : "all", shown: [], note: this.#textOf(statement) }];
      }
      case "ExportNamedDeclaration":
        if (statement.declaration) return this.#declared(statement, statement.declaration, false);
        if (statement.source) return this.#linked(statement, statement.specifiers, ({ exported }) => exported, false);
        return statement.specifiers.map((specifier) => ({
          names: [nameIn(specifier.exported)?.name ?? ""],
          shown: [extentOf(specifier)],
          note: `${statement.exportKind}`,
        }));
      case "ExportDefaultDeclaration": {
        const { declaration } = statement;
        const own = "id" in declaration && declaration.id ? [declaration.id.name] : [];
        return [{ names: ["default", ...own], shown: [this.#seal(statement, declaration)] }];
      }
      default:
        // A declaration file exports what it does not mark, too.
        return this.#declared(statement, statement, this.#script.dialect !== "dts");
    }
  }

  /** One part for each name of an import or a re-export, so that adding one leaves the others as they were. */
  #linked<Specifier extends Node>(
    statement: Node & { source: Node | null },
    specifiers: Specifier[],
    boundBy: (specifier: Specifier) => Node,
    isPrivate: boolean,
  ): SurfacePart[] {
    this.#plainImports.push(extentOf(statement));
    const kind = "importKind" in statement ? statement.importKind : "exportKind" in statement && statement.exportKind;
    const source = this.#textOf({ start: statement.source?.start ?? statement.end, end: statement.end });
    return specifiers.map((specifier) => ({
      names: [nameIn(boundBy(specifier))?.name ?? ""],
      shown: [],
      note: `${kind} ${specifier.type} ${this.#textOf(specifier)} ${source}`,
      isPrivate,
    }));
  }

  #declared(statement: Node, declaration: Node, isPrivate: boolean): SurfacePart[] {
    if (declaration.type === "VariableDeclaration") return this.#variables(statement, declaration, isPrivate);
    const isGlobal = declaration.type === "TSModuleDeclaration" && declaration.global;
    const name = "id" in declaration && declaration.id && !isGlobal ? pathIn(declaration.id)[0]?.name : undefined;
    this.#isUsedUnnamed ||= declaration.type === "TSNamespaceExportDeclaration";
    // Any other statement can narrow a variable, give a function a member, or make what follows unreachable.
    return [{ names: name ? [name] : "all", shown: [this.#seal(statement, declaration)], isPrivate }];
  }

  #variables(statement: Node, { declarations, kind }: VariableDeclaration, isPrivate: boolean): SurfacePart[] {
    const note = this.#textOf({ start: statement.start, end: declarations[0]?.start ?? statement.start });
    return declarations.flatMap((declarator) => {
      const { id, init } = declarator;
      const names = bindingsIn(id).map(({ name }) => name.name);
      // The type of `let size = 1` is `number`, whatever the number.
      if ((kind === "let" || kind === "var") && id.type === "Identifier" && !id.typeAnnotation && isPlainLiteral(init))
        return { names, shown: [extentOf(id)], note: `${note} ${typeof init.value}`, isPrivate };
      if (!init || id.type !== "Identifier" || !id.typeAnnotation)
        return { names, shown: [this.#seal(declarator, declarator)], note, isPrivate };
      const declared = { names, shown: [this.#seal(id, id)], note, isPrivate };
      if (NEVER_UNIONS.includes(id.typeAnnotation.typeAnnotation.type)) return declared;
      // Importers get the declared type. The value can still narrow a union for the code below it.
      return [declared, { names, shown: [this.#seal(init, init)], isPrivate: true }];
    });
  }

  /** Notes what is sealed in `root`, and gives the extent of `whole` with any decorators that stand before it. */
  #seal(whole: Node, root: Node): Extent {
    walk(root, (node, ancestors) => {
      const parent = ancestors.at(-1);
      if (node.type === "TSModuleDeclaration") this.#isUsedUnnamed ||= pathIn(node.id).at(-1)?.name === "JSX";
      if (node.type === "Literal") this.#strings.push(extentOf(node));
      if (!parent || !isSealed(node, parent, ancestors)) return true;
      this.#sealed.push(extentOf(node));
      const isMethod = ancestors.at(-2)?.type === "MethodDefinition";
      if (parent.type === "FunctionExpression" && !isMethod && holds(node, ({ type }) => type === "ThisExpression"))
        this.#usingThis.push(node.start);
      return false;
    });
    const decorators = "decorators" in root ? (root.decorators ?? []) : [];
    return { start: Math.min(whole.start, decorators[0]?.start ?? whole.start), end: whole.end };
  }

  #textOf({ start, end }: Extent): string {
    return this.#script.text.slice(start, end);
  }
}

function isPlainLiteral(node: Node | null): node is Extract<Node, { type: "Literal" }> {
  return node?.type === "Literal" && ["string", "number"].includes(typeof node.value);
}

/** Whether no type is inferred from this node. */
function isSealed(node: Node, parent: Node, ancestors: readonly Node[]): boolean {
  if (parent.type === "PropertyDefinition") return node === parent.value && !!parent.typeAnnotation;
  if (!isFunction(parent) || node !== parent.body) return false;
  if (parent.returnType) return true;
  const [body, member] = ancestors.slice(-3, -1);
  if (member?.type !== "MethodDefinition") return parent.type === "FunctionDeclaration" && givesNothing(parent, node);
  if (member.kind !== "constructor") return givesNothing(parent, node);
  return body?.type === "ClassBody" && !hasFieldTypedByConstructor(body);
}

/** A declared function or a method that neither returns a value nor yields is `void`, even if it always throws. */
function givesNothing({ generator }: AnyFunction, body: Node): boolean {
  return !generator && !holds(body, (node) => node.type === "ReturnStatement" && !!node.argument, isFunction);
}

function hasFieldTypedByConstructor({ body }: Class["body"]): boolean {
  return body.some(
    (member) => "typeAnnotation" in member && "value" in member && !member.typeAnnotation && !member.value,
  );
}

function holds(root: Node, isWanted: (node: Node) => boolean, isApart = (_: Node) => false): boolean {
  let isFound = false;
  walk(root, (node) => {
    isFound ||= isWanted(node);
    return !isFound && !isApart(node);
  });
  return isFound;
}
