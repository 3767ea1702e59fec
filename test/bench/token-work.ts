// What whole tasks cost a model, in calls and o200k tokens: with Sextant, with ripgrep, read, edit and the checker, and with Serena.
// Usage: bun test/bench/token-work.ts [--suite editing] [--project rxjs,rich] [--only text] [--no-serena] [--show]
// A task has plans for each contender, and its cheapest right one counts. Needs ripgrep.
import { parseArgs } from "node:util";
import which from "which";
import { createLspTool } from "#coding-agent/index.ts";
import { environment } from "./environment.ts";
import { restore, workingCopy } from "./projects.ts";
import { chosen, figure, table } from "./report.ts";
import { SERENA, serena } from "./serena.ts";
import { agent, noteBaseline } from "./token-agent.ts";
import { EDITING_TASKS } from "./token-editing-tasks.ts";
import { READING_TASKS } from "./token-reading-tasks.ts";

if (!which.sync("rg", { nothrow: true }))
  throw new Error("This benchmark needs ripgrep. Install it, and run it again.");

const SUITES = { editing: EDITING_TASKS, reading: READING_TASKS };
const TITLES = { sextant: "Sextant", shell: "ripgrep, read, edit and the checker", serena: SERENA };

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
const { values } = parseArgs({ options: { suite: text, project: text, only: text, "no-serena": flag, show: flag } });

/** A plan gets the agent's tools, and as `patch` what Sextant's last right plan changed. */
async function rowOf(task, copy, tools) {
  const row = { title: `${task.title} (${task.project})` };
  let patch = "";
  for (const contender of Object.keys(TITLES).filter((name) => task[name] && (name !== "serena" || tools.serena))) {
    const attempts = [];
    for (const plan of task[contender]) {
      const own = agent(copy, { ...tools, show: values.show });
      await plan({ ...own, patch });
      const right = Boolean(await task.isRight(own.cost.output, { copy }));
      copy.git("add", "--intent-to-add", ".");
      if (contender === "sextant" && right)
        patch = copy.git("diff", "--no-renames", "--unified=0", "--inter-hunk-context=2");
      attempts.push({ ...own.cost, right });
      restore(copy);
    }
    row[contender] = attempts.toSorted((a, b) => b.right - a.right || a.tokens - b.tokens)[0];
  }
  return row;
}

async function rowsOf(tasks) {
  const rows = new Map();
  for (const [project, own] of Map.groupBy(tasks, (task) => task.project)) {
    const copy = await workingCopy(project);
    const tools = { sextant: createLspTool({ cwd: copy.root, env: environment(copy), shared: false }) };
    try {
      if (own.some((task) => task.runsChecker)) await noteBaseline(copy);
      if (!values["no-serena"] && own.some((task) => task.serena)) tools.serena = await serena(copy);
      for (const task of own) rows.set(task, await rowOf(task, copy, tools));
    } finally {
      await Promise.all(Object.values(tools).map((tool) => tool.close()));
      copy.remove();
    }
  }
  return tasks.map((task) => rows.get(task));
}

function print(rows) {
  const contenders = Object.keys(TITLES).filter((name) => rows.every((row) => row[name]));
  const sum = (pick) => ({
    calls: rows.reduce((total, row) => total + pick(row).calls, 0),
    tokens: rows.reduce((total, row) => total + pick(row).tokens, 0),
  });
  const totals = Object.fromEntries(contenders.map((name) => [name, sum((row) => row[name])]));
  const cell = ({ calls, tokens, right = true }) => `${calls} / ${figure(tokens)}${right ? "" : " (misses part)"}`;
  const cells = [...rows, { title: "All", ...totals }].map((row) => [
    row.title,
    ...contenders.map((name) => cell(row[name])),
  ]);
  console.log(table(["Task (calls / tokens)", ...contenders.map((name) => TITLES[name])], cells));

  const { sextant, shell } = totals;
  const share = ({ calls, tokens }) =>
    `${Math.round((100 * sextant.calls) / calls)}% of the calls and ${Math.round((100 * sextant.tokens) / tokens)}% of the tokens`;
  console.log(`Sextant takes ${share(shell)} of ${TITLES.shell}.`);
  const wins = rows.filter((row) => row.sextant.right && row.sextant.tokens < row.shell.tokens);
  console.log(`It is right and takes fewer tokens in ${wins.length} of ${rows.length} tasks.`);
  const reads = sum((row) => row.shell.firstReads);
  const without = { calls: shell.calls - reads.calls, tokens: shell.tokens - reads.tokens };
  if (reads.calls > 0) console.log(`Where a file may be edited unread, it takes ${share(without)}.`);
}

for (const suite of chosen(values.suite, Object.keys(SUITES))) {
  const projects = values.project?.split(",");
  const isWanted = ({ project, title }) => (projects?.includes(project) ?? true) && title.includes(values.only ?? "");
  const tasks = SUITES[suite].filter(isWanted);
  if (tasks.length > 0) print(await rowsOf(tasks));
}
