// Times `impact` of random functions in django against a whole check. With `--unused`, it times `unused "*"` on django
// and effect, and prints its progress. Run it alone on the machine.
// `bun test/bench/impact-speed.ts [--count 31] [--unused] [--dist DIR] [project...]`
import { join } from "node:path";
import { parseArgs } from "node:util";
import { repository } from "./checkers.ts";
import { build, library } from "./contenders.ts";
import { environment } from "./environment.ts";
import { functionsIn } from "./impact/functions.ts";
import { workingCopy } from "./projects.ts";
import { seeded } from "./random.ts";
import { figure, machine, median, metOrNot, table } from "./report.ts";
import { run } from "./run.ts";

const { values, positionals } = parseArgs({
  options: { count: { type: "string", default: "31" }, unused: { type: "boolean" }, dist: { type: "string" } },
  allowPositionals: true,
});

/** Each series has a process and servers of its own, so that none warms another. */
async function series(copy, calls) {
  const tool = await library(copy, { dist: values.dist });
  const results = [];
  for (const params of calls) {
    const started = performance.now();
    const { details } = await tool.call(params);
    if (!details.success) throw new Error(details.error);
    results.push({ ms: performance.now() - started, details });
  }
  await tool.close();
  return results;
}

async function timeImpact(copy) {
  const functions = seeded(1).shuffle(functionsIn(copy)).slice(0, Number(values.count));
  const impacts = await series(
    copy,
    functions.map(({ file, line, name }) => ({ action: "impact", file, line, symbol: name })),
  );
  const [check] = await series(copy, [{ action: "diagnostics", file: "*" }]);
  const middle = median(impacts.map(({ ms }) => ms));
  return {
    "Whole check": figure(check.ms),
    "First impact": figure(impacts[0].ms),
    "Median impact": figure(middle),
    "Slowest later": figure(Math.max(...impacts.slice(1).map(({ ms }) => ms))),
    "Under a tenth": metOrNot(middle < check.ms / 10),
    Partial: `${impacts.filter(({ details }) => details.certainty !== "complete").length} of ${impacts.length}`,
  };
}

async function timeUnused(copy) {
  const args = [join(import.meta.dirname, "impact/progress.mjs"), values.dist ?? join(repository, "dist")];
  const { stdout } = await run("node", args, { cwd: copy.root, env: environment(copy) });
  const { updates, ms, details } = JSON.parse(stdout);
  for (const { at, text } of updates) console.error(`${copy.name} ${(at / 1000).toFixed(1)} s: ${text}`);
  for (const gap of details.gaps ?? []) console.error(`${copy.name}: ${gap}`);
  const times = [0, ...updates.map(({ at }) => at), ms];
  return {
    Files: details.checkedFiles,
    Time: figure(ms),
    "Progress updates": updates.length,
    "Longest silence": figure(Math.max(...times.slice(1).map((at, index) => at - times[index]))),
    Dead: details.symbols.length,
    Certainty: details.certainty,
  };
}

if (!values.dist) await build();
const [measure, names] = values.unused ? [timeUnused, ["django", "effect"]] : [timeImpact, ["django"]];
const rows = [];
for (const name of positionals.length > 0 ? positionals : names) {
  const copy = await workingCopy(name);
  rows.push({ Project: name, ...(await measure(copy).finally(copy.remove)) });
}
console.log(`${await machine()}. Times are in ms.\n\n${table(Object.keys(rows[0]), rows.map(Object.values))}`);
