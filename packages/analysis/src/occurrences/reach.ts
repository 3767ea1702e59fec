import { basename, dirname, extname, join } from "node:path";
import { CachedByKey } from "#lsp-client/cached.ts";
import { isBuildOutput, isDependency } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { Viewer } from "../index/viewer.ts";
import type { Declared } from "../queries/declared.ts";
import { enclosing, holds, isLocal } from "../queries/declared.ts";
import type { Declaration, Extent, Import } from "../syntax/facts.ts";
import type { Workspace } from "../workspace.ts";
import type { Subject } from "./subject.ts";
import { extentOf, hasReceiver, isCalled, isKey, syntaxOf } from "./text.ts";

/** The part of one file outside which a local variable or a parameter cannot be named. */
export interface Locality extends Extent {
  path: string;
  /** For a parameter, its function. Calls anywhere can name it as a keyword. */
  parameterOf?: { callable: Declaration; names: string[] };
}

/** Where a symbol can be used from. The import graph is asked only when an occurrence needs it. */
export class Reach {
  readonly locality: Locality | undefined;
  /** Whether it is, or may be, a member of a type or an object, which code can use without importing anything. */
  readonly isMember: boolean;
  /** Whether nothing can hold it as a member: it is not exported, and is at most called. */
  readonly isOnlyBare: boolean;
  readonly #workspace: Workspace;
  readonly #subject: Subject;
  readonly #home: string[];
  readonly #withHits: Set<string>;
  readonly #mayUse = new CachedByKey<boolean>();
  #importers: Set<string> | undefined;
  #qualifiers: Set<string> | undefined;
  #isPassedOn: boolean | undefined;

  constructor(workspace: Workspace, subject: Subject, hits: Span[]) {
    this.#workspace = workspace;
    this.#subject = subject;
    const declaredIn = subject.declarations.map(({ path }) => path);
    this.#home = [...new Set(declaredIn.length > 0 ? declaredIn : [subject.at.path])];
    this.#withHits = new Set([...this.#home, ...hits.map(({ path }) => path)]);
    this.locality = localityOf(workspace, subject, hits);
    const { declared, rules, declarations } = subject;
    const isOwned = declared.some(
      ({ declaration, parents }) => declaration.owner || parents.some(({ role }) => role !== "namespace"),
    );
    const isUnlisted = declared.length === 0 && declarations.length > 0;
    this.isMember = !this.locality && !rules.needsImport && (isOwned || isUnlisted);
    const isCallOrDeclaration = (hit: Span) => {
      const source = workspace.sources.readIfText(hit.path);
      const at = source && extentOf(source, hit);
      return !!at && (declared.some(({ declaration }) => holds(declaration.at, at.start)) || isCalled({ source, at }));
    };
    this.isOnlyBare =
      !!rules.isUnexported && !!rules.needsImport && this.#withHits.size === 1 && hits.every(isCallOrDeclaration);
  }

  /** Whether a file is in the symbol's language, or in one that imports from it. */
  isKindred(path: string): boolean {
    const { code } = this.#workspace;
    const modules = code.languageOf(path)?.modules;
    const isFamily = !!modules && this.#home.some((home) => code.languageOf(home)?.modules === modules);
    return isFamily || this.#subject.client.service.handles(path);
  }

  hasUses(path: string): boolean {
    return this.#withHits.has(path);
  }

  /** Whether a file uses the symbol, or imports a file that does by any number of steps. */
  imports(path: string): boolean {
    return this.hasUses(path) || this.#dependents().has(path);
  }

  /** False only where the language rules it out. A file that spells the module's name may load it at run time. */
  mayUse(path: string): boolean {
    return this.#mayUse.get(path, undefined, () => this.#isWithinReach(path));
  }

  #isWithinReach(path: string): boolean {
    const { code, sources, root } = this.#workspace;
    if (!this.#subject.rules.needsImport || this.hasUses(path)) return true;
    if (this.#home.some((home) => isDependency(root, home)) || code.links(path)?.isClean === false) return true;
    const text = sources.readIfText(path)?.text ?? "";
    // The import of a library, such as `node:fs` for node.js, does not load it.
    const isInLibraryImport = (offset: number) =>
      !!code.links(path)?.imports.some((each) => holds(each.at, offset) && code.resolve(path, each) === "external");
    const namesModule = this.#home.some((home) => {
      const name = this.#moduleName(home);
      return name !== this.#subject.name && !offsetsOfWord(text, name).every(isInLibraryImport);
    });
    return namesModule || this.#importsUnknown(path) || (code.tracesImports(path) && this.imports(path));
  }

  /**
   * Whether code that does not import the symbol's module can be handed it. Either an importer passes it on whole, or
   * no file imports it, so that something must load it as a plugin or as settings.
   */
  isModuleAValue(): boolean {
    const isLoaded = this.#dependents().size === 0 && this.#withHits.size === this.#home.length;
    this.#isPassedOn ??= isLoaded || [...this.#withHits].some((path) => this.#isPassedOnWhole(path));
    return this.#isPassedOn;
  }

  /** Whether a word can stand before the name in a path to the symbol: its type, or a module that has it. */
  isQualifier(word: string): boolean {
    this.#qualifiers ??= new Set([
      ...[...this.#withHits].map((path) => this.#moduleName(path)),
      ...this.#subject.declared.flatMap(({ declaration, parents, file }) => [
        ...(file.namespace?.slice(-1) ?? []),
        ...(declaration.owner ?? []),
        ...parents.map(({ name }) => name),
      ]),
    ]);
    return this.#qualifiers.has(word);
  }

  #isPassedOnWhole(path: string): boolean {
    const { code } = this.#workspace;
    const { name } = this.#subject;
    const reexports = ({ isReexport, names }: Import) => isReexport && names.some((each) => each.name === name);
    if (!this.#home.includes(path) && !code.links(path)?.imports.some(reexports)) return false;
    const module = Viewer.onDisk(this.#workspace, path, [name]);
    return code.imports
      .dependents([path], 1)
      .some((importer) =>
        Viewer.onDisk(this.#workspace, importer).usesAsWhole(
          module,
          (imported) => !this.#leadsElsewhere(importer, imported, path),
        ),
      );
  }

  /** The graph ties a package's importers to all its files, although its entry may be another source that re-exports nothing. */
  #leadsElsewhere(importer: string, imported: Import, path: string): boolean {
    const { code, disk, root } = this.#workspace;
    const resolution = code.passesOnImports(importer) ? undefined : code.resolve(importer, imported);
    const [entry] = Array.isArray(resolution) ? resolution : [];
    if (!entry || entry === path || disk.isIgnored(entry) || isBuildOutput(root, entry)) return false;
    // Typings stand for the source beside them.
    const stemOf = (file: string) => join(dirname(file), basename(file).split(".")[0] ?? "");
    const twins = disk.filesUnder(dirname(entry)).filter((file) => stemOf(file) === stemOf(entry));
    const isSource = (file: string) =>
      code.outline(file)?.declarations.some(({ role, body }) => role === "callable" && body);
    const mayOffer = (file: string) => file === path || code.links(file)?.imports.some(({ isReexport }) => isReexport);
    return twins.some(isSource) && !twins.some(mayOffer);
  }

  #dependents(): Set<string> {
    const { code, root } = this.#workspace;
    this.#importers ??= new Set(
      code.imports.dependents([...this.#withHits].filter((file) => !isDependency(root, file))),
    );
    return this.#importers;
  }

  #importsUnknown(path: string): boolean {
    const { code } = this.#workspace;
    const takesName = ({ names }: Import) => names.some(({ name }) => name === this.#subject.name);
    return !!code.links(path)?.imports.some((each) => takesName(each) && code.resolve(path, each) === "unknown");
  }

  #moduleName(path: string): string {
    return this.#workspace.code.modulePath(path)?.at(-1) ?? basename(path, extname(path));
  }
}

function localityOf(workspace: Workspace, subject: Subject, hits: Span[]): Locality | undefined {
  const { code, sources } = workspace;
  const { declarations, declared } = subject;
  const [first] = declarations;
  // An alias that no other file uses is its own file's.
  const isOwnAlias = !first && subject.definitions.length > 0 && hits.every(({ path }) => path === subject.at.path);
  if (isOwnAlias) return { path: subject.at.path, start: 0, end: Number.POSITIVE_INFINITY };
  const isNested = (each: Declared) => isLocal(each) && each.parents.at(-1)?.role === "callable";
  if (!first || !declared.every(isNested)) return undefined;
  const { path } = first;
  const [outline, source] = [code.outline(path), sources.readIfText(path)];
  if (!outline?.isClean || !source) return undefined;
  const at = extentOf(source, first);
  if (outline.macros?.some((macro) => holds(macro, at.start))) return undefined;

  // Outlines leave out the keys of a literal in a function, which give themselves away by how they are written.
  const inFile = [...declarations, ...hits].filter((span) => span.path === path).map((span) => extentOf(source, span));
  const syntax = syntaxOf(workspace, path);
  const written = (at: Extent) => ({ source, at, ...syntax });
  const isAccess = (at: Extent) => hasReceiver(written(at));
  if (inFile.some(isAccess) || code.classify(path, at.start) === "string") return undefined;
  const around = enclosing(outline.declarations, at.start).filter((each) => !holds(each.at, at.start));
  const callable = around.findLast(({ role }) => role === "callable");
  if (callable && holds(callable.signature, at.start)) {
    const names = around.slice(-2).map(({ name }) => name);
    return { path, ...withDoc(callable), parameterOf: { callable, names } };
  }
  if (isKey(written(at)) || [...declarations, ...hits].some((span) => span.path !== path)) return undefined;
  const extent = callable ? withDoc(callable) : { start: 0, end: source.text.length };
  return inFile.every(({ start }) => holds(extent, start)) ? { path, ...extent } : undefined;
}

function withDoc({ doc, whole }: Declaration): Extent {
  return { start: (doc ?? whole).start, end: whole.end };
}
