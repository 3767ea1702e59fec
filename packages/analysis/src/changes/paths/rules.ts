import type { CodeIndex } from "../../index/code-index.ts";
import type { Extent } from "../../syntax/facts.ts";
import type { Moved, Relocation } from "./relocation.ts";

/** One file, as a move finds it. */
export interface PathFile {
  path: string;
  /** Where it is once the move is made. */
  newPath: string;
  text: string;
  code: CodeIndex;
  move: Relocation;
}

/** What must stand in a path's place once the move is made. */
export interface Outcome {
  /** The present text if that still leads to the same file. Undefined if nothing that can be written there does. */
  text: string | undefined;
  /** Why it is only a possible use, as a phrase: "it would no longer match a.ts". */
  doubt?: string | undefined;
}

/** A place where the syntax expects a path, or a module's name. */
export interface WrittenPath extends Extent {
  /** Undefined where it leads nowhere that is known. The text search then judges it. */
  follow(): Outcome | undefined;
  /** Whether a move can matter to it although it does not hold the moved name, as to a glob. */
  isPattern?: boolean;
}

/** A folder that paths count from, before and after the move. */
export interface Base {
  before: string;
  after: string;
}

/** Literal text, a folder that the file's own place gives, or an expression whose value is not known. */
export type Piece = string | Base | Extent;

/** What may be a path that code puts together. */
export interface ComputedPath {
  pieces: Piece[];
  /** Whether a function for paths joins it, so that it is surely one. */
  isJoined: boolean;
}

/** A name for a moved file that is no path, such as `app.models`, and what it becomes. */
export interface Renamed {
  from: string;
  to: string;
}

/** How the files of some types write paths. */
export interface PathRules {
  fileTypes: string[];
  /** Whether it parses with tree-sitter. */
  usesGrammar?: boolean;
  /** Whether it rewrites every import by itself, so that a move needs no server. */
  needsNoServer?: boolean;
  /** What is one module with the moved file or folder, and so moves with it. It is asked about a move of any type. */
  companions?(move: Moved, code: CodeIndex): Moved[];
  /** Read in each file that imports a moved one or holds its name, so it has to be cheap. */
  imports?(file: PathFile): WrittenPath[];
  /** Read in the moved files, and where the imports leave some spelling of the name unexplained. */
  paths?(file: PathFile): WrittenPath[];
  /** A file that holds one of these words may have a pattern. */
  patternWords?: string[];
  /** The paths that code puts together at run time. Only a file that holds one of `words` is read for them. */
  computed?: {
    words: string[];
    /** Without one of these texts, no such path counts from the file's own folder. */
    anchors?: string[];
    read(file: PathFile): ComputedPath[];
  };
  /** A file that holds none of these texts has no paths but its imports that depend on where the file is. */
  anchors?: string[];
  /** Words other than its name by which a path reaches a file of these types. */
  wordsFor?(path: string): string[];
  /** For a moved file that a tool finds by its name or its place, and would no longer: what depends on that. */
  convention?(path: string, move: Relocation, code: CodeIndex): string | undefined;
  /** Whether the other files cannot tell that a file has this new path, so that none of them needs a check. */
  isUnnoticed?(move: Moved): boolean;
  /** Their occurrences in any type of file are possible uses or mentions, unless a reader settles them. */
  names?(move: Relocation, code: CodeIndex): Renamed[];
}
