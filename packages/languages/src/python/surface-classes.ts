import type { Node } from "web-tree-sitter";
import type { Extent } from "#analysis/syntax/facts.ts";
import { beforeSpace, extentOf } from "#analysis/syntax/nodes.ts";
import type { SurfacePart } from "#analysis/syntax/surface.ts";
import { isProtocol } from "./members/unnamed.ts";
import { type Assigned, assignedBy, hasType, onlySets } from "./surface-attributes.ts";
import {
  basesOf,
  decoratorsOf,
  definitionIn,
  docstringOf,
  globalsIn,
  isDirective,
  readFunction,
  statementsOf,
  textIn,
} from "./surface-bodies.ts";

/** These shape one method. Any other decorator may make it abstract, a field's default or an enum's member. */
const METHOD_DECORATORS = new Set([
  ...["property", "cached_property", "getter", "setter", "deleter", "staticmethod", "classmethod"],
  ...["overload", "override", "final", "deprecated", "cache", "lru_cache", "contextmanager", "asynccontextmanager"],
]);

/** A stretch of a class. Without `members`, it decides the class as a whole. */
type Piece = Omit<SurfacePart, "names"> & { globals?: string[] };

/** Python itself uses these, as with `__len__` and an enum's `_value_`. */
const isSpecial = (member: string) => member.startsWith("_") && member.endsWith("_");

/** Splits the top-level classes of one file into parts, by the members that each stretch decides. */
export class ClassReader {
  readonly #text: string;
  readonly #cuts: Extent[];
  /** The names known so far to stand for classes that do nothing with their variables, as a dataclass or an enum does. */
  readonly #plain = new Set(["object", "ABC", "abc.ABC"]);

  /** It adds the methods' docstrings to `cuts`. */
  constructor(text: string, cuts: Extent[]) {
    this.#text = text;
    this.#cuts = cuts;
  }

  /** Call it for the names that each other top-level statement binds. */
  rebind(names: SurfacePart["names"]): void {
    for (const name of names === "all" ? [] : names) if (name !== "ABC") this.#plain.delete(name);
  }

  /** Of all its members, or only of `some`. */
  partsOf(statement: Node, some?: Node[]): SurfacePart[] {
    const definition = definitionIn(statement);
    const name = this.#nameOf(definition);
    const bases = basesOf(definition);
    const isPlain = definition === statement && bases.every((base) => this.#plain.has(textIn(this.#text, base)));
    // The variance of a type parameter may be inferred from all the members.
    const isGeneric =
      !!definition.childForFieldName("type_parameters") || bases.some(({ type }) => type === "subscript");
    const isWhole = isGeneric || isProtocol(definition, this.#text);
    // A second class of one name may be one of two branches, so it vouches for nothing.
    if (isPlain && statement.startPosition.column === 0) this.#plain.add(name);
    else this.#plain.delete(name);
    const fields = isPlain ? [] : this.#variablesOf(definition).map((each) => textIn(this.#text, each.firstChild));
    const standsAlone = (member: string) => !isWhole && !isSpecial(member) && !fields.includes(member);
    return this.#piecesOf(statement, some).map(({ members, globals = [], ...piece }) => ({
      ...piece,
      names: members?.length === 0 ? [] : [name, ...globals],
      ...(globals.length === 0 && members?.every(standsAlone) && { members }),
    }));
  }

  #piecesOf(statement: Node, some?: Node[]): Piece[] {
    const text = this.#text;
    const definition = definitionIn(statement);
    const body = definition.childForFieldName("body") ?? definition;
    const statements = some ?? body.namedChildren;
    const name = this.#nameOf(definition);
    const methods = statements.filter((each) => definitionIn(each).type === "function_definition");
    const assigned = new Map(methods.map((method) => [method, assignedBy(definitionIn(method), name, text)]));
    const typed = this.#variablesOf(definition).filter((variable) => hasType(variable, text));
    const declared = new Set([
      // An assignment to a property calls its setter.
      ...methods.map((method) => this.#nameOf(definitionIn(method))),
      ...typed.map((variable) => textIn(text, variable.firstChild)),
      ...[...assigned.values()].flat().flatMap((each) => (each.declaration ? each.name : [])),
    ]);
    const pieces = statements.flatMap((member) => {
      const attributes = assigned.get(member);
      return attributes ? this.#method(member, attributes, declared) : this.#other(member);
    });
    const header: Piece = { shown: [{ start: statement.startIndex, end: beforeSpace(text, body.startIndex) }] };
    return [header, ...pieces].map((piece) => ({ ...piece, note: `${name} ${piece.note}` }));
  }

  #other(statement: Node): Piece[] {
    const text = this.#text;
    const shown = [extentOf(statement)];
    if (statement.type === "comment") return isDirective(statement, text) ? [{ shown }] : [];
    if (statement.type === "pass_statement" || docstringOf(statement)) return [];
    if (definitionIn(statement).type === "class_definition")
      return this.#piecesOf(statement).map(({ members, ...piece }) => ({
        ...piece,
        ...(members?.length === 0 && { members }),
      }));
    const isVariable =
      isSimpleAssignment(statement.firstChild) &&
      statement.descendantsOfType(["assignment", "named_expression"]).length === 1;
    if (isVariable) return [{ shown, members: [textIn(text, statement.firstChild?.firstChild)] }];
    return [{ shown, globals: globalsIn(statement, text) }];
  }

  #method(statement: Node, assigned: Assigned[], declared: Set<string>): Piece[] {
    const text = this.#text;
    const { name, header, statements, globals, isInferred, yields } = readFunction(statement, text, this.#cuts);
    const attributes = [...new Set(assigned.map((each) => each.name))].sort();
    const inferred = attributes.filter((attribute) => !declared.has(attribute));
    const isOrdinary = decoratorsOf(statement).every((each) => METHOD_DECORATORS.has(this.#calleeOf(each)));
    const deciding = (others: string[]) => isOrdinary && { members: [name, ...others] };
    const hasTypeComment = () => statement.descendantsOfType("comment").some((each) => isDirective(each, text));
    if (isInferred || (inferred.length > 0 && hasTypeComment()))
      return [{ shown: [extentOf(statement)], globals, ...deciding(attributes) }];
    const body: Piece[] =
      inferred.length > 0
        ? statements.map((each) => this.#step(each, assigned, inferred, textIn(text, statement)))
        : assigned.flatMap(({ name, declaration }) => (declaration ? { shown: [declaration], members: [name] } : []));
    return [
      { shown: [header], note: `${yields}`, ...deciding(inferred) },
      ...attributes.map((attribute) => ({ shown: [], members: [attribute], note: `${name} sets ${attribute}` })),
      ...body.map((piece) => ({ ...piece, note: name })),
    ];
  }

  /** One statement of a method that gives the `inferred` attributes their types. */
  #step(statement: Node, assigned: Assigned[], inferred: string[], methodText: string): Piece {
    const { start, end } = extentOf(statement);
    const own = assigned.filter(({ offset }) => start <= offset && offset < end);
    const typed = own.filter(({ name, declaration }) => declaration || inferred.includes(name)).map(({ name }) => name);
    const isAlone = own[0] && onlySets(statement, own[0], methodText);
    return { shown: [{ start, end }], members: isAlone ? typed : [...typed, ...inferred] };
  }

  #variablesOf(definition: Node): Node[] {
    return statementsOf(definition)
      .map(({ firstChild }) => firstChild)
      .filter(isSimpleAssignment);
  }

  /** `setter` for `@size.setter`, and `lru_cache` for `@functools.lru_cache(8)`. */
  #calleeOf(decorator: Node): string {
    const value = decorator.firstNamedChild;
    const callee = value?.type === "call" ? value.firstChild : value;
    return textIn(this.#text, callee?.type === "attribute" ? callee.lastChild : callee);
  }

  #nameOf(definition: Node): string {
    return textIn(this.#text, definition.childForFieldName("name"));
  }
}

function isSimpleAssignment(node: Node | null): node is Node {
  return node?.type === "assignment" && node.firstChild?.type === "identifier";
}
