import { basename, extname } from "node:path";
import { isBuildOutput } from "#lsp-client/files/paths.ts";
import { before } from "../occurrences/text.ts";
import { holds, isLocal } from "../queries/declared.ts";
import { regionAt } from "../syntax/lookup.ts";
import { type CodeFile, isMember, isTopLevel, nameOf, outwards, type Site, type Unit } from "./code-file.ts";
import { isAbstract } from "./confirm.ts";
import { isUsedOnlyByName } from "./data-members.ts";
import { importsOf } from "./importers.ts";
import type { EntryRules } from "./rules.ts";
import { memoized } from "./survey.ts";
import type { UseGraph } from "./use-graph.ts";

const RETURNS = /(?:\breturn|=>)(?: +new| *&)?$/;
const GENERATED = /\bgenerated\b.*\bdo not (edit|modify)\b|@generated\b/is;
const HEADER_CHARS = 500;

/** Which declarations can be dead at all, and which of them code outside the workspace can use. */
export class Removable {
  readonly #graph: UseGraph;

  constructor(graph: UseGraph) {
    this.#graph = graph;
  }

  /** Nobody deletes from generated code, and a file with syntax errors may hide anything. */
  isJudged({ path, source, isClean, regions }: CodeFile): boolean {
    const header = regions.filter(({ kind, start }) => kind === "comment" && start < HEADER_CHARS);
    const isGenerated = header.some(({ start, end }) => GENERATED.test(source.text.slice(start, end)));
    const isBuilt = isBuildOutput(this.#graph.survey.scope.workspace.root, path) && /\.[cm]?js$/.test(extname(path));
    return isClean && !isGenerated && !isBuilt;
  }

  /**
   * The declaration that a unit's code stands or falls with: itself, or the function or type around it. Overloads and
   * accessors of one name are one. Undefined for code that always stays.
   */
  readonly symbolOf = memoized((unit: Unit): Unit | undefined => {
    const { file, declaration } = unit;
    if (unit === file.top) return undefined;
    const twins = file.named(declaration.name).filter((other) => nameOf(other) === nameOf(unit));
    if (declaration.role !== "block" && twins.every((twin) => this.#canBeDead(twin))) return twins[0];
    const outer =
      isTopLevel(unit) && declaration.role !== "block" ? undefined : (this.#graph.meanings.typeOf(unit) ?? unit.parent);
    // A member that is declared apart from its type would be left behind, so it keeps the type.
    const isApart = declaration.role === "block" || !!declaration.owner || unit.parent?.declaration.role === "block";
    return outer && !isApart ? this.symbolOf(outer) : undefined;
  });

  /** Whether its value comes from a call, which may be there for its effect. */
  runsCode({ declaration: { role, body }, file }: Unit): boolean {
    if (role !== "value" || !body) return false;
    const { text } = file.source;
    for (let at = text.indexOf("(", body.start); at >= 0 && at < body.end; at = text.indexOf("(", at + 1)) {
      const isInFunction = file.holderAt(at).declaration.role === "callable";
      if (!regionAt(file.regions, at) && !isInFunction && /[\p{ID_Continue}$)\]>]/u.test(text.charAt(at - 1)))
        return true;
    }
    return text.startsWith("await ", body.start) || text.startsWith("new ", body.start);
  }

  readonly isPublic = memoized((unit: Unit): boolean => {
    const { survey, meanings } = this.#graph;
    if (survey.isTestCode(unit)) return false;
    const rules = survey.rulesOf(unit.file.path);
    if (this.#offered(rules).has(unit) || (rules.isPublic?.(unit) ?? unit.declaration.isExported)) return true;
    const outer = isTopLevel(unit) ? unit.parent : meanings.typeOf(unit);
    const isOpen = unit.declaration.isExported || (!outer?.declaration.isExported && !isPrivate(unit));
    return !!outer && isOpen && (isTopLevel(unit) ? this.isPublic(outer) : this.#isExposed(outer));
  });

  readonly #offered = memoized((rules: EntryRules) => {
    const { survey, meanings } = this.#graph;
    const offered = (rules.offers?.() ?? []).flatMap(({ path, names }) => {
      const file = survey.file(path);
      return file ? meanings.exportsOf(file, names) : [];
    });
    return new Set(offered);
  });

  readonly #exposed = new Map<Unit, boolean>();

  /** Whether outsiders can get hold of a type's values: it is public, or something public returns, names or extends it. */
  #isExposed(type: Unit): boolean {
    const known = this.#exposed.get(type);
    if (known !== undefined) return known;
    this.#exposed.set(type, false);
    const shows = ({ holder, at, file }: Site) => {
      const isShown = holder.declaration.role !== "callable" || holds(holder.declaration.signature, at.start);
      return isShown || RETURNS.test(before(file.written(at)));
    };
    const isExposed =
      this.isPublic(type) ||
      this.#graph.usesOf(type).some(({ site }) => {
        const { holder } = site;
        if (holder === holder.file.top || [...outwards(holder)].includes(type) || !shows(site)) return false;
        return holder.declaration.role === "type" ? this.#isExposed(holder) : this.isPublic(holder);
      });
    this.#exposed.set(type, isExposed);
    return isExposed;
  }

  #canBeDead(unit: Unit): boolean {
    const { survey, meanings } = this.#graph;
    const { file, declaration } = unit;
    const { name, role, body } = declaration;
    const rules = survey.rulesOf(file.path);
    if (role === "namespace" || isLocal(unit) || name === "default" || rules.isEntryPoint?.(unit)) return false;
    if (this.#isFoundByRunner(unit)) return false;
    if (rules.isNested?.(outermost(unit))) return false;
    // A test's unused type or value is mostly an assertion for the compiler.
    if (survey.isForTests(file.path) && role !== "callable" && declaration.kind !== "class") return false;
    if (role === "type") {
      const bases = [...meanings.lineageOf(unit).types].slice(1);
      const isRegistered = this.#graph.hasForeignBase(unit) || bases.some((base) => rules.registersSubtypes?.(base));
      if (isRegistered && rules.registersSubtypes) return false;
    }
    if (isTopLevel(unit)) return (role !== "value" || !!body) && !this.#isLoadedByName(unit);
    if (!isMember(unit)) return false;
    if (role === "value" ? !isUsedOnlyByName(this.#graph, unit) : role !== "callable" || isAbstract(unit)) return false;
    if (this.#graph.isConstructor(unit) || this.#graph.isImplicit(unit)) return false;
    const type = meanings.typeOf(unit);
    const lineage = type ? [...meanings.lineageOf(type).types].slice(1) : [];
    return !lineage.some((base) => base.declaration.members.some((member) => member.name === name));
  }

  /** A test, a type that holds one, or any test code whose runner is not known. */
  #isFoundByRunner(unit: Unit): boolean {
    const { survey } = this.#graph;
    const { file } = unit;
    const tests = survey.testRulesOf(file.path);
    if (!tests) return survey.isForTests(file.path);
    const isTest = (each: Unit) => tests.testName?.(each) !== undefined || this.#isSharedTest(each);
    if (isTest(unit) || unit.declaration.role !== "type" || !survey.isForTests(file.path)) return isTest(unit);
    const isMarked = (each: Unit) => isTest(each) || !!survey.rulesOf(file.path).isEntryPoint?.(each);
    const isNamedLikeFile =
      survey.isTestFile(file.path) && basename(file.path, extname(file.path)) === unit.declaration.name;
    return (
      isNamedLikeFile ||
      file.units.some((each) => each.parent === unit && !each.declaration.name.startsWith("__") && isMarked(each))
    );
  }

  /** A test that is written in one file and run from another, as a mixin's is. */
  #isSharedTest(unit: Unit): boolean {
    const { survey } = this.#graph;
    const rules = survey.testRulesOf(unit.file.path);
    if (!rules?.isSharedTest?.(unit)) return false;
    if (survey.isForTests(unit.file.path)) return true;
    const outer = outermost(unit);
    const owners = outer === unit ? [unit] : this.#withHeirs(outer);
    return owners.some(
      (owner) => survey.isTestCode(owner) || (rules.isSharedTest?.(owner) && this.#isImportedByTests(owner)),
    );
  }

  #withHeirs(type: Unit): Unit[] {
    const types = new Set([type]);
    for (const base of types)
      for (const { site } of this.#graph.namedUsesOf(base))
        for (const holder of outwards(site.holder))
          if (this.#graph.meanings.lineageOf(holder).types.has(base)) types.add(holder);
    return [...types];
  }

  #isImportedByTests(unit: Unit): boolean {
    const { survey, meanings } = this.#graph;
    return survey.scope.workspace.code.imports.dependents([unit.file.path]).some((path) => {
      const file = survey.isTestFile(path) && survey.file(path);
      const names = file ? [unit.declaration.name, ...meanings.bindingsOf(file).keys()] : [];
      return names.some((name) => file && meanings.inFile(file, name).units.includes(unit));
    });
  }

  /** The default export of a file that nothing imports is for a framework or a tool. */
  #isLoadedByName({ file, declaration }: Unit): boolean {
    return !!declaration.exportedAs?.includes("default") && importsOf(this.#graph.survey, file.path).length === 0;
  }
}

const outermost = (unit: Unit) => [...outwards(unit)].at(-1) as Unit;

/** The outline calls no member of an unexported type exported, so its own modifiers decide. */
function isPrivate({ file, declaration: { name, signature, at } }: Unit): boolean {
  const modifiers = file.source.text.slice(signature.start, at.start);
  return /^[#_]/.test(name) || modifiers.includes("private") || !!file.namespace || modifiers.includes("fn ");
}
