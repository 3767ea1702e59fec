// A warm `replace`, against writing the same text to the file and asking for the same diagnostics. It may take 10 ms more.
// Usage: bun test/bench/speed-replace.ts [--project rxjs,rich] [--samples 100]      (after `npm run build`)
import { parseArgs } from "node:util";
import { library } from "./contenders.ts";
import { workingCopy } from "./projects.ts";
import { chosen, figure, machine, median, metOrNot, table } from "./report.ts";

const ALLOWANCE_MS = 10;
/** What one copy does after its answer must not slow the other's call. */
const PAUSE_MS = 30;

/** A function that other files call, with a part of its body and of its signature, each as it is and as it becomes. */
const SUBJECTS = {
  rxjs: {
    file: "src/internal/util/args.ts",
    symbol: "popNumber",
    body: ["'number'", (n) => `'number' && ${n} < args.length`],
    signature: ["defaultValue: number", (n) => `defaultValue: number, extra${n}${n % 2 ? "?" : ""}: number`],
  },
  "rxjs's largest file": {
    project: "rxjs",
    file: "src/internal/testing/TestScheduler.ts",
    symbol: "TestScheduler.parseMarblesAsSubscriptions",
    body: ["let frame = 0;", (n) => `let frame = ${n + 1};`],
  },
  rich: {
    file: "rich/_ratio.py",
    symbol: "ratio_reduce",
    body: ["total_remaining = total", (n) => `total_remaining = total + ${n}`],
    signature: ["values: List[int]", (n) => `values: List[int], extra${n}: int${n % 2 ? " = 0" : ""}`],
  },
  "rich's largest file": {
    project: "rich",
    file: "rich/console.py",
    symbol: "Console.measure",
    body: ["return measurement", (n) => `assert ${n} < self.width\n        return measurement`],
  },
  pflag: {
    file: "flag.go",
    symbol: "wrapN",
    // A body can close an initialization cycle, so `replace` also checks the files that have top-level variables.
    scope: (copy) => `{${copy.sources().filter((file) => /^var /m.test(copy.read(file)))}}`,
    body: ["i+slop > len(s)", (n) => `i+slop > len(s)+${n}`],
    signature: ["s string)", (n) => `s string, extra${n} ${n % 2 ? "..." : ""}int)`],
  },
  semver: {
    file: "src/eval.rs",
    symbol: "pre_is_compatible",
    body: ["cmp.major == ver.major", (n) => `cmp.major + ${n} == ver.major`],
    signature: ["ver: &Version)", (n) => `ver: &Version${n % 2 ? `/* ${n} */` : `, _extra${n}: u8`})`],
  },
};
const ROWS = { body: "The body changes", signature: "The signature changes, breaking and mending the calls in turn" };

const { values } = parseArgs({ options: { project: { type: "string" }, samples: { type: "string" } } });
const samples = Number(values.samples ?? 100);

/** The times of both ways to make each of a row's edits. The first two edits are a warm-up. */
async function timePairs(replacing, writing, { file, symbol, source, original, scope }, row, [from, to]) {
  const pairs = [];
  for (let sample = 0; sample < samples / 2 + 2; sample++) {
    const text = source.replace(from, to(sample));
    const pair = {};
    const ways = [
      async () => {
        const replaced = await replacing.tool.call({ action: "replace", file, symbol, text });
        const shouldBreak = row === "signature" && sample % 2 === 0;
        if (replaced.details.diagnostics.length > 0 !== shouldBreak) throw new Error(`Wrong: ${replaced.text}`);
        pair.replace = replaced.ms;
      },
      async () => {
        const start = performance.now();
        writing.copy.write(file, original.replace(source, text));
        const writeMs = performance.now() - start;
        const asked = await writing.tool.call({ action: "diagnostics", file: scope[row], query: "types" });
        pair.write = writeMs + asked.ms;
      },
    ];
    // Who goes first changes every other time, since the samples alternate between breaking and mending.
    for (const way of sample % 4 < 2 ? ways : ways.toReversed()) {
      await Bun.sleep(PAUSE_MS);
      await way();
    }
    if (replacing.copy.read(file) !== writing.copy.read(file)) throw new Error(`The copies of ${file} differ.`);
    if (sample >= 2) pairs.push(pair);
  }
  for (const { copy, tool } of [replacing, writing]) {
    copy.write(file, original);
    await tool.call({ action: "diagnostics", file: "*" });
  }
  return pairs;
}

async function measure(name) {
  const { project = name, file, symbol, scope, ...parts } = SUBJECTS[name];
  const sides = [];
  const rows = [];
  try {
    while (sides.length < 2) {
      const copy = await workingCopy(project);
      sides.push({ copy, tool: await library(copy) });
    }
    const [one, other] = sides;
    const [{ text: source }] = (await one.tool.call({ action: "source", file, symbol })).details.source;
    const scopes = { body: scope?.(one.copy) ?? file, signature: "*" };
    const subject = { file, symbol, source, original: one.copy.read(file), scope: scopes };
    for (const { tool } of sides) await tool.call({ action: "diagnostics", file: "*" });
    for (const [row, edit] of Object.entries(parts)) {
      // One server process can be faster than its twin by more than the allowance, so each serves both ways in turn.
      const halves = [await timePairs(one, other, subject, row, edit), await timePairs(other, one, subject, row, edit)];
      const [first, second] = halves.map((pairs) => median(pairs.map(({ replace, write }) => replace - write)));
      const extra = (first + second) / 2;
      const times = ["replace", "write"].map((way) => figure(median(halves.flat().map((pair) => pair[way]))));
      rows.push([name, ROWS[row], ...times, extra.toFixed(1), metOrNot(extra <= ALLOWANCE_MS)]);
    }
  } finally {
    await Promise.all(sides.map(({ tool }) => tool.close()));
    for (const { copy } of sides) copy.remove();
  }
  return rows;
}

const rows = [];
for (const project of chosen(values.project, Object.keys(SUBJECTS))) rows.push(...(await measure(project)));
console.log(`${await machine()}\n`);
const times = ["`replace`", "Write and `diagnostics`", "Difference for the same edit"];
console.log(table(["Project", "Median, in ms", ...times, `Within ${ALLOWANCE_MS} ms`], rows));
