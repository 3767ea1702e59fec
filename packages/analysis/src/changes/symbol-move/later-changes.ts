// In another module the code runs after the whole of its old one, and so sees what the statements below it change.

import type { NameUse } from "../../imports/rules.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import { type ModuleMove, runsAtLoad } from "./move.ts";

/** Objects to each statement below the moved code that changes something which that code reads as it loads. */
export function objectToLaterChanges(move: ModuleMove): void {
  const { files, cargo, source, topLevel, obstacles } = move;
  const reads = readsAtLoad(move);
  const [first] = reads;
  if (!first) return;
  const { uses } = files.open(source).scope;
  const isLater = (at: Extent) => at.start > first.at.start && !cargo.holds(at) && runsAtLoad(move, at);
  const assigned = topLevel.writes.filter(({ name, at }) => isLater(at) && reads.some((read) => read.name === name));
  const altered = topLevel.attachments.flatMap(({ name, statement }) => {
    const change = isLater(statement) && uses.find((use) => use.name === name && contains(statement, use.at));
    return change && reads.some((read) => read.name === name && canSee(move, read, change)) ? change : [];
  });
  for (const { name, at } of [...assigned, ...altered]) {
    const why = `this changes ${name}, which the moved code reads as it loads, and would now run before that code`;
    obstacles.push({ ...files.spanOf(source, at), why });
  }
}

/** For code that may now run before its old module: objects to each statement above it that changes an import which it reads. */
export function objectToEarlierChanges(move: ModuleMove): void {
  const { files, cargo, source, topLevel, obstacles } = move;
  const { uses, imports } = files.open(source).scope;
  const reads = readsAtLoad(move);
  for (const { name, statement } of topLevel.attachments) {
    const binding = imports.find(({ local }) => local === name);
    const change = uses.find((use) => use.name === name && contains(statement, use.at));
    if (!binding || !change || cargo.holds(statement)) continue;
    const isData = !!binding.imported && files.targetsOf(source, binding.specifier).length > 0;
    const sees = (read: NameUse) =>
      read.name === name && read.at.start > statement.start && (isData || canSee(move, read, change));
    const why = `this changes ${name}, which the moved code reads as it loads, and may no longer run before that code`;
    if (reads.some(sees)) obstacles.push({ ...files.spanOf(source, change.at), why });
  }
}

/** The moved code's own come first. Then those of what it is built on, such as a base's metaclass, and of what it calls. */
function readsAtLoad(move: ModuleMove): NameUse[] {
  const { files, cargo, source, topLevel } = move;
  const uses = files.open(source).scope.uses.filter(({ isType, isDoubtful }) => !isType && !isDoubtful);
  const reads = new Set(uses.filter(({ at }) => cargo.holds(at) && runsAtLoad(move, at)));
  const followed = new Set<string>();
  for (const { name, at } of reads) {
    const isCalled = topLevel.invoked.has(at.start);
    if (followed.has(`${name} ${isCalled}`)) continue;
    followed.add(`${name} ${isCalled}`);
    // A variable that stays has been computed already.
    for (const { whole } of declarationsOf(move, name).filter(({ role }) => isCalled || role !== "value")) {
      for (const use of uses) if (contains(whole, use.at) && (isCalled || runsAtLoad(move, use.at))) reads.add(use);
    }
  }
  return [...reads].filter(({ name }) => !cargo.names.includes(name));
}

function declarationsOf({ cargo }: ModuleMove, name: string) {
  return cargo.from.outline.declarations.filter((each) => each.name === name && !each.owner);
}

/** A new member shows only where it is read by name, or where its holder is taken as a whole. The language itself reads `__new__` and its like. */
function canSee(move: ModuleMove, read: NameUse, change: NameUse): boolean {
  if (change.member?.startsWith("__") || (change.member && change.member === read.member)) return true;
  const isOneMember = ({ member, at }: NameUse) => !!member && !move.topLevel.invoked.has(at.start);
  const isData = declarationsOf(move, read.name).some(({ role }) => role === "value");
  return isData && !(isOneMember(read) && isOneMember(change));
}
