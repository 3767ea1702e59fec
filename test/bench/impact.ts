// Makes random functions throw, and compares the test files that then fail with those that `impact` named.
// `bun test/bench/impact.ts [--count 15] [--seed 1] [--dist DIR] [project...]`
import { functionsIn, insert } from "./impact/functions.ts";
import { forEachProject } from "./impact/options.ts";
import { SUITES } from "./impact/suites.ts";
import { verdictOn } from "./impact/verdicts.ts";
import { restore } from "./projects.ts";

/** In Python it goes before the docstring, which is the body's first statement too. */
const THROWS = {
  python: ({ indent }) => `${indent}    raise RuntimeError("planted")\n`,
  typescript: () => 'throw new Error("planted");\n',
  go: () => 'panic("planted")\n',
  rust: () => 'if true { panic!("planted") }\n',
};

async function measure({ name, copy, tool, random, count }) {
  const suite = SUITES[name];
  const files = suite.files(copy);
  const row = { functions: 0, suite: 0, selected: 0, calling: 0, failing: 0, missed: 0, failingAndCalling: 0 };
  for (const chosen of random.shuffle(functionsIn(copy)).slice(0, count)) {
    const { file, line } = chosen;
    const { text, details } = await tool.call({ action: "impact", file, line, symbol: chosen.name });
    const { tests = [] } = details;
    const selected = new Set(tests.map((test) => test.file));
    const calling = new Set(tests.filter(({ reach }) => reach !== "imports").map((test) => test.file));
    insert(copy, file, chosen.body, THROWS[copy.language](chosen));
    const failing = [...new Set(await verdictOn(copy, "failing files", () => suite.failing(copy)))];
    restore(copy);
    const missed = failing.filter((test) => !selected.has(test));
    const counts = {
      functions: 1,
      suite: files.length,
      selected: files.filter((test) => selected.has(test)).length,
      calling: files.filter((test) => calling.has(test)).length,
      failing: failing.length,
      missed: missed.length,
      failingAndCalling: failing.filter((test) => calling.has(test)).length,
    };
    for (const column in counts) row[column] += counts[column];
    console.error(`${name} ${file}:${line} ${chosen.name} ${JSON.stringify(counts)}`);
    if (missed.length > 0) console.error(`    missed ${missed.join(" ")}\n${text.replace(/^/gm, "    ")}`);
  }
  return row;
}

const total = await forEachProject({ count: 15 }, measure);
const share = (part, whole) => `${Math.round((100 * total(part)) / total(whole))}%`;
console.log(
  `${total("missed")} of ${total("failing")} failing test files were missed, for ${total("functions")} functions.`,
);
console.log(
  `It selects ${share("selected", "suite")} of the suite, and says of ${share("calling", "suite")} that it calls the function or may.`,
);
console.log(`That part holds ${total("failingAndCalling")} of the failing files.`);
process.exitCode = total("missed") > 0 ? 1 : 0;
