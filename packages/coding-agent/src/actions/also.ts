import { resolve } from "node:path";
import type { Possible, Reason } from "#analysis/occurrences/rules.ts";
import { canonical, isInside } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import { invalid } from "../params.ts";
import { PossibleUsesRemain } from "../render/possible.ts";
import { quoted } from "./located.ts";

/** These point at code that does not spell the name, or that no edit would last in. */
const NOT_REWRITABLE: Reason["kind"][] = ["built name", "convention", "generated", "unread", "lost path"];

interface Unconfirmed<Use, Mention> {
  possible: Use[];
  mentions: Mention[];
  /** What the change edits in any case. `also` may name these lines too. */
  confirmed?: Span[];
}

export interface Settled<Use, Mention> {
  taken: (Use | Mention)[];
  left: { possible: Use[]; mentions: Mention[] };
}

export function isRewritable({ reason }: Possible): boolean {
  return !NOT_REWRITABLE.includes(reason.kind);
}

/** Divides the unconfirmed places as `also` says. Without `also` or `force`, a possible use refuses all but a preview. */
export function settlePossible<Use extends Possible, Mention extends Span>(
  context: Context,
  label: string,
  places: Unconfirmed<Use, Mention>,
): Settled<Use, Mention> {
  const refusal = undecided(context, label, places.possible);
  if (refusal && context.params.apply !== false) throw refusal;
  if (refusal)
    context.call.notes.add("It is not applied while possible uses remain. Say with also which to take along.");
  return dividedByAlso(context, places);
}

export function dividedByAlso<Use extends Possible, Mention extends Span>(
  context: Context,
  { possible, mentions, confirmed = [] }: Unconfirmed<Use, Mention>,
): Settled<Use, Mention> {
  const parts = partsOf(context);
  const tests = parts
    .filter((part) => !["none", "uses", "all"].includes(part))
    .map((part) => placeTest(context, part, [...possible, ...mentions, ...confirmed]));
  const isNamed = (span: Span) => parts.includes("all") || tests.some((test) => test(span));
  const takesUse = (use: Use) => isRewritable(use) && (parts.includes("uses") || isNamed(use));
  return {
    taken: [...possible.filter(takesUse), ...mentions.filter(isNamed)],
    left: { possible: possible.filter((use) => !takesUse(use)), mentions: mentions.filter((span) => !isNamed(span)) },
  };
}

/** The refusal that is due while the caller has not said what becomes of the possible uses. */
export function undecided(context: Context, label: string, possible: Possible[]): PossibleUsesRemain | undefined {
  if (possible.length === 0 || context.params.force || partsOf(context).length > 0) return undefined;
  return new PossibleUsesRemain(label, quoted(context, possible), nextStep(possible));
}

function partsOf({ params }: Context): string[] {
  return (params.also ?? "").split(",").flatMap((part) => part.trim() || []);
}

function nextStep(possible: Possible[]): string {
  if (!possible.some(isRewritable))
    return 'These cannot be rewritten for you. To go ahead and edit them yourself, repeat the call with also: "none".';
  return 'Repeat the call with also: "uses" to take along those that hold the name, "none" to leave them, "all" to take comments and docs too, or the places to take, as in "a.py:13, docs/".';
}

/** `part` is a file, a folder or `file:line`. */
function placeTest({ caller }: Context, part: string, known: Span[]): (span: Span) => boolean {
  const [, file = part, line] = /^(.+):(\d+)$/.exec(part) ?? [];
  const given = resolve(caller.cwd, file);
  if (!statIfExists(given)) {
    throw invalid(
      `also names ${file}, which does not exist. Pass none, uses, all, or places such as "a.py:13, docs/".`,
    );
  }
  const path = canonical(given);
  if (line === undefined) return (span) => isInside(path, span.path);
  const isOnLine = (span: Span) => span.path === path && span.range.start.line === Number(line) - 1;
  if (!known.some(isOnLine)) {
    throw invalid(`also names ${part}, where there is nothing to take along. Leave also out to see the places.`);
  }
  return isOnLine;
}
