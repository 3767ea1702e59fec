// Renames randomly chosen symbols in real projects, with each language's own checker as the judge.
// `bun test/bench/renames.ts [--count 100] [--seed 1] [--only N,N] [project...]`
import { parseArgs } from "node:util";
import { errorLines } from "./checkers.ts";
import { build, library } from "./contenders.ts";
import { workingCopy } from "./projects.ts";
import { seeded } from "./random.ts";
import { symbolsOf } from "./random-symbols.ts";
import { judgeApplied, Trial } from "./rename-judge.ts";

/** Errors to append to a file, given the old and the new name. */
const PLANTS = {
  typescript: (old, fresh) => [
    `const planted: string = 1;`,
    `${old}.planted.planted;`,
    `${fresh}.planted;`,
    `const planted = ;`,
  ],
  python: (old, fresh) => [
    `planted: str = 1`,
    `planted: None = [${old}]`,
    `planted: None = [${fresh}]`,
    `planted = = 1`,
  ],
  go: (old, fresh) => [`var _ string = 1`, `var _ = ${old}.planted`, `var _ = ${fresh}.planted`, `var _ = planted()`],
  rust: (old, fresh) => [
    `const _: u8 = "planted";`,
    `fn _planted() -> u8 { (${old},) }`,
    `fn _planted() -> u8 { (${fresh},) }`,
    `use crate::planted;`,
  ],
};

function describe({ copy, index, outcome, place, newName, plant, isPartial, why, text }, isWhole) {
  const notes = [plant && `planted ${plant}`, isPartial && "partial", why].filter(Boolean).join("; ");
  console.error(`${copy.name} ${index} ${outcome}: ${place.file}:${place.line} ${place.symbol} to ${newName} ${notes}`);
  if (isWhole || !["applied", "refused"].includes(outcome)) console.error(text.replace(/^/gm, "    "));
}

/** Every fourth has an error planted first. Every fifth takes a word from the lines around it, and so may clash. */
async function measure(name, { count, seed, only }) {
  const copy = await workingCopy(name);
  const tool = await library(copy);
  const random = seeded(Number(seed));
  const start = copy.git("rev-parse", "HEAD").trim();
  const trials = [];
  try {
    const baseline = errorLines(await copy.check());
    let index = 0;
    for await (const symbol of symbolsOf(copy, tool, random)) {
      if (++index > Number(count)) break;
      const others = symbol.near.filter((other) => other !== symbol.name);
      const mayMerge = index % 5 === 0 && others.length > 0;
      const newName = mayMerge ? random.pick(others) : symbol.name.replace(/(?=_*$)/, "9");
      const plants = PLANTS[copy.language](symbol.name, newName);
      const kind = index % 4 === 0 ? random.below(plants.length) : undefined;
      if (only && !only.split(",").includes(String(index))) continue;
      const trial = new Trial(copy, tool, baseline, { ...symbol, newName, mayMerge, kind, plant: plants[kind] });
      trials.push(Object.assign(trial, { index }));
      await trial.run();
      describe(trial, only);
      copy.git("reset", "-q", "--hard", start);
      copy.git("clean", "-qfd");
    }
    await tool.close();
    const applied = trials.filter(({ outcome }) => outcome === "applied");
    await judgeApplied(copy, baseline, applied);
    for (const trial of applied.filter(({ outcome }) => outcome === "wrong")) describe(trial);
  } finally {
    await tool.close();
    copy.remove();
  }
  const counted = (outcome) => [outcome, trials.filter((trial) => trial.outcome === outcome).length];
  const partial = trials.filter(({ outcome, isPartial }) => outcome === "applied" && isPartial).length;
  return {
    ...Object.fromEntries(["applied", "refused", "false refusal", "wrong"].map(counted)),
    "applied as partial": partial,
  };
}

const text = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  options: { count: text("100"), seed: text("1"), only: text("") },
  allowPositionals: true,
});
await build();
const rows = {};
for (const name of positionals.length > 0 ? positionals : ["rxjs", "rich", "pflag", "semver"])
  rows[name] = await measure(name, values);
console.table(rows);
process.exitCode = Object.values(rows).some((row) => row.wrong + row["false refusal"] > 0) ? 1 : 0;
