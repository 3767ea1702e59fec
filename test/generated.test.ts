import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Check } from "typebox/schema";
import { generatedFiles } from "../scripts/generate.ts";
import { repository } from "./support/project.ts";

const read = (path) => readFileSync(join(repository, path), "utf8");

test.each(Object.keys(generatedFiles()))("%s is current (npm run generate rewrites it)", (path) => {
  expect(read(path)).toBe(generatedFiles()[path]);
});

test("the table of servers has every default", () => {
  for (const name of Object.keys(JSON.parse(read("defaults.json"))))
    expect(read("docs/servers.md")).toContain(`| [${name}](`);
});

test("the schema takes both forms of a file, and refuses a misspelt key or a wrong type", () => {
  const accepts = (value) => Check(JSON.parse(read("lsp.schema.json")), value);
  const good = [JSON.parse(read("examples/custom-server/lsp.json")), { enabled: true, gopls: { disabled: true } }];
  const bad = [{ gopls: { disabeld: true } }, { servers: { gopls: { args: "-v" } } }, { idleTimeout: 1 }];
  expect([good.map(accepts), bad.map(accepts)]).toEqual([
    [true, true],
    [false, false, false],
  ]);
});
