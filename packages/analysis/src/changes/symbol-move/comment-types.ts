// A type that only a comment declares has no import that could follow it, so each use names its module.

import type { Splice } from "../../imports/rules.ts";
import type { ModuleMove } from "./move.ts";

/** The edits of the source's text for the uses that the move parts from a type which ends up in the file `home`. */
export function partedCommentTypes({ files, rules, cargo, source, destination }: ModuleMove, home: string): Splice[] {
  const { commentTypes } = rules;
  if (!commentTypes) return [];
  const from = files.open(source);
  const leaves = home === destination;
  return commentTypes
    .usesIn(from)
    .filter(({ at, declared }) => cargo.holds(declared) === leaves && cargo.holds(at) !== leaves)
    .map(({ name, at }) => ({
      ...at,
      text: commentTypes.through(from, files.specifierOf(leaves ? source : destination, home), name),
    }));
}
