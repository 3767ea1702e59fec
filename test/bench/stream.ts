// Adds an error to effect's 11,000-line Stream.ts and removes it again, on TypeScript 5.9, where a pushed answer comes late.
// Usage: bun test/bench/stream.ts [--rounds 20] [--peer]
import { parseArgs } from "node:util";
import { build, library, peer } from "./contenders.ts";
import { verdict, wrongErrors } from "./judge.ts";
import { workingCopy } from "./projects.ts";
import { figure, median } from "./report.ts";
import { SYNTAX } from "./subjects.ts";

const FILE = "src/Stream.ts";

const { values } = parseArgs({ options: { rounds: { type: "string", default: "20" }, peer: { type: "boolean" } } });
const rounds = Number(values.rounds);

await build();
const copy = await workingCopy("effect-ts5");
const clean = copy.read(FILE);
const states = [];
for (const text of [`${clean}${SYNTAX.typescript.error}\n`, clean]) {
  copy.write(FILE, text);
  states.push({ text, expected: (await verdict(copy)).filter(({ file }) => file === FILE) });
}
if (states[0].expected.length === states[1].expected.length) throw new Error("The checker did not see the error.");

const tool = await (values.peer ? peer : library)(copy);
const times = [];
let right = 0;
for (let round = 1; round <= rounds; round++) {
  const faults = [];
  for (const { text, expected } of states) {
    copy.write(FILE, text);
    const answer = await tool.call({ action: "diagnostics", file: FILE });
    times.push(answer.ms);
    const isComplete = answer.success && answer.details?.certainty !== "partial";
    faults.push(isComplete ? wrongErrors(answer, expected) : answer.text);
  }
  if (faults.some(Boolean)) console.error(`Round ${round}: ${faults.filter(Boolean).join("; ")}`);
  else right++;
}
await tool.close();
copy.remove();

console.log(`Right after both edits in ${right} rounds of ${rounds}; median ${figure(median(times))} ms an answer.`);
process.exitCode = right === rounds ? 0 : 1;
