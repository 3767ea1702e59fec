import { pacer } from "#analysis/pacing.ts";
import type { Scope } from "#analysis/workspace.ts";
import type { Action, Context } from "../action.ts";
import { mayWrite, type Writes } from "../may-write.ts";
import { failure, type ToolResult } from "../result.ts";
import type { CallOptions } from "../types.ts";
import { BUDGET, fit } from "./budget.ts";
import { describeGap } from "./gaps.ts";
import type { PossibleUsesRemain } from "./possible.ts";
import { possibleDetail, possibleLines } from "./possible.ts";
import { shorten, type View } from "./view.ts";

/** The call's own notes, and whatever did not take effect for the servers that it looked at. */
/** `said` is what the answer says already, as its gaps or its failure. */
function notesOf(scope: Scope | undefined, view: View, said: string[]): string[] {
  if (!scope) return [];
  const { workspace, call, router } = scope;
  const routes = [...router.takenBy(call)];
  const names = new Set([...routes.map(({ config }) => config), ...workspace.servicesOf(call)].map(({ name }) => name));
  const notices = router.config.notices.filter(({ servers }) => !servers || servers.some((name) => names.has(name)));
  const all = [...call.notes, ...notices.map(({ message }) => message), ...routes.flatMap((route) => route.notices)];
  return [...new Set(all)]
    .map((note) => shorten(view, note))
    .filter((note) => !said.some((text) => text.includes(note)));
}

function bounded(lines: string[], most: number): string[] {
  const text = lines.join("\n");
  return text.length <= most ? lines : [`${text.slice(0, most)}… (the rest is in details, and in --json)`];
}

export async function renderAnswer<Answer>(
  action: Action<Answer>,
  answer: Answer,
  context: Context,
  view: View,
  { isTextOnly = false }: CallOptions,
): Promise<ToolResult> {
  const { call, params } = context;
  const gaps = [...call.gaps].map((gap) => shorten(view, describeGap(gap)));
  const notes = notesOf(context, view, gaps);
  const answerView = {
    ...view,
    isComplete: gaps.length === 0,
    isTextOnly,
    isPaged: params.page !== undefined,
    pause: pacer(call),
  };
  const { details, ...listing } = await action.render(answer, answerView);
  const partial = gaps.length > 0 ? `Partial: ${bounded(gaps, BUDGET / 3).join("\n")}` : "";
  const noted = bounded(
    notes.map((note) => `Note: ${note}`),
    BUDGET / 4,
  );
  // A write says first whether it happened, and a diff must come last.
  const head = (details.applied ? [listing.head, partial] : [partial, listing.head, ...(details.diff ? noted : [])])
    .filter(Boolean)
    .join("\n");
  const tail = [...(listing.tail ?? []), ...(details.diff ? [] : noted)];
  // Asking for the next page would make the change again.
  const text = fit({ ...listing, head, tail }, details.applied ? undefined : (params.page ?? 1));
  const certainty = gaps.length > 0 ? "partial" : "complete";
  return {
    content: [{ type: "text", text }],
    details: { action: params.action, success: true, certainty, gaps, ...(notes.length > 0 && { notes }), ...details },
  };
}

/** The refusal of a change that has possible uses, with those as text and as data. */
export function renderPossibleUses(action: string, refusal: PossibleUsesRemain, view: View): ToolResult {
  const possible = refusal.possible.map((use) => possibleDetail(view, use));
  const head = `Not applied: ${shorten(view, refusal.message)}`;
  const result = failure(action, [head, ...possibleLines(possible, (BUDGET * 2) / 3), refusal.nextStep].join("\n"));
  return { ...result, details: { ...result.details, applied: false, possible } };
}

export function renderFailure(
  input: unknown,
  cause: string,
  { isLoading, scope, writes }: { isLoading: boolean; scope: Scope | undefined; writes: Writes | undefined },
  view: View,
): ToolResult {
  const given = (input as { action?: unknown } | null | undefined)?.action;
  const action = typeof given === "string" ? given.slice(0, 100) : "";
  // Nothing can be promised of a raw request that reached its server.
  const isWrite = writes === "by default" || (mayWrite(writes, input) && !(typeof writes === "object" && scope));
  const message = shorten(view, cause);
  const notes = notesOf(scope, view, [message]).map((note) => `Note: ${note}`);
  const say = (lead: string) => bounded([lead + message, ...notes], BUDGET).join("\n");
  if (isLoading && !isWrite) {
    return {
      content: [{ type: "text", text: say("Partial: ") }],
      details: { action, success: true, certainty: "partial", gaps: [message] },
    };
  }
  const result = failure(action, say(isWrite ? "Not applied: " : ""));
  return isWrite ? { ...result, details: { ...result.details, applied: false } } : result;
}
