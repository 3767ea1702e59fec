import { expect } from "bun:test";
import { readdirSync } from "node:fs";
import { folder, project, testWith } from "../support/project.ts";

testWith("clangd")("a server's temporary files are gone once it is restarted or stopped", async () => {
  const { root: TMPDIR } = folder({});
  const given = readdirSync(TMPDIR);
  const { call, tool } = await project(
    { "compile_flags.txt": "-xc\n", "a.c": '#include <stdio.h>\nint main(void) { return puts("a"); }\n' },
    { tool: { env: { ...process.env, TMPDIR } } },
  );
  const compiledHeaders = () => readdirSync(TMPDIR, { recursive: true }).filter((name) => name.endsWith(".pch"));
  await call({ action: "hover", file: "a.c", line: 2, symbol: "puts" });
  expect(compiledHeaders()).toHaveLength(1);
  await call({ action: "reload" });
  expect(compiledHeaders()).toEqual([]);
  await call({ action: "hover", file: "a.c", line: 2, symbol: "puts" });
  await tool.close();
  expect(readdirSync(TMPDIR)).toEqual(given);
});
