import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { built, cliProject, run } from "./support/cli.ts";
import { AT_TOTAL, SHOP } from "./support/example.ts";
import { folder, repository, testWith } from "./support/project.ts";

// A user's environment: no Bun, and nothing that `npm test` set.
const PATH = process.env.PATH.split(delimiter).filter((entry) => !existsSync(join(entry, "bun")));
const inherited = Object.entries(process.env).filter(([name]) => !/^npm_/.test(name));
const env = { ...Object.fromEntries(inherited), PATH: PATH.join(delimiter) };

async function succeed(cwd, command, ...args) {
  const { code, stdout, stderr } = await run(command, args, { cwd, env });
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${code}\n${stdout}${stderr}`);
  return stdout;
}

const install = (cwd, ...args) =>
  succeed(cwd, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...args);

const SOURCES = {
  async tarball() {
    const { root, path } = folder({}, { git: false });
    await succeed(repository, "npm", "pack", "--pack-destination", root);
    return path(readdirSync(root)[0]);
  },
  /** The work tree as it is now, committed to a repository of its own. */
  "git URL"() {
    const clone = folder();
    const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    for (const file of execFileSync("git", listing, { cwd: repository, encoding: "utf8" }).split("\0")) {
      if (file && existsSync(join(repository, file))) cpSync(join(repository, file), clone.path(file));
    }
    clone.git("add", ".");
    clone.git("commit", "-qm", "snapshot");
    return `git+file://${clone.root}`;
  },
};

async function expectMainJob(program) {
  const project = cliProject({ ...SHOP, "a.py": "x: int = ''\n" }, { program });
  const sextant = (...args) => run(program, args, { cwd: project.root, env });
  for (const [file, code] of [
    ["src", "2322"],
    ["a.py", "reportAssignmentType"],
  ]) {
    expect(await sextant("diagnostics", file)).toMatchObject({ code: 1, stdout: expect.stringContaining(code) });
  }
  expect((await sextant("references", ...AT_TOTAL)).stdout).toStartWith("Found 5 references in 3 files");
  expect((await sextant("rename", ...AT_TOTAL, "--new-name", "sub", "--no-apply")).stdout).toContain("+  return sub(");
  expect((await sextant("status")).stdout).toContain("shared daemon");
}

/** One file for each way in which a parser gets into an install. */
const PARSED = {
  "a.ts": "export type Tally = number;\n",
  "a.vue": "<script setup>\nfunction Tally() {}\n</script>\n",
  "a.py": "class Tally: ...\n",
  "a.c": "struct Tally { int new; };\n",
};

async function expectParsers(program) {
  const project = cliProject({ ...PARSED, ".editorconfig": "[*]\nindent_style = tab\n" }, { program });
  for (const file of Object.keys(PARSED)) {
    const { certainty, text } = await project.json(["symbols", file], { env });
    expect({ certainty, text }).toEqual({ certainty: "complete", text: expect.stringContaining("Tally") });
  }
  const { servers } = await project.json(["status"], { env });
  expect(servers.filter(({ pid }) => pid)).toEqual([]);

  project.write("b.ts", "export function f() {\nreturn 1;\n}\n");
  await project.json(["format", "b.ts"], { env });
  expect(project.read("b.ts")).toContain("\n\treturn 1;");
  expect((await project.json(["status"], { env })).servers.filter(({ pid }) => pid)).toHaveLength(1);
}

const CONSUMER = `
import { createLspTool, type LspParams, type ToolResult } from "sextant-lsp";

const tool = createLspTool({ cwd: "shop" });
const params: LspParams = { action: "references", symbol: "total" };
const result: ToolResult = await tool.execute(params, new AbortController().signal);
const files: string[] = result.details.locations?.map((location) => location.file) ?? [];
// @ts-expect-error
const _misspelt: LspParams = { action: "refrences" };
console.log(files.length, tool.name);
await tool.close();
`;

async function expectLibrary(consumer) {
  for (const [name, text] of Object.entries(SHOP)) consumer.write(`shop/${name}`, text);
  consumer.write("main.mts", CONSUMER);
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: [], skipDefaultLibCheck: true };
  consumer.write("tsconfig.json", JSON.stringify({ compilerOptions, files: ["main.mts"] }));
  for (const compiler of ["typescript", "typescript5"]) {
    await succeed(consumer.root, "node", join(repository, "node_modules", compiler, "bin/tsc"));
  }
  expect(await succeed(consumer.root, "node", "main.mjs")).toBe("5 lsp\n");
}

for (const [source, locate] of Object.entries(SOURCES)) {
  test(`installed globally from a ${source}, it runs the main job without Bun`, async () => {
    const prefix = folder({}, { git: false });
    await install(prefix.root, "--global", "--prefix", prefix.root, await locate());
    await expectMainJob(prefix.path("bin/sextant"));
    await expectParsers(prefix.path("bin/sextant"));
  }, 300_000);

  test(`installed as a dependency from a ${source}, its CLI, library and types work`, async () => {
    const consumer = folder({ "package.json": "{}" });
    await install(consumer.root, await locate());
    await expectMainJob(consumer.path("node_modules/.bin/sextant"));
    await expectParsers(consumer.path("node_modules/.bin/sextant"));
    await expectLibrary(consumer);
    const { packages } = JSON.parse(consumer.read("package-lock.json"));
    expect(Object.keys(packages).filter((name) => packages[name].hasInstallScript)).toEqual([]);
  }, 300_000);
}

test("the README's demo runs", async () => {
  built();
  const output = await succeed(repository, "npm", "run", "demo");
  for (const part of ["2322", "Found 5 references", "+export function subtotal("]) expect(output).toContain(part);
});

test("the bundled libraries' licences are shipped", () => {
  const notices = readFileSync(join(dirname(built()), "THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["commander", "vscode-jsonrpc", "@modelcontextprotocol/server", "yaml", "tree-sitter-c"]) {
    expect(notices).toContain(`\n${name} `);
  }
});

testWith("actionlint")("the workflow passes actionlint", async () => {
  const linted = await run("actionlint", [".github/workflows/platforms.yml"], { cwd: repository });
  expect(linted).toEqual({ code: 0, stdout: "", stderr: "" });
});
