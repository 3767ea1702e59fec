import { isInside } from "#lsp-client/files/paths.ts";
import { affixesOf } from "../kin/built-names.ts";
import { after, mayBeAliased } from "../occurrences/text.ts";
import { holds } from "../queries/declared.ts";
import type { Extent } from "../syntax/facts.ts";
import type { Certainty, Use } from "./code-file.ts";
import {
  bindingsAround,
  type CodeFile,
  isAnnotation,
  isMember,
  isTopLevel,
  type Site,
  type Unit,
  wordOf,
} from "./code-file.ts";
import { isKnown, Meanings } from "./meanings.ts";
import { isOneOf, isSelf, MemberUses } from "./member-uses.ts";
import type { Injection } from "./rules.ts";
import { memoized, type Survey } from "./survey.ts";

/**
 * What uses each declaration, as far as the text and the syntax can tell. It errs towards too many. `occurrences` is
 * exact for one symbol; this is for the questions about hundreds, and leaves to a server only what is `open`.
 */
export class UseGraph {
  readonly survey: Survey;
  readonly meanings: Meanings;
  readonly #members: MemberUses;

  constructor(survey: Survey) {
    this.survey = survey;
    this.meanings = new Meanings(survey);
    this.#members = new MemberUses(survey, this.meanings);
  }

  /** The places that name it, and those that hand on a module which offers it. */
  readonly usesOf = memoized((unit: Unit): Use[] => {
    const named = this.namedUsesOf(unit);
    const { isExported, role } = unit.declaration;
    const isOffered =
      isTopLevel(unit) &&
      isExported &&
      role !== "type" &&
      role !== "block" &&
      !this.survey.rulesOf(unit.file.path).injection?.(unit);
    return isOffered ? named.concat(this.#sitesNaming(unit).modules.flatMap(this.wholeUsesOf)) : named;
  });

  /** The places that name it, other than imports and export lists. */
  readonly namedUsesOf = memoized((unit: Unit): Use[] => {
    if (unit === unit.file.top || unit.declaration.role === "block") return [];
    const injection = this.survey.rulesOf(unit.file.path).injection?.(unit);
    if (injection) return this.#injectedUses(unit, injection);
    if (this.isConstructor(unit)) return this.#constructions(unit);
    const uses = isMember(unit) ? this.#members.usesOf(unit) : this.#plainUses(unit);
    return [...uses, ...this.#builtNames(unit)];
  });

  isConstructor(unit: Unit): boolean {
    const { name } = unit.declaration;
    const isNamedLikeType = name === unit.parent?.declaration.name && unit.parent.declaration.role === "type";
    return isMember(unit) && (isNamedLikeType || isOneOf(this.survey.rulesOf(unit.file.path).constructors, name));
  }

  /** Whether a library, a framework or the language itself may call this member of whoever holds the object. */
  isImplicit(unit: Unit, mayOverride = true): boolean {
    const { name } = unit.declaration;
    const rules = this.survey.rulesOf(unit.file.path);
    const type = this.meanings.typeOf(unit);
    if (!type || unit.parent?.declaration.role === "value" || !name.endsWith(wordOf(unit))) return true;
    if (unit.parent?.declaration.role === "block" && unit.parent.declaration.bases) return true;
    const isHookOfBase = mayOverride && unit.declaration.isExported && this.hasForeignBase(type);
    return isHookOfBase || isOneOf(rules.protocols, name) || !!rules.isEntryPoint?.(unit);
  }

  hasForeignBase(type: Unit): boolean {
    const { plainBases } = this.survey.rulesOf(type.file.path);
    return this.meanings.lineageOf(type).foreignBases.some((name) => !isOneOf(plainBases, name));
  }

  /** The other members of its name, in any type. */
  readonly namesakesOf = memoized((member: Unit): Unit[] =>
    this.survey
      .holding(wordOf(member), member.file.path)
      .flatMap((file) => file.named(member.declaration.name))
      .filter((other) => other !== member && isMember(other)),
  );

  /** Whether one member takes the place of the other in a subtype. */
  overrides(member: Unit, base: Unit): boolean {
    const [own, inherited] = [this.meanings.typeOf(member), this.meanings.typeOf(base)];
    if (!inherited || own === inherited) return false;
    const heir = this.meanings.heirOf(member);
    return !!heir && this.meanings.lineageOf(heir).types.has(inherited);
  }

  /** The places that hand on a whole module as a value, so that any of its exports may be taken from it. */
  readonly wholeUsesOf = memoized((module: CodeFile): Use[] => {
    const hasDefault = module.named("default").length > 0;
    const sites = this.survey.importersOf(module.path).flatMap((path) => {
      const file = this.survey.file(path);
      if (!file || file.namespace) return [];
      const isWhole = (site: Site) =>
        site.form === "value" && !site.receivers && !/^(\.|\?\.|::|,\s*["'])/.test(after(file.written(site.at)));
      const named = [...this.meanings.bindingsOf(file).keys()]
        .filter((name) => !hasDefault && this.meanings.inFile(file, name).modules.includes(module))
        .flatMap((name) => file.sitesOf(name).filter(isWhole));
      const unnamed = file.imports.filter(
        (imported) =>
          this.survey.rulesOf(path).isModuleValue?.(path, imported) &&
          this.survey.resolve(file, imported)[0] === module.path,
      );
      return [...named, ...unnamed.map(({ at }) => file.siteAt(at))];
    });
    return sites.filter((site) => !this.isExportEntry(site)).map((site) => ({ site, certainty: "possible" }));
  });

  isExportEntry({ file, at, holder, form }: Site): boolean {
    const mayBe = form === "string" ? isTopLevel(holder) : holder === file.top && form !== "call";
    return mayBe && !!this.survey.rulesOf(file.path).isExportEntry?.(file.path, at.start);
  }

  #plainUses(unit: Unit): Use[] {
    const uses: Use[] = [];
    for (const site of this.#sitesNaming(unit).sites) {
      const certainty = site.form === "import" ? undefined : this.#judgePlain(unit, site);
      if (certainty && !this.isExportEntry(site)) uses.push({ site, certainty });
    }
    return uses;
  }

  /** The sites of its name and of each alias that an import gives it, and the modules that are seen to offer it. */
  readonly #sitesNaming = memoized((unit: Unit): { sites: Site[]; modules: CodeFile[] } => {
    const { file: home, declaration } = unit;
    if (!isTopLevel(unit)) return { sites: home.sitesOf(wordOf(unit)), modules: [] };
    const sites = new Set<Site>();
    const modules = new Set([home]);
    const words = new Set([wordOf(unit), ...(declaration.exportedAs ?? [])]);
    const followAliases = (file: CodeFile) => {
      for (const [local, bindings] of this.meanings.bindingsOf(file)) {
        if (!words.has("default") && !bindings.some(({ name }) => words.has(name))) continue;
        if (!this.meanings.inFile(file, local).units.includes(unit)) continue;
        for (const site of file.sitesOf(local)) sites.add(site);
        if (!bindings.some(({ imported }) => imported.isReexport)) continue;
        words.add(local);
        if (local === "default" && !modules.has(file)) followDefault(file);
      }
    };
    const followDefault = (module: CodeFile) => {
      modules.add(module);
      for (const path of this.survey.importersOf(module.path)) {
        const file = this.survey.file(path);
        if (file?.imports.some(({ names, isReexport }) => isReexport && names[0]?.name === "*") && !modules.has(file))
          followDefault(file);
        if (file) followAliases(file);
      }
    };
    for (const word of words) {
      if (word === "default") followDefault(home);
      for (const site of word === "default" ? [] : this.survey.sitesOf(word, home.path)) {
        sites.add(site);
        if (site.form === "import" && (site.receivers || mayBeAliased(site.file.written(site.at))))
          followAliases(site.file);
      }
    }
    return { sites: [...sites], modules: [...modules] };
  });

  #judgePlain(unit: Unit, site: Site): Certainty | undefined {
    const { file, word, receivers, form, at } = site;
    // The clause that names a file's package comes before all else.
    const precedes = (first: Extent | undefined) => !first || at.start < first.start;
    if (file.namespace?.includes(word) && precedes(file.imports[0]?.statement) && precedes(file.declarations[0]?.whole))
      return undefined;
    const { needsImports } = this.survey.rulesOf(file.path);
    const isByModule = receivers?.at(-1) === this.survey.moduleName(unit.file) && receivers !== undefined;
    const meaning = this.meanings.at(file, [...(receivers ?? []), word], at.start);
    // Overloads, and a type and a value of one name, are used together.
    const isIt = meaning.units.some(
      (each) => each === unit || (each.file.path === unit.file.path && each.declaration.name === word && !each.parent),
    );
    if (form === "string") {
      if (file.imports.some((imported) => holds(imported.at, at.start))) return undefined;
      const isNear = file === unit.file || this.survey.importersOf(unit.file.path).includes(file.path);
      return isIt || isByModule || (receivers ? receivers.length > 1 && !isKnown(meaning) : isNear)
        ? "possible"
        : undefined;
    }
    if (receivers) {
      if (isIt && receivers.length > 0) return "sure";
      if (isKnown(meaning) && receivers.length > 0) return undefined;
      if (isByModule) return needsImports ? "open" : "sure";
      const isPath = file.source.text[at.start - 1] === ":";
      const mayHoldModule = file === unit.file ? receivers.at(-1) === "exports" : this.#holdsModule(site, unit);
      return isTopLevel(unit) && (isPath || mayHoldModule) ? "open" : undefined;
    }
    if (unit.declaration.role === "callable" && (form === "label" || form === "binding")) return undefined;
    const isPlain =
      unit.declaration.role === "type" || (form !== "label" && bindingsAround(file, word, site.holder).length === 0);
    if (isIt) return isPlain ? "sure" : "open";
    if ((isKnown(meaning) && !meaning.isLost) || !isTopLevel(unit)) return undefined;
    if (meaning.isLost || !file.isClean) return "open";
    if (needsImports) return this.#isGlobal(unit.file) && isPlain ? "open" : undefined;
    return isPlain || form === "call" ? "open" : undefined;
  }

  readonly #isGlobal = memoized(
    ({ path, source }: CodeFile) => !!this.survey.scope.workspace.code.links(path, source.text)?.isGlobal,
  );

  /** Whether a receiver that the syntax cannot follow may be the module of a declaration. */
  #holdsModule({ file, receivers = [], at }: Site, unit: Unit): boolean {
    if (!unit.declaration.isExported || file.namespace || isSelf(this.survey, file, receivers)) return false;
    const first = receivers.length > 0 ? this.meanings.at(file, receivers.slice(0, 1), at.start) : undefined;
    if (first && (first.isLost || first.modules.length > 0)) return first.isLost || receivers.length > 1;
    return this.wholeUsesOf(unit.file).length > 0 && this.survey.importersOf(unit.file.path).includes(file.path);
  }

  /** A type that is handed on as a value may still be instantiated by whoever gets it. */
  #constructions(member: Unit): Use[] {
    const type = this.meanings.typeOf(member);
    return (type ? this.usesOf(type) : [])
      .filter(({ site }) => !isAnnotation(site))
      .map((use) => (use.site.form === "call" ? use : { ...use, certainty: "possible" }));
  }

  #injectedUses(unit: Unit, { name, within }: Injection): Use[] {
    return this.survey
      .sitesOf(name, unit.file.path)
      .filter(({ file, receivers, holder }) => !receivers && holder !== unit && isInside(within, file.path))
      .filter(({ form }) => form === "binding" || form === "string")
      .map((site) => ({ site, certainty: "sure" }));
  }

  /** The strings that hold the start of its name and end there, as `"visit_" + kind` does. */
  #builtNames(unit: Unit): Use[] {
    if (unit.declaration.role !== "callable") return [];
    const type = isMember(unit) ? this.meanings.typeOf(unit) : undefined;
    const files = new Set([
      unit.file,
      ...(type ? [...this.meanings.lineageOf(type).types].map(({ file }) => file) : []),
    ]);
    const starts = affixesOf(unit.declaration.name).prefixes.map((start) =>
      start.endsWith("_") ? start : `${start}$`,
    );
    return [...files]
      .flatMap((file) => starts.flatMap((start) => [start, `${start}$`]).flatMap((start) => file.sitesOf(start)))
      .filter(({ form }) => form === "string")
      .map((site) => ({ site, certainty: "possible" }));
  }
}
