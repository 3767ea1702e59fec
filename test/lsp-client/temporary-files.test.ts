import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { built, run } from "../support/cli.ts";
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

test("pyright leaves no temporary folder when it is killed", async () => {
  const { root: TMPDIR } = folder({}, { git: false });
  const { call, tool } = await project({ "a.py": "a: int = ''\n" }, { tool: { env: { ...process.env, TMPDIR } } });
  expect((await call({ action: "diagnostics", file: "a.py" })).diagnostics).toHaveLength(1);
  process.kill((await call({ action: "status" })).servers.find(({ pid }) => pid).pid, "SIGKILL");
  await tool.close();
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("a program that never closes the tool leaves no temporary folder", async () => {
  const { root: TMPDIR } = folder({}, { git: false });
  const { root: cwd } = folder({ "a.py": "a: int = ''\n" });
  const program = `
    const { createLspTool } = await import(process.argv[1]);
    const tool = createLspTool({ cwd: process.cwd() });
    const { details } = await tool.execute({ action: "diagnostics", file: "a.py" });
    console.log(details.diagnostics.length);`;
  const env = { ...process.env, TMPDIR };
  const { stdout } = await run("node", ["--input-type=module", "-e", program, built("index.js")], { cwd, env });
  expect(stdout).toBe("1\n");
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("sextant-"))).toEqual([]);
});
