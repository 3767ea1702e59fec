import { expect, test } from "bun:test";
import { project } from "../support/project.ts";

test("no value of a secret file is shown, by a checker's message or as a leftover", async () => {
  const p = await project({
    "tsconfig.json": "{}",
    "a.ts": "export const API_TOKEN = 1;\n",
    ".env.ts": 'export const key: 1 = "hunter2";\n',
    "deploy/secrets.yaml": "API_TOKEN: hunter2\n",
  });
  const checked = await p.call({ action: "diagnostics", file: ".env.ts" });
  const renamed = await p.call({ action: "rename", symbol: "API_TOKEN", new_name: "TOKEN", force: true });
  expect([checked.errorCount, renamed.text]).toEqual([1, expect.stringContaining("secrets.yaml:1")]);
  expect(JSON.stringify([checked, renamed])).not.toContain("hunter2");
});
