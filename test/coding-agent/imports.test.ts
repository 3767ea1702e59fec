// Imports that new text needs, and the changes that go over many files. Each language's compiler is the judge.
import { expect } from "bun:test";
import { symlinkSync } from "node:fs";
import { installedPackage, npmPackage } from "../support/needs.ts";
import { notebookOf } from "../support/notebook.ts";
import { refactoring, testIn } from "../support/refactoring.ts";

const insert = (file, text) => ({ action: "insert", file, text });
const sweep = (file, query) => ({ action: "code_actions", file, query });

testIn("TypeScript 7", "biome")("TypeScript: imports, safe fixes, format and unsaved text", async () => {
  const p = await refactoring("TypeScript 7", {
    "biome.json": '{ "linter": { "rules": { "recommended": false, "style": { "useConst": "error" } } } }',
    "node_modules/fees/package.json": '{ "name": "fees", "types": "index.d.ts" }',
    "node_modules/fees/index.d.ts": "export declare function rate(): number;\n",
    "lib/index.ts": 'export * from "./money";\n',
    "lib/money.ts": "export interface Money { n: number }\nexport const zero = 0;\nexport const twin = 1;\n",
    "lib/other.ts": "export const rate = () => 2;\nexport const twin = 2;\nexport class Event {}\n",
    "lib/other.test.ts": "export const zero = 1;\n",
    "app/user.ts":
      'import { rate } from "fees";\nimport type { Money } from "../lib";\n\nexport const m: Money = { n: rate() };\n',
    "todo/a.ts": "\uFEFFexport const a = zero + twin;\r\n",
    "todo/b.ts": "export function b() {\n  let c = { zero };\n  return  c;\n}\n",
    "todo/made.ts": "// @generated\nexport const c  = zero;\n",
  });
  const errorsIn = async (file) => (await p.errors()).filter((line) => line.includes(file));
  await p.applies(insert("app/new.ts", "export const n = (_: Event): Money => ({ n: rate() + zero });"), async () => {
    expect(p.read("app/new.ts")).toStartWith(
      'import { rate } from "fees";\nimport type { Money } from "../lib";\nimport { zero } from "../lib/money";\n\nexport',
    );
    expect(await errorsIn("new.ts")).toEqual([]);
  });
  await p.applies(sweep("todo", "add-imports"), async ({ text, files }) => {
    expect(files.map(({ file }) => file)).toEqual(["todo/a.ts", "todo/b.ts"]);
    expect(p.read("todo/a.ts")).toStartWith('\uFEFFimport { zero } from "../lib/money";\r\n\r\nexport');
    expect(text).toContain("todo/a.ts:1 twin could come from ../lib/money, ../lib/other");
    expect(await errorsIn("b.ts")).toEqual([]);
  });
  await p.previews(sweep("todo/b.ts", "add-imports"));
  await p.applies(sweep("todo/*.ts", "fix-all"), () =>
    expect(p.read("todo/b.ts")).toContain("const c = { zero };\n  return  c"),
  );
  await p.refuses({ ...sweep("todo", "fix-all"), line: 1 }, /would ignore line/);
  p.write("todo/broken.ts", "export const = ;\n");
  await p.applies({ action: "format", file: "todo" }, ({ files, gaps }) => {
    expect(files.map(({ file }) => file)).toEqual(["todo/b.ts"]);
    expect(gaps).toEqual([expect.stringContaining("todo/broken.ts was left out")]);
  });

  const tried = await p.call({
    action: "diagnostics",
    file: "lib/money.ts",
    text: "export interface Money { n: string }\n",
  });
  expect(tried.diagnostics.map(({ file, line }) => `${file}:${line}`)).toEqual(["app/user.ts:4"]);
  expect(p.read("lib/money.ts")).toContain("n: number");
  const fresh = await p.call({ action: "diagnostics", file: "new/c.ts", text: 'export const c: number = "c";\n' });
  expect(fresh).toMatchObject({ errorCount: 1, certainty: "complete" });
  const same = await p.call({
    action: "diagnostics",
    file: "todo/a.ts",
    text: "export const a = zero;\n",
    query: "types",
  });
  expect(same).toMatchObject({ errorCount: 0, olderCount: 1 });
});

testIn("Python", "ruff")("Python: imports, safe fixes, format and unsaved text", async () => {
  const p = await refactoring("Python", {
    "ruff.toml": '[lint]\nselect = ["F401"]\n',
    "shop/__init__.py": "",
    "shop/cart.py":
      "from datetime import datetime\n\nfrom .tax import RATE\n\n\nclass Cart:\n    at = datetime.now(), RATE\n",
    "shop/tax.py": "RATE = 2\nresult = 1\n",
    "shop/untidy.py": "import os\nx  = 1\n",
    "listed.py": "from pathlib import PurePath\n\nprint(Decimal(1), PurePath())\n",
  });
  const { codeActions } = await p.call({ action: "code_actions", file: "listed.py" });
  expect(codeActions.filter(({ title }) => title === "from decimal import Decimal")).toMatchObject([{ line: 3 }]);

  const text = "def f(c: Cart) -> Path:\n    return Path(json.dumps([datetime.timedelta(RATE), result, token.value]))";
  await p.applies(insert("shop/new.py", text), async ({ diagnostics }) => {
    expect(p.read("shop/new.py")).toStartWith(
      "import datetime\nimport json\nfrom pathlib import Path\n\nfrom .cart import Cart\nfrom .tax import RATE\n\n\ndef",
    );
    expect((await p.errors()).filter((line) => line.includes("new.py"))).toEqual(["shop/new.py:10"]);
    expect(diagnostics.map(({ message }) => message)).toEqual(['"result" is not defined', '"token" is not defined']);
  });
  await p.applies(insert("shop/tax.py", 'def of(cart: "Cart") -> int:\n    return RATE'), () =>
    expect(p.read("shop/tax.py")).toStartWith(
      "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from .cart import Cart\n",
    ),
  );
  await p.applies(sweep("shop", "fix-all"), () => expect(p.read("shop/untidy.py")).toBe("x  = 1\n"));
  await p.applies({ action: "format", file: "shop/*.py" }, () =>
    expect(p.read("shop/untidy.py")).toBe("import os\n\nx = 1\n"),
  );

  const cells = [
    { markdown: "Cart" },
    "%matplotlib inline\nimport os",
    "%%time\ndisplay(Cart, datetime.timedelta(1), os)",
  ];
  p.write("plot.ipynb", notebookOf(...cells, "import sys"));
  await p.applies(sweep("plot.ipynb", "add-imports"), () => {
    const first = "%matplotlib inline\nimport datetime\nimport os\n\nfrom shop.cart import Cart";
    expect(p.read("plot.ipynb")).toBe(notebookOf(...cells.with(1, first), "import sys"));
  });
  p.write("plot.ipynb", notebookOf("%%time\nPath()"));
  await p.applies(sweep("plot.ipynb", "add-imports"), () =>
    expect(p.read("plot.ipynb")).toBe(notebookOf("%%time\nfrom pathlib import Path\n\nPath()")),
  );

  const tried = await p.call({ action: "diagnostics", file: "shop/tax.py", text: "LEVY = 2\n" });
  expect(tried.diagnostics).toMatchObject([{ file: "shop/cart.py", line: 3 }]);
  const fresh = await p.call({
    action: "diagnostics",
    file: "shop/c.py",
    text: "from .tax import RATE\n\nc: str = RATE\n",
  });
  expect(fresh).toMatchObject({ certainty: "complete", diagnostics: [{ file: "shop/c.py", line: 3 }] });
});

testIn("Go")("Go: the member tells packages of one name apart, and a listing has no views", async () => {
  const p = await refactoring("Go", {
    "tax/tax.go": "package tax\n\nconst Rate = 2\n",
    "a.go": "package m\n\nvar A = rand.Intn(tax.Rate) + log.Size\n\nvar B  = 1\n",
    "b.go": "package m\n\nvar log struct{ Size int }\n",
  });
  await p.applies(sweep(".", "add-imports"), async () => {
    expect(p.read("a.go")).toContain('import (\n\t"math/rand"\n\n\t"example.test/m/tax"\n)\n');
    expect(await p.errors()).toEqual([]);
  });
  await p.applies({ action: "format", file: "." }, () => expect(p.read("a.go")).toContain("var B = "));
  p.write("a.go", 'package m\n\nvar B = strings.ToUpper("b")\n');
  p.write("c.go", "package m\n\nvar C = [][]int{[]int{1}, []int{2}}\n\nfunc D() (int, error) { return nil }\n");
  await p.applies(sweep(".", "fix-all"), () =>
    expect(p.read("c.go")).toBe("package m\n\nvar C = [][]int{{1}, {2}}\n\nfunc D() (int, error) { return nil }\n"),
  );
  const { text } = await p.call({ action: "code_actions", file: "a.go", line: 3 });
  expect(text).toMatch(/^0: .*\(line 3\)$/m);
  expect(text).not.toMatch(/Browse|Show compiler/);
});

testIn("TypeScript 7")(
  "a file's line ends change neither its new imports nor the lines that the answer names",
  async () => {
    const source = `import { a } from "./parts";\nimport { c } from "./rest";\n\nexport function f() {\n  return a + c;\n}\n`;
    const p = await refactoring("TypeScript 7", {
      "parts.ts": "export const a = 1;\n",
      "other.ts": "export const b = 1;\n",
      "rest.ts": "export const c = 1;\n",
      "m.ts": "",
    });
    for (const end of ["\n", "\r\n", "\r"]) {
      p.write("m.ts", source.replaceAll("\n", end));
      const text = "export function f() {\n  return a + b + c;\n}";
      const answer = await p.call({ action: "replace", file: "m.ts", symbol: "f", text });
      expect(answer.text).toContain("m.ts:5-7");
      const wanted = `import { b } from "./other";\n${source.replace("a + c", "a + b + c")}`;
      expect(p.read("m.ts")).toBe(wanted.replaceAll("\n", end));
    }
  },
);

testIn("Rust", "cargo-clippy")("Rust: Clippy's fixes, and code that this build leaves out", async () => {
  const source = (imports, body) => `\uFEFF${imports}pub fn é(v: &[u8]) -> bool {\r\n    ${body}\r\n}\r\n`;
  const p = await refactoring("Rust", {
    "src/lib.rs": "pub mod a;\npub mod b;\n#[cfg(windows)]\nmod off;\n",
    "src/off.rs": "",
    "src/a.rs": source("use std::fmt;\r\n", 'return "é" != "" && v.len() == 0;'),
    "src/b.rs": "use std::mem::swap;\n\n#[cfg(windows)]\npub fn f() {\n    swap(&mut 1, &mut 2)\n}\n",
  });
  await p.applies(sweep("src", "fix-all"), async () => {
    expect(p.read("src/a.rs")).toBe(source("", '!"é".is_empty() && v.is_empty()'));
    expect(p.read("src/b.rs")).toStartWith("use std::mem::swap;");
    expect(await p.errors()).toEqual([]);
  });
  p.write("src/off.rs", "struct S;\n\nimpl Drop for S {\n    fn drop(&mut self) {}\n}\n\nfn idle() {}\n");
  await p.refuses({ action: "delete", symbol: "S.drop" }, "implements Drop");
  expect(await p.applies({ action: "delete", symbol: "idle" })).toMatchObject({ certainty: "partial" });
  p.write("src/b.rs", "pub const B: u8 = missing;\n");
  await p.refuses(sweep("src", "fix-all"), "src/b.rs:1");
});

testIn(
  "TypeScript 7",
  "vscode-eslint-language-server",
  npmPackage("eslint"),
  npmPackage(".bin/prettier"),
)("JavaScript: require, ESLint's fixes, and Prettier with its ignore file", async () => {
  const p = await refactoring("TypeScript 7", {
    "package.json": "{}",
    "eslint.config.mjs": 'export default [{ rules: { "prefer-const": "error" } }];\n',
    ".prettierrc": '{ "semi": false }',
    ".prettierignore": "src/b.js\n",
    "node_modules/.bin/.keep": "",
    "src/a.js": "let a = half(1);\nmodule.exports = path.join(a);\n",
    "src/b.js": "function half(n) { return n / 2; }\nmodule.exports = { half };\n",
  });
  for (const name of ["eslint", ".bin/prettier"]) symlinkSync(installedPackage(name), p.path(`node_modules/${name}`));
  await p.applies(sweep("src", "add-imports"), () =>
    expect(p.read("src/a.js")).toStartWith(
      'const path = require("node:path");\nconst { half } = require("./b");\n\nlet',
    ),
  );
  await p.applies(sweep("src", "fix-all"), () => expect(p.read("src/a.js")).toStartWith("const a = half(1);"));
  await p.applies({ action: "format", file: "src" }, ({ files }) => {
    expect(files.map(({ file }) => file)).toEqual(["src/a.js"]);
    expect(p.read("src/a.js")).toStartWith("let a = half(1)\n");
  });
});

testIn("Rust")("Rust: new text gets the crate's and the standard library's names", async () => {
  const p = await refactoring("Rust", {
    "src/lib.rs": "pub mod a;\npub mod b;\n",
    "src/a.rs": "pub struct A;\n",
    "src/b.rs": "",
  });
  await p.applies(insert("src/b.rs", "pub fn b() -> HashMap<u8, A> {\n    HashMap::new()\n}"), async () => {
    expect(p.read("src/b.rs")).toStartWith("use std::collections::HashMap;\n\nuse crate::a::A;\n\npub fn");
    expect(await p.errors()).toEqual([]);
  });
});
