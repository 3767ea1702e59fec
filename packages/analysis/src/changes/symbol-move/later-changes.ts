// In another module the code runs after the whole of its old one, and so sees what the statements below it change.

import { uniqueBy } from "#lsp-client/collections.ts";
import type { NameUse } from "../../imports/rules.ts";
import { contains } from "../../syntax/nodes.ts";
import { changesAtLoad, type LoadChange } from "./load-changes.ts";
import { declarationsOf, type ModuleMove, runsAtLoad } from "./move.ts";

/** Objects to each statement below the moved code that changes something which that code reads as it loads. */
export function objectToLaterChanges(move: ModuleMove): void {
  const { cargo, topLevel } = move;
  const reads = readsAtLoad(move).filter(({ name }) => !cargo.names.includes(name));
  const [first] = reads;
  if (!first) return;
  // A registered declaration only adds itself to the table that its neighbours are added to.
  const isRegistered = cargo.names.some((name) => topLevel.registered.includes(name));
  const isSeen = ({ name, use, isInCall }: LoadChange) =>
    reads
      .filter((read) => read.name === name && !(isInCall && isRegistered && topLevel.altered.has(read.at.start)))
      .some((read) => !use || canSee(move, read, use));
  const later = changesAtLoad(move).filter(({ at }) => at.start > first.at.start);
  object(move, later.filter(isSeen), "would now run before that code");
}

/** For code that may now run before its old module: objects to each statement above it that changes an import or a moved value which it reads. */
export function objectToEarlierChanges(move: ModuleMove): void {
  const { files, cargo, source } = move;
  const reads = readsAtLoad(move);
  const last = reads.findLast(({ at }) => cargo.holds(at) && runsAtLoad(move, at));
  if (!last) return;
  const { imports } = files.open(source).scope;
  const isSeen = ({ name, at, use }: LoadChange) => {
    const isMoved = cargo.names.includes(name);
    if (!isMoved && !(use && imports.some(({ local }) => local === name))) return false;
    const isAbove = (read: NameUse) => at.start < (runsAtLoad(move, read.at) ? read : last).at.start;
    return reads.some(
      (read) => read.name === name && isAbove(read) && (!use || isFromProject(move, name) || canSee(move, read, use)),
    );
  };
  object(move, changesAtLoad(move).filter(isSeen), "may no longer run before that code");
}

function object({ files, source, obstacles }: ModuleMove, changes: LoadChange[], order: string): void {
  for (const { name, at, isInCall } of uniqueBy(changes, ({ at }) => `${at.start}`)) {
    const why = `this ${isInCall ? "call " : ""}changes ${name}, which the moved code reads as it loads, and ${order}`;
    obstacles.push({ ...files.spanOf(source, at), why });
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
  return [...reads];
}

function isFromProject({ files, source }: ModuleMove, name: string): boolean {
  const binding = files.open(source).scope.imports.find(({ local }) => local === name);
  return !!binding?.imported && files.targetsOf(source, binding.specifier).length > 0;
}

/** A new member shows only where it is read by name, or where its holder is taken as a whole. The language itself reads `__new__` and its like. */
function canSee(move: ModuleMove, read: NameUse, change: NameUse): boolean {
  if (change.member?.startsWith("__") || (change.member && change.member === read.member)) return true;
  const isOneMember = ({ member, at }: NameUse) => !!member && !move.topLevel.invoked.has(at.start);
  // An import that gets a new member may as well be a class.
  const isData =
    declarationsOf(move, read.name).some(({ role }) => role === "value") ||
    (isFromProject(move, read.name) && !isOneMember(change));
  return isData && !(isOneMember(read) && isOneMember(change));
}
