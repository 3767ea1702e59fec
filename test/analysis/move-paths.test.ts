import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { folder, project, testWith } from "../support/project.ts";
import { refactoring, testIn } from "../support/refactoring.ts";

const run = (p, program, ...args) =>
  execFileSync(program, args, { cwd: p.root, encoding: "utf8", env: { ...process.env, PYTHONDONTWRITEBYTECODE: "1" } });
const places = (list) => list.map(({ file, line }) => `${file}:${line}`);

/** Each move must apply in one call, and leave what `output` gives as it was. */
async function keepsOutput(p, output, moves) {
  const expected = output();
  for (const [from, to, inspect] of moves) {
    await p.applies(p.move(from, to), (result) => {
      expect(output(), `${from} -> ${to}`).toBe(expected);
      inspect?.(result);
    });
  }
}

testIn("TypeScript 7")("a page still bundles after its scripts, styles and assets move", async () => {
  const p = await refactoring("TypeScript 7", {
    "tsconfig.json": `{ // The alias follows its folder.
      "compilerOptions": { "strict": true, "noEmit": true, "module": "preserve", "types": [],
        "paths": { "@/*": ["./src/*"], "@ui/*": ["./src/ui/*"] } }, "include": ["src"] }`,
    "index.html":
      '<link rel="stylesheet" href="./src/base.css"><img src="./src/logo.svg">\n<script type="module" src="./src/main.ts"></script>',
    "src/env.d.ts": 'declare module "*.css";\ndeclare module "*.svg" { const url: string; export default url; }\n',
    "src/main.ts":
      'import { panel } from "@ui/panel";\nimport logo from "@/logo.svg";\nimport { one } from "./count/index.js";\nconsole.log(panel, logo, one);\n',
    "src/count/index.ts": "export const one = 1;\n",
    "src/ui/panel.ts":
      '\uFEFFimport "./look.css";\r\nimport logo from "../logo.svg";\r\nimport { one } from "../count";\r\nexport const panel = [logo, one];\r\n',
    "src/ui/look.css":
      '@import "../base.css";\na { background: url(../logo.svg) }\nb { background: url( "../logo.svg" ) }\n',
    "src/base.css": "p { color: red }\n",
    "src/logo.svg": "<svg/>",
  });
  const out = folder({}, { git: false }).root;
  const bundles = () => run(p, process.execPath, "build", "./index.html", "--outdir", out) && "built";
  const reads = (file, text) => () => expect(p.read(file)).toContain(text);
  await keepsOutput(p, bundles, [
    ["src/logo.svg", "src/assets/mark.svg", reads("src/main.ts", '"@/assets/mark.svg"')],
    ["src/ui/look.css", "src/styles/deep/look.css"],
    ["src/base.css", "src/styles/reset.css"],
    ["src/ui/panel.ts", "src/parts/big/panel.ts"],
    ["src/ui", "src/view/parts", reads("src/main.ts", '"@ui/panel"')],
    ["src/count/index.ts", "src/numbers.ts", reads("src/main.ts", '"./numbers.js"')],
    ["src", "app", reads("tsconfig.json", '"include": ["app"]')],
  ]);
});

testIn("TypeScript 7")("a Node program still finds what it loads at run time", async () => {
  const p = await refactoring("TypeScript 7", {
    "package.json": JSON.stringify({
      name: "kit",
      exports: { ".": "./lib/start.cjs" },
      scripts: { go: "node lib/start.cjs" },
    }),
    "lib/start.cjs": [
      'const path = require("node:path"), fs = require("node:fs");',
      'const root = path.join(__dirname, "..");',
      'console.log(fs.readFileSync(path.join(root, "data", "words.txt"), "utf8"));',
      'console.log(fs.readFileSync(__dirname + "/../data/words.txt", "utf8"));',
      'console.log(require(require.resolve("./helper")), require("./lang/" + "en"));',
      'import("./url.mjs");',
    ].join("\n"),
    "lib/helper.js": "module.exports = 1;\n",
    "lib/lang/en.js": "module.exports = 2;\n",
    "lib/url.mjs":
      'import fs from "node:fs";\nconsole.log(fs.readFileSync(new URL("../data/words.txt", import.meta.url), "utf8"));\n',
    "data/words.txt": "words",
  });
  const output = () =>
    run(p, "node", "-e", 'require("kit")') + run(p, "sh", "-c", JSON.parse(p.read("package.json")).scripts.go);
  await keepsOutput(p, output, [
    ["data/words.txt", "share/text/all.txt"],
    ["data", "lib/data"],
    ["lib/start.cjs", "bin/deep/go.cjs"],
    ["lib/helper.js", "tools/index.js"],
    ["lib/url.mjs", "url.mjs"],
    ["lib/lang", "languages"],
  ]);
  await p.refuses(p.move("lib/lang/en.js", "en.js"), /lib\/start\.cjs:5.*no longer match en\.js/);
});

test("queries, mocks, globs, Sass partials and served URLs keep their form", async () => {
  const p = await project({
    "package.json": "{}",
    "index.html": '<img src="/a.png?v=1" srcset="/a.png 1x, /a.png 2x" style="background: url(/a.png)"><a href="/a">',
    "public/a.png": "",
    "src/clock.js": "export const now = 1;\n",
    "src/clock.test.js":
      'import raw from "./clock.js?raw";\nvi.mock("@/clock");\njest.requireActual("./clock");\nimport.meta.glob("./pages/*.js");\n',
    "src/pages/home.js": "export {};\n",
    "src/main.scss": '// Colours\n@use "theme/vars" as v;\n$size: 1px;\n@import "theme/vars";\n',
    "src/theme/_vars.scss": "",
  });
  const diff = async (file, new_name) => (await p.call({ action: "rename_file", file, new_name, apply: false })).text;
  expect(await diff("src/clock.js", "src/time/now.js")).toContain(
    '+import raw from "./time/now.js?raw";\n+vi.mock("@/time/now");\n+jest.requireActual("./time/now");\n',
  );
  expect(await diff("src/pages", "src/routes")).toContain('+import.meta.glob("./routes/*.js")');
  expect(await diff("src/theme/_vars.scss", "src/_all.scss")).toMatch(/\+@use "all" as v;.*\+@import "all";/s);
  expect(await diff("public/a.png", "public/img/b c.png")).toContain(
    '+<img src="/img/b%20c.png?v=1" srcset="/img/b%20c.png 1x, /img/b%20c.png 2x" style="background: url(/img/b%20c.png)"><a href="/a">',
  );
});

testIn("TypeScript 7")(
  "what no reader resolves is a possible use or a mention, and `also` takes it along",
  async () => {
    const p = await refactoring("TypeScript 7", {
      ".gitignore": "cache/\n",
      "cache/copy.ts": 'import "../src/utils/index";\n',
      "src/utils/index.ts": "export const index = 1;\n",
      "src/other/index.ts": '// The index of utils.\nexport const words = ["index", "utils", "index.ts"];\n',
      "src/main.ts": 'import { index } from "./utils";\nimport "./other/index";\nexport const utils = { index };\n',
      Makefile: "# Runs src/utils/index.ts\nrun:\n\tbun src/utils/index.ts\n",
      ".env": "TOKEN=hunter2 ENTRY=src/utils/index.ts\n",
      "README.md": "See the index in [utils](src/utils/index.ts).\n",
    });
    const move = (more) => p.move("src/utils/index.ts", "src/tools.ts", more);
    const refused = await p.refuses(move(), /Makefile:3/, /also/);
    expect(places(refused.possible)).toEqual([".env:1", "Makefile:3"]);
    expect(JSON.stringify(refused)).not.toContain("hunter2");
    await p.applies(move({ also: "Makefile:3" }), (result) => {
      run(p, "sh", "-c", p.read("Makefile").split("\t")[1].replace("bun", process.execPath));
      expect(places(result.leftovers)).toEqual([".env:1", "Makefile:1", "README.md:1"]);
      expect(p.read("cache/copy.ts")).toContain("utils/index");
    });
    await p.applies(move({ also: "all" }), (result) => {
      expect(p.read("README.md")).toBe("See the index in [utils](src/tools.ts).\n");
      expect(result.leftovers).toEqual([]);
    });
  },
);

test("components move with their imports, styles and assets", async () => {
  const p = await project({
    "src/Chip.svelte": "<b>chip</b>\n",
    "src/logo.svg": "<svg/>",
    "src/App.svelte":
      '<script>\n  import Chip from "./Chip.svelte";\n</script>\n<Chip /><img src="./logo.svg" alt="">\n<style>b { background: url(./logo.svg) }</style>\n',
    "src/main.js": 'import App from "./App.svelte";\nexport default App;\n',
  });
  expect((await p.call({ action: "rename_file", file: "src/App.svelte", new_name: "src/ui/" })).text).toStartWith(
    "Applied",
  );
  expect(p.read("src/main.js")).toContain('"./ui/App.svelte"');
  expect(p.read("src/ui/App.svelte").match(/\.\.\/\w+\.\w+/g)).toEqual([
    "../Chip.svelte",
    "../logo.svg",
    "../logo.svg",
  ]);
});

testIn("Python", "python3")("Python: dotted names, attributes and paths from __file__ follow", async () => {
  const p = await refactoring("Python", {
    "pyproject.toml": '[project]\nname = "tool"\n# "tool.runner:main"\n[project.scripts]\ntool = "tool.runner:main"\n',
    "tool/__init__.py": "from .runner import main\n",
    "tool/runner.py": [
      "import os\nfrom pathlib import Path\nfrom .parts.wheel import SIZE\nHERE = Path(__file__).resolve().parent",
      'def main():\n    with open(os.path.join(os.path.dirname(__file__), "data", "a.txt")) as file:',
      '        return (HERE / "data" / "a.txt").read_text() + file.read() + str(SIZE)\n',
    ].join("\n"),
    "tool/parts/wheel.py": "SIZE = 3\n",
    "tool/data/a.txt": "a",
    "check.py": [
      "import importlib, re\nfrom unittest import mock\nimport tool",
      'print(getattr(tool, "main")(), tool.runner.main(), "runner", "runner.log")  # type: ignore',
      'with mock.patch("tool.runner.SIZE", 4):\n    print(tool.main())',
      'print(importlib.import_module("tool.parts.wheel").SIZE)',
      'for module, name in re.findall(r"= .(\\S+):(\\w+)", open("pyproject.toml").read()):',
      "    print(getattr(importlib.import_module(module), name)())\n",
    ].join("\n"),
  });
  await keepsOutput(p, () => run(p, "python3", "check.py"), [
    ["tool/runner.py", "tool/launch.py", ({ leftovers }) => expect(places(leftovers)).toContain("check.py:4")],
    ["tool/runner.py", "tool/cli/deep/launch.py"],
    ["tool/parts", "tool/pieces"],
    ["tool/data/a.txt", "share/b.txt"],
    ["tool", "kit", () => expect(p.read("pyproject.toml")).toContain('name = "tool"')],
  ]);
});

testIn("Python", "python3")("Python: a module's variable takes its new name, unless that could be seen", async () => {
  const p = await refactoring("Python", {
    "kit/__init__.py": 'from . import clock\nfrom .parse import parse\n\n__all__ = ["clock", "parse"]\n',
    "kit/clock.py": "def now(): return 1\n",
    "kit/clock.pyi": "def now() -> int: ...\n",
    "kit/parse.py": "def parse(): return 2\n",
    "plain.py":
      "from kit import clock, parse\n\ndef own(clock): return clock\nvalue = clock.now() + own(1) + parse()\n",
    "crowded.py": "from kit import clock\n\ndef read(timer): return clock.now() + timer\n",
    "patched.py": "from kit import clock\n\ndef read(): return clock.now()\n",
    "shared.py": "from kit import clock\n",
    "made_pb2.py": "# Generated by a compiler.  DO NOT EDIT!\nfrom kit.tables import ROWS\n",
    "kit/tables.py": "ROWS = 3\n",
    "check.py": [
      "from unittest import mock\nimport crowded, kit, made_pb2, patched, plain\nfrom shared import clock as borrowed",
      'with mock.patch("patched.clock") as fake:\n    fake.now.return_value = 5\n    print(patched.read())',
      "print(plain.value, crowded.read(1), borrowed.now(), kit.clock.now(), made_pb2.ROWS)\n",
    ].join("\n"),
  });
  const output = () => run(p, "python3", "check.py");
  const renamed = () => {
    expect(p.read("plain.py")).toBe(
      "from kit import timer, parse\n\ndef own(clock): return clock\nvalue = timer.now() + own(1) + parse()\n",
    );
    expect(p.read("kit/__init__.py")).toMatch(/import timer\n.*\["timer", "parse"\]/s);
    expect(p.read("kit/timer.pyi")).toContain("now");
  };
  await keepsOutput(p, output, [
    ["kit/clock.py", "kit/timer.py", renamed],
    ["kit/parse.py", "kit/reading.py"],
    ["kit/clock.pyi", "typings/clock.pyi"],
  ]);
  await p.refuses(p.move("kit/tables.py", "kit/rows.py"), /made_pb2\.py:2.*generated/);
  const expected = output();
  await p.applies(p.move("kit/tables.py", "kit/rows.py", { also: "uses" }), () => expect(output()).toBe(expected));
});

test("typings and JSR's manifest follow a script, and a source is not taken for a lock file", async () => {
  const p = await project({
    "jsr.json": '{ "exports": { ".": "./main.js" }, "publish": { "include": ["main.js"] } }',
    "main.js": "export const one = 1;\n",
    "main.d.ts": "export const one: number;\n",
    "cargo-lock.ts": 'export const entry = "./main.js";\n',
    "yarn.lock": 'entry "./main.js"\n',
  });
  const preview = await p.call({ action: "rename_file", file: "main.js", new_name: "lib/one.js", apply: false });
  expect(preview.text).toContain('+{ "exports": { ".": "./lib/one.js" }, "publish": { "include": ["lib/one.js"] } }');
  expect(preview.text).toContain("rename to lib/one.d.ts");
  expect(places(preview.possible)).toEqual(["cargo-lock.ts:1"]);
});

testIn("Rust")("Rust: a module moves under another, with every cfg and its included files", async () => {
  const p = await refactoring("Rust", {
    "Cargo.toml":
      '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n[features]\nmore = []\n[[bin]]\nname = "go"\npath = "src/go.rs"\n',
    "src/lib.rs":
      "//! m::sum::tally();\npub mod shapes;\n/// Sums.\npub mod sum;\npub mod tree;\npub use tree::size;\npub use sum::tally;\nconst ONE: usize = 1;\n",
    "src/sum.rs":
      'use super::ONE;\npub fn tally() -> usize { ONE + include_str!("words.txt").len() }\npub(super) fn two() -> usize { 2 }\n#[cfg(test)]\nmod tests { use super::tally; #[test] fn runs() { tally(); } }\n',
    "src/shapes/mod.rs": [
      "use crate::{sum::{self, two}, ONE};",
      'pub fn area() -> String { format!("{}", sum::tally() + two() + ONE + super::sum::tally()) }',
      '#[cfg(feature = "more")]\npub fn more() -> usize { crate::sum::tally() }\n',
    ].join("\n"),
    "src/tree.rs": "pub mod leaf;\npub fn size() -> usize { leaf::SIZE }\n",
    "src/tree/leaf.rs": "pub const SIZE: usize = super::super::ONE;\n",
    "src/words.txt": "words",
    "src/go.rs":
      'use m::{shapes, sum::tally};\nfn main() { println!("{} {} {}", shapes::area(), tally(), m::sum::tally()); }\n',
  });
  const target = folder({}, { git: false }).root;
  await keepsOutput(p, () => run(p, "cargo", "run", "-q", "--all-features", "--target-dir", target), [
    ["src/sum.rs", "src/shapes/sum.rs"],
    ["src/sum.rs", "src/math/adding.rs", () => expect(p.read("src/lib.rs")).toStartWith("//! m::math::adding::tally")],
    ["src/sum.rs", "src/adding.rs"],
    ["src/tree.rs", "src/plant.rs"],
    ["src/tree", "src/shapes/plant", () => expect(p.read("src/shapes/plant.rs")).toContain("mod leaf")],
    ["src/words.txt", "data/words.txt"],
    ["src/go.rs", "tools/go.rs"],
  ]);
});

testIn("Go")("Go: an embedded file follows, and cannot leave its package", async () => {
  const p = await refactoring("Go", {
    "main.go":
      'package main\n\nimport _ "embed"\n\n//go:embed words.txt\nvar words string\n\nfunc main() { print(words) }\n',
    "sub/sub.go": 'package sub\n\nimport _ "embed"\n\n//go:embed "own.txt"\nvar Own string\n',
    "sub/own.txt": "own",
    "words.txt": "words",
  });
  await keepsOutput(p, () => run(p, "go", "vet", "./..."), [["words.txt", "text/all.txt"]]);
  await p.refuses(p.move("sub/own.txt", "own.txt"), /sub\/sub\.go:5/);
});

testIn("Go")("Go: a file joins the package of its new folder, and its users follow", async () => {
  const p = await refactoring("Go", {
    "main.go":
      'package main\n\nimport "example.test/m/shop"\n\nfunc main() { print(shop.Total(), shop.Rate{}.Percent) }\n',
    "shop/shop.go": "package shop\n\nfunc Total() int { return Tax(Rate{Percent: 2}) }\n",
    "shop/tax.go":
      'package shop\n\nimport "example.test/m/money"\n\ntype Rate struct{ Percent int }\n\nfunc Tax(r Rate) int { return r.Percent * money.Cent }\n',
    "shop/slow.go": "//go:build slow\n\npackage shop\n\nvar _ = Tax(Rate{})\n",
    "money/money.go": "package money\n\nconst Cent = 1\n",
    "go-fees/fees.go": "package fees\n",
    "bench/go.mod": "module bench\n\ngo 1.21\n\nrequire example.test/m v0.0.0\n\nreplace example.test/m => ../\n",
    "bench/bench.go": 'package bench\n\nimport "example.test/m/shop"\n\nvar _ = shop.Rate{}\n',
    "shop/shop_test.go": 'package shop_test\n\nimport "example.test/m/shop"\n\nvar _ = shop.Total()\n',
  });
  const vet = () =>
    [".", "bench"].map((module) => run(p, "go", "vet", "-C", module, "-tags", "slow", "./...")).join("");
  await keepsOutput(p, vet, [
    ["shop/tax.go", "go-fees/tax.go", () => expect(p.read("go-fees/tax.go")).toStartWith("package fees\n")],
    ["shop/shop_test.go", "money/shop_test.go", () => expect(p.read("money/shop_test.go")).toContain("money_test")],
    ["shop/tax.go", "money/tax.go", () => expect(p.read("main.go")).toContain("shop.Total(), money.Rate{}")],
    ["shop/tax.go", "levy/tax.go", () => expect(p.read("levy/tax.go")).toStartWith("package levy")],
  ]);
});

testIn("C")("C: a header moves with its includes and its own", async () => {
  const p = await refactoring("C", {
    "a.h": '#include "size.h"\nint a(void);\n',
    "size.h": "#define SIZE 1\n",
    "main.c": '#include "a.h"\nint a(void) { return SIZE - 1; }\nint main(void) { return a(); }\n',
  });
  await keepsOutput(p, () => run(p, "cc", "-fsyntax-only", "main.c"), [
    ["a.h", "b.h"],
    ["a.h", "include/a.h"],
  ]);
});

testWith("jdtls", "javac")(
  "Java: a class moves to a new package",
  async () => {
    const p = await project({
      "src/shop/Crate.java":
        "package shop;\n\npublic class Crate {\n    public static int SIZE = 1;\n    Label label;\n}\n",
      "src/shop/Label.java": "package shop;\n\npublic class Label {\n    Crate crate = new Crate();\n}\n",
      "src/app/Main.java":
        "package app;\n\nimport shop.*;\nimport static shop.Crate.SIZE;\n\nclass Main {\n    Crate crate = new shop.Crate();\n    int size = SIZE;\n}\n",
    });
    const params = { action: "rename_file", file: "src/shop/Crate.java", new_name: "src/shop/model/", timeout: 280 };
    expect((await p.call(params)).text).toStartWith("Applied");
    run(
      p,
      "javac",
      "-d",
      folder({}, { git: false }).root,
      "-sourcepath",
      "src",
      "src/app/Main.java",
      "src/shop/Label.java",
    );
  },
  300_000,
);

test("a file that a tool finds by its place is a possible use", async () => {
  const p = await project({
    "a.test.js": "export {};\n",
    "__snapshots__/a.test.js.snap": "",
    "tests/conftest.py": "",
    "tests/test_a.py": "",
    "shop/apps.py": "import django\n",
    "shop/admin.py": "",
    "blog/models.py": "from django.db import models\n",
    "Cargo.toml": '[package]\nname = "m"\n',
    "examples/demo.rs": "fn main() {}\n",
    "term_windows.go": "package term\n",
    "site/package.json": '{ "dependencies": { "next": "16" } }',
    "site/app/page.js": "export default 1;\n",
  });
  const route = await p.call({ action: "rename_file", file: "site/app/page.js", new_name: "site/app/home.js" });
  expect(route.possible).toMatchObject([{ reason: expect.stringContaining("Next.js") }]);
  for (const [file, reason] of [
    ["a.test.js", "a.test.js.snap"],
    ["tests/test_a.py", "tests/conftest.py"],
    ["shop/admin.py", "Django"],
    ["blog/models.py", "Django"],
    ["examples/demo.rs", "cargo"],
    ["term_windows.go", "on windows"],
  ]) {
    const { possible } = await p.call({ action: "rename_file", file, new_name: "elsewhere/" });
    expect(possible).toMatchObject([{ file, reason: expect.stringContaining(reason) }]);
  }
});

testWith("pytest")("a file's name in the output that a test expects is a possible use", async () => {
  const p = await refactoring("Python", {
    "shop/__init__.py": "",
    "shop/box.py": "class Box: ...\n",
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "tests/test_shop.py": `"""All of shop.box is tested in test_shop.py and nowhere else."""
import re, traceback
from shop.box import Box

class Own: ...

def test_names():
    assert "made a shop.box.Box just now" == f"made a {Box.__module__}.Box just now"
    assert "a test_shop.Own object" == f"a {__name__}.Own object"
    assert re.search(r'File ".*shop\\.py", line', traceback.format_stack()[-1])
`,
  });
  for (const [from, to, lines] of [
    ["shop/box.py", "shop/crate.py", ["tests/test_shop.py:8"]],
    ["tests/test_shop.py", "tests/test_store.py", ["tests/test_shop.py:9", "tests/test_shop.py:10"]],
  ]) {
    expect(places((await p.refuses(p.move(from, to))).possible)).toEqual(lines);
    await p.applies(p.move(from, to, { also: "uses" }), () => run(p, "pytest", "-p", "no:cacheprovider"));
  }
});

const LOCALES = { "locales/en.json": "1", "locales/notes.txt": "", "other/keep.txt": "" };

/** Lines `first` to `last` of `file` each read a locale by a computed path, and no other line does. */
async function listsComputedPaths(p, output, file, first, last) {
  const lines = Array.from({ length: last - first + 1 }, (_, index) => `${file}:${first + index}`);
  for (const to of ["other/en.json", "locales/english.json"]) {
    await p.refuses(p.move("locales/en.json", to), /(no longer match|old name of) en\.json/);
    await p.applies(p.move("locales/en.json", to, { also: "none" }), ({ possible }) => {
      expect(places(possible)).toEqual(lines);
      expect(output).toThrow();
    });
  }
  await keepsOutput(p, output, [
    ["locales/notes.txt", "other/notes.txt"],
    ["other/keep.txt", "keep.txt"],
  ]);
}

testIn("TypeScript 7")("JavaScript: a path with a computed part is a possible use of what it matches", async () => {
  const p = await refactoring("TypeScript 7", {
    ...LOCALES,
    "lib/read.cjs": `const fs = require("fs"), path = require("path");
const top = path.dirname(__dirname), folder = path.join(top, "locales");
module.exports = (l, root) => [
  fs.readFileSync(path.join(__dirname, "..", "locales", l + ".json")),
  fs.readFileSync(path.resolve(folder, \`\${l}.json\`)),
  fs.readFileSync(\`\${top}/locales/\${l}.json\`),
  fs.readFileSync(path.join(root, "locales", l + ".json")),
  fs.readFileSync("locales/" + l + ".json"),
  require(\`../locales/\${l}.json\`),
  path.join(top, l).length, \`/locales/\${l}.json\`, \`other/\${l}\`,
].join();
`,
    "pages/a.html": "a",
    "out.cjs": 'module.exports = (folder, name) => require("path").join(folder, "pages", name);\n',
    "all.cjs": `const fs = require("fs"), path = require("path");
for (const name of fs.readdirSync(path.join(__dirname, "pages")))
  console.log(fs.readFileSync(path.join(__dirname, "pages", name), "utf8"));
console.log(require("./lib/read.cjs")(process.argv[2], "."));
`,
  });
  const output = () => execFileSync("node", ["all.cjs", "en"], { cwd: p.root, encoding: "utf8", stdio: "pipe" });
  await listsComputedPaths(p, output, "lib/read.cjs", 4, 9);
  await keepsOutput(p, output, [["pages/a.html", "pages/b.html"]]);
  p.remove("out.cjs");
  await keepsOutput(p, output, [["pages", "site/views"]]);
});

testIn("Python")("Python: a path with a computed part is a possible use of what it matches", async () => {
  const p = await refactoring("Python", {
    ...LOCALES,
    "read.py": `import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
FOLDER = HERE / "locales"
name = sys.argv[1]
print(open(os.path.join(os.path.dirname(__file__), "locales", name + ".json")).read())
print((FOLDER / f"{name}.json").read_text())
print((Path("locales") / ("%s.json" % name)).read_text())
print(HERE.joinpath("locales", "{}.json".format(name)).read_text())
print(open(f"locales/{name}.json").read())
print((HERE / name).name, f"other/{name}")
`,
  });
  const output = () => execFileSync("python3", ["read.py", "en"], { cwd: p.root, encoding: "utf8", stdio: "pipe" });
  await listsComputedPaths(p, output, "read.py", 8, 12);
});

testIn("Go")("Go: a path with a computed part is a possible use of what it matches", async () => {
  const p = await refactoring("Go", {
    ...LOCALES,
    "main.go": `package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const folder = "locales"

func show(path string) {
	if _, err := os.ReadFile(path); err != nil {
		panic(err)
	}
}

func main() {
	name := os.Args[1]
	show(filepath.Join("locales", name+".json"))
	show(filepath.Join(folder, fmt.Sprintf("%s.json", name)))
	show("locales/" + name + ".json")
}
`,
  });
  const output = () => execFileSync("go", ["run", ".", "en"], { cwd: p.root, encoding: "utf8", stdio: "pipe" });
  await listsComputedPaths(p, output, "main.go", 19, 21);
  await p.refuses(p.move("locales", "lang"), /main.go:19.*no longer match en\.json/);
});
