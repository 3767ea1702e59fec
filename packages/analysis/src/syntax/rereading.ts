import type { Language, Node } from "web-tree-sitter";
import { isMap } from "#lsp-client/collections.ts";
import type { Extent, Name, Outline } from "./facts.ts";
import type { ParsedFile } from "./nodes.ts";
import { sharedEnds } from "./recent-trees.ts";

const KEPT_FILES = 8;
const LARGEST_KEPT = 1_000_000;

/** Puts the facts of the part that was read again among the earlier facts of the rest. */
type Splice = <Fact extends Extent | Name>(earlier: Fact[], fresh: Fact[]) => Fact[];

interface Reading<Facts> {
  text: string;
  /** Where each top-level node ends, but for comments, which belong to what follows them. */
  ends: number[];
  facts: Facts;
}

/**
 * For facts that each depend on one top-level node, the comments above it, and the file's first node. After an edit,
 * only the nodes that it touched are read again.
 */
export class Rereading<Facts> {
  readonly #join: (earlier: Facts, fresh: Facts, splice: Splice) => Facts;
  readonly #leadingType: string | undefined;
  /** Each workspace has its own grammars. By path, the least recently read comes first. */
  readonly #readings = new WeakMap<Language, Map<string, Reading<Facts>>>();

  /** Nodes of `leadingType`, such as attributes, belong to what follows them as comments do. */
  constructor(join: (earlier: Facts, fresh: Facts, splice: Splice) => Facts, leadingType?: string) {
    this.#join = join;
    this.#leadingType = leadingType;
  }

  of({ root, text, parsedText, path }: ParsedFile, read: (nodes: Node[]) => Facts): Facts {
    if (root.hasError || parsedText !== text || text.length > LARGEST_KEPT) return read([root]);
    const readings = this.#readings.get(root.tree.language) ?? new Map<string, Reading<Facts>>();
    this.#readings.set(root.tree.language, readings);
    const nodes = root.namedChildren;
    const ends = nodes.flatMap((node) => (node.isExtra || node.type === this.#leadingType ? [] : node.endIndex));
    const last = readings.get(path);
    const changed = last && changedPart(last, text, ends);
    const inChanged = ({ start, end }: Extent) =>
      nodes.filter((node) => node.startIndex >= start && node.startIndex < end);
    const facts = changed
      ? this.#join(last.facts, read(inChanged(changed)), spliceAt(changed, text.length - last.text.length))
      : read([root]);
    readings.delete(path);
    readings.set(path, { text, ends, facts });
    for (const old of [...readings.keys()].slice(0, -KEPT_FILES)) readings.delete(old);
    return facts;
  }
}

export function joinOutlines(earlier: Outline, fresh: Outline, splice: Splice): Outline {
  const declarations = splice(earlier.declarations, fresh.declarations);
  return { ...earlier, declarations, regions: splice(earlier.regions, fresh.regions) };
}

/** The part of `text` between two places where a node ends in both texts. Undefined if the first node differs. */
function changedPart(last: Reading<unknown>, text: string, ends: number[]): Extent | undefined {
  const { head, tail } = sharedEnds(last.text, text);
  const [earlierEnds, growth] = [new Set(last.ends), text.length - last.text.length];
  const start = ends.findLast((end) => end < head && earlierEnds.has(end));
  const end = ends.find((end) => end > text.length - tail && earlierEnds.has(end - growth)) ?? text.length;
  return start === undefined ? undefined : { start, end };
}

function spliceAt({ start, end }: Extent, growth: number): Splice {
  const placeOf = (fact: Extent | Name) => ("at" in fact ? fact.at : fact).start;
  return (earlier, fresh) => [
    ...earlier.filter((fact) => placeOf(fact) < start),
    ...fresh,
    ...earlier.filter((fact) => placeOf(fact) >= end - growth).map((fact) => shifted(fact, growth)),
  ];
}

/** A copy in which every extent, at any depth, lies further on. */
function shifted<Value>(value: Value, distance: number): Value {
  if (Array.isArray(value)) return value.map((item) => shifted(item, distance)) as Value;
  if (!isMap(value)) return value;
  const copy: Record<string, unknown> = {};
  for (const key in value) {
    const member = value[key];
    const isOffset = typeof member === "number" && (key === "start" || key === "end");
    copy[key] = isOffset ? member + distance : shifted(member, distance);
  }
  return copy as Value;
}
