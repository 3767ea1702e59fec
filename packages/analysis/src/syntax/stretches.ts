import type { Declaration, Extent } from "./facts.ts";

const LONG_LIST = 500;
const STRETCH_CHARACTERS = 1024;

const stretchOf = (offset: number) => Math.floor(offset / STRETCH_CHARACTERS);

/** A bundle has thousands of declarations and as many uses, which must not each go through all of them. */
export class Stretches {
  /** For each long list, the declarations that touch each stretch of the text. */
  readonly #ofLists = new WeakMap<Declaration[], Declaration[][]>();

  /** Leaves out most of the declarations that neither hold an offset nor have a member named there. */
  near(declarations: Declaration[], offset: number): Declaration[] {
    if (declarations.length <= LONG_LIST) return declarations;
    const stretches = this.#ofLists.get(declarations) ?? byStretch(declarations);
    this.#ofLists.set(declarations, stretches);
    return stretches[stretchOf(offset)] ?? [];
  }
}

function byStretch(declarations: Declaration[]): Declaration[][] {
  const stretches: Declaration[][] = [];
  const add = (declaration: Declaration, { start, end }: Extent) => {
    for (let index = stretchOf(start); index <= stretchOf(end); index++) {
      const touching = stretches[index];
      if (!touching) stretches[index] = [declaration];
      else if (touching.at(-1) !== declaration) touching.push(declaration);
    }
  };
  for (const declaration of declarations) {
    add(declaration, declaration.at);
    add(declaration, declaration.whole);
    for (const member of declaration.members) add(declaration, member.at);
  }
  return stretches;
}
