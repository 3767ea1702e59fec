// Moves, re-signs and deletes random declarations in real projects, with each project's own tests and build as the judge.
// `bun test/bench/reshaping.ts [--seed 1] [--actions move,signature,delete] [--held-out] [--no-judge] [project...]`
// Each refusal is printed in full. `--no-judge` only makes the calls, so it cannot tell whether a change is wrong.
import { parseArgs } from "node:util";
import { build, library } from "./contenders.ts";
import { restore } from "./projects.ts";
import { seeded } from "./random.ts";
import { checkedCopy, judge, patchOf } from "./refactorings/judge.ts";
import { HELD_OUT, PROJECTS } from "./refactorings/projects.ts";
import { declarationsOf, deletionsOf, movesOf, signaturesOf } from "./reshaping/trials.ts";

const TRIALS = { move: movesOf, signature: signaturesOf, delete: deletionsOf };
/** Moves and signatures add up to 100 each. The Vue template declares little, and Rust has no `move`. */
const USUAL_SHARES = { move: 16, signature: 14, delete: 30 };
const SHARES = { vue: { move: 4, signature: 2 }, semver: { move: 0 } };
/** Most declarations are in use, so deletions are tried until the share has landed, or this many were tried. */
const DELETIONS_TRIED = 60;
const LEAST_DELETIONS = 50;
const LEAST_LANDED = 0.85;

const indented = (text) => text.trim().replace(/^/gm, "    ");

/** Makes the call and takes its change back. The result is what the judge takes. */
async function attempt(copy, tool, trial) {
  const { text, details } = await tool.call(trial.params);
  const patch = patchOf(copy);
  restore(copy);
  return { ...trial, text, patch, isComplete: !!details.applied && details.certainty === "complete" };
}

async function attemptsIn(copy, name, { seed, actions }) {
  const tool = await library(copy);
  const attempts = [];
  try {
    for (const action of actions.split(",")) {
      const random = seeded(Number(seed) + Object.keys(TRIALS).indexOf(action) * 1000);
      const share = SHARES[name]?.[action] ?? USUAL_SHARES[action];
      const own = [];
      const isDone = () =>
        action === "delete"
          ? own.filter(({ isComplete }) => isComplete).length === share || own.length === DELETIONS_TRIED
          : own.filter(({ isImpossible }) => !isImpossible).length === share;
      for (const trial of TRIALS[action](copy, await declarationsOf(copy, tool, random), random)) {
        if (isDone()) break;
        const made = await attempt(copy, tool, { ...trial, isExtra: action !== "delete" && own.length >= share });
        own.push(made);
        const outcome = `${made.isComplete ? "landed" : "stopped"}${made.isImpossible ? " (impossible)" : ""}`;
        console.error(`${name} ${outcome}: ${JSON.stringify(made.params)}`);
        if (!made.isComplete) console.error(indented(made.text));
      }
      attempts.push(...own);
    }
  } finally {
    await tool.close();
  }
  return attempts;
}

/** A deleted Rust function takes its own doc test along, so one test fewer passes. */
const isWrong = ({ failure, params, patch }) =>
  !!failure && !(params.action === "delete" && failure.startsWith("Only ") && patch.includes("/// ```"));

async function measure(name, project, options) {
  const copy = await checkedCopy(name, project);
  try {
    const attempts = await attemptsIn(copy, name, options);
    if (options["no-judge"]) return attempts;
    await judge(
      copy,
      project,
      attempts.filter(({ isComplete }) => isComplete),
    );
    for (const { params, text, patch, failure } of attempts.filter(isWrong))
      console.error(`${name} WRONG: ${JSON.stringify(params)}
${indented(`${text}
${patch}
${failure}`)}`);
    return attempts;
  } finally {
    copy.remove();
  }
}

/** An impossible trial is made like any other, and one more is drawn for it. So there are two ways to count. */
const COUNTS = { "As drawn": ({ isExtra }) => !isExtra, "Possible ones": ({ isImpossible }) => !isImpossible };

function rowOf(attempts, counts) {
  const cellOf = (action) => {
    const own = attempts.filter((each) => each.params.action === action && counts(each));
    return [action, `${own.filter(({ isComplete }) => isComplete).length} of ${own.length}`];
  };
  const wrong = values["no-judge"] ? "not judged" : attempts.filter(isWrong).length;
  return { ...Object.fromEntries(Object.keys(TRIALS).map(cellOf)), wrong };
}

const text = (value) => ({ type: "string", default: value });
const flag = { type: "boolean" };
const { values, positionals } = parseArgs({
  options: { seed: text("1"), actions: text(Object.keys(TRIALS).join()), "held-out": flag, "no-judge": flag },
  allowPositionals: true,
});
await build();
const projects = values["held-out"] ? HELD_OUT : PROJECTS;
const results = {};
for (const name of positionals.length > 0 ? positionals : Object.keys(projects))
  results[name] = await measure(name, projects[name], values);
const all = Object.values(results).flat();
for (const [title, counts] of Object.entries(COUNTS)) {
  const rows = Object.entries({ ...results, all }).map(([name, attempts]) => [name, rowOf(attempts, counts)]);
  console.log(title);
  console.table(Object.fromEntries(rows));
}
const reshaped = all.filter(({ params, isImpossible }) => params.action !== "delete" && !isImpossible);
const landed = reshaped.filter(({ isComplete }) => isComplete);
const deleted = all.filter(({ params, isComplete }) => params.action === "delete" && isComplete);
const isWholeRun = positionals.length === 0 && !values["held-out"] && values.actions.includes("delete");
const hasTooFew = landed.length < reshaped.length * LEAST_LANDED || (isWholeRun && deleted.length < LEAST_DELETIONS);
process.exitCode = all.some(isWrong) || hasTooFew ? 1 : 0;
