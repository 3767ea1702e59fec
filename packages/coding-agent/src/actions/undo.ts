import type { Action, Context } from "../action.ts";
import { plural } from "../render/budget.ts";
import type { Rendered, View } from "../render/view.ts";
import { shorten, shown } from "../render/view.ts";
import { journalToWrite } from "./write.ts";

interface Undone {
  id: string;
  label: string;
  paths: string[];
}

export const undo: Action<Undone> = {
  name: "undo",
  summary: "Take back the last change, or the one whose id is in --query",
  examples: [""],
  takes: ["query"],
  writes: "always",
  run,
  render,
};

async function run(context: Context): Promise<Undone> {
  const { call, caller, params } = context;
  const { id, label, files } = await journalToWrite(context).undo({
    id: params.query?.trim(),
    caller: caller.id,
    signal: call.signal,
  });
  return { id, label, paths: files };
}

function render({ id, label, paths }: Undone, view: View): Rendered {
  const files = paths.map((path) => ({ file: shown(view, path), kind: "edit" as const, edits: 0 }));
  const head = `Undid ${id} (${shorten(view, label)}): ${plural(paths.length, "file")} restored.`;
  return { head, details: { applied: true, changeId: id, files } };
}
