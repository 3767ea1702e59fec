import { expect, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { delimiter } from "node:path";
import { cliProject } from "../support/cli.ts";
import { testWith } from "../support/project.ts";

/** An environment with its own cache, whose PATH starts with these shell scripts. */
function withPrograms(made, scripts = {}) {
  for (const [name, script] of Object.entries(scripts)) {
    made.write(`.home/bin/${name}`, `#!/bin/sh\n${script}\n`);
    chmodSync(made.path(`.home/bin/${name}`), 0o755);
  }
  const PATH = made.path(".home/bin") + delimiter + process.env.PATH;
  return { env: { ...process.env, PATH, XDG_CACHE_HOME: made.path(".home"), SEXTANT_DAEMON: "0" } };
}

testWith("cargo")("a missing server and one that cannot start come with their reason and their cure", async () => {
  const made = cliProject({
    "a.ts": "export {};\n",
    "crate/Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n',
    "crate/src/lib.rs": "pub fn a() {}\n",
    "odin/ols.json": "{}",
    "odin/a.odin": "",
  });
  const options = withPrograms(made, {
    brew: "",
    "rust-analyzer": "echo \"error: Unknown binary 'rust-analyzer'\" >&2; exit 1",
  });
  const cures = /Unknown binary.*rustup component add rust-analyzer/s;
  expect((await made.json(["hover", "crate/src/lib.rs", "--line", "1"], options)).text).toMatch(cures);
  expect((await made.json(["symbols", "odin/a.odin"], options)).text).toContain("brew install ols");
  expect((await made.json(["status"], options)).text).toContain("brew install ols");

  const { code, stdout } = await made.sextant(["doctor"], options);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^ols +odin +1 +not installed$/m);
  expect(stdout).toMatch(/^rust-analyzer +crate +1 +failed$/m);
  expect(stdout).toMatch(/^typescript-native +\. +1 +ok +diagnostics, definition, references, rename$/m);
  expect(stdout).toMatch(cures);
});

test("doctor passes without the optional servers, and fails on a broken configuration", async () => {
  const { sextant, write } = cliProject({
    "a.ts": "export {};\n",
    "paper.tex": "",
    "lsp.yml": "yamlls: { disabled: true }",
  });
  const healthy = await sextant(["doctor", "--json"]);
  expect(healthy.code).toBe(0);
  expect(JSON.parse(healthy.stdout).servers).toMatchObject([
    { name: "typescript-native", state: "ok" },
    { name: "texlab", isNeeded: false },
  ]);
  write("lsp.yml", "yamlls: { disabled: true, arg: [] }");
  expect(await sextant(["doctor"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('lsp.yml:1: unknown key "arg"'),
  });
});

testWith("npm")("install puts a server in the cache, only when asked, and a failed repeat keeps it", async () => {
  const made = cliProject({ "a.vim": "function! Tally()\nendfunction\n" });
  const options = withPrograms(made);
  const outline = () => made.json(["symbols", "a.vim"], options);
  expect((await outline()).text).toContain("sextant install vimls");
  expect(existsSync(made.path(".home/sextant/servers"))).toBe(false);

  const installed = await made.sextant(["install", "vimls"], options);
  expect(installed).toMatchObject({ code: 0, stderr: expect.stringContaining("Running npm install") });
  expect(installed.stdout).toContain(made.path(".home/sextant/servers/"));
  expect((await outline()).certainty).toBe("complete");

  const failed = await made.sextant(["install", "vimls"], withPrograms(made, { npm: "exit 7" }));
  expect(failed).toMatchObject({ code: 2, stderr: expect.stringContaining("exit code 7") });
  expect((await outline()).certainty).toBe("complete");
});

test.each([
  ["gopsl", "Did you mean gopls?"],
  ["--registry=x", "No default server is named"],
  ["zls", "https://github.com/zigtools/zls"],
])("install %s says what to do instead", async (name, advice) => {
  const { code, stderr } = await cliProject().sextant(["install", "--", name]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(advice)]);
});
