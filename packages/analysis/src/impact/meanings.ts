import { dirname } from "node:path";
import { append } from "#lsp-client/collections.ts";
import { holds } from "../queries/declared.ts";
import type { Import } from "../syntax/facts.ts";
import { regionAt } from "../syntax/lookup.ts";
import { pathParts } from "../syntax/nodes.ts";
import { type CodeFile, isMember, isTopLevel, type Unit } from "./code-file.ts";
import { memoized, type Survey } from "./survey.ts";

/** What a name may stand for. With nothing set, the syntax does not know it: it is a local, or built in. */
export interface Meaning {
  units: Unit[];
  modules: CodeFile[];
  /** It comes from outside the workspace. */
  isForeign?: boolean;
  /** It comes by an import that leads nowhere, or to a file that lacks the name. */
  isLost?: boolean;
}

/** A type with all that it inherits from in the workspace, and the names of its bases from elsewhere. */
export interface Lineage {
  types: Set<Unit>;
  foreignBases: string[];
}

const NOTHING: Meaning = { units: [], modules: [] };
const LOST: Meaning = { ...NOTHING, isLost: true };

export const isKnown = ({ units, modules, isForeign }: Meaning): boolean =>
  units.length + modules.length > 0 || !!isForeign;

function merged(meanings: Meaning[]): Meaning {
  if (meanings.length < 2) return meanings[0] ?? NOTHING;
  return {
    units: meanings.flatMap(({ units }) => units),
    modules: meanings.flatMap(({ modules }) => modules),
    isForeign: meanings.some(({ isForeign }) => isForeign),
    isLost: meanings.some(({ isLost }) => isLost),
  };
}

/** Whether an import is a path in quotes, which binds no name unless it leads to a package with a name of its own. */
function namesFile({ namespace, regions }: CodeFile, imported: Import): boolean {
  return !namespace && !!regionAt(regions, imported.at.start);
}

/** Follows names through imports and re-exports to their declarations, from the syntax alone. */
export class Meanings {
  readonly #survey: Survey;
  readonly #removed = new Map<string, Unit[]>();
  readonly #known = memoized((_: CodeFile) => new Map<string, Meaning>());

  constructor(survey: Survey) {
    this.#survey = survey;
  }

  /** Has names still lead to a declaration that a change removed. Call it before any question. */
  keepRemoved(unit: Unit): void {
    const { name, exportedAs = [] } = unit.declaration;
    if (isTopLevel(unit)) for (const each of [name, ...exportedAs]) append(this.#removed, each, unit);
  }

  /** What a name or a dotted path means at an offset. */
  at(file: CodeFile, [first = "", ...rest]: string[], offset: number): Meaning {
    const nested = file
      .named(first)
      .filter((unit) => unit.parent && !isMember(unit) && holds(unit.parent.declaration.whole, offset));
    const deepest = Math.max(...nested.map(({ parents }) => parents.length));
    const units = nested.filter(({ parents }) => parents.length === deepest);
    const start = units.length > 0 ? { units, modules: [] } : this.inFile(file, first);
    return rest.reduce((meaning, name) => this.#memberOf(meaning, name), start);
  }

  /** What a name means at a file's top level, which is also what its importers get by that name. */
  inFile(file: CodeFile, name: string): Meaning {
    const known = this.#known(file);
    const earlier = known.get(name);
    if (earlier) return earlier;
    // Files can re-export from each other.
    known.set(name, NOTHING);
    const meaning = this.#find(file, name);
    known.set(name, meaning);
    return meaning;
  }

  /** All that importers can take from a file, also through the modules that it exports whole. */
  exportsOf(start: CodeFile, names?: string[]): Unit[] {
    const units: Unit[] = [];
    const files = new Set(names ? [] : [start]);
    const take = (meaning: Meaning) => {
      for (const unit of meaning.units) units.push(unit);
      for (const module of meaning.modules) files.add(module);
    };
    for (const name of names ?? []) take(this.inFile(start, name));
    for (const file of files) {
      take({ units: file.units.filter((unit) => isTopLevel(unit) && unit.declaration.isExported), modules: [] });
      for (const imported of file.imports.filter(({ isReexport }) => isReexport)) {
        for (const { name } of imported.names.length > 0 ? imported.names : [{ name: "*" }]) {
          const meaning = this.#taken(file, imported, name);
          take(name === "default" ? { ...meaning, modules: [] } : meaning);
        }
      }
    }
    return units;
  }

  /** The type that a member or a block belongs to. */
  readonly typeOf = memoized((unit: Unit): Unit | undefined => {
    const { file, declaration, parent } = unit;
    const path = declaration.role === "block" ? [declaration.name] : declaration.owner;
    if (path) return this.at(file, path, declaration.at.start).units[0];
    return parent?.declaration.role === "block" ? this.typeOf(parent) : parent;
  });

  /** What names the bases that a member may come from: its type, or the block that implements a trait. */
  heirOf(member: Unit): Unit | undefined {
    return member.parent?.declaration.role === "block" ? member.parent : this.typeOf(member);
  }

  readonly lineageOf = memoized((start: Unit): Lineage => {
    const lineage: Lineage = { types: new Set([start]), foreignBases: [] };
    for (const { file, declaration } of lineage.types) {
      for (const { name, at } of declaration.bases ?? []) {
        const parts = pathParts(name);
        const { units } = this.at(file, parts, at.start);
        const bases = units.filter((base) => base.declaration !== declaration);
        for (const base of bases) lineage.types.add(base);
        // A base that a call makes, such as a mixin, may be anything.
        const isPlain = bases.some(({ declaration }) => declaration.role !== "value" || declaration.bases);
        if (!isPlain) lineage.foreignBases.push(parts.at(-1) ?? name);
      }
    }
    return lineage;
  });

  /** The names under which a file holds what it imports, each with the name that it has in its module. */
  readonly bindingsOf = memoized((file: CodeFile) => {
    const bindings = new Map<string, { imported: Import; name: string }[]>();
    for (const imported of file.imports) {
      for (const { name, alias } of imported.names) append(bindings, alias?.name ?? name, { imported, name });
      if (imported.alias) append(bindings, imported.alias.name, { imported, name: "" });
      else if (imported.names.length === 0 && !namesFile(file, imported)) {
        const parts = imported.specifier.split(/[./]|::/);
        const own = this.#targetsOf(file, imported)[0]?.namespace?.at(-1);
        for (const name of new Set([own, parts.at(-1)])) if (name) append(bindings, name, { imported, name: "" });
      }
    }
    return bindings;
  });

  #find(file: CodeFile, name: string): Meaning {
    const ownOf = (each: CodeFile) => each.named(name).filter((unit) => !unit.parent && isTopLevel(unit));
    const bindings = this.bindingsOf(file);
    const imported = (bindings.get(name) ?? []).map((binding) => {
      const meaning = this.#taken(file, binding.imported, binding.name);
      // Java's imports end in the type that they take.
      const types = binding.name === "" && !binding.imported.alias ? meaning.modules.flatMap(ownOf) : [];
      return types.some(({ file }) => file.namespace && !file.namespace.includes(name))
        ? { units: types, modules: [] }
        : meaning;
    });
    const own = ownOf(file);
    if (own.length + imported.length > 0) return merged([{ units: own, modules: [] }, ...imported]);

    const isInPackage = (other: CodeFile) =>
      dirname(other.path) === dirname(file.path) && other.namespace?.join() === file.namespace?.join();
    const beside = file.namespace ? this.#survey.holding(name, file.path).filter(isInPackage).flatMap(ownOf) : [];
    const isRemovedHere = ({ file: old }: Unit) => old.path === file.path || (!!file.namespace && isInPackage(old));
    const others = beside.length > 0 ? beside : (this.#removed.get(name) ?? []).filter(isRemovedHere);
    if (others.length > 0) return { units: others, modules: [] };
    const starred = [...(bindings.get("*") ?? []), ...(bindings.get(".") ?? [])].flatMap(({ imported }) =>
      this.#targetsOf(file, imported).map((target) => this.inFile(target, name)),
    );
    return starred.some(isKnown) ? merged(starred.filter(isKnown)) : this.#packageNamed(file, name);
  }

  /** `import a.b` also gives the file `a`. */
  #packageNamed(file: CodeFile, name: string): Meaning {
    const imported = file.imports.find(
      ({ names, alias, specifier }) => names.length === 0 && !alias && specifier.startsWith(`${name}.`),
    );
    return imported && !file.namespace ? this.#taken(file, { ...imported, specifier: name }, "") : NOTHING;
  }

  /** What an import gives under one name. The empty name and `*` stand for the whole module. */
  #taken(file: CodeFile, imported: Import, name: string): Meaning {
    if (this.#survey.resolve(file, imported) === "external") return { ...NOTHING, isForeign: true };
    const targets = this.#targetsOf(file, imported);
    if (targets.length === 0) return LOST;
    if (name === "*") return { units: [], modules: targets };
    // In CommonJS the whole module and its default export are one value.
    if (name === "" || name === "default")
      return merged([{ units: [], modules: targets }, ...targets.map((target) => this.inFile(target, "default"))]);
    const [first, ...others] = targets as [CodeFile, ...CodeFile[]];
    const meaning = this.inFile(first, name);
    if (isKnown(meaning)) return meaning;
    const submodules = targets.filter((target) => this.#survey.moduleName(target) === name);
    if (submodules.length > 0) return { units: [], modules: submodules };
    const inStubs = merged(others.map((target) => this.inFile(target, name)));
    // In CommonJS it may be a member of the one value that the module exports.
    return isKnown(inStubs) ? inStubs : { ...LOST, units: this.inFile(first, "default").units };
  }

  #targetsOf(file: CodeFile, imported: Import): CodeFile[] {
    const resolution = this.#survey.resolve(file, imported);
    return Array.isArray(resolution) ? resolution.flatMap((path) => this.#survey.file(path) ?? []) : [];
  }

  #memberOf({ units, modules, isForeign }: Meaning, name: string): Meaning {
    const inModules = modules.map((module) => this.inFile(module, name));
    const members = units.flatMap((unit) =>
      unit.declaration.role === "value" ? [] : unit.file.named(name).filter(({ parent }) => parent === unit),
    );
    return merged([{ units: members, modules: [], isForeign: !!isForeign }, ...inModules]);
  }
}
