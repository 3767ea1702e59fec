// What the code that stays changes as its module loads, by itself or through the file's own functions.

import type { NameUse } from "../../imports/rules.ts";
import type { Declaration, Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import { declarationsOf, type ModuleMove, runsAtLoad } from "./move.ts";

export interface LoadChange {
  name: string;
  /** The place at the top level that makes the change, or whose call does. */
  at: Extent;
  /** Where the value is changed in place. Undefined if the variable gets another value. */
  use?: NameUse;
  isInCall?: boolean;
}

export function changesAtLoad(move: ModuleMove): LoadChange[] {
  const { files, cargo, source, topLevel } = move;
  const { uses } = files.open(source).scope;
  const all: LoadChange[] = [
    ...topLevel.writes,
    ...uses.filter(({ at }) => topLevel.altered.has(at.start)).map((use) => ({ name: use.name, at: use.at, use })),
  ];
  const calls = uses.filter(({ at, isDoubtful }) => !isDoubtful && topLevel.invoked.has(at.start));
  const stays = ({ at }: { at: Extent }) => !cargo.holds(at) && runsAtLoad(move, at);
  const inFunctions = all.filter(({ at }) => !runsAtLoad(move, at));
  const called = (inFunctions.length > 0 ? calls.filter(stays) : []).flatMap((call) => {
    const runs = codeRunBy(move, call, calls);
    return inFunctions.filter(({ at }) => runs(at)).map((change) => ({ ...change, at: call.at, isInCall: true }));
  });
  return [...all.filter(stays), ...called];
}

/** Tells which places a call runs. A function inside a called one counts only where the call's result is called too. */
function codeRunBy(move: ModuleMove, first: NameUse, calls: NameUse[]): (at: Extent) => boolean {
  const { deferred, curried } = move.topLevel;
  const depths = new Map<Declaration, number>();
  const runsIn = ([{ whole }, most]: [Declaration, number], at: Extent) => {
    const depth = contains(whole, at) ? deferred.filter((code) => contains(code, at)).length : 0;
    return depth > 0 && depth <= most;
  };
  const pending = new Set([first]);
  for (const call of pending) {
    const depth = curried.has(call.at.start) ? 2 : 1;
    for (const callee of calleesOf(move, call).filter((each) => (depths.get(each) ?? 0) < depth)) {
      depths.set(callee, depth);
      for (const inner of calls) if (runsIn([callee, depth], inner.at)) pending.add(inner);
    }
  }
  return (at) => [...depths].some((entry) => runsIn(entry, at));
}

function calleesOf(move: ModuleMove, { name, member }: NameUse): Declaration[] {
  return declarationsOf(move, name).flatMap((declaration) => {
    if (declaration.role === "callable" || (declaration.role === "value" && !member)) return declaration;
    const wanted = member ? [member] : move.rules.constructors;
    return declaration.members.filter((each) => wanted.includes(each.name));
  });
}
