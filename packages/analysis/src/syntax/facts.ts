/** A part of a file's text, in UTF-16 offsets without the BOM. In a component or a notebook they count in the whole file. */
export interface Extent {
  start: number;
  end: number;
}

/** A name and where it is written. */
export interface Name {
  name: string;
  at: Extent;
}

/** `default` and `*` stand for a module's default export and for all that it exports. */
export interface ImportedName extends Name {
  /** The name that it gets in the importing file, if that differs. */
  alias?: Name;
}

/** One module that a file names: by an import, a `require`, an `#include`, a `mod` or their like. */
export interface Import {
  /** As it is written, without quotes. */
  specifier: string;
  at: Extent;
  statement: Extent;
  /** The names taken from the module. Empty where the module is taken as a whole. */
  names: ImportedName[];
  /** The name under which the file holds the whole module, if it chooses one. */
  alias?: Name;
  /** Whether the file's own importers can take these names from it. */
  isReexport: boolean;
  /** The language's own word for it, where the ways to name a module resolve differently: Rust's `mod` and `use`. */
  kind?: string;
  /** Whether it is part of other code, as `import()` is, which may do anything with the module. */
  isInline?: boolean;
  /** The modules written out in this file that it stands in, outermost first. */
  within?: string[];
}

/** How a file is tied to others. */
export interface Links {
  imports: Import[];
  /** Java's package, which lets the file use the package's other files. For any language's, see the outline. */
  namespace?: string[];
  /** The types that it names by a path, which needs no import: `shop.Cart`, of `com.shop.Cart`. */
  qualifiedTypes?: [qualifier: string, type: string][];
  /** Whether it can declare names that other files use without importing it. */
  isGlobal: boolean;
  /** False if it has syntax errors. It may then import anything, and be used by anything. */
  isClean: boolean;
}

export interface Declaration extends Name {
  /** The language's own word for it: `function`, `type`, `trait`, `struct`, `field` and so on. */
  kind: string;
  /** What it is in any language. A `block`, such as Rust's `impl`, holds members of the type `name` and declares nothing. */
  role: "callable" | "type" | "namespace" | "value" | "block";
  /** With its modifiers, decorators and attributes, and without its doc comment. */
  whole: Extent;
  /** The comment right above it. */
  doc?: Extent;
  /** From its first modifier up to its body or value. */
  signature: Extent;
  body?: Extent;
  /** What is declared in it, in source order. Of a function's body, only the named functions and types. */
  members: Declaration[];
  /** For a member declared outside its type, as by a Go receiver or `Shape::area`: that type's path. */
  owner?: string[];
  /** The types that it extends, implements, embeds or stands for. `name` is the path as written, `at` its last part. */
  bases?: Name[];
  /** Whether its members can be named as if they stood beside it, like those of an inline namespace. */
  isTransparent?: boolean;
  /** Whether the file offers it to others. */
  isExported: boolean;
  /** The other names that it is exported under, `default` among them. */
  exportedAs?: string[];
  /** Whether importers know it only by those. */
  hidesOwnName?: boolean;
}

export type TextKind = "code" | "string" | "comment";

export interface Region extends Extent {
  kind: Exclude<TextKind, "code">;
  /** A string whose lines are indented with the code around it: a docstring, or the text in JSX. */
  isProse?: boolean;
}

/** What a file declares, and which parts of it are not code. */
export interface Outline {
  /** In source order. An import or a `require` is not a declaration. Each overload is one. */
  declarations: Declaration[];
  /** The package or namespace that the file says it belongs to, as in Go and Java. */
  namespace?: string[];
  /** The macro calls that stand where a declaration may. Only a server knows all that they declare. */
  macros?: Extent[];
  /** Sorted and apart. The code inside a template or an f-string is in none of them. */
  regions: Region[];
  /** False if it has syntax errors, so that declarations may be missing. */
  isClean: boolean;
}

export interface SyntaxFault {
  offset: number;
  message: string;
}

/** How a declaration shares its statement with others, as in `let a = 1, b = 2` or a group of Go constants. */
export interface Sharing {
  statement: Extent;
  /** Its own entries in the statement's lists, in source order: a declarator, or a name and its value. */
  entries: Extent[];
  /** What takes it out, where dropping its entries would change what the rest means. */
  instead?: (Extent & { text: string })[];
}

/** How a language is laid out, as far as a file does not show it. */
export interface Layout {
  /** One step of indentation. Two spaces by default. */
  indent?: string;
  /** The blank lines around a top-level function or type. One by default. */
  topLevelGap?: number;
  /** Where blocks go by indentation: what stands in one that has nothing else. */
  emptyBlock?: string;
  /** Whether a body that loses its last member is written `{}`. */
  closesEmptyBraces?: boolean;
  /** The words that start a declaration which can stand neither in a type nor in a group. */
  statementKeywords?: string[];
  /** Whether `("a")` is no list, and `("a",)` is. */
  needsLoneComma?: boolean;
  /** Whether a string on the line below a variable is that variable's doc. */
  hasDocsBelow?: boolean;
  /** Whether its formatter lines up the types, values and comments of neighbouring lines, as gofmt does. */
  alignsColumns?: boolean;
  /** What a new file starts with, to join the package of the files beside it. `%` stands for that package. */
  packageClause?: string;
  /** The package of the first file in a folder, from that file's module path and the names that it declares. */
  firstPackage?(modulePath: string[], declared: string[]): string | undefined;
  /** What keeps a file a module once its last export is gone. */
  emptyExport?: string;
  /** Whether valid code often fails to parse, as C does before its macros are expanded. */
  isParserUnsure?: boolean;
}

/** Reads one language without a server. The results are plain data that depend on the text and the file's type alone. */
export interface Syntax {
  links(text: string, path: string): Links;
  outline(text: string, path: string): Outline;
  /** Where the type and the value of the name at `offset` end, for a local or a parameter, which no outline lists. */
  endOfBinding(text: string, path: string, offset: number): number | undefined;
  /** Where methods stand outside their type: the heading of a new block for those of the type named at `offset`. */
  blockHeading?(text: string, path: string, offset: number): string | undefined;
  /** Its syntax errors, in source order. */
  faults(text: string, path: string): SyntaxFault[];
  /** Undefined for a declaration that stands alone. `hasPartners` says that another has the same `whole`. */
  sharing(text: string, path: string, declaration: Declaration, hasPartners: boolean): Sharing | undefined;
  /** What does nothing but export the name at `offset`: its entry in a list, or its whole statement. */
  exportEntry?(text: string, path: string, offset: number): Extent | undefined;
  /** Where new top-level code goes, in a file that holds markup too. For one without code, the tags that would hold it. */
  codeExtent?(text: string, path: string): Extent | string;
}
