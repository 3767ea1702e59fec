import { expect, test } from "bun:test";
import { project } from "../support/project.ts";

const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));

/** The files of a map's second part, each with its count and the lines under it. */
function keyFiles(text) {
  const entries = [...text.matchAll(/^(\S+) \((\d+)\).*((?:\n .*)*)/gm)];
  return entries.map(([, file, users, lines]) => [file, Number(users), ...lines.split("\n ").slice(1)]);
}

test("a map ranks files and declarations by their users, through barrels, and follows the disk", async () => {
  const { call, write, remove } = await project({
    "src/money.ts":
      "export const rare = 1;\nfunction hidden() {}\nexport function cents(\n  amount: number, // whole\n): number {\n  return 1;\n}\n",
    "src/index.ts": 'export * from "./money";\n',
    "src/zone.ts": "export class Zone {}\n",
    "app/a.ts": 'import { cents } from "../src";\nimport { Zone } from "../src/zone";\n',
    "app/b.ts": 'import * as all from "../src";\nall.cents(1);\n',
    "docs/guide.md": "",
  });
  const map = await call({ action: "symbols", file: "*" });
  expect(map.text).toStartWith("6 files\n");
  expect(map.text).toContain("./: app/ 2, docs/ 1, src/ 3\n");
  expect(keyFiles(map.text)).toEqual([
    ["src/money.ts", 3, "function cents(amount: number): number", "const rare = 1"],
    ["src/index.ts", 2],
    ["src/zone.ts", 1, "class Zone"],
  ]);
  expect(map.symbols[0]).toMatchObject({ file: "src/money.ts", line: 3, name: "cents" });
  expect((await call({ action: "symbols" })).text).toBe(map.text);

  // A part is ranked by its users in the whole workspace.
  remove("app/b.ts");
  for (const name of ["c", "d"]) write(`app/${name}.ts`, 'import { Zone } from "../src/zone";\n');
  write("src/zone.ts", "export class Zone extends Map {}\n");
  for (const file of ["src", "src/*.ts"]) {
    const [first] = keyFiles((await call({ action: "symbols", file })).text);
    expect(first).toEqual(["src/zone.ts", 3, "class Zone extends Map"]);
  }
  expect((await call({ action: "symbols", file: "src", query: "cents" })).symbols).toHaveLength(1);
  expect((await call({ action: "symbols", file: "app", query: "cents" })).symbols).toEqual([]);
  expect((await call({ action: "status" })).servers.filter(({ pid }) => pid)).toEqual([]);
});

test("a map counts the uses that name no declaration in an import", async () => {
  const { call } = await project({
    "py/shop/__init__.py": "",
    "py/shop/tax.py": "def unused(): ...\ndef rate(country): ...\n",
    "py/shop/cart.py": "from . import tax\ntax.rate(1)\n",
    "go/go.mod": "module example.com/shop\n",
    "go/a/first.go": "package a\n\nfunc Alone() { Shared() }\n",
    "go/a/second.go": "package a\n\nfunc Other() {}\n\nfunc Shared() {}\n",
    "go/main.go": 'package main\n\nimport "example.com/shop/a"\n\nfunc main() { a.Shared() }\n',
    "rs/Cargo.toml": '[package]\nname = "shop"\n',
    "rs/src/lib.rs": "mod eval;\nfn run() { eval::second(); }\n",
    "rs/src/eval.rs": "pub fn first() {}\npub fn second() {}\n",
    "lua/mod/init.lua": "return {}\n",
    "java/shop/Cart.java": "package shop;\npublic class Cart { Item item; }\n",
    "java/shop/Item.java": "package shop;\npublic class Item {}\n",
    "java/app/Main.java": "package app;\nimport shop.Item;\nclass Main {}\n",
  });
  const first = async (file) => keyFiles((await call({ action: "symbols", file })).text)[0].slice(0, 3);
  expect((await call({ action: "symbols" })).text).toContain("\nlua/mod/: init.lua\n");
  expect(await first("py")).toEqual(["py/shop/tax.py", 1, "def rate(country)"]);
  expect(await first("go")).toEqual(["go/a/second.go", 2, "func Shared()"]);
  expect(await first("rs")).toEqual(["rs/src/eval.rs", 1, "fn second()"]);
  expect(await first("java")).toEqual(["java/shop/Item.java", 2, "class Item"]);
});

test("a map of a large tree is one page, with runs of similar files on one line", async () => {
  const word = (index) => index.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const { call } = await project({
    "core/log.ts": "export function log(message: string): void {}\n",
    ...many(200, (n) => [`steps/step${n}.ts`, `import { log } from "../core/log";\nexport const step${n} = log;\n`]),
    ...many(60, (n) => [`locale/l${word(n)}/formats.ts`, ""]),
    ...many(300, (n) => [`parts/${word(n).repeat(9)}/${word(n)}x.ts`, `export function f${word(n + 1)}() {}\n`]),
  });
  const { text, certainty } = await call({ action: "symbols", file: "." });
  expect(certainty).toBe("complete");
  expect(text.length).toBeLessThanOrEqual(6000);
  expect(text).not.toContain("Page 1");
  expect(text).toContain("steps/: step*.ts ×200");
  expect(text).toContain("(60 alike)");
  expect(keyFiles(text)[0]).toEqual(["core/log.ts", 200, "function log(message: string): void"]);
});

test("a map that cannot show all keeps what is used, and names a long folder once", async () => {
  const spare = (n) =>
    Array.from({ length: 30 }, (_, m) => `def spare_${"abcdefghijkl"[n]}${m}(first, second): ...\n`).join("");
  const { call } = await project({
    ...many(12, (n) => [`source/company/product/part_${"abcdefghijkl"[n]}.py`, `from .core import run\n${spare(n)}`]),
    "source/company/product/core.py": `${spare(0)}def run(fast): ...\nif __name__ == "__main__":\n    demo = run(1)\n`,
  });
  const { text, symbols } = await call({ action: "symbols" });
  expect(text).toContain("in source/company/product/:\ncore.py (12)\n def run(fast)\npart_a.py (0)\n");
  expect(text.length).toBeLessThan(2200);
  expect(symbols.map(({ name }) => name)).not.toContain("demo");
});

test("calls in many files name each folder and each line of code once", async () => {
  const caller = (name) =>
    `import { make } from "../make";\nexport function ${name}() {\n  make(${name === "e" ? 2 : 1});\n}\n`;
  const { call } = await project({
    "make.ts": "export function make(size: number) {}\n",
    ...many(5, (n) => [`many/${"abcde"[n]}.ts`, caller("abcde"[n])]),
    "one/f.ts": caller("f"),
  });
  expect((await call({ action: "callers", symbol: "make" })).text.split("\n")).toEqual([
    "Found 6 calls in 6 files",
    "many/",
    " a.ts:3 a, b.ts:3 b, c.ts:3 c, d.ts:3 d: make(1);",
    " e.ts:3 e: make(2);",
    "one/f.ts:3 f: make(1);",
  ]);
});

test("a long outline loses depth before it is paged", async () => {
  const classes = (count) =>
    Array.from({ length: count }, (_, n) => {
      const methods = Array.from({ length: 20 }, (_, m) => `    def method_${m}(self): ...\n`);
      return `class Kind${n}:\n${methods.join("")}`;
    }).join("");
  const { call } = await project({ "some.py": classes(16), "many.py": classes(100) });
  const some = await call({ action: "symbols", file: "some.py" });
  expect(some.text).toContain("class Kind15 316-336: method_0 317, method_1 318");
  const { text, symbols } = await call({ action: "symbols", file: "many.py" });
  expect(text).toContain("class Kind99 2080-2100 (20 members)\nInner levels are left out.");
  expect(symbols[99].children).toHaveLength(20);
  expect((await call({ action: "symbols", file: "many.py", query: "Kind99" })).text).toContain("method method_19");
});

test("a barrel's outline shows what it exports", async () => {
  const { call } = await project({
    "index.ts":
      'import { local } from "./a";\nexport * from "./a";\nexport { b as bee } from "./b";\nexport * as tools from "./b";\nexport * from "elsewhere";\n',
    "a.ts": 'export const local = 1;\nexport * from "./index";\nexport default 2;\n',
    "b.ts": "export const b = 1;\n",
    "pkg/__init__.py": "import os\nfrom typing import Any\nfrom .app import App\n",
    "pkg/app.py": "from .other import helper\nclass App: ...\n",
    "pkg/other.py": "def helper(): ...\n",
  });
  const outline = async (file) => (await call({ action: "symbols", file })).text.split("\n").slice(1);
  expect(await outline("index.ts")).toEqual([
    "Re-exports, by source:",
    "./a: local",
    "./b: bee, tools",
    "elsewhere: *",
  ]);
  expect(await outline("pkg/__init__.py")).toEqual(["Re-exports, by source:", ".app: App"]);
  expect(await outline("pkg/app.py")).toEqual(["class App 2"]);
});

test("an import inside a Python function is no re-export", async () => {
  const { call } = await project({
    "pkg/__init__.py": "from .app import App\ndef run():\n    from .other import helper\n    helper()\n",
    "pkg/app.py": "class App: ...\n",
    "pkg/other.py": "def helper(): ...\n",
  });
  expect((await call({ action: "symbols", file: "pkg/__init__.py" })).text).toEndWith("by source:\n.app: App");
  expect((await call({ action: "symbols", file: "*" })).text).toContain("re-exports from 1 file");
});

test("uses on one long line are said once", async () => {
  const { call } = await project({
    "a.ts": `export function make() {}\nexport const all = [${`make(), "${"x".repeat(200)}", `.repeat(30)}];\n`,
  });
  const { text, locations } = await call({ action: "references", symbol: "make" });
  expect(locations).toHaveLength(31);
  expect(text.split("\n").map((row) => row.slice(0, 8))).toEqual(["Found 31", "a.ts", "1: expor", "2: expor"]);
});

test("an error that many calls share is said once", async () => {
  const { call } = await project({
    "a.ts": "export function make(size: number) {}\nmake();\nmake();\nmake();\nlet a: 1 = 2;\n",
  });
  const { text, diagnostics } = await call({ action: "diagnostics", file: "a.ts" });
  expect(text.match(/Expected 1 arguments/g)).toHaveLength(1);
  expect(text).toContain("\na.ts:3:1 error: as above\na.ts:4:1 error: as above\na.ts:5:5 error: Type '2'");
  expect(diagnostics[2].message).toStartWith("Expected 1 arguments");
});
