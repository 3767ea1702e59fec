import { expect } from "bun:test";
import { WALKS, walk } from "../bench/walk.ts";
import { testWith } from "../support/project.ts";

const STEPS = 6;

for (const [name, { needs }] of Object.entries(WALKS)) {
  testWith(...needs)(`${name}: answers match the checker and a fresh server after each random change`, async () => {
    const report = await walk(name, { steps: STEPS, seed: 7 });
    expect(report).toMatchObject({ wrong: [], incomplete: [], right: 3 * (STEPS + 1) });
    expect(report.stepsWithErrors).toBeGreaterThan(0);
  });
}
