import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { project, testWith } from "../support/project.ts";

const placesOf = ({ diagnostics }) => diagnostics.map(({ file, line }) => `${file}:${line}`);

/** Each has an old error in `old`, and a call in `user` that `broken` makes wrong. */
const CASES = {
  TypeScript: {
    files: {
      "tsconfig.json": '{ "compilerOptions": { "strict": true } }',
      "tax.ts": "export function rate() { return 2; }\n",
      "cart.ts": 'import { rate } from "./tax";\nexport const total = rate();\n',
      "old.ts":
        'import { rate } from "./tax";\nexport const label: string = rate.length;\nexport const a: number = "";\n',
    },
    broken: ["tax.ts", "export function rate(zone: string) { return 2; }\n"],
    added: "cart.ts:2",
    moved: ["old.ts", "older.ts", "// Moved.\n"],
  },
  Python: {
    files: {
      "pyrightconfig.json": '{ "typeCheckingMode": "standard" }',
      "tax.py": "def rate():\n    return 2\n",
      "cart.py": "from tax import rate\ntotal = rate()\n",
      "old.py": 'import tax\nlabel: str = 1\nsize: int = ""\n',
    },
    broken: ["tax.py", "def rate(zone):\n    return 2\n"],
    added: "cart.py:2",
    moved: ["old.py", "older.py", "# Moved.\n"],
  },
  Go: {
    needs: "gopls",
    files: {
      "go.mod": "module example.com/shop\n\ngo 1.21\n",
      "tax.go": "package shop\n\nfunc rate() int { return 2 }\n",
      "cart.go": "package shop\n\nvar Total = rate()\n",
      "old.go": 'package shop\n\nvar Label string = 1\nvar Size int = ""\n',
    },
    broken: ["tax.go", "package shop\n\nfunc rate(zone string) int { return len(zone) }\n"],
    added: "cart.go:3",
    moved: ["old.go", "older.go", "// Moved.\n\n"],
  },
};

for (const [language, { needs, files, broken, added, moved }] of Object.entries(CASES)) {
  (needs ? testWith(needs) : test)(`in ${language}, since gives only the new problems, also after a move`, async () => {
    const p = await project(files);
    p.git("add", "-A");
    p.git("commit", "-qm", "start");
    const since = () => p.call({ action: "diagnostics", since: "main", query: "types" });
    expect(await since()).toMatchObject({ errorCount: 0, olderCount: 2, certainty: "complete" });

    const [from, to, lead] = moved;
    p.write(to, lead + p.read(from));
    p.remove(from);
    p.write(...broken);
    const checkout = () => [
      p.git("--no-optional-locks", "status", "--porcelain"),
      readFileSync(p.path(".git/index"), "hex"),
    ];
    const before = checkout();
    const answer = await since();
    expect(placesOf(answer)).toEqual([added]);
    expect(answer).toMatchObject({ errorCount: 1, olderCount: 2, certainty: "complete" });
    expect(checkout()).toEqual(before);
  });
}

test("what a deleted module broke is new, although the server sees only files on the disk", async () => {
  const p = await project({
    "pyrightconfig.json": '{ "typeCheckingMode": "standard" }',
    "shop/__init__.py": "",
    "shop/tax.py": "RATE = 2\n",
    "cart.py": 'from shop.tax import *\nsize: int = ""\nprint(RATE)\n',
  });
  p.git("add", "-A");
  p.git("commit", "-qm", "start");
  p.remove("shop/tax.py");
  const answer = await p.call({ action: "diagnostics", since: "HEAD" });
  expect(placesOf(answer)).toEqual(["cart.py:1", "cart.py:3"]);
  expect(answer).toMatchObject({ olderCount: 1, certainty: "complete" });
});

testWith("cargo")("a borrow error that a mended type error was hiding is not surely new", async () => {
  const code = (value) => `pub fn f(a: String) -> u8 {\n    drop(a);\n    drop(a);\n    ${value}\n}\n`;
  const p = await project({
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": code('"1"'),
  });
  p.git("add", "-A");
  p.git("commit", "-qm", "start");
  p.write("src/lib.rs", code("1"));
  const answer = await p.call({ action: "diagnostics", since: "HEAD", timeout: 60 });
  expect(placesOf(answer)).toEqual(["src/lib.rs:3"]);
  expect(answer.gaps).toEqual([expect.stringContaining("older")]);
});

test("a language that cannot be checked makes the answer partial only if the changes touch it", async () => {
  const p = await project({
    ...CASES.TypeScript.files,
    "tool/go.mod": "module example.com/tool\n\ngo 1.21\n",
    "tool/main.go": "package main\n\nfunc main() { help() }\n",
    "tool/help.go": "package main\n\nfunc help() {}\n",
  });
  p.git("add", "-A");
  p.git("commit", "-qm", "start");
  const since = () => p.call({ action: "diagnostics", since: "HEAD" });
  expect((await p.call({ action: "diagnostics", file: "*" })).certainty).toBe("partial");
  p.write(...CASES.TypeScript.broken);
  const answer = await since();
  expect([answer.certainty, ...placesOf(answer)]).toEqual(["complete", CASES.TypeScript.added]);
  p.remove("tool/help.go");
  expect((await since()).certainty).toBe("partial");
});
