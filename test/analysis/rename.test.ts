import { describe, expect } from "bun:test";
import { chmodSync, symlinkSync } from "node:fs";
import { folder } from "../support/project.ts";
import { refactoring, TYPESCRIPTS, testIn } from "../support/refactoring.ts";

const expectComplete = (results) => {
  for (const { text, certainty } of results) expect(certainty, text).toBe("complete");
};

describe.each(TYPESCRIPTS)("%s", (language) => {
  const test = testIn(language);

  test("a rename means the same from everywhere, and keeps aliases, keys and bytes", async () => {
    const p = await refactoring(language, {
      "a.ts": "\uFEFFexport function «tally»(n: number) {\r\n  return n;\n}\r\nconst «extra» = 1;\nexport { «extra» };",
      "index.ts": 'export { «tally», «extra» } from "./a";\nexport { «tally» as «total» } from "./a";\n',
      "star.ts": 'export * from "./index";\n',
      "use.ts": [
        'import { «tally», «total», «extra» } from "./star";',
        'const smile = "😀😀"; «tally»(smile.length);',
        "export const table = { «tally→tally: count», sum: «total»(«extra») };",
        "table.tally(1);",
      ].join("\n"),
      "alias.ts":
        'import { «tally» as «mine» } from "./index";\nimport * as all from "./index";\n«mine»(all.«tally»(1));\n',
      "other.ts": "export const tally = 2;\n",
    });
    chmodSync(p.path("a.ts"), 0o755);
    expectComplete(await p.renamesFromEveryMark("tally", "count"));
    expectComplete(await p.renamesFromEveryMark("mine", "ours"));
    expectComplete(await p.renamesFromEveryMark("total", "whole"));
    expectComplete(await p.renamesFromEveryMark("extra", "spare"));
    await p.previews(p.rename(p.at("a.ts", "tally"), "count"));
  });

  test("properties, private names, types, defaults and namespaces", async () => {
    const p = await refactoring(language, {
      "a.ts": [
        "export interface «Shape» { «area»(): number; «size»: number }",
        "export class Square implements «Shape» {",
        "  «#side» = 1;",
        "  constructor(public «size»: number) {}",
        "  «area»() { return this.«#side» * this.«size»; }",
        "}",
        "export default function «make»(): «Shape» { return new Square(1); }",
        "«make»();",
      ].join("\n"),
      "index.ts": 'export type { «Shape» } from "./a";\nexport * as «shapes» from "./a";\n',
      "use.ts": [
        'import «build» from "./a";',
        'import { type «Shape», «shapes» } from "./index";',
        "const shape: «Shape» = «build»();",
        'export const sum = shape.«area»() + shape["«size»"] + new «shapes».Square(2).«area»();',
      ].join("\n"),
      "keys.ts": [
        "interface Box { «width»: number }",
        "const width = 1;",
        "export const box: Box = { width };",
        "export function read({ width }: Box) { return width + box.«width»; }",
      ].join("\n"),
    });
    for (const name of ["Shape", "area", "size", "#side", "make", "build", "shapes"]) {
      expectComplete(await p.renamesFromEveryMark(name, `${name}2`));
    }
    await p.applies(p.rename(p.at("keys.ts", "width"), "span"), async () => {
      expect(p.read("keys.ts")).toContain("{ span: width };\nexport function read({ span: width }: Box)");
      expect(await p.errors()).toEqual([]);
    });
  });

  test("what is not the project's own is refused, even by force", async () => {
    const outside = folder({ "far.ts": 'import { near } from "./near";\nexport const far = 1;\n' }, { git: false });
    const p = await refactoring(language, {
      "node_modules/dep/package.json": '{ "name": "dep", "types": "index.d.ts" }',
      "node_modules/dep/index.d.ts": "export declare function helper(): number;\n",
      "a.ts": 'import { helper, helper as «aid» } from "dep";\nexport const n = Math.max(helper(), «aid»());\n',
      "b.ts": 'import { far } from "./far";\nexport const b = far;\n',
    });
    symlinkSync(outside.path("far.ts"), p.path("far.ts"));
    for (const place of [p.at("a.ts", "helper"), p.at("a.ts", "helper", "max"), p.at("a.ts", "max")]) {
      await p.refuses(p.rename(place, "mine", { force: true }), /dependenc|outside the workspace/);
    }
    await p.refuses(p.rename(p.at("b.ts", "far", "const b"), "near", { force: true }), /outside the workspace/);
    await p.renamesFromEveryMark("aid", "assist");
    await p.refuses(p.rename(p.at("a.ts", "from"), "x"));
    await p.refuses(p.rename(p.at("a.ts", "n", "const n"), "n"));
  });

  test("a caller that moved on disk is renamed where it now is, and one that is not UTF-8 stops it", async () => {
    const p = await refactoring(language, {
      "a.ts": "export const tally = 1;\n",
      "b.ts": 'import { tally } from "./a";\nexport const b = tally;\n',
    });
    await p.call({ action: "references", ...p.at("b.ts", "tally") });
    p.write("b.ts", `// one comment line\n// and then another one\n${p.read("b.ts")}`);
    const expected = p.read("b.ts").replaceAll("tally", "count");
    await p.applies(p.rename(p.at("a.ts", "tally"), "count"), () => expect(p.read("b.ts")).toBe(expected));
    p.write("b.ts", Buffer.from(`// caf\xe9\n${p.read("b.ts")}`, "latin1"));
    await p.refuses(p.rename(p.at("a.ts", "tally"), "count", { force: true }), /b\.ts is not valid UTF-8/);
  });
});

testIn("Python")("Python: a rename means the same from everywhere, and keeps aliases and bytes", async () => {
  const p = await refactoring("Python", {
    "pkg/core.py": "\uFEFFdef «tally»(«items»: list[int]) -> int:\r\n    return sum(«items»)\r\n",
    "pkg/__init__.py": 'from .core import «tally»\n\n__all__ = ["«tally»"]\n',
    "pkg/again.py": "from .core import «tally» as «tally»\n",
    "use.py": '\uFEFFfrom pkg import «tally»\n\nprint("😀😀", «tally»(«items»=[1]), f"{«tally»([])}")',
    "alias.py": "import pkg\nfrom pkg import «tally» as «mine»\n\n«mine»([pkg.«tally»([])])\n",
    "shapes.py": [
      "class «Shape»:",
      '    def «area»(self, other: "«Shape»") -> int:\n        return 0',
      "class Square(«Shape»):",
      "    def «area»(self, other: «Shape») -> int:\n        return other.«area»(self)\n",
    ].join("\n"),
    "more.py": [
      "import shapes, threading",
      "class Between(shapes.Square): ...",
      "class Cube(\n    dict[str, int], Between\n):\n    def «area»(self, other): return 6",
      "class Circle(shapes.«Shape»):\n    def «area»(self, other): return 3",
      "class Field:\n    def area(self): return 0\n    def __len__(self): return 0",
      "class Job(threading.Thread):\n    def run(self): ...\n",
    ].join("\n"),
    "other.py": "import json\n\ntally = json.dumps(len([]))\n",
  });
  for (const name of ["tally", "mine", "items", "Shape", "area"]) {
    expectComplete(await p.renamesFromEveryMark(name, `${name}2`));
  }
  await p.previews(p.rename(p.at("use.py", "tally"), "count"));
  await p.refuses(p.rename(p.at("more.py", "run"), "work"), /overrides Thread\.run/);
  await p.refuses(p.rename(p.at("more.py", "__len__"), "size"), /by its name/);
  for (const name of ["dumps", "len"]) {
    await p.refuses(p.rename(p.at("other.py", name), "mine", { force: true }), /dependenc|outside the workspace/);
  }
});

testIn("Go")("Go: a rename means the same from everywhere, and keeps aliases and bytes", async () => {
  const p = await refactoring("Go", {
    "sum/sum.go": "\uFEFFpackage sum; func «Tally»(n int) int {\r\n\treturn n\r\n}",
    "sum/sum_test.go": "package sum\n\nvar _ = «Tally»(1)\n",
    "main.go": [
      'package main\n\nimport (\n\t"fmt"\n\n\t«adder» "example.test/m/sum"\n)\n',
      "type point struct{ «left» int }\n",
      'func main() { fmt.Println("😀😀", «adder».«Tally»(point{«left»: 1}.«left»)) }\n',
    ].join("\n"),
  });
  for (const name of ["Tally", "adder", "left"]) expectComplete(await p.renamesFromEveryMark(name, `${name}2`));
  await p.previews(p.rename(p.at("main.go", "Tally"), "Count"));
  await p.refuses(p.rename(p.at("main.go", "Println"), "Mine", { force: true }), /dependenc|outside the workspace/);
});

testIn("Rust")("Rust: a rename means the same from everywhere, and keeps aliases, keys and bytes", async () => {
  const p = await refactoring("Rust", {
    "src/sum.rs": "\uFEFFpub fn «tally»(n: usize) -> usize {\r\n    n\r\n}",
    "src/lib.rs": [
      "mod sum;\npub use sum::«tally»;\nuse sum::«tally» as «mine»;",
      "pub struct Point { pub left: usize }",
      "pub fn make(«left»: usize) -> Point {",
      '    let _ = ("😀😀".len(), «tally»(«mine»(«left»)));',
      "    Point { «left→left: left2» }\n}\n",
    ].join("\n"),
    "tests/common/mod.rs": "pub fn «shared»() {}\n",
    "tests/one.rs": "mod common;\nuse common::«shared»;\npub fn one() { «shared»() }\n",
    "tests/two.rs": "mod common;\nuse common::{«shared»};\npub fn two() { «shared»() }\n",
    "tests/use.rs": "\uFEFFpub fn twice() -> usize { m::«tally»(2) }\n",
  });
  for (const name of ["tally", "mine", "left", "shared"])
    expectComplete(await p.renamesFromEveryMark(name, `${name}2`));
  await p.previews(p.rename(p.at("src/sum.rs", "tally"), "count"));
  await p.refuses(p.rename(p.at("src/lib.rs", "len"), "size", { force: true }), /dependenc|outside the workspace/);
});

testIn("C")("C: a rename means the same from everywhere, and keeps bytes", async () => {
  const p = await refactoring("C", {
    "sum.h": "int «tally»(int n);\n",
    "sum.c": '\uFEFFint «tally»(int n);\r\n#include "sum.h"\r\nint «tally»(int n) { return n; }',
    "main.c": '#include <stdio.h>\n#include "sum.h"\nint main(void) { return puts("😀😀") + «tally»(1); }\n',
    "other.c": "static int tally = 1;\nint other(void) { return tally; }\n",
  });
  expectComplete(await p.renamesFromEveryMark("tally", "count"));
  await p.previews(p.rename(p.at("sum.h", "tally"), "count"));
  await p.refuses(p.rename(p.at("main.c", "puts"), "say", { force: true }), /dependenc|outside the workspace/);
});
