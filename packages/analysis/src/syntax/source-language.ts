import type { Layout, Syntax } from "./facts.ts";
import type { Grammars } from "./grammars.ts";
import type { ModuleSystem } from "./modules.ts";
import type { SurfacePart, SurfaceReader } from "./surface.ts";

/** Which of several inherited members wins: the one that is fewest steps away, or the one from the base named last. */
export type MemberOrder = "shallowest" | "last base first";

/** The part of a language that reads its files. It needs no server. */
export interface SourceLanguage {
  name: string;
  /** Extensions with their dot, or exact base names. */
  fileTypes: string[];
  syntax(grammars: Grammars): Syntax;
  /** What other files can learn from a file. Without it, an edit may affect all of the file's dependents. */
  surface?(grammars: Grammars): SurfaceReader;
  /** Of each text, the parts of its surface around an edit. If those read the same, so do the whole surfaces and the imports. */
  editedSurface?(
    grammars: Grammars,
    path: string,
    before: string,
    after: string,
  ): [SurfacePart[], SurfacePart[]] | undefined;
  /** A quick test for a text whose surface may have uses of members that it does not spell. */
  mayUseAnyMember?(text: string): boolean;
  /** Its syntax uses no grammar, so a workspace of such files alone never waits for tree-sitter to load. */
  hasOwnParser?: boolean;
  layout?: Layout;
  /** Without it, any file of the language may depend on any other. */
  modules?: ModuleSystem;
  /** A shorter text with the same imports, which is all that a map parses of most files. */
  importingParts?(text: string): string;
  /** Whether `.name(` never declares that name, as it does in Ruby's `def self.name(`. */
  dotMeansUse?: boolean;
  /** Whether `a->b` selects a member. In other languages an arrow leads to a type or a body. */
  selectsWithArrow?: boolean;
  /** Whether the files of a folder are a package, and use each other's names without an import. */
  sharesNamesInFolder?: boolean;
  /** Without it, earlier bases win, and a type comes before all that it extends. */
  memberOrder?: MemberOrder;
  /** Rewrites the language's own way to write a qualified name, such as `(*Set).Add`, as a plain one. */
  plainName?(qualified: string): string;
  /** The kinds, besides `field`, that are never one symbol with a namesake of another kind. */
  distinctKinds?: string[];
  /** Whether a name that one file defines can be declared again, without a body, in any other. */
  hasPrototypes?: boolean;
  /** Whether overloads share one body, so that two bodies under one name are two functions. */
  hasOneBodyPerFunction?: boolean;
  /** Whether overloads are functions of their own, each with a body. */
  hasDistinctOverloads?: boolean;
}
