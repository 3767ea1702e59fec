import { planFormat, planReplacement } from "#analysis/changes/format.ts";
import { formatWithOwnTool } from "#languages/tools/formatters.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import type { Action, Context } from "../action.ts";
import type { Change, Unchanged } from "../render/changes.ts";
import { renderChange } from "../render/changes.ts";
import { namedFile } from "../target/files.ts";
import { write } from "./write.ts";

export const format: Action<Change | Unchanged> = {
  name: "format",
  summary: "Format a file",
  examples: ["src/cart.ts", "src/cart.ts --no-apply"],
  takes: ["file", "apply"],
  writes: "by default",
  run,
  render: renderChange,
};

function run(context: Context): Promise<Change | Unchanged> {
  return write<Unchanged>(context, async () => {
    const { path, source } = namedFile(context);
    const plan = await planFor(context, path, source);
    if (plan.isEmpty) return { kind: "unchanged", reason: `The formatter leaves ${path} as it is.` };
    return { kind: "change", label: `formatting of ${path}`, plan, mayMend: false };
  });
}

/** From the formatter that the project sets up, else the file's server, else one that is installed. */
async function planFor(context: Context, path: string, source: SourceText): Promise<EditPlan> {
  const onCommandLine = async (anyInstalled: boolean) => {
    const newText = await formatWithOwnTool(context, path, source.text, { anyInstalled });
    return newText === undefined ? undefined : planReplacement(context, path, source, newText);
  };
  const own = await onCommandLine(false);
  if (own) return own;
  try {
    return await planFormat(context, path, source);
  } catch (error) {
    const plan = isFailure(error, "unsupported") ? await onCommandLine(true) : undefined;
    if (!plan) throw error;
    return plan;
  }
}
