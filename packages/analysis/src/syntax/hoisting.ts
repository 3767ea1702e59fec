import type { Declaration } from "./facts.ts";

/** A declaration that is lifted out of the code where it stands, as `self.x = 1` is. */
export interface Hoisted extends Declaration {
  /** Of several with one name, the first of the lowest rank counts, and none if the name is declared in place. */
  rank: number;
}

const isHoisted = (declaration: Declaration): declaration is Hoisted => "rank" in declaration;

/** Leaves only those hoisted declarations that count, at any depth. What it is given stays as it is. */
export function settleHoisted(declarations: Declaration[]): Declaration[] {
  const own = declarations
    .filter((each) => !isHoisted(each))
    .map((each) => (each.members.length > 0 ? { ...each, members: settleHoisted(each.members) } : each));
  if (own.length === declarations.length) return own;
  const names = new Set(own.map(({ name }) => name));
  for (const { rank, ...declaration } of declarations.filter(isHoisted).sort((a, b) => a.rank - b.rank)) {
    if (!names.has(declaration.name)) own.push(declaration);
    names.add(declaration.name);
  }
  return own.sort((a, b) => a.at.start - b.at.start);
}
