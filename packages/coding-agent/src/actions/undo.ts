import type { Answer, Context } from "../answer.ts";

export async function undo({ workspace, call, caller, params }: Context): Promise<Answer> {
  const { id, label, files } = await workspace.journal.undo({
    id: params.query?.trim(),
    caller: caller.id,
    signal: call.signal,
  });
  return { kind: "undone", id, label, paths: files };
}
