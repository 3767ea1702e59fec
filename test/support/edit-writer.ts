// A writer for tests that kill it or race it. Bundled with faulty-fs.ts.

import { Journal } from "#lsp-client/edits/journal.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { changesIn, textEdit } from "./edits.ts";
import { fault } from "./faulty-fs.ts";

function planOf(root, documentChanges) {
  const plan = new EditPlan(root);
  plan.add({ documentChanges });
  return plan;
}

const operations = {
  commit: (journal, { root, changes }) => journal.commit(planOf(root, changes), { label: "test" }),
  undo: (journal) => journal.undo({}),
  recover: (journal) => journal.recover(),
  /** Writes, says so, and stays inside the transaction until killed. */
  hold: (journal, { root, changes }) =>
    journal.commit(planOf(root, changes), {
      label: "test",
      verify: () => new Promise(() => process.stdin.resume() && console.log("holding")),
    }),
  /** Puts a line at the top of each file, `times` times over. */
  async prepend(journal, { root, files, line, times }) {
    const { edit } = changesIn(root);
    for (let done = 0; done < times; ) {
      const plan = planOf(
        root,
        files.map((name) => edit(name, textEdit(0, 0, 0, 0, `${line}\n`))),
      );
      try {
        await journal.commit(plan, { label: line });
        done++;
      } catch (error) {
        if (error.kind !== "stale") throw error;
      }
    }
  },
};

export async function run(job) {
  Object.assign(fault, { kind: job.fault, at: job.at, calls: 0 });
  try {
    await operations[job.operation](new Journal(job.root, process.env), job);
    return { calls: fault.calls };
  } catch (error) {
    return { calls: fault.calls, kind: error.kind ?? "unexpected", message: error.message };
  }
}

if (process.argv[2] === "--job") console.log(JSON.stringify(await run(JSON.parse(process.argv[3]))));
