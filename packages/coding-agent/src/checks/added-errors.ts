import {
  checkFiles,
  type EditPlan,
  type Findings,
  groupBy,
  listSome,
  type Problem,
} from "../../../lsp-client/src/index.ts";
import { overlayOf } from "../actions/write.ts";
import type { Context } from "../answer.ts";
import { type Comparison, introducedProblems } from "./problems.ts";

const EVIDENCE = 8;

export function errorsIn({ problems }: Findings): Problem[] {
  return problems.filter((problem) => problem.severity === "error");
}

export function editedFiles(plan: EditPlan): Comparison["files"] {
  return new Map(plan.files.map((file) => [file.path, file]));
}

/** Names the files that a check did not reach, which makes the answer partial. */
export function noteUnchecked({ call }: Context, { unchecked }: Findings): void {
  const lacking = unchecked.filter(({ why }) => why !== "unserved" && why !== "excluded");
  for (const [reason, files] of groupBy(lacking, ({ reason }) => reason)) {
    call.gaps.add(`${listSome(files.map(({ path }) => path))} could not be checked for new errors: ${reason}`);
  }
}

/** The errors that a plan of text edits would add to `paths`, found on unsaved text, and the errors there before. */
export async function errorsAddedBy(
  context: Context,
  plan: EditPlan,
  paths: string[],
  renamed?: Comparison["renamed"],
) {
  const { call } = context;
  call.progress("Checking the change");
  const after = await checkFiles(call, paths, { overlay: overlayOf(plan), linters: false });
  call.throwIfOver("the change to be checked");
  noteUnchecked(context, after);
  if (errorsIn(after).length === 0) return { added: [], before: [] };
  const created = new Set(plan.files.filter(({ kind }) => kind === "create").map(({ path }) => path));
  const before = errorsIn(
    await checkFiles(
      call,
      paths.filter((path) => !created.has(path)),
      { linters: false },
    ),
  );
  call.throwIfOver("the change to be checked");
  return {
    added: introducedProblems(before, errorsIn(after), { files: editedFiles(plan), renamed }),
    before,
    after: errorsIn(after),
  };
}

export function evidenceOf(problems: Problem[]): string {
  const lines = problems
    .slice(0, EVIDENCE)
    .map(
      ({ path, range: { start }, message }) =>
        `  ${path}:${start.line + 1}:${start.character + 1} ${message.split("\n")[0]?.slice(0, 300)}`,
    );
  return [...lines, ...(problems.length > EVIDENCE ? [`  and ${problems.length - EVIDENCE} more`] : [])].join("\n");
}
