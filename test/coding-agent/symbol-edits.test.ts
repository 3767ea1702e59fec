import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { built, cliProject, run } from "../support/cli.ts";
import { notebookOf } from "../support/notebook.ts";
import { project, testWith } from "../support/project.ts";
import { refactoring, testIn } from "../support/refactoring.ts";
import { tracedEnv } from "../support/trace.ts";

const replace = (symbol, text, more) => ({ action: "replace", symbol, text, ...more });
const remove = (symbol, more) => ({ action: "delete", symbol, ...more });

const SHOP = {
  "money.ts": "export function round(n: number): number {\n  return Math.round(n);\n}\n\nexport const RATE = 2;\n",
  "cart.ts": `import { RATE } from "./money";

/** The sum. */
export function total(prices: number[]): number {
  return prices.length;
}

/** Calls itself. */
function taxed(n: 1): number;
function taxed(n: number): number;
function taxed(n: number): number {
  return n > 9 ? taxed(n - 1) : n * RATE;
}

export class Cart {
  old() {}
  size() {}
  shut() {}
}

export { taxed };
`,
  "index.ts": 'export { Cart, taxed, total } from "./cart";\n',
  "app.ts": `import { Cart, total } from "./index";

export const sum: number = total([1]);
export const sized: { size(): void } = new Cart();
export const later = (cart: any) => cart.shut();
`,
  "start.cjs": "function start() {}\n\nmodule.exports = start;\n",
  "main.cjs": 'require("./start.cjs")();\n',
  "venv/pyvenv.cfg": "",
  "till.cjs": "module.exports = class Till {\n  constructor() {}\n};\n",
  "level.ts": "export enum Level { Low, Mid, High, Top = 9, Beyond }\n",
  "notes.md": "Call taxed first.\n",
};

test("TypeScript: edits report what they break, and a deletion takes its exports and imports along", async () => {
  const p = await refactoring("TypeScript 7", SHOP);
  const rounded = "export function total(prices: number[]): number {\n  return round(prices.length);\n}";
  const clean = await p.applies(replace("total", rounded), async () => {
    expect(p.read("cart.ts")).toContain('import { RATE, round } from "./money";\n\n/** The sum. */');
    expect(await p.errors()).toEqual([]);
  });
  expect(clean.text).toMatch(/^Applied replacement of total at cart.ts:4-6\. Undo id: \w+\nNo new errors\.\n.*round/);

  const breaking = replace("total", 'export function total(prices: number[]) {\n  return "many";\n}');
  const preview = await p.call({ ...breaking, apply: false });
  const broken = await p.applies(breaking);
  for (const { diagnostics } of [preview, broken]) expect(diagnostics).toMatchObject([{ file: "app.ts", line: 3 }]);
  await p.previews({ action: "insert", file: "lib/new.ts", text: "export const one = round(1);" });

  const outside = await p.refuses({ action: "insert", file: "venv/a.ts", text: "export const one = round(1);" });
  expect(outside.text).not.toContain("Imports added");

  const deleted = await p.applies(remove("taxed"), async () => {
    expect(p.read("cart.ts")).not.toMatch(/taxed|RATE|itself/);
    expect(p.read("index.ts")).toBe('export { Cart, total } from "./cart";\n');
    expect(await p.errors()).toEqual([]);
  });
  expect(deleted.leftovers).toMatchObject([{ file: "notes.md" }]);
  await p.refuses(remove("total"), "app.ts:3");
  await p.refuses(remove("start"), "main.cjs:1");
  expect((await p.applies(remove("Level.Mid"))).text).toContain("implicit numbers of High.");
  await p.refuses(remove("Till.constructor"), "every instance");
  await p.refuses(remove("RATE"), "cart.ts:12");
  await p.applies(remove("money.ts:RATE, cart.ts:taxed, Cart.old"), async () => expect(await p.errors()).toEqual([]));
  await p.refuses(remove("Cart.size"), "app.ts:4");
  expect((await p.refuses(remove("Cart.shut"), "also")).possible).toMatchObject([{ file: "app.ts", line: 5 }]);
  await p.applies(remove("Cart.shut", { also: "none" }));
  await p.applies(remove("total", { force: true }), ({ diagnostics }) => expect(diagnostics).not.toEqual([]));
});

test("Python: a deletion clears __all__, the package's import and the stub", async () => {
  const p = await refactoring("Python", {
    "shop/__init__.py": 'from .cart import Cart, old\n\n__all__ = ("Cart", "old")\n',
    "shop/cart.py":
      "import os\n\n\ndef old():\n    return os.sep\n\n\nclass Cart:\n    def only(self):\n        return 1\n",
    "shop/cart.pyi": "def old() -> str: ...\n\nclass Cart:\n    def only(self) -> int: ...\n",
  });
  await p.applies(remove("old, Cart.only"), () => {
    expect(p.read("shop/__init__.py")).toBe('from .cart import Cart\n\n__all__ = ("Cart",)\n');
    expect(p.read("shop/cart.py")).toBe("class Cart:\n    pass\n");
    expect(p.read("shop/cart.pyi")).toBe("class Cart:\n    pass\n");
  });
  const uses = {
    "fields.py": 'from shop import Cart\n\nSHOWN = ("id", "only")\n',
    "late.py": 'from shop import Cart\n\ngetattr(Cart(), "only")\n',
    "api.md": "- `Cart.only`\n- `Cart`\n\nCall only once.\n",
  };
  for (const [name, text] of Object.entries(uses)) p.write(name, text);
  await p.refuses(remove("Cart.only", { also: "uses" }), "late.py:3");
  await p.applies(remove("Cart.only", { also: "fields.py:3, api.md" }), ({ possible, leftovers }) => {
    expect(p.read("fields.py")).toEndWith('SHOWN = ("id",)\n');
    expect(p.read("api.md")).toBe("- `Cart`\n\nCall only once.\n");
    expect(possible).toMatchObject([{ file: "late.py" }]);
    expect(leftovers).toContainEqual(expect.objectContaining({ file: "api.md", line: 3 }));
  });
  p.write("plot.ipynb", notebookOf("from shop.cart import Cart, old\n\nCart()"));
  await p.applies(remove("old"), () =>
    expect(p.read("plot.ipynb")).toBe(notebookOf("from shop.cart import Cart\n\nCart()")),
  );
  // The grammar passes this, and the checker does not.
  await p.refuses(replace("old", "def old(a=1, b):\n    pass"), "syntax");
});

testIn("Go")("Go: a type goes with its methods, and a statement outside a function is refused", async () => {
  const p = await refactoring("Go", {
    "a.go": "package m\n\ntype set struct{}\n\nfunc Keep() {}\n",
    "b.go": 'package m\n\nimport "fmt"\n\nfunc (s *set) show() { fmt.Println(s) }\n',
  });
  await p.applies(remove("set"), async () => {
    expect(p.read("b.go")).toBe("package m\n");
    expect(await p.errors()).toEqual([]);
  });
  await p.applies({ action: "insert", file: "c.go", text: "func New() {}" }, () =>
    expect(p.read("c.go")).toBe("package m\n\nfunc New() {}\n"),
  );
  await p.applies({ action: "insert", file: "sub/d.go", text: "func New() { m.Keep() }" }, async () =>
    expect(await p.errors()).toEqual([]),
  );
  await p.refuses({ action: "insert", symbol: "Keep", text: "x := 1" }, "syntax");

  const struct = (...fields) =>
    `package m\r\n\r\ntype T struct {\r\n${fields.map((each) => `\t${each}\r\n`).join("")}}\r\n`;
  p.write("t.go", struct("ID   int // key", "Name string"));
  await p.applies({ action: "insert", symbol: "T", query: "inside", text: "Created bool" }, () =>
    expect(p.read("t.go")).toBe(struct("ID      int // key", "Name    string", "Created bool")),
  );
  await p.applies(remove("T.Name"), () => expect(p.read("t.go")).toBe(struct("ID int // key")));
  p.write("t.go", struct("ID int", "Name string"));
  await p.applies(replace("T.ID", "Key int"), () => expect(p.read("t.go")).toBe(struct("Key int", "Name string")));
});

testIn("C")("C: a macro is replaced in a header that parses only once it is preprocessed", async () => {
  const header = "#ifdef A\nint f(int a) {\n#else\nint f(void) {\n#endif\n  return 1 ONE;\n}\n#define LIMIT 1\n";
  const p = await refactoring("C", { "a.h": `#define ONE + 1\n${header}`, "a.c": '#include "a.h"\n' });
  await p.applies(replace("LIMIT", "#define LIMIT 2", { file: "a.h" }), () =>
    expect(p.read("a.h")).toEndWith(header.replace("LIMIT 1", "LIMIT 2")),
  );
});

testWith("lua-language-server")("a language without a parser is edited by its server's ranges", async () => {
  const before = "local M = {}\n\n--- Adds.\nfunction M.add(a, b)\n  return a + b\nend\n\nreturn M\n";
  const p = await project({ "m.lua": before, ".luarc.json": "{}" });
  const [{ text }] = (await p.call({ action: "source", file: "m.lua", symbol: "add" })).source;
  expect((await p.call(replace("add", text, { file: "m.lua" }))).text).toStartWith("No change");
  expect((await p.call(replace("add", "function M.add(a, b)\n  return a +\nend", { file: "m.lua" }))).text).toMatch(
    /^Not applied.*syntax/,
  );
  await p.call(replace("add", "function M.add(a, b)\n  return b + a\nend", { file: "m.lua" }));
  expect(p.read("m.lua")).toBe(before.replace("a + b", "b + a"));
  await p.call(remove("add", { file: "m.lua" }));
  expect(p.read("m.lua")).toBe("local M = {}\n\nreturn M\n");
});

test("the report after a command leaves out the errors that the command's own answer gave", async () => {
  const p = await refactoring("TypeScript 7", SHOP);
  const around = async (command) => {
    await p.tool.feedback({ type: "before", agent: "a" });
    await command();
    return p.tool.feedback({ type: "after", agent: "a" });
  };
  const report = await around(async () => {
    const { diagnostics } = await p.call(replace("total", 'export const total = (_: number[]) => "many";'));
    expect(diagnostics).toMatchObject([{ file: "app.ts" }]);
    p.write("money.ts", `${SHOP["money.ts"]}export const wrong: string = 1;\n`);
  });
  expect(report).toContain("money.ts");
  expect(report).not.toContain("app.ts");
});

test("each of several edits in a row reports its own errors alone, whoever else writes in between", async () => {
  const p = await refactoring("TypeScript 7", SHOP);
  const returning = (value) => replace("total", `export const total = (_: number[]) => ${value};`);
  const reported = async (params) => (await p.call(params)).diagnostics.map(({ file, line }) => `${file}:${line}`);
  expect(await reported(returning('"a"'))).toEqual(["app.ts:3"]);
  expect(await reported(returning('"b"'))).toEqual([]);
  expect(await reported(returning("1"))).toEqual([]);
  p.write("app.ts", `${SHOP["app.ts"]}export const wrong: string = 1;\n`);
  expect(await reported(returning('"c"'))).toEqual(["app.ts:3"]);
  await p.call({ action: "undo" });
  expect(await reported(returning('"d"'))).toEqual(["app.ts:3"]);
});

test("the server keeps a checked text that is written, and gives up one that is only previewed", async () => {
  const { env, events } = tracedEnv();
  const { call } = await project({ "tsconfig.json": "{}", "a.ts": "export const a = 1;\n" }, { tool: { env } });
  const hover = async () => (await call({ action: "hover", file: "a.ts", line: 1, symbol: "a" })).hover;
  const sent = () => events().flatMap(({ message }) => message?.params?.contentChanges?.[0].text.trim() ?? []);
  expect(await hover()).toContain("a: 1");
  await call({ action: "replace", symbol: "a", text: "export const a = 2;", apply: false });
  expect(await hover()).toContain("a: 1");
  await call({ action: "replace", symbol: "a", text: "export const a = 3;" });
  expect(await hover()).toContain("a: 3");
  expect(sent()).toEqual([2, 1, 3].map((value) => `export const a = ${value};`));
});

test("a replacement is judged as it lands, though the server began on it before it was parsed", async () => {
  const { env, events } = tracedEnv();
  const { call, read } = await project(
    {
      "pyrightconfig.json": "{}",
      "sign.py": 'class Sign:\n    def show(self) -> str:\n        return ""\n',
      "use.py": "from sign import Sign\n\nshown: str = Sign().show()\n",
    },
    { tool: { env } },
  );
  const reported = async (text) =>
    (await call(replace("Sign.show", text))).diagnostics.map(({ file, line }) => `${file}:${line}`);
  const sent = () => events().flatMap(({ message }) => message?.params?.contentChanges?.[0].text ?? []);
  await call({ action: "diagnostics", file: "*" });
  expect(await reported("def show(self) -> int:\n    return 1")).toEqual(["use.py:3"]);
  expect(await reported('def show(self) -> str:\n    return ""')).toEqual([]);

  // Only a parser knows that the string's second line must stay flush left. Indented, it would be a type error.
  await reported("def show(self) -> str:\n    import typing\n    return str(typing.Literal)");
  const literal = `def show(self) -> str:\n    import typing\n    text: typing.Literal["a\\nb"] = """a\nb"""\n    return text`;
  expect(await reported(literal)).toEqual([]);
  expect(read("sign.py")).toContain('"""a\nb"""');
  expect(sent().join()).toContain('"""a\n    b"""');

  const before = read("sign.py");
  expect((await call(replace("Sign.show", "def show(self) -> str:\n    return = 1"))).text).toContain("does not parse");
  expect(read("sign.py")).toBe(before);
  expect((await call({ action: "diagnostics", file: "*" })).diagnostics).toEqual([]);
});

const RETURNING_ONE = "export function f(): number {\n  return 1;\n}\n";

test.each(["tsconfig.json", "base.json"])("an old error in a shared %s is not laid to a replacement", async (base) => {
  const extending = JSON.stringify({ extends: `../${base}`, include: ["."] });
  const { call } = await project({
    [base]: '{ "compilerOptions": { "module": "nodenext", "noEmit": true, "bogus": true }, "include": ["x"] }',
    ...(base === "base.json" && { "x/tsconfig.json": extending }),
    "y/tsconfig.json": extending,
    "x/a.ts": RETURNING_ONE,
    "y/b.ts": 'import { f } from "../x/a.js";\nexport const n: number = f();\n',
  });
  const files = async (params) => (await call(params)).diagnostics.map(({ file }) => file);
  expect(await files({ action: "diagnostics", file: "*" })).toEqual([base]);
  expect(await files(replace("f", "export function f(): 1 | 2 {\n  return 2;\n}"))).toEqual([]);
  expect(await files(replace("f", 'export function f(): string {\n  return "";\n}'))).toEqual(["y/b.ts"]);
});

const THROUGH_LINKS = {
  ts: {
    files: {
      "tsconfig.json": '{ "compilerOptions": { "module": "nodenext", "noEmit": true } }',
      "lib/real.ts": RETURNING_ONE,
    },
    importing: (parts) => `import { f } from "./${parts.join("/")}.js";\nexport const n: number = f();\n`,
    breaking: 'export function f(): string {\n  return "";\n}',
  },
  py: {
    files: { "pyrightconfig.json": "{}", "lib/real.py": "def f() -> int:\n    return 1\n" },
    importing: (parts) => `from ${parts.join(".")} import f\nn: int = f()\n`,
    breaking: 'def f() -> str:\n    return ""',
  },
};

test.each([
  ["ts", "file"],
  ["ts", "folder"],
  ["py", "file"],
  ["py", "folder"],
])("an edit to a .%s file reports what it breaks in one that imports it through a linked %s", async (type, kind) => {
  const { files, importing, breaking } = THROUGH_LINKS[type];
  const user = importing(kind === "file" ? ["linked"] : ["linked", "real"]);
  const { call, path } = await project({ ...files, [`user.${type}`]: user });
  const file = `lib/real.${type}`;
  if (kind === "file") symlinkSync(file, path(`linked.${type}`));
  else symlinkSync("lib", path("linked"));
  const broken = async (params) => (await call(params)).diagnostics.map(({ file, line }) => `${file}:${line}`);
  const everything = { action: "diagnostics", file: "*" };
  expect(await broken(everything)).toEqual([]);
  expect(await broken({ action: "diagnostics", file, text: breaking })).toEqual([`user.${type}:2`]);
  expect(await broken(replace("f", breaking, { file, apply: false }))).toEqual([`user.${type}:2`]);
  expect(await broken(everything)).toEqual([]);
  expect(await broken(replace("f", breaking, { file }))).toEqual([`user.${type}:2`]);
  expect(await broken(everything)).toEqual([`user.${type}:2`]);
});

testWith("cargo", "rust-analyzer")("Rust: one build checks a replacement and answers the next call too", async () => {
  const { env, events } = tracedEnv();
  const { call, read } = await project(
    {
      "Cargo.toml": '[package]\nname = "one"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "mod one;\n\npub fn two() -> i32 {\n    one::one() * 2\n}\n",
      "src/one.rs": "pub fn one() -> i32 {\n    1\n}\n",
    },
    { tool: { env } },
  );
  const broken = async (params) => (await call(params)).diagnostics.map(({ file, line }) => `${file}:${line}`);
  const builds = () => events().filter(({ event, args }) => event === "program" && args[0] === "check").length;
  const everything = { action: "diagnostics", file: "*" };
  expect(await broken(everything)).toEqual([]);
  const earlier = builds();
  expect(await broken(replace("one", "pub fn one() -> u8 {\n    1\n}", { file: "src/one.rs" }))).toEqual([
    "src/lib.rs:4",
  ]);
  expect(await broken(everything)).toEqual(["src/lib.rs:4"]);
  expect(builds()).toBe(earlier + 1);

  // The grammar takes a keyword for a name, so only the compiler refuses this.
  const before = read("src/one.rs");
  const refused = await call(
    replace("one", "pub fn one() -> i32 {\n    let type = 1;\n    1\n}", { file: "src/one.rs" }),
  );
  expect(refused.text).toContain("would add syntax errors");
  expect(read("src/one.rs")).toBe(before);
  expect(await broken(everything)).toEqual(["src/lib.rs:4"]);
});

test("the CLI reads text from standard input", async () => {
  const p = cliProject({ "lsp.json": '{ "enabled": false }', "a.py": "def f():\n    pass\n" });
  const script = `printf 'def f():\\n    return "é"\\n' | node "$CLI" replace --symbol f --text - --no-daemon`;
  const { stdout } = await run("sh", ["-c", script], { cwd: p.root, env: { ...process.env, CLI: built() } });
  expect(stdout).toStartWith("Applied");
  expect(p.read("a.py")).toBe('def f():\n    return "é"\n');
});
