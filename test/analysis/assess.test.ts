import { describe, expect, test } from "bun:test";
import { existsSync, statSync, symlinkSync } from "node:fs";
import { relative } from "node:path";
import { assess } from "#analysis/changes/assess.ts";
import { Workspace } from "#analysis/workspace.ts";
import { LANGUAGES } from "#languages/index.ts";
import { folder } from "../support/project.ts";
import { refactoring, testIn } from "../support/refactoring.ts";

test("drafts on either side edit, create and delete files, and nothing is written", async () => {
  const p = folder({
    "tsconfig.json": "{}",
    "price.ts": "export const price = 1;\n",
    "setup.ts": "export {};\n",
    "cart.ts": 'import "./setup";\nimport { price } from "./price";\nexport const total: number = price;\nabsent;\n',
  });
  const workspace = new Workspace(p.root, process.env, LANGUAGES);
  p.onClose(() => workspace.close());
  const draft = (texts) => new Map(Object.entries(texts).map(([name, text]) => [p.path(name), text]));
  const added = async (before, after) => {
    const options = { cwd: p.root, env: process.env, timeoutMs: 60_000 };
    const { added, gaps } = await workspace.run(options, (scope) => assess(scope, draft(before), draft(after)));
    expect(gaps).toEqual([]);
    return added.map(({ path, range }) => `${relative(p.root, path)}:${range.start.line + 1}`);
  };
  const asText = { "price.ts": 'export const price = "1";\n' };
  const passedOn = { "price.ts": 'export * from "./new/cost";\n' };
  expect(await added({}, asText)).toEqual(["cart.ts:3"]);
  expect(await added(asText, {})).toEqual([]);
  expect(await added({}, { "setup.ts": null })).toEqual(["cart.ts:1"]);
  expect(await added({}, { ...passedOn, "new/cost.ts": "export const price = 2;\n" })).toEqual([]);
  expect(await added({}, { ...passedOn, "new/cost.ts": asText["price.ts"] })).toEqual(["cart.ts:3"]);
  expect(existsSync(p.path("new"))).toBe(false);
});

const TYPESCRIPT = {
  files: { "a.ts": "export const a = 1;\n", "b.ts": 'import { a } from "./a";\nexport const b = [a, absent];\n' },
  sound: [
    ["a.ts", "deep/er/c.ts"],
    ["a.ts", "a/index.ts"],
  ],
  breaking: ["a.ts", "a.txt", /b\.ts:1/],
};
const MOVES = {
  "TypeScript 7": TYPESCRIPT,
  "TypeScript 5.9": TYPESCRIPT,
  Python: {
    files: { "a.py": "one = 1\n", "b.py": "import a\nfrom a import one\n\nprint(one, a.one, absent)\n" },
    sound: [["a.py", "deep/c.py"]],
    breaking: ["a.py", "a.txt", /b\.py:1/],
  },
  Go: {
    files: {
      "a/a.go": "package a\n\nvar One = two\n",
      "a/two.go": "package a\n\nconst two = 2\n",
      "b.go": 'package m\n\nimport "example.test/m/a"\n\nvar B = a.One\n',
    },
    sound: [
      ["a", "deep/c"],
      ["a/two.go", "a/more.go"],
    ],
    breaking: ["a/two.go", "other/two.go", /a\/a\.go:3/],
  },
  Rust: {
    files: { "src/lib.rs": "mod a;\npub fn b() { a::one() }\n", "src/a.rs": "pub fn one() {}\n" },
    sound: [["src/a.rs", "src/c.rs"]],
    breaking: ["src/a.rs", "elsewhere/a.rs", /src\/lib\.rs:1/],
  },
  C: {
    files: {
      "a.h": "int a(void);\n",
      "free.h": "int b(void);\n",
      "a.c": '#define NAME "a.h"\n#include NAME\nint (*call)(void) = a;\n',
    },
    sound: [["free.h", "deep/free.h"]],
    breaking: ["a.h", "b.h", /a\.c:3/],
  },
};

describe.each(Object.entries(MOVES))("%s", (language, { files, sound, breaking: [from, to, place] }) => {
  testIn(language)("the preview of a move is checked, and one that breaks code is refused unwritten", async () => {
    const p = await refactoring(language, files);
    const untouched = statSync(p.path(from)).ctimeMs;
    for (const [from, to] of sound) {
      const preview = await p.call(p.move(from, to, { apply: false }));
      expect(preview, preview.text).toMatchObject({ success: true, certainty: "complete", diagnostics: [] });
    }
    await p.refuses(p.move(from, to, { apply: false }), place);
    expect((await p.call(p.move(from, to, { apply: false, force: true }))).text).toMatch(/would appear/);
    expect(statSync(p.path(from)).ctimeMs).toBe(untouched);
  });
});

test("a folder is checked on disk although it holds an image and a broken link", async () => {
  const p = await refactoring("Python", {
    "old/a.py": "one = 1\n",
    "old/logo.png": Buffer.from([0x89, 0, 0xff]),
    "b.py": "from new.a import one\n\ntext: str = one\n",
  });
  symlinkSync("nowhere", p.path("old/link"));
  expect((await p.applies(p.move("old", "new"))).diagnostics).toMatchObject([{ file: "b.py", line: 3 }]);
});

test("a preview that no checker can be shown says so", async () => {
  const p = await refactoring("Python", { "a.py": "one = 1\n", "b.py": "from wanted import one\n" });
  const preview = await p.call(p.move("a.py", "wanted.py", { apply: false }));
  expect(preview).toMatchObject({
    success: true,
    certainty: "partial",
    gaps: [expect.stringContaining("only on disk")],
  });
});
