import { describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { createLspTool } from "#coding-agent/index.ts";
import { project } from "../support/project.ts";
import { errorFiles, filesOf, SHOPS, TSCONFIG } from "../support/shop.ts";

const all = { action: "diagnostics", file: "*" };
const config = (options = {}, rest = {}) =>
  JSON.stringify({
    ...JSON.parse(TSCONFIG),
    compilerOptions: { ...JSON.parse(TSCONFIG).compilerOptions, ...options },
    ...rest,
  });
const composite = { composite: true, noEmit: false, outDir: "dist", rootDir: "src" };

function monorepo(link) {
  return {
    ".gitignore": "node_modules\ndist\n",
    "package.json": '{ "private": true }',
    "packages/core/package.json": JSON.stringify({
      name: "@shop/core",
      types: link === "node_modules" ? "src/main.ts" : "dist/main.d.ts",
    }),
    "packages/core/tsconfig.json": config(link === "references" ? composite : {}),
    "packages/core/src/main.ts":
      "export function tally(n: number) {\n  return n;\n}\nexport interface Priced {\n  price: number;\n}\n",
    "packages/app/package.json": '{ "name": "@shop/app" }',
    "packages/app/tsconfig.json": config(
      link === "paths" ? { paths: { "@shop/core": ["../core/src/main.ts"] } } : {},
      link === "references" ? { references: [{ path: "../core" }] } : {},
    ),
    "packages/app/src/app.ts":
      'import { type Priced, tally } from "@shop/core";\nexport class Book implements Priced {\n  price = tally(1);\n}\n',
    ...(link === "built" && {
      "packages/core/dist/main.d.ts":
        "export declare function tally(n: number): number;\nexport interface Priced {\n  price: number;\n}\n",
    }),
  };
}

for (const language of ["TypeScript 7", "TypeScript 5"]) {
  const { layout, files } = SHOPS[language];
  const linked = async (link) => {
    const made = await project(monorepo(link), layout);
    mkdirSync(made.path("node_modules/@shop"), { recursive: true });
    if (link !== "paths") symlinkSync("../../packages/core", made.path("node_modules/@shop/core"));
    return made;
  };
  const [core, app] = ["packages/core/src/main.ts", "packages/app/src/app.ts"];

  describe(language, () => {
    for (const link of ["references", "paths", "node_modules"]) {
      test(`a cold server reaches across packages linked by ${link}`, async () => {
        const { call, write, read } = await linked(link);
        const references = await call({ action: "references", file: core, line: 1, symbol: "tally" });
        expect([references.certainty, filesOf(references.locations)]).toEqual(["complete", [app, core]]);
        expect(filesOf((await call({ action: "implementation", symbol: "Priced" })).locations)).toContain(app);
        expect(filesOf((await call({ action: "callers", symbol: "tally" })).locations)).toEqual([app]);
        expect(filesOf((await call({ action: "symbols", file: "*", query: "Book" })).symbols)).toEqual([app]);
        expect((await call(all)).text).toStartWith("OK");
        write(core, read(core).replace("n: number", "n: string"));
        const broken = await call(all);
        expect([broken.certainty, errorFiles(broken)]).toEqual(["complete", [app]]);
      });
    }

    test("a package consumed through built declarations makes references partial and stops a rename", async () => {
      const { call, read } = await linked("built");
      for (const [file, line] of [
        [core, 1],
        [app, 3],
      ]) {
        const { text } = await call({ action: "references", file, line, symbol: "tally" });
        expect(text).toMatch(/^Partial: .*dist\/main\.d\.ts/);
        expect((await call({ action: "rename", file, line, symbol: "tally", new_name: "count" })).text).toStartWith(
          "Not applied:",
        );
      }
      expect(read(core)).toContain("tally");
    });

    test("a solution file's projects are each checked under their own options", async () => {
      const { call } = await project(
        {
          "tsconfig.json":
            '\ufeff{\r\n  // the solution\r\n  "files": [], "references": [{ "path": "./tsconfig.app.json" }, { "path": "./tsconfig.tools.json" },]\r\n}',
          "tsconfig.app.json": config(),
          "tsconfig.tools.json": config({ strict: false }, { include: ["tools"] }),
          "src/a.ts": "export const a = (x) => x;\n",
          "tools/b.ts": "export const b = (x) => x;\nexport const c: string = 1;\n",
          "left/out.ts": "export const d: string = 1;\n",
        },
        layout,
      );
      const { diagnostics, certainty } = await call(all);
      expect([certainty, diagnostics.map(({ file, code }) => `${file} ${code}`)]).toEqual([
        "complete",
        ["src/a.ts 7006", "tools/b.ts 2322"],
      ]);
    });

    test("files that only an import or an outer include brings in are checked, and unused locals are errors", async () => {
      const { call } = await project(
        {
          "app/tsconfig.json": config({ noUnusedLocals: true }, { include: ["main.ts", "../extra"] }),
          "app/main.ts": 'import "./imported";\nconst unused = 1;\n',
          "app/imported.ts": "export const a: string = 1;\n",
          "extra/b.ts": "export const b: string = 1;\n",
        },
        layout,
      );
      expect(errorFiles(await call(all))).toEqual(["app/imported.ts", "app/main.ts", "extra/b.ts"]);
    });

    test("references reach a caller that no project includes", async () => {
      const { call } = await project(
        { ...files, "scripts/run.ts": 'import { tally } from "../src/sums";\ntally(3);\n' },
        layout,
      );
      for (const action of ["callers", "references"]) {
        expect(filesOf((await call({ action, symbol: "tally" })).locations)).toContain("scripts/run.ts");
      }
    });

    test("committed build output does not make a name ambiguous", async () => {
      const { call } = await project({ ...files, "dist/bundle.js": "function tally() {}\n" }, layout);
      for (const action of ["references", "definition"]) {
        expect(filesOf((await call({ action, symbol: "tally" })).locations)).toContain("src/sums.ts");
      }
    });

    test("loose scripts do not clash with each other", async () => {
      const { call } = await project({ "a.ts": "const same = 1;\n", "b.ts": "const same = 2;\n" }, layout);
      for (const file of ["a.ts", "b.ts", "*.ts"])
        expect((await call({ action: "diagnostics", file })).text).toStartWith("OK");
    });
  });
}

test("`*` from a package checks that package, and from the top all of them", async () => {
  const bad = "export const bad: string = 1;\n";
  const made = await project({
    "a/tsconfig.json": TSCONFIG,
    "a/src/a.ts": bad,
    "b/tsconfig.json": TSCONFIG,
    "b/src/b.ts": bad,
  });
  expect(errorFiles(await made.call(all))).toEqual(["a/src/a.ts", "b/src/b.ts"]);
  const inner = createLspTool({ cwd: made.path("a/src") });
  made.onClose(() => inner.close());
  expect(errorFiles((await inner.execute(all)).details)).toEqual(["a.ts"]);
});

test("with no project, `*` says so", async () => {
  const { call } = await project({ "README.md": "# Nothing\n" });
  expect(await call(all)).toMatchObject({ certainty: "failed", text: expect.stringContaining("No known project") });
});

test("a glob checks every match, counts them all, and pages only the text", async () => {
  const files = Array.from({ length: 300 }, (_, index) => [
    `src/m${index}.ts`,
    `export const m${index}: string = ${index};\n`,
  ]);
  const { call } = await project({ "tsconfig.json": TSCONFIG, ...Object.fromEntries(files) });
  const seen = new Set();
  const first = await call({ action: "diagnostics", file: "src/**/*.ts" });
  expect(first).toMatchObject({ errorCount: 300, text: expect.stringMatching(/^300 errors in 300 files/) });
  for (let page = 1; page <= Number(/Page 1 of (\d+)/.exec(first.text)[1]); page++) {
    const { text } = await call({ action: "diagnostics", file: "src", page });
    expect(text.length).toBeLessThanOrEqual(6000);
    for (const [file] of text.matchAll(/^src\/m\d+\.ts(?=:1:)/gm)) seen.add(file);
  }
  expect(seen.size).toBe(300);
  for (const [file] of files) expect(first.text).toContain(file.slice(4));
});

describe("Python", () => {
  const bad = 'x: int = ""\n';
  const untyped = "import os\n\n\ndef f(x):\n    return x\n";

  for (const [name, text] of Object.entries({
    "pyrightconfig.json": '\ufeff{\r\n // paths\r\n "exclude": ["skipped"], "ignore": ["ignored"],\r\n}',
    "pyproject.toml": '[tool.pyright]\nexclude = ["skipped"]\nignore = ["ignored"]\n',
  })) {
    test(`${name} decides what is checked, at standard strictness`, async () => {
      const { call } = await project({
        [name]: text,
        "src/lib/__init__.py": untyped,
        "main.py": "from lib import f\n\nf(1)\n",
        "skipped/a.py": `from lib import f\n\n${bad}f(2)\n`,
        "ignored/b.py": bad,
      });
      expect((await call(all)).text).toBe("OK: no problems in 2 files");
      expect((await call({ action: "diagnostics", file: "ignored/b.py" })).text).toMatch(/^Partial: .*ignore/);
      expect(filesOf((await call({ action: "references", symbol: "f" })).locations)).toEqual([
        "main.py",
        "skipped/a.py",
        "src/lib/__init__.py",
      ]);
      expect(errorFiles(await call({ action: "diagnostics", file: "skipped/a.py" }))).toEqual(["skipped/a.py"]);
    });
  }

  test("a project's own strictness holds", async () => {
    const { call } = await project({ "pyrightconfig.json": '{ "typeCheckingMode": "strict" }', "a.py": untyped });
    expect(errorFiles(await call(all))).toEqual(["a.py"]);
  });

  test("references reach another project that imports this one", async () => {
    const { call } = await project({
      "core/pyproject.toml": '[project]\nname = "core"\n',
      "core/sums.py": "def tally():\n    return 1\n",
      "app/pyrightconfig.json": '{ "extraPaths": ["../core"] }',
      "app/main.py": "from sums import tally\n\ntally()\n",
      "other/pyproject.toml": '[project]\nname = "other"\n',
      "other/own.py": "def tally():\n    return 2\n",
    });
    const { locations, certainty } = await call({ action: "references", file: "core/sums.py", symbol: "tally" });
    expect([certainty, filesOf(locations)]).toEqual(["complete", ["app/main.py", "core/sums.py"]]);
  });
});

SHOPS.Go.test(
  "Go: `*` covers go.work and test files, skips other builds, and a broken import shows in each file",
  async () => {
    const importer = (name) => `package a\n\nimport "w.test/gone"\n\nvar ${name} = gone.X\n`;
    const { call, write } = await project({
      "go.work": "go 1.22\n\nuse (\n\t./a\n\t./b\n)\n",
      "a/go.mod": "module w.test/a\n\ngo 1.22\n",
      "a/a.go": "package a\n\nfunc Tally() int { return 1 }\n",
      "a/a_test.go": 'package a\n\nvar bad int = ""\n',
      "a/tagged.go": '//go:build never\n\npackage a\n\nvar worse int = ""\n',
      "a/testdata/x.go": "not go\n",
      "b/go.mod": "module w.test/b\n\ngo 1.22\n",
      "b/b.go": 'package b\n\nimport "w.test/a"\n\nvar B string = a.Tally()\n',
    });
    const answer = await call(all);
    expect([answer.certainty, errorFiles(answer)]).toEqual(["complete", ["a/a_test.go", "b/b.go"]]);
    expect(filesOf((await call({ action: "references", symbol: "Tally" })).locations)).toEqual(["a/a.go", "b/b.go"]);
    expect((await call({ action: "diagnostics", file: "a/tagged.go" })).text).toMatch(/^Partial: .*build tags/);
    write("a/first.go", importer("First"));
    write("a/second.go", importer("Second"));
    for (const file of ["a/first.go", "a/second.go"])
      expect(errorFiles(await call({ action: "diagnostics", file }))).toEqual([file]);
  },
);

SHOPS.Rust.test(
  "Rust: `*` covers a workspace's targets with the borrow checker, and never calls an uncompiled file clean",
  async () => {
    const manifest = (name, rest = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;
    const { call, write, git } = await project({
      "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n',
      "a/Cargo.toml": manifest("a"),
      "a/src/lib.rs": "pub mod other;\npub fn tally() {}\n",
      "a/src/other.rs": "pub fn other() {}\n",
      "a/src/orphan.rs": 'pub fn orphan() -> i32 { "" }\n',
      "b/Cargo.toml": manifest("b", '[dependencies]\na = { path = "../a" }\n'),
      "b/src/lib.rs": "pub fn run() { a::tally() }\n",
      "b/examples/moved.rs": 'fn main() { let _ = "😀"; let s = String::new(); drop(s); drop(s); }\n',
    });
    const { diagnostics } = await call(all);
    expect(diagnostics).toMatchObject([{ file: "b/examples/moved.rs", code: "E0382", column: 64 }]);
    write("b/examples/moved.rs", "fn main() {}\n");
    expect((await call(all)).text).toStartWith("OK");
    expect((await call({ action: "diagnostics", file: "a/src/orphan.rs" })).text).toMatch(
      /^Partial: .*No crate compiles it/,
    );
    expect(filesOf((await call({ action: "references", symbol: "tally" })).locations)).toEqual([
      "a/src/lib.rs",
      "b/src/lib.rs",
    ]);
    write("a/src/other.rs", 'pub fn other() -> i32 { "" }\n');
    for (const start of [
      "fn broken( {",
      "use gone::away;",
      "mod gone;",
      "use gone::*;",
      "gone!();",
      "use gone::a::b;",
    ]) {
      write("a/src/lib.rs", `pub mod other;\n${start}\n`);
      for (const file of ["a/src/other.rs", "b/src/lib.rs"])
        expect((await call({ action: "diagnostics", file })).text).not.toStartWith("OK");
    }
    expect(git("status", "--short", "--ignored")).not.toContain("target");
  },
);

SHOPS.C.test("C: without a compile database references are partial and a rename is refused", async () => {
  const { call } = await project(SHOPS.C.files);
  const target = { file: "cart.c", line: 2, symbol: "tally" };
  expect((await call({ action: "references", ...target })).text).toMatch(/^Partial: .*compile_commands\.json/);
  expect((await call({ action: "rename", ...target, new_name: "count" })).text).toStartWith("Not applied:");
});
