import type { Extent, Outline } from "./facts.ts";
import { allDeclarations } from "./lookup.ts";
import { beforeSpace, outerFirst } from "./nodes.ts";

/** A top-level statement, or a piece of one, without what cannot alter any type outside it. */
export interface SurfacePart {
  /** The file's top-level names whose meaning it decides. `all` is for a statement that can alter any of them. */
  names: string[] | "all";
  /** If its name is a class, and it decides no more of that than these members. */
  members?: string[];
  /** The text that counts. The part depends on every name that is written here. */
  shown: Extent[];
  /** What else counts, in any form. It is compared, and not searched for names. */
  note?: string;
  /** Whether it decides those names for the file's own code alone. */
  isPrivate?: boolean;
}

/** A stretch in which these words are not the file's top-level names. */
export interface Shadow extends Extent {
  names: string[];
}

/** How a file can depend on a class's member, other than by writing a dot and its name. */
export interface MemberUses {
  /** Where a word may name a member without a dot. */
  withoutDot: Extent[];
  /** The offsets of code that may take any member. */
  ofAny: number[];
  /** Whether one of its classes is checked against inherited members that it does not define. */
  mergesBases: boolean;
}

/** All that other files can learn from a file. Two texts with the same parts give those files the same diagnostics. */
export interface Surface {
  /** In source order. */
  parts: SurfacePart[];
  /** The statements that only bind imported names. */
  plainImports: Extent[];
  /** Comments and strings in which a name means nothing to a checker. */
  prose: Extent[];
  /** No two of them overlap. */
  shadows?: Shadow[];
  /** A language whose parts have `members` must give these. */
  memberUses?: MemberUses;
  /** Whether code can depend on its names without importing them. Any other global declaration must be an `all` part. */
  isUsedUnnamed?: boolean;
  /** Whether its diagnostics can depend on all that the other files of its folder hold. Unset where no file's can. */
  seesWholeFolder?: boolean;
}

/** `outline` gives the text's outline, which is most often at hand already. */
export type SurfaceReader = (text: string, path: string, outline: () => Outline) => Surface | undefined;

/** Cuts stretches out of parts of one text. The parts must be asked for in source order. */
export class Cutter {
  readonly #cuts: Extent[];
  #next = 0;

  constructor(cuts: Extent[]) {
    this.#cuts = cuts.toSorted(outerFirst);
  }

  /** What is left of `whole`. */
  remainsOf(whole: Extent): Extent[] {
    const remains: Extent[] = [];
    let start = whole.start;
    for (let cut = this.#cuts[this.#next]; cut && cut.start < whole.end; cut = this.#cuts[++this.#next]) {
      if (cut.end <= start) continue;
      if (cut.start > start) remains.push({ start, end: cut.start });
      start = cut.end;
    }
    return start < whole.end ? [...remains, { start, end: whole.end }] : remains;
  }
}

/** Whether a dot comes before an offset, with at most space and continued lines between them. */
export function followsDot(text: string, offset: number): boolean {
  let start = beforeSpace(text, offset);
  while (text[start - 1] === "\\") start = beforeSpace(text, start - 1);
  return text[start - 1] === ".";
}

/** A comment that ends its line, with the space before it. Cutting that out leaves the text as it was without it. */
export function withLeadingSpace(text: string, { start, end }: Extent): Extent {
  return { start: "\r\n".includes(text.charAt(end)) ? beforeSpace(text, start) : start, end };
}

/**
 * For a language in which every function declares its types: the whole text as one part, without the bodies.
 * `isSealed` is given each function's signature.
 */
export function surfaceWithoutBodies(
  text: string,
  { declarations, isClean }: Outline,
  isSealed: (signature: string) => boolean = () => true,
): Surface | undefined {
  const bodies = allDeclarations(declarations).flatMap(({ role, body, signature }) =>
    role === "callable" && body && isSealed(text.slice(signature.start, signature.end)) ? body : [],
  );
  const shown = new Cutter(bodies).remainsOf({ start: 0, end: text.length });
  return isClean ? { parts: [{ names: "all", shown }], plainImports: [], prose: [] } : undefined;
}
