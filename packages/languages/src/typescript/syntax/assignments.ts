import type { Node, ObjectExpression } from "oxc-parser";
import type { Declaration, Extent, Name } from "#analysis/syntax/facts.ts";
import { isFunctionOrClass, namedDeclaration, properties, property, valueContent } from "./declarations.ts";
import { assignmentChain, definedProperty, isFunction, isRequired, pathIn, pathInExports } from "./nodes.ts";
import type { Reader } from "./reader.ts";

/** One of a scope's own names, and a name that it is exported under. */
export interface ExportEntry {
  local: string;
  exported: string;
}

/** The declarations that JavaScript makes by assigning: CommonJS exports, prototypes and static members. */
export class Assignments {
  readonly exports: ExportEntry[] = [];
  readonly #reader: Reader;
  readonly #declared: Declaration[] = [];
  /** Members given to a name by `name.member = ...`. Whether that declares them depends on what the name is. */
  readonly #attached: Declaration[] = [];

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  /** Returns whether it has accounted for all that the node holds. */
  read(node: Node, written: Extent, isTopLevel: boolean): boolean {
    if (node.type === "CallExpression") return this.#readDefinition(node, written);
    if (node.type !== "AssignmentExpression") return false;
    const { targets, value } = assignmentChain(node);
    // Compilers write `exports.a = exports.b = void 0` ahead of the real assignments.
    if (value.type === "UnaryExpression" && value.operator === "void") return targets.length > 0;
    const paths = targets.map(pathIn).filter((path) => path.length > 1 && path[0]?.name !== "this");
    return paths.map((path) => this.#assign(path, value, written, isTopLevel)).includes(true);
  }

  /** `var app = module.exports = {}` exports the variable. */
  readVariable(local: string, value: Node): void {
    for (const target of assignmentChain(value).targets) {
      const path = pathInExports(pathIn(target));
      if (path && path.length <= 1) this.exports.push({ local, exported: path[0]?.name ?? "default" });
    }
  }

  /** What was declared, given the scope's other declarations. Only the first assignment to a member declares it. */
  declarations(others: Declaration[]): Declaration[] {
    const owners = new Map([...others, ...this.#declared].filter(({ owner }) => !owner).map((one) => [one.name, one]));
    const known = new Set(others.flatMap(({ name, members }) => members.map((member) => `${name}.${member.name}`)));
    const attached = this.#attached.filter((member) => {
      const owner = owners.get(member.owner?.[0] ?? "");
      const key = [...(member.owner ?? []), member.name].join(".");
      const { isJavaScript } = this.#reader.script;
      const canGrow = isJavaScript ? owner?.role !== "value" || member.role !== "value" : owner?.role === "callable";
      if (!owner || !canGrow || known.has(key)) return false;
      known.add(key);
      return true;
    });
    return [...this.#declared, ...attached];
  }

  #assign(path: Name[], value: Node, written: Extent, isTopLevel: boolean): boolean {
    const name = path.at(-1) as Name;
    const exported = pathInExports(path);
    if (exported?.length === 0) return this.#exportModule({ name: "default", at: name.at }, value, written);
    if (exported?.length === 1) {
      if (!this.#exportsExisting(name.name, value))
        this.#declared.push(this.#declare(name, value, written, "function"));
      return true;
    }
    const owner = (exported ?? path).slice(0, -1).map((part) => part.name);
    if (name.name === "prototype") {
      if (value.type !== "ObjectExpression") return false;
      for (const member of properties(this.#reader, value)) this.#declared.push({ ...member, owner });
    } else if (owner.at(-1) === "prototype") {
      this.#declared.push({ ...this.#declare(name, value, written, "method"), owner: owner.slice(0, -1) });
    } else if (isTopLevel || isFunctionOrClass(value)) {
      this.#attached.push({ ...this.#declare(name, value, written, "method"), owner });
    } else return false;
    return true;
  }

  #exportModule(unnamed: Name, value: Node, written: Extent): boolean {
    if (value.type === "ObjectExpression") this.#exportProperties(value);
    else if (!this.#exportsExisting("default", value))
      this.#declared.push(defaultExport(this.#reader, unnamed, value, written));
    return true;
  }

  #exportProperties(object: ObjectExpression): void {
    for (const entry of object.properties) {
      if (entry.type === "Property" && this.#exportsExisting(this.#reader.keyOf(entry).name, entry.value)) continue;
      for (const declaration of property(this.#reader, entry)) this.#declared.push(declaration);
    }
  }

  /** Whether the value is declared elsewhere, so that this only passes it on. */
  #exportsExisting(exported: string, value: Node): boolean {
    if (value.type !== "Identifier" || value.name === "undefined") return isRequired(value);
    this.exports.push({ local: value.name, exported });
    return true;
  }

  #readDefinition(call: Node, written: Extent): boolean {
    const path = definedProperty(call);
    const name = path.at(-1);
    if (!name || name.name === "__esModule") return false;
    const declaration = this.#reader.declare(name, "property", written, { role: "value" });
    if (pathInExports(path)?.length === 1) this.#declared.push(declaration);
    else if (path.at(-2)?.name === "prototype") {
      this.#declared.push({ ...declaration, owner: path.slice(0, -2).map((part) => part.name) });
    } else return false;
    return true;
  }

  #declare(name: Name, value: Node, written: Extent, functionKind: string): Declaration {
    const kind = isFunction(value) ? functionKind : value.type === "ClassExpression" ? "class" : "property";
    return this.#reader.declare(name, kind, written, valueContent(this.#reader, value, name));
  }
}

/** What `export default`, `export =` or `module.exports =` declares. Without a name of its own it is `default`. */
export function defaultExport(reader: Reader, unnamed: Name, value: Node, written: Extent): Declaration {
  const declaration =
    namedDeclaration(reader, value, written, unnamed) ??
    reader.declare(unnamed, "export", written, valueContent(reader, value, unnamed));
  return declaration.name === "default" ? declaration : { ...declaration, exportedAs: ["default"] };
}
