import { basename } from "node:path";
import type { Possible, UseSearch } from "../occurrences/rules.ts";
import { type Declared, signatureOf } from "../queries/declared.ts";
import { spanOf } from "./lookups.ts";

/** Names that a language or a framework looks for. Each list is of words with spaces between; `*` stands for any text. */
export interface Convention {
  /** Who looks for them. */
  by: string;
  names: string;
  on: "member" | "top level";
  /** Its type, or a class itself, must be, or inherit from, one of these. */
  bases?: string;
  /** The file's name must be one of these. */
  files?: string;
  /** The declaration must be of one of these kinds. */
  kinds?: string;
  /** A text that its signature must hold. */
  signature?: string;
  /** A package that the project must use. */
  needs?: string;
  /** Whether one of the names does as well as another, as for tests. */
  isAnyNameGood?: boolean;
}

/** What a convention can ask about a declaration. Each is asked only where all else matches. */
export interface Circumstances {
  isMember: boolean;
  /** The names of its type and of all that this inherits from. */
  typeNames?(): Promise<string[]>;
  usesPackage?(name: string): boolean;
}

export function matchesAny(patterns: string, name: string): boolean {
  return patterns.split(" ").some((pattern) => {
    const [prefix = "", suffix] = pattern.split("*");
    return suffix === undefined
      ? name === prefix
      : name.startsWith(prefix) && name.slice(prefix.length).endsWith(suffix);
  });
}

/** The declaration as a possible use, if one of the conventions finds it by its name. */
export async function conventionalUses(
  { name, newName }: UseSearch,
  declared: Declared,
  conventions: Convention[],
  { isMember, typeNames, usesPackage }: Circumstances,
): Promise<Possible[]> {
  for (const { by, names, on, bases, files, kinds, signature, needs, isAnyNameGood } of conventions) {
    if (isMember !== (on === "member") || !matchesAny(names, name)) continue;
    if (isAnyNameGood && newName && matchesAny(names, newName)) continue;
    if (kinds && !matchesAny(kinds, declared.declaration.kind)) continue;
    if (signature && !signatureOf(declared.file, declared.declaration).includes(signature)) continue;
    if (files && !matchesAny(files, basename(declared.file.path))) continue;
    if (needs && !usesPackage?.(needs)) continue;
    if (bases && !(await typeNames?.())?.some((type) => matchesAny(bases, type))) continue;
    return [reliedOn(declared, `${by} looks for it`)];
  }
  return [];
}

export function reliedOn(declared: Declared, detail: string, isByNameAlone = false): Possible {
  return { ...spanOf(declared), reason: { kind: "convention", detail, isByNameAlone } };
}
