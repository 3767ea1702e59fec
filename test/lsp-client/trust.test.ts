import { expect, test } from "bun:test";
import { chmodSync, cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { findExecutable, untrustedReason } from "#lsp-client/config/executables.ts";
import { cliProject } from "../support/cli.ts";
import { folder, repository, testWith } from "../support/project.ts";

/** The docs' custom server, committed to a repository. */
function example() {
  const made = cliProject();
  cpSync(join(repository, "examples/custom-server"), made.root, { recursive: true });
  made.git("add", ".");
  return { ...made, check: () => made.json(["diagnostics", "voyage.notes"]) };
}

/** Writes a program that leaves the file `ran` behind. */
function program(made, name) {
  made.write(name, `#!/bin/sh\ntouch "${made.path("ran")}"\n`);
  chmodSync(made.path(name), 0o755);
  return made.path(name);
}

function link(made, name, target) {
  mkdirSync(dirname(made.path(name)), { recursive: true });
  symlinkSync(target, made.path(name));
}

const lookupIn = ({ root }, env = process.env) => ({ projectRoot: root, workspaceRoot: root, env });

test("a project's server runs once it is trusted, until it changes or the trust is withdrawn", async () => {
  const { sextant, check, read, write } = example();
  const skipped = { certainty: "failed", text: expect.stringMatching(/Skipped "todo" in lsp.json:3.*sextant trust/) };
  expect(await check()).toMatchObject(skipped);

  const shown = await sextant(["trust"]);
  expect(shown).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect(shown.stdout).toContain('command: "node"');
  expect(await check()).toMatchObject(skipped);

  const runs = { certainty: "complete", diagnostics: [{ line: 2, message: "FIXME is left here" }] };
  expect((await sextant(["trust", "--yes"])).code).toBe(0);
  expect(await check()).toMatchObject(runs);
  write("lsp.json", `/* A comment runs nothing. */ ${read("lsp.json")}`);
  expect(await check()).toMatchObject(runs);

  for (const [file, from, to] of [
    ["lsp.json", '"notes"', '"notes", "env": { "A": "1" }'],
    ["server.mjs", "// A whole", "// One whole"],
  ]) {
    write(file, read(file).replace(from, to));
    expect((await check()).text).toContain("changed since it was trusted");
    expect((await sextant(["trust", "--yes"])).stdout).toContain("lsp.json (changed)");
    expect(await check()).toMatchObject(runs);
  }

  await sextant(["trust", "--revoke"]);
  expect(await check()).toMatchObject(skipped);
});

test("trust holds for one workspace, and shows hidden characters", async () => {
  const [first, second] = [example(), example()];
  await first.sextant(["trust", "--yes"]);
  expect((await second.check()).certainty).toBe("failed");
  second.write("lsp.json", JSON.stringify({ "a\u001b[2K": { command: "b\u202e" } }));
  const { stdout } = await second.sextant(["trust"]);
  expect(stdout).toContain('  a\\u{1b}[2K\n    command: "b\\u{202e}"');
});

test.each(["command", "args", "env", "initOptions", "initializationOptions", "settings"])(
  "until then the defaults serve in place of a project's %s, and the answer says so",
  async (key) => {
    const made = cliProject({ "a.ts": "export const a: number = '';\n" });
    const value = { command: program(made, "server"), args: ["--version"] }[key] ?? { NODE_OPTIONS: "--version" };
    made.write(".omp/lsp.json", JSON.stringify({ "typescript-native": { [key]: value } }));
    const { errorCount, text } = await made.json(["diagnostics", "a.ts", "--no-daemon"]);
    expect(errorCount).toBe(1);
    expect(text).toMatch(/Skipped "typescript-native".*sextant trust/);
    expect(existsSync(made.path("ran"))).toBe(false);
  },
);

testWith("go")("a tracked server is skipped until trusted, and again after it changes", async () => {
  const made = cliProject({ "sub/go.mod": "module a\n", "sub/a.go": "package a\n" });
  program(made, "sub/node_modules/.bin/gopls");
  made.git("add", "-f", ".");
  const ask = async () => (await made.json(["hover", "sub/a.go", "--line", "1", "--no-daemon"])).text;
  expect(await ask()).toMatch(/Skipped sub\/node_modules\/.bin\/gopls.*sextant trust/);
  expect(existsSync(made.path("ran"))).toBe(false);

  expect((await made.sextant(["trust", "--yes"])).stdout).toContain("sub/node_modules (new)");
  await ask();
  made.remove("ran");

  made.write("sub/node_modules/helper.js", "");
  made.git("add", "-f", ".");
  expect(await ask()).toContain("changed since it was trusted");
  expect(existsSync(made.path("ran"))).toBe(false);
});

test("a program that was skipped is offered wherever it lies", async () => {
  const made = cliProject();
  const path = program(made, "deep/tool");
  made.git("add", ".");
  expect(untrustedReason(path, lookupIn(made))).toBeString();
  await made.sextant(["trust", "--yes"]);
  expect(untrustedReason(path, lookupIn(made))).toBeUndefined();
});

test.each([true, false])("an untracked program needs no trust (repository: %p)", (git) => {
  const made = folder({}, { git });
  const path = program(made, ".venv/bin/tool");
  expect(findExecutable("tool", lookupIn(made))).toEqual({ status: "found", path });
});

const LAYOUTS = {
  "a link to a system program": (made) => link(made, "node_modules/.bin/tool", "/bin/sh"),
  "a linked folder": (made) => {
    link(made, "other/.bin/tool", "/bin/sh");
    link(made, "node_modules", "other");
  },
  "the target of an installed link": (made) => {
    made.write(".gitignore", "node_modules");
    link(made, "node_modules/.bin/tool", program(made, "packages/[t]ool*"));
  },
  "a folder on PATH": (made) => program(made, "bin/tool"),
  "a nested repository's": (made) => {
    program(made, ".venv/bin/tool");
    made.write(".gitignore", ".venv");
    made.git("init", "-q", ".venv");
    made.git("-C", ".venv", "add", ".");
  },
};

test.each(Object.keys(LAYOUTS))("a tracked program needs trust: %s", (layout) => {
  const made = folder();
  LAYOUTS[layout](made);
  made.git("add", ".");
  const found = findExecutable("tool", lookupIn(made, { ...process.env, PATH: `${made.path("bin")}:.:` }));
  expect(found).toEqual({ status: "missing", notice: expect.stringContaining("sextant trust") });
});

test("where git cannot answer, a program needs trust", () => {
  const made = folder({ ".git/index": "damaged" });
  expect(untrustedReason(program(made, ".venv/bin/tool"), lookupIn(made))).toContain("sextant trust");
});

test("the nearest environment is used: the project's, the workspace's, the active one, the cache, PATH", () => {
  const made = folder({}, { git: false });
  const order = [
    "w/app/.venv/bin",
    "w/node_modules/.bin",
    "active/bin",
    "conda/bin",
    "sextant/servers/tool/bin",
    "path",
  ];
  for (const bin of order) program(made, `${bin}/tool`);
  const { path } = made;
  const env = {
    VIRTUAL_ENV: path("active"),
    CONDA_PREFIX: path("conda"),
    XDG_CACHE_HOME: made.root,
    PATH: path("path"),
  };
  for (const bin of order) {
    const found = findExecutable("tool", { projectRoot: path("w/app"), workspaceRoot: path("w"), env });
    expect(found).toEqual({ status: "found", path: path(`${bin}/tool`) });
    made.remove(`${bin}/tool`);
  }
});
