import { describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { project } from "../support/project.ts";
import { errorFiles, filesOf, SHOPS, TSCONFIG } from "../support/shop.ts";

const all = { action: "diagnostics", file: "*" };
const { compilerOptions } = JSON.parse(TSCONFIG);
const config = (options, rest = { include: ["src"] }) =>
  JSON.stringify({ compilerOptions: { ...compilerOptions, ...options }, ...rest });
const pkg = (name, source) => ({
  [`${name}/package.json`]: JSON.stringify({ name: `@x/${name}`, types: "dist/index.d.ts" }),
  [`${name}/tsconfig.json`]: TSCONFIG,
  [`${name}/src/index.ts`]: source,
});

function link({ path }, name, target) {
  mkdirSync(dirname(path(name)), { recursive: true });
  symlinkSync(path(target), path(name));
}

for (const language of ["TypeScript 7", "TypeScript 5"]) {
  const { layout } = SHOPS[language];
  describe(language, () => {
    test("a linked package is partial while unbuilt, is seen once built, and stays partial behind a re-export", async () => {
      const made = await project(
        {
          ".gitignore": "node_modules\ndist\n",
          ...pkg("a", "export function tally() {}\nexport default function first() {}\n"),
          ...pkg("b", 'export * from "@x/a";\nimport other from "@x/a";\nother();\n'),
          ...pkg("c", 'import { tally } from "@x/b";\ntally();\n'),
        },
        layout,
      );
      const { call, write } = made;
      for (const name of ["a", "b"]) link(made, `node_modules/@x/${name}`, name);
      const references = async (symbol) => (await call({ action: "references", symbol })).text;
      expect(errorFiles(await call(all))).toEqual(["b/src/index.ts", "c/src/index.ts"]);
      expect(await references("tally")).toStartWith("Partial:");
      write("a/dist/index.d.ts", "export declare function tally(): void;\nexport default function first(): void;\n");
      write("b/dist/index.d.ts", 'export * from "@x/a";\n');
      expect((await call(all)).text).toStartWith("OK");
      expect(await references("tally")).toMatch(
        /^Partial: This symbol reaches c\/src\/index\.ts only through the built a\/dist/,
      );
      expect(await references("first")).toMatch(/^Partial: b\/tsconfig\.json.* default export/);
    });

    test("a package that only another package imports is watched, in a store too", async () => {
      const made = await project(
        {
          ".gitignore": "node_modules\n",
          "tsconfig.json": TSCONFIG,
          "src/a.ts": 'import { n } from "outer";\nexport const twice = n * 2;\n',
          "node_modules/.pnpm/o/node_modules/outer/index.d.ts": 'export * from "inner";\n',
          "node_modules/.pnpm/o/node_modules/inner/index.d.ts": "export const n: number;\n",
        },
        layout,
      );
      link(made, "node_modules/outer", "node_modules/.pnpm/o/node_modules/outer");
      for (const type of ["number", "string", "number"]) {
        made.write("node_modules/.pnpm/o/node_modules/inner/index.d.ts", `export const n: ${type};\n`);
        expect(errorFiles(await made.call(all))).toEqual(type === "string" ? ["src/a.ts"] : []);
      }
    });
  });
}

test("an excluded test whose alias does not resolve makes references partial, and its errors are explained", async () => {
  const { call } = await project({
    "tsconfig.json": config({ paths: { "@/*": ["./src/*"] } }, { include: ["src"], exclude: ["**/*.test.ts"] }),
    "src/a.ts": "export function tally() {}\n",
    "src/a.test.ts": 'import { tally } from "@/a";\ntally();\n',
    "src/b.test.ts": '// Says tally, and imports nothing of that name.\nimport "./a";\n',
  });
  expect((await call({ action: "references", symbol: "tally" })).text).toStartWith(
    "Partial: src/a.test.ts may import it",
  );
  expect((await call({ action: "rename", symbol: "tally", new_name: "count" })).text).toStartWith("Not applied:");
  expect((await call({ action: "diagnostics", file: "src/a.test.ts" })).text).toContain(
    "No tsconfig.json includes src/a.test.ts",
  );
});

test("rootDirs, module suffixes and imported JSON do not leave old results standing", async () => {
  const { call, write } = await project({
    "tsconfig.json": config({ rootDirs: ["src", "types"], moduleSuffixes: [".ios", ""], resolveJsonModule: true }),
    "types/route.ts": "export const route = 1;\n",
    "src/n.ios.ts": "export const n = 1;\n",
    "src/d.json": "{}",
    "src/a.ts": 'import { route } from "./route";\nimport d from "./d.json";\nexport const a = [route * 2, d];\n',
    "src/b.ts": 'import { n } from "./n";\nexport const b = n * 2;\n',
  });
  expect((await call(all)).text).toStartWith("OK");
  write("types/route.ts", 'export const route = "";\n');
  write("src/n.ios.ts", 'export const n = "";\n');
  expect(errorFiles(await call(all))).toEqual(["src/a.ts", "src/b.ts"]);
  write("src/d.json", "{");
  expect(errorFiles(await call(all))).toContain("src/d.json");
  write("src/d.json", "{}");
  expect(errorFiles(await call(all))).not.toContain("src/d.json");
});

test("`*` takes a base tsconfig for what it is, and a JavaScript package beside it; a glob takes generated sources", async () => {
  const { call } = await project({
    ".gitignore": "gen\n",
    "tsconfig.json": config({}, {}),
    "web/tsconfig.json": '{ "extends": "../tsconfig.json", "compilerOptions": { "paths": { "@/*": ["./*"] } } }',
    "web/a.ts": 'export { b } from "@/b";\n',
    "web/b.ts": "export const b = 1;\n",
    "web/gen/c.ts": "export const c: string = 1;\n",
  });
  for (const file of ["*", "web/**/*.ts"])
    expect(errorFiles(await call({ action: "diagnostics", file }))).toEqual(["web/gen/c.ts"]);
  const mixed = await project({
    "web/tsconfig.json": TSCONFIG,
    "web/src/a.ts": "",
    "api/package.json": "{}",
    "api/s.js": "const x = ;\n",
  });
  expect(errorFiles(await mixed.call(all))).toEqual(["api/s.js"]);
});

test("plain JavaScript: callers under another name are found", async () => {
  const { call } = await project({
    "package.json": '{ "type": "module" }',
    "a.js": "export default function first() {}\nfunction tally() {}\nexport { tally as count };\n",
    "b.js": 'import other, { count } from "./a.js";\nother();\ncount();\n',
  });
  for (const symbol of ["first", "tally"])
    expect(filesOf((await call({ action: "references", symbol })).locations)).toEqual(["a.js", "b.js"]);
});

test("a name means its value and its type, and a qualified one its last part", async () => {
  const { call } = await project({
    "tsconfig.json": TSCONFIG,
    "src/a.ts": "export const User = { make() {} };\nexport type User = 1;\nexport const u: User = 1;\nUser.make();\n",
  });
  const lines = async (params) => (await call({ action: "references", ...params })).locations.map(({ line }) => line);
  expect(await lines({ symbol: "User" })).toEqual([1, 2, 3, 4]);
  expect((await call({ action: "hover", file: "src/a.ts", line: 4, symbol: "User.make" })).text).toContain(
    "make(): void",
  );
  expect((await call({ action: "hover", symbol: "\ud800" })).text).toContain("half of a Unicode character");
});

SHOPS.C.test("C: a function's source is its body, not only its prototype", async () => {
  const made = await project({
    "h.h": "int add(int a);\n",
    "cart.c": '#include "h.h"\nint add(int a) {\n  return a;\n}\n',
  });
  SHOPS.C.prepare(made);
  expect((await made.call({ action: "source", symbol: "add" })).text).toContain("return a;");
});

SHOPS.Rust.test("Rust: a helper module that several test crates hold is searched in each", async () => {
  const user = "mod util;\nuse util::aid;\n#[test]\nfn t() {\n    aid();\n}\n";
  const files = { "tests/util/mod.rs": "pub fn aid() {}\n", "tests/a.rs": user, "tests/b.rs": user };
  const { call } = await project({ ...SHOPS.Rust.files, ...files });
  const found = async (action) => filesOf((await call({ action, symbol: "aid" })).locations);
  expect(await found("references")).toEqual(Object.keys(files).sort());
  expect(await found("callers")).toEqual(["tests/a.rs", "tests/b.rs"]);
});

describe("Python", () => {
  test("`*` leaves a site's scripts alone", async () => {
    const { call } = await project({ ...SHOPS.Python.files, "shop/static/page.js": "const x = {{ value }};\n" });
    expect((await call(all)).text).toBe("OK: no problems in 3 files");
  });

  test("a module that imports itself is no broken import", async () => {
    const { call } = await project({
      "p/__init__.py": "",
      "p/box.py": "from . import box as box\nfrom .table import Table\n",
      "p/table.py": "class Table:\n    box = 1\n",
    });
    expect((await call({ action: "references", symbol: "Table.box" })).certainty).toBe("complete");
  });

  test("an edit in a sibling project is seen at once, and so is an override there", async () => {
    const library = (type) => `class Base:\n    def run(self) -> ${type}: ...\n`;
    const { call, write } = await project({
      "a/pyproject.toml": '[project]\nname = "a"\n',
      "a/lib/__init__.py": "from .base import Base as Base\n",
      "a/lib/base.py": library("int"),
      "b/pyrightconfig.json": '{ "extraPaths": ["../a"] }',
      "b/main.py": "from lib import Base\n\n\nclass Sub(Base):\n    def run(self) -> int: ...\n",
    });
    const check = () => call({ action: "diagnostics", file: "b/main.py" });
    expect((await check()).text).toStartWith("OK");
    write("a/lib/base.py", library("str"));
    expect(errorFiles(await check())).toEqual(["b/main.py"]);
    const { locations, certainty } = await call({ action: "implementation", symbol: "Base.run" });
    expect([locations.map(({ file, line }) => `${file}:${line}`), certainty]).toEqual([
      ["a/lib/base.py:2", "b/main.py:5"],
      "complete",
    ]);
  });

  test("an import that only pytest resolves makes references partial; a build's copy is no second symbol", async () => {
    const aid = "def aid():\n    pass\n";
    const { call } = await project({
      ".gitignore": "build\n",
      "lib/helper.py": aid,
      "build/lib/helper.py": aid,
      "tests/test_a.py": "import helper\n\nhelper.aid()\n",
    });
    expect((await call({ action: "references", symbol: "aid" })).text).toStartWith(
      "Partial: tests/test_a.py may import it",
    );
  });
});
