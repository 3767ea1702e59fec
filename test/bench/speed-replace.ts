// A warm `replace`, against writing the same text to the file and asking for the same diagnostics. It may take 10 ms more.
// Usage: bun test/bench/speed-replace.ts [--project rxjs,rich] [--samples 20]      (after `npm run build`)
import { parseArgs } from "node:util";
import { library } from "./contenders.ts";
import { workingCopy } from "./projects.ts";
import { chosen, figure, machine, median, metOrNot, table } from "./report.ts";

const ALLOWANCE_MS = 10;

/** A function that other files call, with a part of its body and of its signature, each as it is and as it becomes. */
const SUBJECTS = {
  rxjs: {
    file: "src/internal/util/args.ts",
    symbol: "popNumber",
    body: ["'number'", (n) => `'number' && ${n} < args.length`],
    signature: ["defaultValue: number", (n) => `defaultValue: number, extra${n}${n % 2 ? "?" : ""}: number`],
  },
  rich: {
    file: "rich/_ratio.py",
    symbol: "ratio_reduce",
    body: ["total_remaining = total", (n) => `total_remaining = total + ${n}`],
    signature: ["values: List[int]", (n) => `values: List[int], extra${n}: int${n % 2 ? " = 0" : ""}`],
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
const samples = Number(values.samples ?? 20);

async function measure(project) {
  const { file, symbol, scope, ...parts } = SUBJECTS[project];
  const [ours, theirs] = [await workingCopy(project), await workingCopy(project)];
  const [replacing, writing] = [await library(ours), await library(theirs)];
  const rows = [];
  try {
    const original = theirs.read(file);
    const files = { body: scope?.(theirs) ?? file, signature: "*" };
    const [{ text: source }] = (await replacing.call({ action: "source", file, symbol })).details.source;
    for (const tool of [replacing, writing]) await tool.call({ action: "diagnostics", file: "*" });
    for (const [row, [from, to]] of Object.entries(parts)) {
      const times = { replace: [], write: [] };
      // The first two are a warm-up. The two sides take turns, so that both meet the same noise.
      for (let sample = 0; sample < samples + 2; sample++) {
        const text = source.replace(from, to(sample));
        const replaced = await replacing.call({ action: "replace", file, symbol, text });
        const start = performance.now();
        theirs.write(file, original.replace(source, text));
        const writeMs = performance.now() - start;
        const asked = await writing.call({ action: "diagnostics", file: files[row], query: "types" });
        const shouldBreak = row === "signature" && sample % 2 === 0;
        if (ours.read(file) !== theirs.read(file) || replaced.details.diagnostics.length > 0 !== shouldBreak) {
          throw new Error(`A wrong answer in ${project}: ${replaced.text}`);
        }
        if (sample < 2) continue;
        times.replace.push(replaced.ms);
        times.write.push(writeMs + asked.ms);
      }
      const [replace, write] = [median(times.replace), median(times.write)];
      rows.push([project, ROWS[row], figure(replace), figure(write), metOrNot(replace <= write + ALLOWANCE_MS)]);
    }
  } finally {
    await Promise.all([replacing.close(), writing.close()]);
    for (const copy of [ours, theirs]) copy.remove();
  }
  return rows;
}

const rows = [];
for (const project of chosen(values.project, Object.keys(SUBJECTS))) rows.push(...(await measure(project)));
console.log(`${await machine()}\n`);
console.log(
  table(["Project", "Median, in ms", "`replace`", "Write and `diagnostics`", `Within ${ALLOWANCE_MS} ms`], rows),
);
