import { undoChange } from "#analysis/changes/undo.ts";
import type { Action, Context } from "../action.ts";
import { renderUndone, type Undone } from "../render/changes.ts";
import { intentOf, journalToWrite } from "./write.ts";

export const undo: Action<Undone> = {
  name: "undo",
  summary: "Take back the last change, or the one whose id is in --query",
  examples: [""],
  takes: ["query"],
  writes: "always",
  run,
  render: renderUndone,
};

function run(context: Context): Promise<Undone> {
  const { call, caller, params } = context;
  const { timeoutMs } = intentOf(context);
  const wanted = { id: params.query?.trim(), caller: caller.id, signal: call.signal, timeoutMs };
  return undoChange(context, journalToWrite(context), wanted);
}
