import type { OpenFile } from "../../imports/editor.ts";
import type { NameUse, WrittenBinding } from "../../imports/rules.ts";
import type { Extent, Import } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import type { ModuleMove } from "./move.ts";
import type { ModuleRules, TopLevel } from "./rules.ts";

/** A name that is needed while its module has not given it a value. */
export interface Failure {
  entry: string;
  name: string;
  /** The modules that are loading at that moment, from the entry on. */
  chain: string[];
  owner: string;
}

type Step = { at: Extent } & ({ use: NameUse } | { link: Import; targets: string[]; bindings: WrittenBinding[] });

interface Module {
  file: OpenFile;
  topLevel: TopLevel;
  steps: Step[];
  /** Those that run as it loads, in that order. */
  eager: Step[];
}

/** Whether an import is gone at run time. */
export function isErased(rules: ModuleRules, file: OpenFile, binding: WrittenBinding): boolean {
  return isForTypes(rules, file.scope.uses, binding) && !rules.keepsImport?.(file, binding);
}

function isForTypes(rules: ModuleRules, uses: NameUse[], { isTypeOnly, kind, local }: WrittenBinding): boolean {
  if (isTypeOnly || !rules.erasesTypes || kind) return !!isTypeOnly;
  const own = uses.filter(({ name }) => name === local);
  return own.length > 0 && own.every(({ isType }) => isType);
}

/** Plays through the loading of some modules, to find what would fail. Others are taken to load whole. */
export class Loader {
  readonly #move: ModuleMove;
  readonly #paths: Set<string>;
  readonly #textOf: (path: string) => string | undefined;
  readonly #modules = new Map<string, Module | undefined>();
  #reached = new Map<string, number>();
  #chain: string[] = [];
  #called = new Set<string>();
  #failures: Failure[] = [];
  #entry = "";

  constructor(move: ModuleMove, paths: Set<string>, textOf: (path: string) => string | undefined) {
    this.#move = move;
    this.#paths = paths;
    this.#textOf = textOf;
  }

  /** What fails if a program starts by importing `entry`. */
  failuresFrom(entry: string): Failure[] {
    [this.#reached, this.#called, this.#failures, this.#entry] = [new Map(), new Set(), [], entry];
    this.#import(entry);
    return this.#failures;
  }

  #import(path: string): void {
    const packages = this.#move.rules.packagesOf?.(path, this.#move.files.workspace.root) ?? [];
    for (const each of [...packages, path]) {
      const module = this.#reached.has(each) ? undefined : this.#module(each);
      if (!module) continue;
      this.#reached.set(each, -1);
      this.#chain.push(each);
      for (const step of module.eager) {
        if (!module.topLevel.hasLiveImports || "use" in step) this.#reached.set(each, step.at.start);
        this.#take(module, step);
      }
      this.#chain.pop();
      this.#reached.set(each, Number.POSITIVE_INFINITY);
    }
  }

  #take(module: Module, step: Step): void {
    if ("use" in step) {
      this.#use(module, step.use);
      return;
    }
    for (const target of step.targets) this.#import(target);
    const [owner] = step.targets;
    const topLevel = owner === undefined ? undefined : this.#module(owner)?.topLevel;
    if (!owner || !topLevel || module.topLevel.hasLiveImports) return;
    // A star takes what the module has by then, and fails on a listed name that it lacks.
    if (step.link.names[0]?.name === "*") {
      for (const [name, from] of topLevel.definedFrom) if (!name.startsWith("_")) this.#require(owner, name, from);
    }
    const offered = topLevel.offeredFrom ?? topLevel.definedFrom;
    for (const { imported, local, specifier } of step.bindings) {
      const isSubmodule =
        imported &&
        this.#move.files.loadedBy(
          this.#move.rules,
          module.file.path,
          this.#move.rules.moduleOf({ local, imported, specifier }, []),
        ).length > 0;
      if (!isSubmodule) this.#require(owner, imported ?? local, offered.get(imported ?? "") ?? offered.get(""));
    }
  }

  #require(owner: string, name: string, from: number | undefined): void {
    if (from !== undefined && from > 0 && (this.#reached.get(owner) ?? -1) < from)
      this.#failures.push({ entry: this.#entry, name, owner, chain: [...this.#chain] });
  }

  #use(module: Module, { name, member, at }: NameUse): void {
    const origin = this.#originOf(module, name, member, new Set());
    if (!origin) return;
    const { file, topLevel, steps } = origin.module;
    if (!origin.isCopy) this.#require(file.path, origin.name, topLevel.definedFrom.get(origin.name));
    const key = `${file.path}\0${origin.name}`;
    if (!module.topLevel.invoked.has(at.start) || this.#called.has(key)) return;
    this.#called.add(key);
    const outline = this.#move.files.workspace.code.outline(file.path, file.text);
    for (const { whole } of outline?.declarations.filter((each) => each.name === origin.name) ?? []) {
      for (const step of steps) if (contains(whole, step.at)) this.#take(origin.module, step);
    }
  }

  /** Where a name of a module's top level is declared. A copy was checked when it was imported. */
  #originOf(
    module: Module,
    name: string,
    member: string | undefined,
    seen: Set<string>,
  ): { module: Module; name: string; isCopy: boolean } | undefined {
    const { file, topLevel } = module;
    const binding = file.scope.imports.find(({ local }) => local === name);
    if (!binding) return file.scope.declared.includes(name) ? { module, name, isCopy: false } : undefined;
    const { files, rules } = this.#move;
    const [whole] = files.loadedBy(rules, file.path, rules.moduleOf(binding, []));
    if (whole) return member === undefined ? undefined : this.#exportOf(whole, member, seen);
    const origin = this.#exportOf(files.loadedBy(rules, file.path, binding.specifier)[0], binding.imported ?? "", seen);
    return origin && { ...origin, isCopy: !topLevel.hasLiveImports };
  }

  #exportOf(
    path: string | undefined,
    name: string,
    seen: Set<string>,
  ): { module: Module; name: string; isCopy: boolean } | undefined {
    const module = path === undefined || seen.has(`${path}\0${name}`) ? undefined : this.#module(path);
    if (!module) return undefined;
    seen.add(`${path}\0${name}`);
    const { file, topLevel, steps } = module;
    const { files, rules } = this.#move;
    const local =
      topLevel.exports.find(({ exported }) => exported === name)?.local ?? (rules.offersEverything ? name : undefined);
    const own = local === undefined ? undefined : this.#originOf(module, local, undefined, seen);
    if (own) return own;
    const passed = file.scope.otherImports.find((each) => each.kind === "reexport" && each.local === name);
    if (passed)
      return this.#exportOf(files.loadedBy(rules, file.path, passed.specifier)[0], passed.imported ?? "", seen);
    for (const step of steps) {
      const found =
        "link" in step && step.link.names[0]?.name === "*" ? this.#exportOf(step.targets[0], name, seen) : undefined;
      if (found) return found;
    }
    return undefined;
  }

  #module(path: string): Module | undefined {
    if (!this.#modules.has(path)) this.#modules.set(path, this.#paths.has(path) ? this.#read(path) : undefined);
    return this.#modules.get(path);
  }

  #read(path: string): Module | undefined {
    const { files, rules } = this.#move;
    const text = this.#textOf(path);
    const file = text === undefined ? undefined : files.imports.open(path, text);
    if (!file) return undefined;
    const { code } = files.workspace;
    const { scope } = file;
    const topLevel = files.topLevel(rules, path, text);
    const uses = scope.uses.filter(({ isType, isDoubtful }) => !isType && !isDoubtful);
    const links = (code.links(path, text)?.imports ?? []).flatMap((link): Step | [] => {
      const written = [...scope.imports, ...scope.otherImports].filter(
        (each) => contains(each.statement, link.at) && each.specifier === link.specifier,
      );
      const bindings = written.filter((each) => !isErased(rules, file, each));
      const isLazy = topLevel.lazyImports.some((each) => contains(each, link.at));
      if (isLazy || (written.length > 0 && bindings.length === 0)) return [];
      const named = bindings.flatMap(({ specifier, imported }) => files.loadedBy(rules, path, specifier, imported));
      return {
        at: link.at,
        link,
        bindings,
        targets: [...new Set([...files.loadedBy(rules, path, link.specifier), ...named])],
      };
    });
    const steps = [...links, ...uses.map((use) => ({ at: use.at, use }))].sort((a, b) => a.at.start - b.at.start);
    const eager = steps.filter(({ at }) => !topLevel.deferred.some((each) => contains(each, at)));
    if (topLevel.hasLiveImports) eager.sort((a, b) => Number("use" in a) - Number("use" in b));
    return { file, topLevel, steps, eager };
  }
}
