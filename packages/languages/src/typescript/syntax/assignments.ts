import type { CallExpression, Node } from "oxc-parser";
import type { Declaration, Extent, Name } from "#analysis/syntax/facts.ts";
import {
  assignedDeclaration,
  isFunctionOrClass,
  namedDeclaration,
  property,
  prototypeMember,
  valueContent,
} from "./declarations.ts";
import { assignmentChain, definedProperty, dottedName, isRequired, pathIn, pathInExports } from "./nodes.ts";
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
    if (node.type === "CallExpression") return this.#readCall(node, written);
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
    const declare = (kind: "function" | "method") => assignedDeclaration(this.#reader, name, value, written, kind);
    if (this.#addEntries(path, value)) return true;
    if (exported && exported.length <= 1) {
      const unnamed = { name: "default", at: name.at };
      if (this.#exportsExisting(exported[0]?.name ?? "default", value)) return true;
      this.#declared.push(exported[0] ? declare("function") : defaultExport(this.#reader, unnamed, value, written));
      return true;
    }
    const member = prototypeMember(this.#reader, exported ?? path, value, written);
    if (member) this.#declared.push(member);
    else if (name.name !== "prototype" && (isTopLevel || isFunctionOrClass(value))) {
      this.#attached.push({ ...declare("method"), owner: ownerIn(path) });
    } else return false;
    return true;
  }

  /** Declares the entries of an object that becomes, or is copied to, `module.exports` or a prototype. */
  #addEntries(target: Name[], object: Node): boolean {
    if (object.type !== "ObjectExpression") return false;
    const isModule = pathInExports(target)?.length === 0;
    if (!isModule && target.at(-1)?.name !== "prototype") return false;
    for (const entry of object.properties) {
      const name = entry.type === "Property" && this.#reader.keyOf(entry).name;
      if (isModule && name && this.#exportsExisting(name, entry.value)) continue;
      for (const declaration of property(this.#reader, entry)) {
        this.#declared.push(isModule ? declaration : { ...declaration, owner: ownerIn(target) });
      }
    }
    return true;
  }

  /** Whether the value is declared elsewhere, so that this only passes it on. */
  #exportsExisting(exported: string, value: Node): boolean {
    if (value.type !== "Identifier" || value.name === "undefined") return isRequired(value);
    this.exports.push({ local: value.name, exported });
    return true;
  }

  /** `Object.assign` and `Object.defineProperty` on the exports or on a prototype. */
  #readCall(call: CallExpression, written: Extent): boolean {
    const [target, source] = call.arguments;
    if (target && source && call.arguments.length === 2 && dottedName(call.callee)?.name === "Object.assign") {
      return this.#addEntries(pathIn(target), source);
    }
    const path = definedProperty(call);
    const name = path.at(-1);
    const isExport = pathInExports(path)?.length === 1;
    if (!name || name.name === "__esModule" || (!isExport && path.at(-2)?.name !== "prototype")) return false;
    const declaration = this.#reader.declare(name, "property", written, { role: "value" });
    this.#declared.push(isExport ? declaration : { ...declaration, owner: ownerIn(path.slice(0, -1)) });
    return true;
  }
}

/** All of a path but its last part, and without `exports`. */
function ownerIn(path: Name[]): string[] {
  return (pathInExports(path) ?? path).slice(0, -1).map(({ name }) => name);
}

/** What `export default`, `export =` or `module.exports =` declares. Without a name of its own it is `default`. */
export function defaultExport(reader: Reader, unnamed: Name, value: Node, written: Extent): Declaration {
  const declaration =
    namedDeclaration(reader, value, written, unnamed) ??
    reader.declare(unnamed, "export", written, valueContent(reader, value, unnamed));
  return declaration.name === "default" ? declaration : { ...declaration, exportedAs: ["default"], hidesOwnName: true };
}
