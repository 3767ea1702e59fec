import type { Possible, UseSearch } from "../occurrences/rules.ts";
import type { Extent } from "../syntax/facts.ts";
import { spanIn } from "./lookups.ts";

/** The parts of a text in order. Null stands for one that is known only at run time. */
export type Pieces = (string | null)[];

/** An expression that makes a name at run time, by its fixed start and end. Both may be empty. */
export interface BuiltName {
  at: Extent;
  prefix: string;
  suffix: string;
}

/** Undefined for a text that is all fixed, since a search for the word finds that. */
export function builtFrom(pieces: Pieces, at: Extent): BuiltName | undefined {
  if (!pieces.includes(null)) return undefined;
  const prefix = pieces.slice(0, pieces.indexOf(null)).join("");
  return { at, prefix, suffix: pieces.slice(pieces.lastIndexOf(null) + 1).join("") };
}

export const hasFixedPart = ({ prefix, suffix }: BuiltName): boolean => prefix !== "" || suffix !== "";

export function canBuild({ prefix, suffix }: BuiltName, name: string): boolean {
  return name.length > prefix.length + suffix.length && name.startsWith(prefix) && name.endsWith(suffix);
}

/** The starts and ends that code may join to make a name: `visit_` and `_call` of `visit_call`, `on` and `Save` of `onSave`. */
export function affixesOf(name: string): { prefixes: string[]; suffixes: string[] } {
  const [prefixes, suffixes]: [string[], string[]] = [[], []];
  const isCapital = (index: number) => name.charAt(index) !== name.charAt(index).toLowerCase();
  for (let index = 1; index < name.length; index++) {
    const [before, after] = [name.slice(0, index), name.slice(index)];
    if (!before.replaceAll("_", "") || !after.replaceAll("_", "")) continue;
    const isHump = isCapital(index) && !isCapital(index - 1) && !before.endsWith("_");
    if (isHump || before.endsWith("_")) prefixes.push(before);
    if (isHump || after.startsWith("_")) suffixes.push(after);
  }
  return { prefixes, suffixes };
}

export function builtUse(search: UseSearch, path: string, { at, prefix, suffix }: BuiltName): Possible[] {
  const span = spanIn(search, path, at);
  search.call.footprint.addFiles([path]);
  const detail = prefix || suffix ? `${prefix}…${suffix}` : "any name";
  return span ? [{ ...span, reason: { kind: "built name", detail } }] : [];
}
