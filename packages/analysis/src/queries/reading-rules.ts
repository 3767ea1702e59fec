import type { CompletionItem } from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Declaration, Import } from "../syntax/facts.ts";
import type { Declared, OutlinedFile } from "./declared.ts";

/** Code on both sides of a cursor. */
export type Snippet = [before: string, after: string];

/** One way to write a name, or its first parts. */
export interface Spelling {
  /** The cursor is at the end of the last part. */
  code: Snippet;
  /** The parts that it leaves out, which are members of what it names. */
  rest: string[];
  /** Further code, with cursors at which the members of what it names are completed. Their lists add up. */
  members?: { ofModule?: Snippet[]; ofValue?: Snippet[] };
  /** It names a package, which has members and no definition. */
  isPackage?: boolean;
}

/** An unsaved text that makes a server resolve a library's name. The spellings follow `head`, each on a line. */
export interface Probe {
  path: string;
  head: string;
  /** The likeliest first. */
  spellings: Spelling[];
}

/** A file of the project whose dependencies are meant. */
export interface Host {
  path: string;
  text: string;
}

/** What a language knows about members, exports and its libraries' names. */
export interface ReadingRules {
  /** Where every import can be imported in turn: whether this one is there for that. */
  isMeantForOthers?(imported: Import, path: string, isFromWorkspace: boolean): boolean;
  /** The names that a wildcard import takes from a file, where it lists them itself. */
  wildcardNames?(file: OutlinedFile): string[] | undefined;
  /** The probes for a full name. None if it cannot be a name in this language. */
  probes?(name: string, host: Host): Probe[];
  /** The full names that a name may be short for, although the workspace imports none of them. */
  fullNames?(name: string, host: Host, client: Client, call: Call): Promise<string[]>;
  /** Code that completes the members of a value, or of a computed type. It goes `after` a declaration, or at the file's end. */
  membersSnippet?(declared: Declared): { code: Snippet; after?: Declaration | undefined } | undefined;
  /** Whether a type's members cannot be read off its declaration and those of its bases. */
  isComputed?(type: Declared): boolean;
  /** A completed member's signature, or one for each overload. Undefined for what every value has. */
  signatureOfItem?(item: CompletionItem): string | string[] | undefined;
  /** Shortens a member's signature by what its place in a list of members implies. */
  asMember?(signature: string, member: Declared): string;
  /** The members without a name that a type declares, such as its call signatures. */
  unnamedMembers?(type: Declared): Declaration[];
  /** Whether a library offers an exported declaration to its users. */
  isPublic?(declared: Declared): boolean;
  /** Where a method overrides only the one with the same parameters: those of a signature, in a form to compare. */
  overloadKey?(signature: string): string;
  /** The supertypes that a declaration gets by an attribute. */
  derivedTypes?(type: Declared): string[];
  /** The bases whose members are not worth listing. */
  rootTypes?: string[];
  /** Where a type's members may be declared, besides its own body. By default, in any file of the workspace. */
  membersApart?: "nowhere" | "in its folder" | "in blocks";
}

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;

/** The parts of a path of identifiers, or none. Only these are ever written into a probe. */
export function identifiersIn(name: string, separator: string | RegExp = "."): string[] {
  const parts = name.split(separator);
  return parts.every((part) => IDENTIFIER.test(part)) ? parts : [];
}

/** Each way to cut `parts` in two with something in front, the longest front first. */
export function cutsOf(parts: string[]): [front: string[], rest: string[]][] {
  return parts.map((_, index) => [parts.slice(0, parts.length - index), parts.slice(parts.length - index)]);
}

/** The ways to read `net/http.Client.Do` as a module's path and identifiers. A path may hold a dot, as `socket.io` does. */
export function moduleSplits(name: string): { module: string; parts: string[] }[] {
  const start = name.lastIndexOf("/") + 1;
  const pieces = name.slice(start).split(".");
  return [1, 2].slice(0, pieces.length).flatMap((length) => {
    const module = name.slice(0, start) + pieces.slice(0, length).join(".");
    const parts = pieces.slice(length);
    const isValid = /^[@\w][\w@:./~-]*$/.test(module) && parts.every((part) => IDENTIFIER.test(part));
    return isValid ? { module, parts } : [];
  });
}
