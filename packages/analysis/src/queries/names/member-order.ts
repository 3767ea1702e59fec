import type { MemberOrder } from "../../syntax/source-language.ts";

/** A type and those that it extends. A type that is reached twice is the same object. */
export interface Lineage<Type> {
  type: Type;
  bases: Lineage<Type>[];
}

/** The types in which a member is looked for, first to last. Those in one inner list have equal rank. */
export function searchOrder<Type>(lineage: Lineage<Type>, order: MemberOrder | undefined): Type[][] {
  if (order === "shallowest") return byDepth(lineage);
  return linearize(lineage, order === "last base first", new Map()).map(({ type }) => [type]);
}

function byDepth<Type>(lineage: Lineage<Type>): Type[][] {
  const seen = new Set([lineage]);
  const levels: Type[][] = [];
  for (let level = [lineage]; level.length > 0; ) {
    levels.push(level.map(({ type }) => type));
    level = [...new Set(level.flatMap(({ bases }) => bases))].filter((base) => !seen.has(base));
    for (const base of level) seen.add(base);
  }
  return levels;
}

/** The C3 linearization: a type comes before its bases, and bases keep their order. Where both cannot hold, the first base wins. */
function linearize<Type>(
  lineage: Lineage<Type>,
  isReversed: boolean,
  known: Map<Lineage<Type>, Lineage<Type>[]>,
): Lineage<Type>[] {
  const cached = known.get(lineage);
  if (cached) return cached;
  const bases = isReversed ? lineage.bases.toReversed() : lineage.bases;
  const order = [lineage];
  let lists = [...bases.map((base) => linearize(base, isReversed, known)), bases];
  for (;;) {
    const heads = lists.flatMap((list) => list[0] ?? []);
    const next = heads.find((head) => lists.every((list) => list.indexOf(head) <= 0)) ?? heads[0];
    if (!next) break;
    order.push(next);
    lists = lists.map((list) => list.filter((each) => each !== next));
  }
  known.set(lineage, order);
  return order;
}
