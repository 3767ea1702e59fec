// What only a language knows of how its code is entered and tested. None of it needs a server.

import type { Disk } from "#lsp-client/files/disk.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import type { CodeIndex } from "../index/code-index.ts";
import type { Convention } from "../kin/conventions.ts";
import type { Declared } from "../queries/declared.ts";
import type { Import } from "../syntax/facts.ts";
import type { Resolution } from "../syntax/modules.ts";

export interface Reading {
  root: string;
  code: CodeIndex;
  sources: Sources;
  disk: Disk;
}

/** A file through which a package offers declarations to the outside. Without `names`, all that it exports. */
export interface Offer {
  path: string;
  names?: string[];
}

/** A function whose result a test runner passes to each test that names it, as pytest does with a fixture. */
export interface Injection {
  name: string;
  /** The file or folder whose tests can have it. */
  within: string;
  /** Whether those get it without asking. */
  isAutomatic: boolean;
}

/** Made afresh for each call, so it may remember what it has read. Lists are of words with spaces between. */
export interface EntryRules {
  /** Whether a top-level name can be used only in its own file or package, or by way of an import. */
  needsImports?: boolean;
  /** Whether a type's own code can name its members without a receiver. */
  hasImplicitReceiver?: boolean;
  /** The receivers that stand for the object or the type around them. */
  selves?: string;
  /** The members that run whenever their type is instantiated. */
  constructors?: string;
  /** Whether no library can see the type of a field as the program runs. */
  erasesTypes?: boolean;
  /** The names that make a member private without a modifier. */
  privateNames?: string;
  /** Whether libraries commonly read an object's private fields. */
  serializesPrivateFields?: boolean;
  conventions?: Convention[];
  /** The members that libraries call on any object that has them. */
  protocols?: string;
  /** The bases from elsewhere that neither register a subtype nor look for its members. */
  plainBases?: string;
  /** Whether the language or a framework uses it although no code names it. */
  isEntryPoint?(declared: Declared): boolean;
  /** The files that run for an import, where it resolves to their typings. */
  resolve?(path: string, imported: Import): Resolution;
  /** Whether it lies in a statement of the top level, such as a callback's body, although the outline lists it there. */
  isNested?(declared: Declared): boolean;
  /** Whether a type keeps track of those that inherit from it. */
  registersSubtypes?(declared: Declared): boolean;
  /** Whether the name at this offset only exports a declaration, as in `export { a }`. */
  isExportEntry?(path: string, offset: number): boolean;
  /** Whether an import that binds no name hands on the whole module as a value. */
  isModuleValue?(path: string, imported: Import): boolean;
  offers?(): Offer[];
  /** Whether code outside the workspace can use it, apart from the `offers`. By default, whether it is exported. */
  isPublic?(declared: Declared): boolean;
  injection?(declared: Declared): Injection | undefined;
  /** Whether the checker lets a call with the wrong arguments pass in this file. */
  isUnchecked?(path: string): boolean;
}

export interface ChosenTests {
  path: string;
  /** Absent for all the tests of the file. */
  names?: string[] | undefined;
}

/** A program with its arguments. Paths among them are relative to `folder`. */
export interface Command {
  folder: string;
  words: string[];
}

export interface TestRules {
  /** Whether a runner finds tests in it. */
  isTestFile(path: string): boolean;
  /** Whether it is test code although its file holds other code too. */
  isTestCode?(declared: Declared): boolean;
  /** Whether its tests would live beside other code, so that it is not test code as a whole. */
  hasInlineTests?(path: string): boolean;
  /** The name by which the runner knows this test. Undefined for anything else. */
  testName?(declared: Declared): string | undefined;
  /** Whether a runner takes it by its name from any test file that imports or inherits it. */
  isSharedTest?(declared: Declared): boolean;
  /** The folder whose tests all load this file without importing it. */
  setsUp?(path: string): string | undefined;
  /** The files that may load this one without naming it: they import a build of it, or whatever its folder holds. */
  unseenLoadersOf?(path: string): string[];
  /** What code writes to start a process or a browser, as words with spaces between. */
  processWords: string;
  /** The same for calling a service. */
  clientWords: string;
  /** Whether a file can be started, so that it runs although nothing imports it. */
  isProgram(path: string, text: string): boolean;
  /** `all` are the workspace's test files in this language. A file that no known runner takes is left out. */
  commands(chosen: ChosenTests[], all: string[]): Command[];
}
