import type { Revision } from "../../editing/revision.ts";
import type { Reading } from "../../impact/rules.ts";
import type { Binding, ImportingFile, Splice, WrittenBinding } from "../../imports/rules.ts";
import type { Extent, Name } from "../../syntax/facts.ts";
import type { Grammars } from "../../syntax/grammars.ts";

export interface ExportEntry {
  local: string;
  exported: string;
  /** Its item in a list of exports, or its statement. */
  entry?: Extent;
  /** Where the declaration itself exports it: what makes that a plain declaration. */
  unmark?: Splice;
}

/** `a.b.c`. In `setattr(a.b, "c", x)` and `a.b.c = x`, the last part is replaced from outside. */
export interface DottedPath {
  parts: Name[];
  replaces?: "by string" | "by assignment" | undefined;
}

export interface WarningFilter extends Extent {
  /** Its pattern for the names of modules, without the quotes. */
  module: Extent | undefined;
  /** Whether all that it does is to ignore warnings with a certain message. */
  ignoresOneMessage: boolean;
}

/** A name that a comment imports for the file's other comments. */
export interface CommentImport extends Binding {
  statement: Extent;
  uses: Extent[];
}

/** What a module does at its top level, and so while it loads. */
export interface TopLevel {
  statements: Extent[];
  exports: ExportEntry[];
  /** Statements that complete a declaration, such as `Cart.prototype.add = …` and `TABLE.update(…)`. */
  attachments: { name: string; statement: Extent }[];
  /** Where a variable of the module is given another value. */
  writes: Name[];
  /** The names whose value is changed in place where they are used, at any depth: `a` in `a[0] = 1` and `a.pop()`. */
  altered: Set<number>;
  /** Code that does not run where it stands: the bodies of functions, above all. */
  deferred: Extent[];
  /** Imports that load nothing while the module loads, even in a function that runs then. */
  lazyImports: Extent[];
  /** The names whose code may run where they are used: what is called, constructed or applied as a decorator. */
  invoked: Set<number>;
  /** Those of them whose result is called in turn, as in `@register("a")`. */
  curried: Set<number>;
  /** Those of them that follow `new`, which gives a function an object of its own. */
  constructed?: Set<number>;
  /** From which offset on each name has its value. `""` is the module's own object. */
  definedFrom: Map<string, number>;
  /** The same for what importers take, where that differs. */
  offeredFrom?: Map<string, number>;
  /** The names that the module has only under some condition, so that an import of one may fail. */
  partlyBound?: Set<string>;
  paths: DottedPath[];
  /** Where a name is also a key, as in `{ total }`. */
  shorthands: Set<number>;
  /** What means something else in another `file`, or in another `folder`. */
  placeBound: (Name & { to: "file" | "folder" })[];
  /** The declarations that make themselves known to something as the module loads. */
  registered: string[];
  /** The statements that are there for their effect: calls, assignments to members, and imports that take no name. */
  acts: Extent[];
  /** The specifiers of the modules that it replaces with mocks. */
  mocks: Name[];
  /** The calls that pick warnings by the name of the module that causes them. */
  warningFilters?: WarningFilter[];
  /** The statements that only find out whether a library has something. Another module can repeat one. */
  probes?: Extent[];
  /** The statement that should stay last: a list of exports, or the start of the program. */
  closing?: Extent | undefined;
  /** Whether imports are loaded first, and show the exporter's variable. Otherwise each copies a value where it stands. */
  hasLiveImports: boolean;
}

/** How a declaration goes to another file. */
export interface MoveRules {
  /** Why it cannot go from the one to the other, as a sentence. */
  objection(from: Revision, to: Revision, moved: Extent[]): string | undefined;
  /** What a new file starts with, given the file that its code comes from. */
  headerFor(from: Revision): string;
  /** What starts a statement for one entry of this one, such as `const `. Undefined if the entry cannot stand alone. */
  keywordOf(from: Revision, statement: Extent, entry: Extent): string | undefined;
  /** Absent where the files see each other's names. */
  modules?: ModuleRules;
}

/** For a language whose files take names from each other by imports. */
export interface ModuleRules {
  read(text: string, path: string, grammars: Grammars): TopLevel;
  /** Whether importers can take any name of the top level, whatever it lists. */
  offersEverything: boolean;
  /** Whether the compiler drops an import that only types use. */
  erasesTypes: boolean;
  /** The methods that run when a class is called. */
  constructors: string[];
  /** Whether an import loads its module although only types may use it. */
  keepsImport?(file: ImportingFile, binding: WrittenBinding): boolean;
  /** Whether a function acts on the object that it is called through. */
  usesReceiver?(file: ImportingFile, name: string): boolean;
  /** Where a comment can declare a type. */
  commentTypes?: {
    /** The uses of such types in the file's comments, each with the place of its declaration. */
    usesIn(file: ImportingFile): (Name & { declared: Extent })[];
    /** How the file names such a type of another module. */
    through(file: ImportingFile, specifier: string, name: string): string;
  };
  /** Where a comment can import a type. */
  commentImports?: {
    read(file: ImportingFile): CommentImport[];
    add(file: ImportingFile, binding: Binding): Splice[];
    remove(file: ImportingFile, imported: CommentImport): Splice[];
  };
  /** Adds a name to the file's exports. `from` is the file that had it among its own. */
  addExport(file: ImportingFile, entry: ExportEntry, from?: ImportingFile): Splice[];
  /** What a file needs, once it has lost exports, to be the same kind of module as `before`. */
  mend(file: ImportingFile, before: string): Splice[];
  /** The import of a name that keeps it among the file's exports, where the language has one. */
  reexportKind(file: ImportingFile): string | undefined;
  /** The specifier of the module that a binding and the parts after it would stand for. */
  moduleOf(binding: Binding, parts: string[]): string | undefined;
  /** An import of a whole module in the manner of `like`, and how code then names that module. */
  importLike(like: Binding, specifier: string, alias?: string): { binding: Binding; qualifier: string };
  /** The statement that loads a module for its effects, given an import of it as a whole. */
  importForEffect(file: ImportingFile, binding: Binding): string;
  /** Whether code outside the workspace may take this name from the file. */
  isPublic(file: ImportingFile, name: string): boolean;
  /** Whether some code may load a module that it does not name, as by a pattern or a computed name. */
  loadsUnnamed?(workspace: Reading): boolean;
  /** Where a module can export one value as a whole. */
  wholeExport?: {
    /** The variable that is the file's export, if no other export can stand beside it. */
    variableOf(file: ImportingFile): Name | undefined;
    /** A table, or a pattern that takes one apart, with a variable under one key. */
    asMember(file: ImportingFile, key: string, local: string): string;
  };
  /** The imports that change how the file's own code is read. */
  pragmasOf?(file: ImportingFile): Binding[];
  /** The file that runs where the checker reads this one, as `a.js` does for `a.d.ts`. */
  runsAs?(path: string, exists: (path: string) => boolean): string;
  /** The files that run before this one when it is imported, outermost first. They need not exist. */
  packagesOf?(path: string, root: string): string[];
  /** The name by which a string means the file, as in `mock.patch`. */
  dottedNameOf?(file: ImportingFile): string | undefined;
  /** The libraries that store an object with the name of its class's module. */
  serializers?: string[];
  /** Imports a name in each function that uses it. Undefined if other code needs it too. */
  defer?(file: ImportingFile, binding: Binding): Splice[] | undefined;
  /** Import statements as they are written below other code. Absent where their place makes no difference. */
  asLateImports?(statements: string): string;
}
