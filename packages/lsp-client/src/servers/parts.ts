import type { Call } from "../call.ts";
import type { FileChange } from "../files/tree.ts";
import type { Findings, Problem } from "../protocol/problem.ts";

/** Unsaved texts by path. */
export type Overlay = ReadonlyMap<string, string>;

/** In a check's overlay, the text of a file that is to be taken for deleted. A server is shown a blank file. */
export const NO_FILE = "\0no file";

/** What a program reads besides its own file types. */
export interface Inputs {
  /** Base names, beside the root markers, whose change restarts it. */
  manifests?: string[];
  /** Base names that `diagnostics` accepts although they are not source files. */
  checkedManifests?: string[];
  /** Base names that it does not check, and whose change can break any source of their project. */
  buildFiles?: string[];
  /** File types that it checks although it cannot open them as they are, such as notebooks. */
  checkedFileTypes?: string[];
  /** The folders of installed packages that it reads. */
  packageFolders?: string[];
  /** Other files that can alter its answers. */
  alsoReads?: RegExp;
  /** All the environment variables that can alter its answers. Naming them lets more callers share its process. */
  variables?: RegExp;
}

/** What a change on disk asks of a running program. */
export type Effect = "none" | "update" | "restart";

export interface CheckRequest {
  /** Checks as if these files held these texts. Nothing is written. */
  overlay?: Overlay | undefined;
  hints?: boolean | undefined;
  /** Whether the files are all that the project holds. */
  isWholeProject?: boolean;
  /**
   * Whether each file's result is the answer itself, and is compared with nothing. Such a result need not be as new as
   * the others, so a repeat of the call asks only for the files that were disturbed.
   */
  isReport?: boolean;
  /** Also wants the errors in other files, where generated code can carry a change to files that do not import it. */
  followsGenerators?: boolean | undefined;
}

/** Gives diagnostics, from a server or from a program such as cargo. */
export interface Checker {
  check(call: Call, paths: string[], request: CheckRequest): Promise<Findings>;
  /** A file's diagnostics depend on its imports alone, so those of untouched files can be kept. */
  followsImports?: boolean;
  /**
   * Makes a test, for one edit, of whether it may judge code by a class's member that the code does not spell, as by a
   * protocol. `fileCount` is how many checks the answers may spare. Without it, a changed member counts as its class.
   */
  unnamedUseTest?(fileCount: number): (member: string) => boolean;
  /** It goes through the whole project whatever it is asked, so more files cost nothing. */
  checksEverything?: boolean;
  /**
   * Whether an edit to this file is better written first, since the work on unsaved text would be done again on disk.
   * That needs the errors of the disk as it is: its own, or the caller's if it `hasBaseline`.
   */
  prefersDiskFor?(path: string, hasBaseline: boolean): boolean;
  /**
   * What it can be shown besides new texts of its own files: files that are not on disk, also blank files that count
   * as removed, or any state of any file. By default, none of these.
   */
  drafts?: "new files" | "new and removed files" | "whole tree";
  /** What is wrong with the manifests of the projects that hold `paths`. */
  manifestProblems?(call: Call, paths: string[], request?: CheckRequest): Promise<Problem[]>;
  /** What the project lacks before it can be checked, such as its dependencies, with the cure. For `doctor`. */
  environmentProblem?(call: Call): Promise<string | undefined>;
  /**
   * The errors of the projects that hold `paths`, if the overlay's manifests and sources were on disk. It is for a
   * checker that otherwise reads manifests from the disk alone. Undefined where that cannot be established.
   */
  errorsUnder?(call: Call, paths: string[], overlay: Overlay): Promise<Problem[] | undefined>;
  /** A project does not build while it has an error, so old ones are rare, and worth naming when they may be new. */
  errorsStopBuild?: boolean;
  /** These files' texts after the safe fixes of a command-line program, such as Clippy. Nothing is written. */
  fix?(call: Call, texts: Overlay): Promise<Overlay>;
  /** Whether this error keeps other code of its file from being checked. */
  hidesCode?(problem: Problem): boolean;
  /** Whether a problem comes from a pass that does not run while the other error stands. */
  waitsFor?(problem: Problem, error: Problem): boolean;
  /** Where those errors are not just the syntax errors. */
  isSyntaxError?(problem: Problem): boolean;
}

export interface ProjectFiles {
  paths: string[];
  /** Gets what only the compiler finds in them. It runs beside the server's check. */
  problems?: () => Promise<Problem[]>;
  /** Files of the project that this checker cannot take with the rest. They are checked as if they had been named. */
  passedOver?: string[];
}

/** Knows which files a server's projects hold, and so where its searches end. */
export interface Projects {
  /** Turns the files routed to it into those that its projects hold. `isOwn` says whether a manifest goes to it. */
  files?(call: Call, routed: string[], isOwn: (manifest: string) => boolean): Promise<ProjectFiles>;
  /** Loads every project. Returns the strays: files that it will still search only while they are open. */
  load?(call: Call): Promise<string[]>;
  /** Which of these files the present build leaves out. */
  outsideBuild?(call: Call, paths: string[]): Promise<string[]>;
  /** Files that may use a declaration by a way that the server does not follow. */
  hiddenUsers?: HiddenUsers;
  /** Code that runs can have imports that the server cannot resolve. */
  importsMayFail?: boolean;
  /** The sources that a generated declaration file stands for; empty for any other file. */
  sourcesOf?(path: string): string[];
}

export interface HiddenUsers {
  /** False spares the search a request for the declaration. */
  arePossible(): boolean;
  of(call: Call, declaringFile: string, name: string): string[];
}

/** What an adapter knows of one project. It is made afresh after each restart, so its fields need no clearing. */
export interface Parts {
  checker?: Checker;
  projects?: Projects;
  /** Whether a change needs an update or a restart. Undefined leaves it to the adapter's `inputs`. */
  effectOf?(change: FileChange): Effect | undefined;
}
