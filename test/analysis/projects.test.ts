import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { createLspTool } from "#coding-agent/index.ts";
import { CONFORMANCE } from "../support/conformance.ts";
import { places } from "../support/installed.ts";
import { folder, project, testWith } from "../support/project.ts";

const WRONG = 'export const a: number = "";\n';

const under = (prefix, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${prefix}/${name}`, text]));

function at(prefix, place) {
  const [file, line] = place.split(":");
  return { file: `${prefix}/${file}`, line: Number(line), symbol: "tally" };
}

/** A real environment that holds the one module `only_here`. */
function virtualEnvironment(made, name) {
  execFileSync("python3", ["-m", "venv", "--without-pip", made.path(name)]);
  const query = ["-c", "import sysconfig; print(sysconfig.get_path('purelib'), end='')"];
  const packages = execFileSync(made.path(`${name}/bin/python`), query, { encoding: "utf8" });
  made.write(join(packages.slice(made.root.length), "only_here.py"), "answer = 1\n");
}

testWith(
  "gopls",
  "rust-analyzer",
  "cargo",
  "python3",
)("a web app, a Python service, a Go tool and a Rust crate in subfolders need no configuration", async () => {
  const parts = {
    "apps/web #1": CONFORMANCE["typescript-native"],
    "services/100% api": CONFORMANCE.basedpyright,
    "tools/счёт": CONFORMANCE.gopls,
    "crates/[count]": CONFORMANCE["rust-analyzer"],
  };
  const made = await project(
    Object.assign({}, ...Object.entries(parts).map(([name, { files }]) => under(name, files))),
  );
  virtualEnvironment(made, "services/100% api/.venv");
  made.write("services/100% api/uses.py", "from only_here import answer\n\nprint(answer)\n");
  const everything = () => made.call({ action: "diagnostics", file: "*" });
  expect((await everything()).text).toStartWith("OK");

  for (const [name, { use, references }] of Object.entries(parts)) {
    const found = await made.call({ action: "references", ...at(name, use) });
    expect(found.certainty, found.text).toBe("complete");
    expect(places(found.locations)).toEqual(references.map((place) => `${name}/${place}`));
  }

  for (const [name, part] of Object.entries(parts)) made.write(`${name}/${part.break.write}`, part.break.text);
  const broken = await everything();
  expect(broken.certainty, broken.text).toBe("complete");
  const errors = broken.diagnostics.filter(({ severity }) => severity === "error");
  expect(places(errors)).toEqual(
    Object.entries(parts)
      .map(([name, part]) => `${name}/${part.break.at}`)
      .sort(),
  );
});

for (const variable of ["VIRTUAL_ENV", "CONDA_PREFIX"]) {
  testWith("python3")(`imports resolve in the environment that ${variable} names`, async () => {
    const outside = folder({}, { git: false });
    virtualEnvironment(outside, "active");
    const errors = async (env) => {
      const { call } = await project({ "a.py": "import only_here\n" }, { tool: { env: { ...process.env, ...env } } });
      return (await call({ action: "diagnostics", file: "a.py" })).errorCount;
    };
    expect([await errors({ [variable]: outside.path("active") }), await errors({})]).toEqual([0, 1]);
  });
}

testWith("clangd")("a compile_commands.json in a build folder supplies the include paths", async () => {
  const made = await project({
    "c/CMakeLists.txt": "",
    "c/include/x/lib.h": "int one(void);\n",
    "c/src/a.c": '#include "lib.h"\nint main(void) { return one(); }\n',
  });
  const entry = { directory: made.path("c"), file: "src/a.c", arguments: ["cc", "-Iinclude/x", "-c", "src/a.c"] };
  made.write(".gitignore", "cmake-build-debug\n");
  made.write("c/cmake-build-debug/compile_commands.json", JSON.stringify([entry]));
  expect((await made.call({ action: "diagnostics", file: "c/src/a.c" })).text).toStartWith("OK");
});

const crate = (name, rest = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;

const WORKSPACES = {
  "rust-analyzer": {
    files: {
      "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n',
      "a/Cargo.toml": crate("a"),
      "a/src/lib.rs": "pub fn tally() {}\n",
      "b/Cargo.toml": crate("b", '[dependencies]\na = { path = "../a" }\n'),
      "b/src/lib.rs": "pub fn run() { a::tally() }\n",
    },
    references: ["a/src/lib.rs:1", "b/src/lib.rs:1"],
    symbol: "tally",
  },
  gopls: {
    files: {
      "go.work": "go 1.21\n\nuse (\n\t./a\n\t./b\n)\n",
      "a/go.mod": "module example.com/a\n\ngo 1.21\n",
      "a/a.go": "package a\n\nfunc Tally() {}\n",
      "b/go.mod": "module example.com/b\n\ngo 1.21\n",
      "b/b.go": 'package b\n\nimport "example.com/a"\n\nvar Run = a.Tally\n',
    },
    references: ["a/a.go:3", "b/b.go:5"],
    symbol: "Tally",
  },
};

for (const [name, { files, references, symbol }] of Object.entries(WORKSPACES)) {
  testWith(name)(`one ${name} serves all the members of a workspace in a subfolder`, async () => {
    const { call } = await project(under("sub", files));
    const found = await call({ action: "references", ...at("sub", references[0]), symbol });
    expect(places(found.locations)).toEqual(references.map((place) => `sub/${place}`));
    const { servers } = await call({ action: "status" });
    expect(servers.filter((server) => server.name === name)).toHaveLength(1);
  });
}

testWith("deno")("Deno and Node projects lie beside and inside each other", async () => {
  const code = "export const pid: number = Deno.pid;\n";
  const { call } = await project({
    "edge/deno.json": '{ "workspace": ["./member"] }',
    "edge/member/package.json": "{}",
    "edge/site/package.json": "{}",
    "web/package.json": "{}",
    ...Object.fromEntries(["edge", "edge/member", "edge/site", "web"].map((name) => [`${name}/a.ts`, code])),
  });
  const { diagnostics, certainty, text } = await call({ action: "diagnostics", file: "**/a.ts" });
  expect(certainty, text).toBe("complete");
  expect(places(diagnostics)).toEqual(["edge/site/a.ts:1", "web/a.ts:1"]);
});

test("loose files with no project and no repository are checked", async () => {
  const { call } = await project({ "a.mts": WRONG, "b.cts": WRONG, "c.py": 'a: int = ""\n' }, { git: false });
  for (const file of ["a.mts", "b.cts", "c.py"]) {
    expect(await call({ action: "diagnostics", file })).toMatchObject({ certainty: "complete", errorCount: 1 });
  }
});

test("a literal path wins over its reading as a glob", async () => {
  const { call } = await project({ "app/[id]/page.tsx": WRONG, "app/i/page.tsx": WRONG, "app/(a|b)/{x}.ts": WRONG });
  for (const file of ["app/[id]/page.tsx", "app/(a|b)/{x}.ts"]) {
    expect(places((await call({ action: "diagnostics", file })).diagnostics)).toEqual([`${file}:1`]);
  }
  expect(places((await call({ action: "diagnostics", file: "app/[id]" })).diagnostics)).toEqual([
    "app/[id]/page.tsx:1",
  ]);
});

for (const name of ["typescript-native", "typescript-language-server", "basedpyright"]) {
  test(`${name} works under a symlinked root whose path has a space, #, %, brackets and other scripts`, async () => {
    const { files, use, references, break: fault, layout } = CONFORMANCE[name];
    const real = "a b #1 %41 [x] 日本語";
    const made = folder(under(real, files), { ...layout, git: false });
    symlinkSync(made.path(real), made.path("link"));
    const tool = createLspTool({ cwd: made.path("link"), shared: false });
    made.onClose(() => tool.close());
    const call = async (params) => (await tool.execute({ timeout: 60, ...params })).details;

    expect(places((await call({ action: "references", ...at(made.path("link"), use) })).locations)).toEqual(references);
    made.write(`${real}/${fault.write}`, fault.text);
    expect(places((await call({ action: "diagnostics", file: "*" })).diagnostics)).toEqual([fault.at]);
    expect((await call({ action: "rename", ...at(".", use), new_name: "reckon" })).applied).toBe(true);
    expect(made.read(`${real}/${fault.write}`)).toContain("reckon");
  });
}

test("a fault in the configuration is told in the answers that it affects", async () => {
  const { call, write } = await project({
    "a.ts": "export {};\n",
    "lsp.json": '{\n  "gopls": { "disabeld": true }\n}',
  });
  const check = async () => (await call({ action: "diagnostics", file: "a.ts" })).text;
  expect(await check()).not.toContain("lsp.json");
  expect((await call({ action: "status" })).text).toContain('lsp.json:2: unknown key "disabeld"');
  write("lsp.json", "{\n\n  oops\n}");
  expect(await check()).toContain("lsp.json:3: invalid JSON");
});

testWith("vscode-json-language-server")("comments and trailing commas are errors only in strict JSON", async () => {
  const names = [".vscode/settings.json", "a.jsonc", "tsconfig.app.json", "package.json"];
  const { call } = await project(Object.fromEntries(names.map((name) => [name, '{ // why\n"include": ["."], }'])));
  const refused = [];
  for (const file of names) {
    const { diagnostics } = await call({ action: "diagnostics", file });
    if (diagnostics.some(({ message }) => /comma|comment/i.test(message))) refused.push(file);
  }
  expect(refused).toEqual(["package.json"]);
});
