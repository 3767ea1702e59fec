import type { Node } from "web-tree-sitter";
import { type DeclarationHooks, type Declared, declarationsOf } from "#analysis/syntax/declarations.ts";
import type { Declaration, Extent, Name, Outline } from "#analysis/syntax/facts.ts";
import {
  afterSpace,
  captured,
  contains,
  extentOf,
  type Match,
  outerFirst,
  type ParsedFile,
} from "#analysis/syntax/nodes.ts";
import { type Declarator, namesIn } from "./declarators.ts";
import type { Decoration } from "./macros.ts";
import type { Tokens } from "./tokens.ts";

type Captures = Record<string, Extent | undefined>;

export interface CFile extends ParsedFile {
  tokens: Tokens;
  decorations: Decoration[];
  isHeader: boolean;
}

/** What a statement says of all the names that it declares. */
interface Traits {
  hasType: boolean;
  definesType: boolean;
  isStatic: boolean;
  isFriend: boolean;
  /** The type that a typedef stands for. */
  typeName: Name | undefined;
}

const NAMED_TYPES = ["type_identifier", "qualified_identifier", "template_type"];

/** A match that no query made. The engine reads only the offsets of a node. */
function matchOf(captures: Captures): Match {
  const present = Object.entries(captures).filter((entry): entry is [string, Extent] => entry[1] !== undefined);
  const nodeAt = ({ start, end }: Extent) => ({ startIndex: start, endIndex: end }) as Node;
  return { patternIndex: 0, captures: present.map(([name, at]) => ({ name, node: nodeAt(at) })) };
}

export function cDeclarationsOf(matches: Match[], file: CFile): Pick<Outline, "declarations" | "macros"> {
  const comments = file.tokens.regions.filter(({ kind }) => kind === "comment").map((comment) => matchOf({ comment }));
  const attributes = file.decorations.filter(({ isAttached }) => isAttached).map((attribute) => matchOf({ attribute }));
  const statements = new Statements(matches, file);
  const declared = matches.flatMap((match) => statements.rewrite(match));
  // A macro belongs to no scope, wherever it is written.
  const macros = declarationsOf([...comments, ...macrosOf(file.tokens)], file, { isExported: () => file.isHeader });
  const others = declarationsOf([...comments, ...attributes, ...declared], file, statements);
  const calls = [
    ...matches.flatMap((match) => captured(match, "macro") ?? []).map(extentOf),
    ...file.decorations.filter(({ isAttached }) => !isAttached).map(({ start, end }) => ({ start, end })),
    ...statements.macroCalls,
  ];
  return {
    declarations: [...macros, ...others].sort((a, b) => a.whole.start - b.whole.start),
    ...(calls.length > 0 && { macros: calls.sort(outerFirst) }),
  };
}

function macrosOf({ directives }: Tokens): Match[] {
  return directives.flatMap((directive) => {
    const [name, next] = directive.operands;
    if (directive.name !== "define" || name?.kind !== "word") return [];
    const hasParameters = next?.text === "(" && next.start === name.end;
    const value = directive.operands[hasParameters ? directive.operands.findIndex(({ text }) => text === ")") + 1 : 1];
    return matchOf({ [hasParameters ? "callable.macro" : "value.macro"]: directive, name, initializer: value });
  });
}

/** Turns the outline query's matches into one for each name, and remembers what the hooks need of each. */
class Statements implements DeclarationHooks {
  readonly macroCalls: Extent[] = [];
  readonly #file: CFile;
  /** `template <...>`, `extern "C"` and `friend`, by the start of what they wrap. */
  readonly #wrappers = new Map<number, Node>();
  /** The `public:` and `private:` of a class, by the start of its body. */
  readonly #labels = new Map<number, Node[]>();
  readonly #unnamedNamespaces: Extent[] = [];
  /** Where the names of inline namespaces and of enums without a scope end. */
  readonly #transparent = new Set<number>();
  /** By the start of the name. */
  readonly #traits = new Map<number, Traits>();

  constructor(matches: Match[], file: CFile) {
    this.#file = file;
    for (const match of matches) {
      const [wrapper, wrapped, members, access, unnamed] = ["wrapper", "wrapped", "members", "access", "unnamed"].map(
        (name) => captured(match, name),
      );
      if (wrapper && wrapped) this.#wrappers.set(wrapped.startIndex, wrapper);
      if (unnamed) this.#unnamedNamespaces.push(extentOf(unnamed));
      if (!members || !access) continue;
      if (!this.#labels.has(members.startIndex)) this.#labels.set(members.startIndex, []);
      this.#labels.get(members.startIndex)?.push(access);
    }
  }

  rewrite(match: Match): Match[] {
    const statement = captured(match, "statement");
    if (statement) return this.#declaratorsOf(statement).map(matchOf);
    const nameNode = captured(match, "name");
    const declaring = match.captures.find(({ name }) => name.includes("."))?.node;
    if (!nameNode || !declaring) return [match];
    if (isTransparent(declaring)) this.#transparent.add(nameNode.endIndex);
    const captures = Object.fromEntries(match.captures.map(({ name, node }) => [name, extentOf(node)]));
    const whole = this.#wholeOf(declaring);
    const next = afterSpace(this.#file.text, whole.end);
    if (declaring.type.endsWith("_specifier") && this.#file.text[next] === ";") whole.end = next + 1;
    return namesIn(nameNode).map(({ name, qualifier }) => matchOf({ ...captures, name, owner: qualifier, whole }));
  }

  #wholeOf(node: Node): Extent {
    const wrapper = this.#wrappers.get(node.startIndex);
    return wrapper ? this.#wholeOf(wrapper) : extentOf(node);
  }

  #declaratorsOf(statement: Node): Captures[] {
    const whole = this.#wholeOf(statement);
    const type = statement.childForFieldName("type");
    const traits = {
      hasType: type !== null,
      definesType: statement.type !== "function_definition" && Boolean(type?.childForFieldName("body")),
      isStatic: statement.children.some((child) => child.type === "storage_class_specifier" && child.text === "static"),
      isFriend: this.#wrappers.get(statement.startIndex)?.type === "friend_declaration",
      typeName: statement.type === "type_definition" && type ? nameOfType(type, this.#file.text) : undefined,
    };
    const code = statement.childForFieldName("body") ?? statement.namedChildren.find(isTryBlock);
    // The members of a struct without a name are found under the first name that it is given.
    const members = type?.childForFieldName("name") ? undefined : type?.childForFieldName("body");
    const declarators = statement.childrenForFieldName("declarator");
    const defaults = statement.childrenForFieldName("default_value");
    return declarators.flatMap((declarator, index) => {
      const body = code ?? (index === 0 ? members : undefined);
      const end = code ? statement.endIndex : declarator.endIndex;
      const extent = { start: (body ? statement : declarator).startIndex, end };
      const limit = declarators[index + 1]?.startIndex ?? statement.endIndex;
      const value =
        declarator.childForFieldName("value") ??
        defaults.find(({ startIndex }) => startIndex >= declarator.endIndex && startIndex < limit);
      return namesIn(declarator).map((declared) => {
        this.#traits.set(declared.name.start, traits);
        const capture = captureOf(statement, declared, index === 0 ? members && type : undefined);
        const parts = {
          name: declared.name,
          owner: declared.qualifier,
          whole,
          body: body ? extentOf(body) : undefined,
        };
        const initializer = value && !declared.isFunction ? extentOf(value) : undefined;
        return { [capture]: extent, ...parts, initializer };
      });
    });
  }

  /** But for a constructor and its like, a function without a type is the use of a macro, such as `TEST(a, b) {}`. */
  accepts({ declaration: { at, role, owner, name, whole }, parent }: Declared): boolean {
    const hasType = this.#traits.get(at.start)?.hasType ?? true;
    const isSpecialMember =
      owner || name === parent?.declaration.name || name.startsWith("~") || name.startsWith("operator");
    if (hasType || role !== "callable" || isSpecialMember) return true;
    this.macroCalls.push(whole);
    return false;
  }

  refine({ declaration, parent }: Declared): void {
    if (this.#transparent.has(declaration.at.end)) declaration.isTransparent = true;
    const traits = this.#traits.get(declaration.at.start);
    if (traits?.typeName) declaration.bases = [traits.typeName];
    // A macro before it may be its type, and a struct that is defined before its name is too long for a signature.
    declaration.signature.start = traits?.definesType ? declaration.at.start : declaration.whole.start;
    const isInType = holdsMembers(parent?.declaration) && !traits?.isFriend;
    const holder = declaration.owner?.at(-1) ?? (isInType ? parent?.declaration.name : undefined);
    if (holder === undefined) return;
    if (declaration.kind === "variable") declaration.kind = "field";
    if (declaration.kind !== "function") return;
    if (declaration.name.startsWith("~")) declaration.kind = "destructor";
    else declaration.kind = declaration.name === holder ? "constructor" : "method";
  }

  isExported({ declaration, parent }: Declared): boolean {
    const outer = parent?.declaration;
    if (outer?.body && outer.role !== "namespace") {
      const label = this.#labels.get(outer.body.start)?.findLast(({ startIndex }) => startIndex < declaration.at.start);
      return label ? label.text !== "private" : outer.kind !== "class";
    }
    if (this.#file.isHeader) return true;
    const traits = this.#traits.get(declaration.at.start);
    const isLinked = declaration.role === "namespace" || (declaration.role !== "type" && traits?.isStatic === false);
    return isLinked && !this.#unnamedNamespaces.some((namespace) => contains(namespace, declaration.at));
  }
}

const holdsMembers = (outer: Declaration | undefined) => outer?.role === "type" || outer?.role === "value";

function isTransparent(node: Node): boolean {
  if (node.type === "namespace_definition") return node.firstChild?.type === "inline";
  return node.type === "enum_specifier" && !["class", "struct"].includes(node.child(1)?.type ?? "");
}

const isTryBlock = (node: Node) => node.type === "try_statement";

function captureOf(statement: Node, { isFunction }: Declarator, unnamedType: Node | null | undefined): string {
  if (statement.type !== "type_definition") return isFunction ? "callable.function" : "value.variable";
  return `type.${unnamedType?.type.replace("_specifier", "") ?? "typedef"}`;
}

function nameOfType(type: Node, text: string): Name | undefined {
  const path = type.type.endsWith("_specifier") ? type.childForFieldName("name") : type;
  const [found] = path && NAMED_TYPES.includes(path.type) ? namesIn(path) : [];
  return found && { name: text.slice((found.qualifier ?? found.name).start, found.name.end), at: found.name };
}
