import { expect, test } from "bun:test";
import { faultsOf, soak } from "../bench/soak.ts";

test.skipIf(process.platform !== "linux")("a short soak gives no wrong answer and leaves nothing behind", async () => {
  const report = await soak({ calls: 400, callsPerKill: 100, seed: 7 });
  expect(faultsOf(report)).toEqual([]);
  for (const count of [report.kills, report.renames, report.edits, report.outcomes.cancelled]) {
    expect(count).toBeGreaterThan(0);
  }
});
