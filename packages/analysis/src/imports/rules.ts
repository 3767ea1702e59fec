import type { CodeIndex } from "../index/code-index.ts";
import type { Extent, Name } from "../syntax/facts.ts";
import type { Grammars } from "../syntax/grammars.ts";
import type { Resolution } from "../syntax/modules.ts";

/** One name that an import gives a file. */
export interface Binding {
  /** The name in the importing file. Of a re-export, the name that it is exported under. */
  local: string;
  /** The module as the importing file spells it, without quotes. */
  specifier: string;
  /** The name in that module, or `default`. Undefined where the module is taken as a whole. */
  imported?: string | undefined;
  /** Whether only types need it, so that it may be absent at run time: `import type`, or under `TYPE_CHECKING`. */
  isTypeOnly?: boolean | undefined;
  /** The language's own word for a special form, such as `reexport` for `export { a } from`, or Java's `static`. */
  kind?: string | undefined;
  /** What follows the specifier and belongs to it, such as `with { type: "json" }`. */
  attributes?: string | undefined;
  /** The module written out in the file that it stands in, such as Rust's `mod tests`. */
  within?: string | undefined;
}

export interface WrittenBinding extends Binding {
  /** Its own part of the statement: `a as b`. */
  at: Extent;
  statement: Extent;
  /** Whether it has a purpose even if the file never uses it: a re-export, or a side effect. */
  isKept: boolean;
  /** Whether it stands under a condition, such as `try` or `cfg`, which a copy of the import would lack. */
  isConditional?: boolean;
  /** The one member of `local` that it provides, where several imports share a name: the `b` of Python's `import a.b`. */
  member?: string | undefined;
}

/** A use of a name that no function, class or block around it binds. */
export interface NameUse extends Name {
  /** Whether it is needed by the type checker alone. */
  isType: boolean;
  /** The `b` of `a.b`. */
  member?: string | undefined;
  /** Whether it may be no use at all, as a word in a doc comment. It keeps an import, and asks for none. */
  isDoubtful?: boolean;
  within?: Binding["within"];
}

/** The names at the top level of a file, and their uses. */
export interface FileScope {
  imports: WrittenBinding[];
  /** The imports that bind no name at the top level: those inside functions, and `export { a } from`. */
  otherImports: WrittenBinding[];
  /** What the top level binds in other ways. */
  declared: string[];
  /** In source order. */
  uses: NameUse[];
  /** Whether an import brings in names that it does not spell. */
  hasWildcard: boolean;
  isClean: boolean;
}

/** A file in a workspace that may have unsaved changes. */
export interface ImportingFile<Scope extends FileScope = FileScope> {
  readonly path: string;
  readonly text: string;
  readonly scope: Scope;
  readonly root: string;
  readonly code: CodeIndex;
  /** Where a specifier leads from this file, or from another. `imported` may be a submodule. */
  resolve(specifier: string, from?: string, imported?: string): Resolution;
  /** Another file of the same language. */
  open(path: string): ImportingFile<Scope> | undefined;
  textOf(path: string): string | undefined;
  /** This file, then a few of the same language, nearest first. They show the project's style. */
  models(): Iterable<ImportingFile<Scope>>;
}

export interface Splice extends Extent {
  /** With `\n` for line ends. */
  text: string;
}

/** How one language reads and writes imports. It needs no server. */
export interface ImportRules<Scope extends FileScope = FileScope> {
  /** Depends on the text and the file's name alone. Undefined for a type of file whose imports cannot be edited. */
  read(text: string, path: string, grammars: Grammars): Scope | undefined;
  /** For a file that holds its code in another format, as a notebook does: that code as a server can be shown it. */
  asModule?(file: ImportingFile<Scope>): { path: string; text: string } | undefined;
  /** Joins a statement for the same module, or writes a new one where and how the project would. */
  add(file: ImportingFile<Scope>, binding: Binding): Splice[];
  /** The statement goes with its last name. */
  remove(file: ImportingFile<Scope>, binding: WrittenBinding): Splice[];
  /** How the file would name the module in `target`. Undefined if it cannot, or has no need to. */
  specifierOf(file: ImportingFile<Scope>, target: string): string | undefined;
  /** How the file would name the module that the file `from` names by `specifier`. By default, in the same way. */
  respell?(file: ImportingFile<Scope>, specifier: string, from: string): string;
  /** Takes a name from another module, in the same place. Without it, the import is removed and added again. */
  repoint?(file: ImportingFile<Scope>, binding: WrittenBinding, specifier: string): Splice[] | undefined;
  /** Whether an import that has lost these uses, its last, still serves: other files take it from this one, say. */
  isStillNeeded?(file: ImportingFile<Scope>, binding: WrittenBinding, lostUses: NameUse[]): boolean;
  /** What else an import needs, such as Python's `TYPE_CHECKING`. */
  prerequisites?(file: ImportingFile<Scope>, binding: Binding): Binding[];
  sources: SourceRules<Scope>;
}

/** Where a name that nothing in a file binds may come from. */
export interface SourceRules<Scope extends FileScope = FileScope> {
  /** Whether it needs no import, as a builtin or a name of the file's own package. Undefined if only a server knows. */
  isAmbient(file: ImportingFile<Scope>, use: NameUse): boolean | undefined;
  /** Whether a server that finds the name's definition in this file has only guessed, as the name is not in scope. */
  isGuess?(file: ImportingFile<Scope>, name: string, definedIn: string): boolean;
  /** The imports by which the project's own declarations would provide it. */
  declaredInProject(file: ImportingFile<Scope>, use: NameUse): Binding[];
  /** Those of the standard library and of declared dependencies, as far as they are known without a server. */
  wellKnown(file: ImportingFile<Scope>, use: NameUse): Binding[];
  /** Imports that count only if a server then finds the member that is used: `import yaml` for `yaml.load`. */
  conjectures?(use: NameUse): Binding[];
  /** False if this import cannot be meant, as a module cannot by a call. */
  fits?(file: ImportingFile<Scope>, binding: Binding, use: NameUse): boolean;
  /** One name for the modules outside the workspace that offer the same things. */
  canonical?(specifier: string): string;
  /** The base names that mark a package. What one package imports, another may not depend on. */
  manifests: string[];
  /** Whether a name that only types use is always imported as such. Otherwise, only where the project does so. */
  marksTypes?: boolean;
  /** The import as a line of code. */
  describe(binding: Binding): string;
}
