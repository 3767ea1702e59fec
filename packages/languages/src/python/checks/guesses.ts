import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Node } from "web-tree-sitter";
import type { Grammar } from "#analysis/syntax/grammars.ts";
import type { Call } from "#lsp-client/call.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { contains } from "#lsp-client/protocol/places.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { textOf } from "../environment/settings.ts";
import { fillsGlobals, isExpected, isGuarded, isProbed, mayBeMixedIn, namesImportedIn } from "./context.ts";
import { Origins } from "./origins.ts";
import { field, isAnnotated, lastNameIn, nearest, type Site, Trees } from "./trees.ts";

/** What pyright holds against much code that runs, whatever its types. */
const MATTERS_OF_STYLE = /^report(PossiblyUnbound|PrivateImportUsage|FunctionMemberAccess)/;
/** The rules that judge an expression by its type. */
const BY_TYPE = /^report(Optional|Operator|Index|GeneralType|ReturnType|Unhashable|TypedDictNotRequired)/;
const FILLS = ["append", "extend", "insert", "add", "update", "setdefault"];
/** pyright 1.1.414 infers literal types for their items, and then refuses to compare `(2, 11, 0)` with `(2, 5)`. */
const COMPARES_TUPLES = /^Operator "[<>]=?" not supported for types "tuple\[Literal.*" and "tuple\[/;
/** The value has the method that a protocol asks for, and only that method's inferred types differ. */
const BY_SIGNATURE = /"__\w+__" is an incompatible type/;
const WRONG_ARITY = /^(Arguments? missing|Expected \d|No parameter named)/;

/** Decides for each of pyright's errors whether it rests on what is written, or on a type that was inferred. */
class Judge {
  readonly #trees: Trees;
  readonly #origins: Origins;

  constructor(trees: Trees, workspaceRoot: string) {
    this.#trees = trees;
    this.#origins = new Origins(trees, workspaceRoot);
  }

  async holds(problem: Problem, site: Site): Promise<boolean> {
    const { code = "", message } = problem;
    const { node } = site;
    if (MATTERS_OF_STYLE.test(code) || isExpected(node)) return false;
    if (code === "reportMissingImports" || code === "reportMissingModuleSource") return !isGuarded(node);
    if (COMPARES_TUPLES.test(message)) return false;
    if (code === "reportUndefinedVariable") return !fillsGlobals(node.tree.rootNode);
    if (code === "reportRedeclaration") return this.#isDefinedTwice(problem, site);
    if (code.startsWith("reportIncompatible")) return this.#areBothAnnotated(problem, site);
    if (code === "reportAttributeAccessIssue") return this.#isAttributeWrong(problem, site);
    if (code === "reportCallIssue") return this.#isCallWrong(problem, site);
    const isByType = BY_TYPE.test(code) || code === "reportArgumentType" || code === "reportAssignmentType";
    if (!isByType) return true;
    // Whoever writes no annotations does not write `assert x is not None` for a checker either.
    const owner = nearest(node, "function_definition");
    const mayBeNone = code.startsWith("reportOptional") || /\| None"/.test(message.split(" to ")[0] ?? "");
    if ((mayBeNone || BY_SIGNATURE.test(message)) && owner && !isAnnotated(owner)) return false;
    if (code === "reportArgumentType") return this.#isArgumentWrong(problem, site);
    if (code === "reportAssignmentType") return this.#isAssignmentWrong(site);
    return this.#isWritten(site, code === "reportOptionalMemberAccess" ? field(node.parent, "object") : node);
  }

  async #isWritten({ path }: Site, node: Node | undefined): Promise<boolean> {
    return !!node && this.#origins.isWritten({ path, node });
  }

  #isDefinedTwice({ related = [] }: Problem, { node }: Site): boolean {
    const blockOf = ({ parent }: Node) =>
      parent?.type.endsWith("_definition") &&
      (parent.parent?.type === "decorated_definition" ? parent.parent : parent).parent;
    const [own, other] = [node, ...related.map((span) => this.#trees.at(span).node)].map(blockOf);
    return !!own && !!other && own.id === other.id;
  }

  #areBothAnnotated({ related = [] }: Problem, { node }: Site): boolean {
    const isTyped = ({ parent }: Node) =>
      parent?.type === "function_definition" ? isAnnotated(parent) : !!field(parent, "type");
    return isTyped(node) && related.every((span) => span.path.endsWith(".pyi") || isTyped(this.#trees.at(span).node));
  }

  async #isCallWrong({ message }: Problem, site: Site): Promise<boolean> {
    const call = callAt(site.node, message);
    const callee = field(call, "function");
    if (!(await this.#isWritten(site, callee))) return false;
    if (!WRONG_ARITY.test(message)) return this.#isWritten(site, field(call, "arguments"));
    return !field(call, "arguments")?.namedChildren.some(({ type }) => type.endsWith("_splat"));
  }

  async #isArgumentWrong({ message }: Problem, site: Site): Promise<boolean> {
    const { path, node } = site;
    if (!(await this.#isWritten(site, node))) return false;
    const isTarget = node.type === "subscript" && node.parent?.type === "assignment";
    const outer = isTarget
      ? node
      : nearest(node, "call", "subscript", "default_parameter", "typed_default_parameter", "block");
    const callee = field(outer, "function");
    // What a list or a dictionary may hold is inferred from its first items.
    const isFilled = FILLS.includes(field(callee, "attribute")?.text ?? "");
    const container = lastNameIn(outer?.type === "subscript" ? outer : isFilled ? field(callee, "object") : undefined);
    if (container) return this.#origins.isDeclared({ path, node: container });
    if (!callee) return true;
    const parameter = /to parameter "(\w+)"/.exec(message)?.[1] ?? "";
    return (await this.#isWritten(site, callee)) && this.#origins.isParameterWritten({ path, node: callee }, parameter);
  }

  async #isAssignmentWrong(site: Site): Promise<boolean> {
    const { path, node } = site;
    const statement = nearest(node, "assignment", "augmented_assignment");
    const target = lastNameIn(field(statement, "left"));
    if (!(await this.#isWritten(site, field(statement, "right")))) return false;
    return !target || !!field(statement, "type") || this.#origins.isDeclared({ path, node: target });
  }

  async #isAttributeWrong({ message }: Problem, site: Site): Promise<boolean> {
    const { path, node } = site;
    if (message.includes("is unknown import symbol")) {
      const module = field(nearest(node, "import_from_statement"), "module_name")
        ?.descendantsOfType("identifier")
        .at(-1);
      if (
        isGuarded(node) ||
        isOwnName(path, module?.parent?.parent?.type === "relative_import" ? "" : module?.parent?.text)
      )
        return false;
      return !(module && (await this.#mayGain({ path, node: module }, node)));
    }
    // For an assignment of the wrong type, pyright may point at the value.
    const assignment = message.startsWith("Cannot assign")
      ? nearest(node, "assignment", "augmented_assignment")
      : undefined;
    const access = assignment ? field(assignment, "left") : node.parent;
    const [receiver, name] = [field(access, "object"), field(access, "attribute")];
    if (!receiver || !name || isProbed(name) || !(await this.#isWritten(site, receiver))) return false;
    if (assignment) {
      const isDeclared = await this.#origins.isDeclared({ path, node: name });
      return isDeclared && this.#isWritten(site, field(assignment, "right"));
    }
    const last = lastNameIn(receiver);
    if (!last) return true;
    const module = /attribute of module "(.+?)"/.exec(message)?.[1];
    if (module) {
      if (isGuarded(node) || isOwnName(path, module) || setsFromOutside(node.tree.rootNode, name.text)) return false;
      return !(await this.#mayGain({ path, node: last }, name));
    }
    const type = nearest(node, "class_definition");
    if (last.text === "super") return this.#isClosed(site, field(type, "name"), name.text);
    if (receiver.text === "self" && mayBeMixedIn(type, name.text)) return false;
    return this.#isClosed(site, last, name.text);
  }

  /** Whether a module may have the name at run time: as a submodule that someone imports, or one that its stub omits. */
  async #mayGain(module: Site, { text: name, parent }: Node): Promise<boolean> {
    const files = (await this.#trees.spansOf(module)).map(({ path }) => path);
    const hasSubmodule = (file: string) =>
      basename(file).startsWith("__init__.") &&
      ["", ".py", ".pyi"].some((end) => existsSync(join(dirname(file), name + end)));
    const mentions = (file: string) => this.#origins.isLibrary(file) && hasWord(textOf(file), name);
    // Untyped libraries set their modules' variables from elsewhere, but not their functions, classes or constants.
    const isVariable =
      parent?.type === "attribute" && /^[a-z_]+$/.test(name) && field(parent.parent, "function")?.id !== parent.id;
    if (isVariable && files.every((file) => this.#origins.isLibrary(file) && !this.#origins.isTypedLibrary(file)))
      return true;
    // Where a module's own import of the name fails, the error is that import's.
    const passesOn = (file: string) => file !== module.path && namesImportedIn(this.#trees.rootOf(file)).includes(name);
    return files.some((file) => hasSubmodule(file) || (file.endsWith(".py") && (mentions(file) || passesOn(file))));
  }

  /** Whether all members of a value's class can be seen, and none of its files sets this one from outside. */
  async #isClosed({ path, node }: Site, value: Node | undefined, member: string): Promise<boolean> {
    let types = value ? await this.#trees.spansOf({ path, node: value }, "typeDefinition") : [];
    const returned = types.flatMap((span) => {
      const annotation = this.#origins.isTypedLibrary(span.path)
        ? undefined
        : field(this.#trees.at(span).node.parent, "return_type");
      return annotation?.descendantsOfType("identifier").map((name) => ({ path: span.path, node: name })) ?? [];
    });
    if (returned.length > 0) types = (await Promise.all(returned.map((each) => this.#trees.spansOf(each)))).flat();
    const { classes, isOpen } = await this.#origins.lineageOf(types);
    const roots = [node, ...classes.map((each) => each.node)].map(({ tree }) => tree.rootNode);
    const setsAny = (type: Node) =>
      type.descendantsOfType("identifier").some(({ text }) => text === "setattr" || text === "__dict__");
    return (
      !isOpen && !classes.some((each) => setsAny(each.node)) && !roots.some((root) => setsFromOutside(root, member))
    );
  }
}

/** The call that an error is about. It lies on the whole call, on its callee, or on one of its arguments. */
function callAt(node: Node, message: string): Node | undefined {
  const isOnArgument = /^(Expected \d+ positional|No parameter named|Argument expression)/.test(message);
  if (isOnArgument) return nearest(node, "argument_list")?.parent ?? undefined;
  return node.type === "call" ? node : nearest(node, "call");
}

/** Where the package `redis` is not installed, pyright takes `import redis` in a package's `redis.py` for that very file. */
function isOwnName(path: string, module = ""): boolean {
  return basename(path) === `${module}.py` && existsSync(join(dirname(path), "__init__.py"));
}

/** "No overloads" only sums up the errors of a call's arguments, so it is a guess if they all are. */
function withoutSummaries(problems: Problem[]): Problem[] {
  return problems.map((problem) => {
    if (problem.severity !== "error" || !problem.message.startsWith("No overloads")) return problem;
    const reasons = problems.filter(
      ({ code, range }) => code === "reportArgumentType" && contains(problem.range, range.start),
    );
    const isGuess = reasons.length > 0 && reasons.every(({ severity }) => severity === "hint");
    return isGuess ? { ...problem, severity: "hint" } : problem;
  });
}

/** Whether a file assigns `something.member`. */
function setsFromOutside(root: Node, member: string): boolean {
  return root.descendantsOfType("assignment").some((each) => field(field(each, "left"), "attribute")?.text === member);
}

/** The name that a guess misses: a member, or the function that a call does not fit. */
function lackedBy({ code, message }: Problem, node: Node): string | undefined {
  // None never had the member, whatever else has lost it.
  if (message.includes('for class "None"')) return undefined;
  if (code === "reportAttributeAccessIssue" && node.type === "identifier") return node.text;
  return WRONG_ARITY.test(message) ? lastNameIn(field(callAt(node, message), "function"))?.text : undefined;
}

/** For one check of a project that sets up no checker. Call `close` at its end. */
export class Guesses {
  readonly #trees: Trees;
  readonly #judge: Judge;
  /** Files take turns, since a tree may be freed only while nothing reads it. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(client: Client, call: Call, python: Grammar) {
    this.#trees = new Trees(client, call, python);
    this.#judge = new Judge(this.#trees, client.service.disk.root);
  }

  /** One file's problems, with those that rest on a guess turned into hints. */
  async asHints(problems: Problem[]): Promise<Problem[]> {
    if (!problems.some(isJudged)) return problems;
    const judged = this.#turn.then(() => problems.map((problem) => this.#judged(problem)));
    this.#turn = judged.then((all) => Promise.allSettled(all)).then(() => this.#trees.trim());
    return withoutSummaries(await Promise.all(await judged));
  }

  async close(): Promise<void> {
    await this.#turn;
    this.#trees.trim(0);
  }

  async #judged(problem: Problem): Promise<Problem> {
    if (!isJudged(problem)) return problem;
    const site = this.#trees.at(problem);
    if (await this.#judge.holds(problem, site)) return problem;
    const lacks = lackedBy(problem, site.node);
    return { ...problem, severity: "hint", ...(lacks && { lacks }) };
  }
}

/** Only syntax errors have no rule. */
function isJudged({ severity, code }: Problem): boolean {
  return !!code && (severity === "error" || code === "reportMissingModuleSource");
}
