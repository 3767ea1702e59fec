import { describe, expect } from "bun:test";
import { statSync } from "node:fs";
import { refactoring, TYPESCRIPTS, testIn } from "../support/refactoring.ts";

/**
 * The same program in each language. `scale` reads the outer `rate` and has a local `step`; `twice` has a local `inner`
 * and reads the outer `outer`; `first` and `second` collide in the file `user`; `lone` can shadow harmlessly.
 * `old` has an error that mentions `first`, `repair` uses `mended`, which nothing declares, and `misuse` uses it wrongly.
 */
const typescript = {
  main: "a.ts",
  user: "b.ts",
  keyword: "class",
  files: {
    "a.ts": [
      "export const rate = 2;",
      "export function scale(n: number) {\n  const step = 3;\n  return n * step * rate;\n}",
      "export const outer = 4;",
      "export function twice() {\n  const inner = 5;\n  return inner + outer;\n}",
      "export function alone() {\n  const lone = 6;\n  return lone;\n}",
      "export function first() { return 1; }\n",
    ].join("\n"),
    "b.ts": 'import { first } from "./a";\nexport function second(n: number) { return first() + n; }\n',
  },
  old: "export const old = [first(), first.missing];\n",
  repair: "export const repair = mended();\n",
  misuse: "export const misuse = mended(1, 2);\n",
};

const PROGRAMS = {
  ...Object.fromEntries(TYPESCRIPTS.map((language) => [language, typescript])),
  Python: {
    main: "a.py",
    user: "b.py",
    keyword: "class",
    files: {
      "a.py": [
        "rate = 2",
        "def scale(n: int):\n    step = 3\n    return n * step * rate",
        "outer = 4",
        "def twice():\n    inner = 5\n    return inner + outer",
        "def alone():\n    lone = 6\n    return lone",
        "def first():\n    return 1\n",
      ].join("\n"),
      "b.py": "from a import first\ndef second(n: int):\n    return first() + n\n",
    },
    old: "old: str = first\n",
    repair: "repair = mended()\n",
    misuse: "misuse = mended(1, 2)\n",
  },
  Go: {
    main: "a.go",
    user: "b.go",
    keyword: "func",
    files: {
      "a.go": [
        "package m\nvar rate = 2",
        "func scale(n int) int {\n\tstep := 3\n\treturn n * step * rate\n}",
        "var outer = 4",
        "func twice() int {\n\tinner := 5\n\treturn inner + outer\n}",
        "func alone() int {\n\tlone := 6\n\treturn lone\n}",
        "func first() int { return 1 }\n",
      ].join("\n"),
      "b.go": "package m\nfunc second(n int) int { return first() + n }\n",
    },
    old: "var old string = first()\n",
    repair: "var repair = mended()\n",
    misuse: "var misuse = mended(1, 2)\n",
  },
  Rust: {
    main: "src/lib.rs",
    user: "src/b.rs",
    keyword: "self",
    files: {
      "src/lib.rs": [
        "pub mod b;",
        "pub fn scale(n: i32, rate: i32) -> i32 {\n    let step = 3;\n    n * step * rate\n}",
        "pub fn twice(outer: i32) -> i32 {\n    let inner = 5;\n    inner + outer\n}",
        "pub fn alone(rate: i32) -> i32 {\n    let lone = rate;\n    lone\n}",
        "pub fn first() -> i32 { 1 }\n",
      ].join("\n"),
      "src/b.rs": "use crate::first;\npub fn second(n: i32) -> i32 { first() + n }\n",
    },
    old: "pub fn old() -> u8 { first }\n",
    repair: "pub fn repair() -> i32 { mended() }\n",
    misuse: "pub fn misuse() -> i32 { mended(1, 2) }\n",
  },
  C: {
    main: "a.c",
    user: "b.c",
    keyword: "int",
    files: {
      "a.h": "int first(void);\n",
      "a.c": [
        '#include "a.h"\nint rate = 2;',
        "int scale(int n) {\n  int step = 3;\n  return n * step * rate;\n}",
        "int outer = 4;",
        "int twice(void) {\n  int inner = 5;\n  return inner + outer;\n}",
        "int alone(void) {\n  int lone = 6;\n  return lone;\n}",
        "int first(void) { return 1; }\n",
      ].join("\n"),
      "b.c": '#include "a.h"\nint second(int n) { return first() + n; }\n',
    },
    old: "int old(void) { return first().missing; }\n",
    repair: "int (*repair)(void) = mended;\n",
    misuse: "int misuse(void) { return (*mended)(1, 2); }\n",
  },
};

describe.each(Object.keys(PROGRAMS))("%s", (language) => {
  const { main, user, keyword, files, old, repair, misuse } = PROGRAMS[language];

  testIn(language)("a rename that is invalid, adds errors or changes a meaning is refused", async () => {
    const p = await refactoring(language, files);
    const rename = (name, newName, more) => p.rename(p.at(main, name, name === "lone" ? " lone" : name), newName, more);
    const written = () => statSync(p.path(main)).mtimeMs;
    const untouched = written();
    for (const name of ["1 bad-name", "a.b", "x, y", keyword]) await p.refuses(rename("step", name));
    await p.refuses(rename("step", "rate"), /rate/, new RegExp(main));
    await p.refuses(rename("step", "rate", { apply: false }), /rate/);
    await p.refuses(rename("outer", "inner"), /inner/);
    await p.refuses(rename("first", "second"), /second/, new RegExp(user));
    // Only cargo needs the change on disk to check it.
    if (language !== "Rust") expect(written()).toBe(untouched);

    expect(await p.applies(rename("lone", "rate"))).toMatchObject({ certainty: "complete" });
    expect(await p.applies(rename("step", "größe"))).toMatchObject({ certainty: "complete" });
    const forced = await p.applies(rename("step", "rate", { force: true }), () =>
      expect(p.read(main)).toContain("n * rate * rate"),
    );
    expect(forced.text).toContain("changes what names refer to");
    expect((await p.call({ action: "diagnostics", file: "*" })).errorCount).toBe(0);
  });

  testIn(language)("a broken build does not block a rename or a repair", async () => {
    const p = await refactoring(language, files);
    const rename = (newName) => p.rename(p.at(main, "first"), newName);
    p.write(user, files[user] + old);
    const errors = await p.errors();
    expect(errors).toHaveLength(1);
    await p.applies(rename("a_much_longer_name"), async () => expect(await p.errors()).toEqual(errors));
    await p.refuses(rename("second"), /second/);

    p.write(user, files[user] + repair);
    await p.applies(rename("mended"), async () => expect(await p.errors()).toEqual([]));

    p.write(user, files[user] + misuse);
    await p.applies(rename("mended"), async ({ text }) => {
      expect(await p.errors()).toEqual(errors);
      expect(text).toMatch(/argument/i);
    });
  });
});

testIn("TypeScript 7")("captures of globals, members and names in other files are seen", async () => {
  const p = await refactoring("TypeScript 7", {
    "a.ts": "export function parse(text: string) { return text.length; }\n",
    "b.ts": 'import { parse } from "./a";\nexport const n = parse("1") + parseFloat("2");\n',
    "c.ts": "class Base { size() { return 1; } }\nclass Box extends Base { count() { return 2; } }\nexport { Box };\n",
    "d.ts": 'import { Box } from "./c";\nexport const d = new Box().size();\n',
    "e.ts": "const rate = 1;\nexport function f() {\n  const step = 2;\n  return [{ rate }, step];\n}\n",
    "f.ts": 'export * from "./a";\nexport function read(text: string) { return text.length + 1; }\n',
    "g.ts": 'import * as all from "./f";\nexport const g = all.parse("");\n',
    "h.ts": "export interface One { a?: 1 }\nexport interface Two { b?: 1 }\nexport const h: One = {};\n",
  });
  await p.refuses(p.rename(p.at("a.ts", "parse"), "parseFloat"), /b\.ts/);
  await p.refuses(p.rename(p.at("c.ts", "count"), "size"), /d\.ts/);
  await p.refuses(p.rename(p.at("e.ts", "step"), "rate"), /e\.ts/);
  await p.refuses(p.rename(p.at("a.ts", "parse"), "read"), /g\.ts/);
  await p.refuses(p.rename(p.at("h.ts", "Two"), "One"), /h\.ts/);
  p.remove("d.ts");
  await p.refuses(p.rename(p.at("c.ts", "count"), "size"), /c\.ts/);
});

testIn("TypeScript 7")("a clash in a module that only passes names on is seen", async () => {
  const p = await refactoring("TypeScript 7", {
    "a.ts": "export const one = 1;\n",
    "b.ts": "export const two = 2;\n",
    "index.ts": 'export * from "./a";\nexport * from "./b";\n',
  });
  await p.refuses(p.rename(p.at("a.ts", "one"), "two"), /index\.ts/);
});

testIn("TypeScript 7")("a rename of hundreds of files is checked on disk, and restored", async () => {
  const user = 'import { one } from "./a";\nexport const n = one;\n';
  const users = Array.from({ length: 210 }, (_, index) => [`${index}.ts`, user]);
  const p = await refactoring("TypeScript 7", {
    ...Object.fromEntries(users),
    "a.ts": "export const one = 1;\n",
  });
  await p.refuses(p.rename(p.at("a.ts", "one"), "class"), /would add errors/);
  expect(await p.applies(p.rename(p.at("a.ts", "one"), "two"))).toMatchObject({ certainty: "complete" });
});

testIn("TypeScript 7")("a member that another type needs is missed in a file that never names it", async () => {
  const p = await refactoring("TypeScript 7", {
    "a.ts": 'export class Text {\n  toFixed() { return ""; }\n}\n',
    "b.ts": "export function show(_: { toFixed(): string }) {}\n",
    "c.ts": 'import { Text } from "./a";\nimport { show } from "./b";\nshow(new Text());\n',
  });
  await p.refuses(p.rename(p.at("a.ts", "toFixed"), "print"), /c\.ts/);
});

testIn("TypeScript 7")("an old error that gains a suggestion is not new, and a syntax error is named", async () => {
  const p = await refactoring("TypeScript 7", {
    "a.ts": "export const first = 1;\nexport const b = [first, totals];\n",
  });
  expect(await p.applies(p.rename(p.at("a.ts", "first"), "total"))).toMatchObject({
    certainty: "complete",
    diagnostics: [],
  });
  p.write("a.ts", "export const first = 1;\nconst b = ;\n");
  const { certainty, gaps } = await p.applies(p.rename(p.at("a.ts", "first"), "total"));
  expect([certainty, gaps.join()]).toEqual(["partial", expect.stringContaining("a.ts:2")]);
});

testIn("Go")("Go: exported names are renamed in a package that has errors", async () => {
  const p = await refactoring("Go", {
    "a/a.go": [
      "package a\nvar _ string = 1",
      "type Shape interface{ Area() int }",
      "type Base struct{}\nfunc (Base) Area() int { return 0 }",
      "type Outer struct{ Base }\ntype Other struct{ Base int }\n",
    ].join("\n"),
    "b.go": 'package m\nimport "example.test/m/a"\nvar S a.Shape = a.Outer{}.Base\nvar N = S.Area() + a.Other{}.Base\n',
  });
  const renamed = (name) =>
    p.applies(p.rename(p.at("a/a.go", name), "Fresh"), async () => expect(await p.errors()).toEqual(["a/a.go:2"]));
  expect((await renamed("Area")).files.map(({ edits }) => edits)).toEqual([2, 1]);
  expect((await renamed("Base")).files.map(({ edits }) => edits)).toEqual([3, 1]);
  await p.refuses(p.rename(p.at("a/a.go", "Base"), "Other"), /Other/);
});

testIn("Go")("Go: a method is renamed with an interface that only a type assertion needs", async () => {
  const p = await refactoring("Go", {
    "a.go": "package m\ntype Closer interface{ «Shut»() }\nfunc Stop(x any) { x.(Closer).«Shut»() }\n",
    "b.go": "package m\ntype Door struct{}\nfunc (Door) «Shut»() {}\nfunc (Door) Open() {}\n",
  });
  await p.renamesFromEveryMark("Shut", "Slam");
  await p.applies(p.rename(p.at("b.go", "Open"), "Swing"));
});

testIn("C")("C: a clash with a function of another file is seen", async () => {
  const p = await refactoring("C", { "a.c": "int one(void) { return 1; }\n", "b.c": "int two(void) { return 2; }\n" });
  await p.refuses(p.rename(p.at("a.c", "one"), "two"), /b\.c/);
});

testIn("Python")("Python: two variables of one scope are not merged", async () => {
  const p = await refactoring("Python", { "a.py": "def f():\n    one = 1\n    two = 2\n    return one + two\n" });
  await p.refuses(p.rename(p.at("a.py", "two"), "one"), /a\.py/);
});

testIn("Rust")("Rust: what errors hide from cargo is named", async () => {
  const p = await refactoring("Rust", {
    "src/lib.rs": "pub fn first() {}\npub fn broken() -> u8 { missing }\n",
    "tests/use.rs": "pub fn user() { m::first() }\n",
  });
  const result = await p.applies(p.rename(p.at("src/lib.rs", "first"), "renamed"), () =>
    expect(p.read("tests/use.rs")).toContain("m::renamed()"),
  );
  expect(result.certainty).toBe("partial");
  expect(result.gaps.join()).toContain("tests/use.rs");
});

describe("where the old name is left", () => {
  const leftIn = async (p, place) => {
    const { text, certainty } = await p.applies(p.rename(place, "renamed", { also: "none" }));
    expect(certainty, text).toBe("complete");
    return text;
  };

  testIn("TypeScript 7")("strings, comments, docs and other languages, but no other symbol", async () => {
    const p = await refactoring("TypeScript 7", {
      "a.ts": "export function tally() {}\n",
      "comment.ts": "// Call tally first.\nexport {};\n",
      "string.ts": 'export const name = "tally";\n',
      "other.ts": "const tally = 1;\nexport const tallying = { tally: tally };\n",
      "README.md": "Use `tally()`.\n",
      "run.sh": "node -e 'tally()'\n",
      ".gitignore": "out/\n",
      "out/a.txt": "tally\n",
    });
    const text = await leftIn(p, p.at("a.ts", "tally"));
    for (const file of ["comment.ts", "string.ts", "README.md", "run.sh"]) expect(text).toContain(file);
    for (const file of ["other.ts", "out/"]) expect(text).not.toContain(file);
  });

  testIn("TypeScript 7")("many mentions are counted", async () => {
    const p = await refactoring("TypeScript 7", {
      "a.ts": "export function tally() {}\n",
      "README.md": "Use `tally()`.\n".repeat(9),
    });
    expect(await leftIn(p, p.at("a.ts", "tally"))).toEndWith("The old name is left in: 9 lines of README.md");
  });

  testIn("TypeScript 7")("a local's name is not looked for in other files", async () => {
    const p = await refactoring("TypeScript 7", {
      "a.ts": "export function f() {\n  // The step is fixed.\n  const step = 1;\n  return step;\n}\n",
      "README.md": "The first step is to install it.\n",
    });
    const text = await leftIn(p, p.at("a.ts", "step", "const"));
    expect(text).toContain("The step is fixed");
    expect(text).not.toContain("README.md");
  });

  testIn("Go")("behind a build tag", async () => {
    const p = await refactoring("Go", {
      "a.go": "package m\n\nfunc tally() {}\n",
      "tagged.go": "//go:build special\n\npackage m\n\nfunc user() { tally() }\n",
      "other.go": "package m\n\nfunc other(tally int) int { return tally }\n",
    });
    const text = await leftIn(p, p.at("a.go", "tally"));
    expect(text).toContain("tagged.go");
    expect(text).not.toContain("other.go");
  });

  testIn("Rust")("but not behind an inactive cfg, where it is renamed too", async () => {
    const p = await refactoring("Rust", {
      "src/lib.rs": "pub mod other;\npub fn tally() {}\n#[cfg(windows)]\npub mod hidden;\n",
      "src/hidden.rs": "pub fn hidden() { crate::tally() }\n",
      "src/other.rs": "pub fn other(tally: u8) -> u8 { tally }\n",
    });
    const { text } = await p.call({ action: "rename", ...p.at("src/lib.rs", "tally"), new_name: "renamed" });
    expect(p.read("src/hidden.rs")).toBe("pub fn hidden() { crate::renamed() }\n");
    expect(text).not.toContain("other.rs");
  });
});
