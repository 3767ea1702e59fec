import { isMap } from "#lsp-client/collections.ts";
import { editedParts, type Part, type Seams, wholeOf } from "./edited-part.ts";
import type { Extent } from "./facts.ts";
import type { Grammar } from "./grammars.ts";
import type { ParsedFile } from "./nodes.ts";
import { sharedEnds } from "./shared-ends.ts";

const KEPT_FILES = 8;
const LARGEST_KEPT = 1_000_000;

type Placed = Extent | { at: Extent };

/** Puts the facts of the part that was read again among the earlier facts of the rest. */
export type Splice = <Fact extends Placed>(earlier: Fact[], fresh: Fact[]) => Fact[];

/** Undefined has the whole file read. */
type Join<Facts> = (earlier: Facts, fresh: Facts, splice: Splice, part: Part) => Facts | undefined;

/**
 * For facts that each depend on one part between a language's seams, and on the file's first node. After an edit, only
 * the part that it touched is read again.
 */
export class Rereading<Facts> {
  readonly #join: Join<Facts>;
  /** Each workspace has its own grammars. By path, the least recently read comes first. */
  readonly #readings = new WeakMap<Grammar, Map<string, { text: string; facts: Facts }>>();

  constructor(join: Join<Facts>) {
    this.#join = join;
  }

  of({ grammar, seams }: { grammar: Grammar; seams?: Seams }, file: ParsedFile, read: (part: Part) => Facts): Facts {
    const { root, text, parsedText, path } = file;
    if (!seams || root.hasError || parsedText !== text || text.length > LARGEST_KEPT) return read(wholeOf(file));
    const readings = this.#readings.get(grammar) ?? new Map<string, { text: string; facts: Facts }>();
    this.#readings.set(grammar, readings);
    const last = readings.get(path);
    const readAgain = ({ text: earlier, facts }: { text: string; facts: Facts }) => {
      if (earlier === text) return facts;
      if (!sharedEnds(earlier, text)) return undefined;
      const part = grammar.parse(
        earlier,
        (old) => editedParts(seams, { ...file, root: old, text: earlier }, file)?.[1],
      );
      return part && this.#join(facts, read(part), spliceAt(part, text.length - earlier.length), part);
    };
    const facts = (last && readAgain(last)) ?? read(wholeOf(file));
    readings.delete(path);
    readings.set(path, { text, facts });
    for (const old of [...readings.keys()].slice(0, -KEPT_FILES)) readings.delete(old);
    return facts;
  }
}

function spliceAt({ start, end }: Extent, growth: number): Splice {
  const placeOf = (fact: Placed) => ("at" in fact ? fact.at : fact).start;
  return (earlier, fresh) => [
    ...earlier.filter((fact) => placeOf(fact) < start),
    ...fresh.filter((fact) => placeOf(fact) >= start),
    ...earlier.filter((fact) => placeOf(fact) >= end - growth).map((fact) => shifted(fact, growth, end - growth)),
  ];
}

/** A copy in which every `start` and `end` from the offset `from` on, at any depth, lies further on. */
function shifted<Value>(value: Value, distance: number, from: number): Value {
  if (distance === 0) return value;
  if (Array.isArray(value)) return value.map((item) => shifted(item, distance, from)) as Value;
  if (!isMap(value)) return value;
  const copy: Record<string, unknown> = {};
  for (const key in value) {
    const member = value[key];
    const isLater = typeof member === "number" && (key === "start" || key === "end") && member >= from;
    copy[key] = isLater ? member + distance : shifted(member, distance, from);
  }
  return copy as Value;
}
