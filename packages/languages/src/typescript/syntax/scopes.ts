import type { Node, TSGlobalDeclaration, TSModuleDeclaration } from "oxc-parser";
import type { Declaration, Extent, Name } from "#analysis/syntax/facts.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { Assignments, defaultExport, type ExportEntry } from "./assignments.ts";
import { localDeclaration, namedDeclaration, statementOf, variables } from "./declarations.ts";
import { bindingsIn, isFunction, nameIn, pathIn, stringIn, unwrapped, walk } from "./nodes.ts";
import { inSourceOrder, type Reader } from "./reader.ts";

export interface ScopeKind {
  /** A declaration file, or the inside of a `declare`. It exports everything unless it lists its exports. */
  isAmbient: boolean;
  /** Whether other files see its names without an import. */
  isGlobal: boolean;
}

/** The declarations of a file or a namespace. */
export function scopeDeclarations(reader: Reader, statements: Node[], kind: ScopeKind): Declaration[] {
  return new Scope(reader, kind).read(statements);
}

class Scope {
  readonly #reader: Reader;
  readonly #kind: ScopeKind;
  readonly #assignments: Assignments;
  /** The names of the scope itself. */
  readonly #own: Declaration[] = [];
  /** Those in its blocks, callbacks and wrapper functions. */
  readonly #nested: Declaration[] = [];
  readonly #exports: ExportEntry[] = [];
  #listsExports = false;

  constructor(reader: Reader, kind: ScopeKind) {
    this.#reader = reader;
    this.#kind = kind;
    this.#assignments = new Assignments(reader);
  }

  read(statements: Node[]): Declaration[] {
    for (const statement of statements) this.#readStatement(statement);
    if (this.#reader.script.isEmbedded) this.#declareReactive(statements);
    const exportsAll = this.#kind.isGlobal || (this.#kind.isAmbient && !this.#listsExports);
    for (const declaration of exportsAll ? this.#own : []) declaration.isExported = true;

    const named = [...this.#own, ...this.#nested];
    const assigned = this.#assignments.declarations(named);
    const [own, nested] = [groupBy(this.#own, ({ name }) => name), groupBy(this.#nested, ({ name }) => name)];
    for (const { local, exported } of [...this.#exports, ...this.#assignments.exports]) {
      for (const declaration of own.get(local) ?? nested.get(local)?.slice(0, 1) ?? []) exportAs(declaration, exported);
    }
    const hidden = new Set(named.filter(({ isExported }) => !isExported).map(({ name }) => name));
    for (const member of assigned) if (member.owner?.[0] && hidden.has(member.owner[0])) member.isExported = false;
    return inSourceOrder([...named, ...assigned]);
  }

  #readStatement(statement: Node): void {
    switch (statement.type) {
      case "ExportNamedDeclaration":
        if (statement.declaration) this.#declare(statement.declaration, statement, true);
        else this.#listsExports = true;
        for (const specifier of statement.source ? [] : statement.specifiers) {
          const [local, exported] = [nameIn(specifier.local), nameIn(specifier.exported)];
          if (local && exported) this.#exports.push({ local: local.name, exported: exported.name });
        }
        return;
      case "ExportAllDeclaration":
        this.#listsExports = true;
        return;
      case "ExportDefaultDeclaration":
        this.#exportDefault(statement.declaration, statement, "default");
        return;
      case "TSExportAssignment":
        this.#exportDefault(statement.expression, statement, "=");
        return;
      default:
        if (!this.#declare(statement, statement, false)) this.#search(statement);
    }
  }

  #exportDefault(written: Node, statement: Node, keyword: string): void {
    const value = unwrapped(written);
    if (value.type === "Identifier") {
      this.#listsExports = true;
      this.#exports.push({ local: value.name, exported: "default" });
      return;
    }
    const start = this.#reader.trivia.nextToken(statement.start + "export".length);
    const unnamed = { name: "default", at: { start, end: start + keyword.length } };
    this.#own.push(defaultExport(this.#reader, unnamed, value, statement));
  }

  /** Returns whether the node is a declaration. */
  #declare(node: Node, written: Extent, isExported: boolean): boolean {
    if (node.type === "TSModuleDeclaration") {
      const isShared = node.global || node.id.type === "Literal";
      for (const namespace of this.#namespaces(node, written))
        this.#own.push({ ...namespace, isExported: isExported || isShared });
      return true;
    }
    if (node.type === "VariableDeclaration") {
      for (const variable of variables(this.#reader, node, written)) this.#own.push({ ...variable, isExported });
      for (const { id, init } of node.declarations) {
        if (id.type === "Identifier" && init) this.#assignments.readVariable(id.name, init);
      }
      return true;
    }
    const declaration = namedDeclaration(this.#reader, node, written);
    if (declaration) this.#own.push({ ...declaration, isExported });
    return declaration !== undefined;
  }

  /** In Svelte, `$: name = value` declares a name that nothing else does. */
  #declareReactive(statements: Node[]): void {
    const known = new Set(this.#own.map(({ name }) => name));
    for (const statement of statements) {
      if (statement.type !== "LabeledStatement" || statement.label.name !== "$") continue;
      const assignment =
        statement.body.type === "ExpressionStatement" ? unwrapped(statement.body.expression) : undefined;
      if (assignment?.type !== "AssignmentExpression") continue;
      // `$name` is the value of the store `name`.
      for (const { name } of bindingsIn(assignment.left).filter(({ name }) => !name.name.startsWith("$"))) {
        if (known.has(name.name)) continue;
        known.add(name.name);
        const content = { role: "value", body: assignment.right } as const;
        this.#own.push(this.#reader.declare(name, "let", statement, content, { isExported: false }));
      }
    }
  }

  /** `namespace A.B {}` is a `B` inside an `A`. */
  #namespaces(node: TSModuleDeclaration | TSGlobalDeclaration, written: Extent): Declaration[] {
    const quoted = stringIn(node.id);
    const kind = { isAmbient: this.#kind.isAmbient || node.declare, isGlobal: node.global };
    const declare = (members: Declaration[], name: Name) => [
      this.#reader.declare(name, quoted ? "module" : "namespace", written, {
        role: "namespace",
        body: node.body,
        members,
      }),
    ];
    const members = scopeDeclarations(this.#reader, node.body?.body ?? [], kind);
    return (quoted ? [quoted] : pathIn(node.id)).reduceRight(declare, members);
  }

  /** Finds what a statement that is no declaration holds. A whole library may sit in one function that is called at once. */
  #search(statement: Node): void {
    let functionEnd = -1;
    walk(statement, (node, ancestors) => {
      const isInFunction = node.start < functionEnd;
      if (node.type === "VariableDeclaration" && node.kind === "var" && !isInFunction) {
        return !this.#declare(node, node, false);
      }
      if (this.#assignments.read(node, statementOf(node, ancestors), ancestors.length === 1)) return false;
      const declaration = localDeclaration(this.#reader, node, ancestors);
      if (declaration) this.#nested.push(declaration);
      else if (isFunction(node) && !isInFunction) functionEnd = node.end;
      return !declaration;
    });
  }
}

function exportAs(declaration: Declaration, exported: string): void {
  if (exported === declaration.name) delete declaration.hidesOwnName;
  else if (!declaration.isExported) declaration.hidesOwnName = true;
  declaration.isExported = true;
  if (exported === declaration.name || declaration.exportedAs?.includes(exported)) return;
  declaration.exportedAs = [...(declaration.exportedAs ?? []), exported];
}
