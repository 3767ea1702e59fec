import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { project, testWith } from "../support/project.ts";

const lines = (...all) => `${all.join("\n")}\n`;
const dependentsOf = ({ dependents }) =>
  dependents.map(({ name, distance, isPossible }) => `${distance} ${name}${isPossible ? "?" : ""}`);
const testsOf = (answer) => answer.tests.map(({ file, reach }) => `${file} ${reach}`);
const commit = (p) => [p.git("add", "-A"), p.git("commit", "-qm", "step")];

function shell(p, command) {
  const { stdout, stderr, status } = spawnSync("sh", ["-c", command], { cwd: p.root, encoding: "utf8" });
  return { output: stdout + stderr, status };
}

const nodeTest = (title, imports, body) =>
  lines('import test from "node:test";', imports, `test("${title}", () => { ${body} });`);

const SHOP = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "src/tax.js": lines("export function rate() {", "  return 2;", "}", "export const label = () => 'tax';"),
  "src/index.js": lines('export { rate as taxRate, label } from "./tax.js";'),
  "src/cart.js": lines(
    'import { taxRate } from "./index.js";',
    "export class Cart {",
    "  total() { return taxRate(); }",
    "}",
    "export function checkout() {",
    "  const cart = new Cart();",
    "  return cart.total();",
    "}",
  ),
  "src/loan.js": lines("function rate() { return 5; }", "export const interest = () => rate();"),
  "test/cart one.test.js": nodeTest("pays", 'import { checkout } from "../src/cart.js";', "checkout();"),
  "test/label.test.js": nodeTest("labels", 'import { label } from "../src/index.js";', "label();"),
  "test/late.test.js": nodeTest("loads", 'const name = "../src/tax.js";', "return import(name);"),
  "test/loan.test.js": nodeTest("lends", 'import { interest } from "../src/loan.js";', "interest();"),
};

test("impact follows re-exports and methods, and its command runs the tests that can fail and no others", async () => {
  const p = await project(SHOP);
  const answer = await p.call({ action: "impact", file: "src/tax.js", symbol: "rate" });
  expect(answer.certainty).toBe("complete");
  expect(dependentsOf(answer)).toEqual(["1 Cart.total", "2 checkout"]);
  expect(testsOf(answer)).toEqual([
    "test/cart one.test.js calls",
    "test/label.test.js imports",
    "test/late.test.js imports",
  ]);

  p.write("src/tax.js", SHOP["src/tax.js"].replace("return 2", "throw 2"));
  const { output, status } = shell(p, answer.commands[0]);
  expect(status).toBe(1);
  expect(output).toMatch(/not ok \d+ - pays|✖ pays/);
  expect(output).toContain("labels");
  expect(output).not.toContain("lends");
});

test("impact of the changes starts from the declarations that differ, removed ones too", async () => {
  const p = await project(SHOP);
  commit(p);
  expect((await p.call({ action: "impact" })).text).toContain("no uncommitted changes");

  p.write("src/tax.js", `// A comment.\r\n${SHOP["src/tax.js"].replace("'tax'", "'VAT'").replaceAll("\n", "\r\n")}`);
  const edited = await p.call({ action: "impact" });
  expect(edited.dependents).toEqual([]);
  expect(testsOf(edited)[0]).toBe("test/label.test.js calls");

  commit(p);
  p.write("src/tax.js", "export const label = () => 'VAT';\n");
  expect((await p.call({ action: "impact" })).dependents.map(({ name }) => name)).toEqual(["Cart.total", "checkout"]);
  const both = await p.call({ action: "impact", since: "HEAD~1" });
  expect(both.text).toContain("label, rate (removed)");

  p.remove("src/loan.js");
  expect(testsOf(await p.call({ action: "impact", file: "src/loan.js", since: "HEAD" }))).toEqual([
    "test/loan.test.js calls",
  ]);
  for (const since of ["--output=stolen", "nowhere", "HEAD~1..HEAD"])
    expect((await p.call({ action: "impact", since })).error).toContain("knows no revision");
  expect(p.git("status", "--porcelain")).not.toContain("stolen");
});

test("an environment or a cache that git was not told to ignore is no change", async () => {
  const p = await project({ "shop.py": "def rate(): return 1\n" });
  commit(p);
  p.write("env/pyvenv.cfg", "home = /usr/bin\n");
  p.write("env/bin/activate", "export VIRTUAL_ENV=env\n");
  p.write("__pycache__/shop.cpython-311.pyc", "\0");
  p.write("target/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
  expect((await p.call({ action: "impact" })).text).toContain("no uncommitted changes");
  p.write("more/tax.py", "def tax(): return 1\n");
  expect((await p.call({ action: "impact" })).text).toContain("the changes in 1 file (tax)");
});

test("a file has its importers, and two functions the shortest chain of calls between them", async () => {
  const p = await project(SHOP);
  const importers = await p.call({ action: "references", file: "src/tax.js" });
  expect(importers.locations.map(({ file }) => file)).toEqual(["src/index.js"]);
  expect(importers.possible.map(({ file }) => file)).toEqual(["test/late.test.js"]);
  expect(testsOf(await p.call({ action: "impact", file: "src/loan.js" }))).toEqual(["test/loan.test.js calls"]);

  const chain = await p.call({ action: "callers", file: "src/tax.js", symbol: "rate", query: "checkout" });
  expect(chain.locations.map(({ name, line }) => `${name}:${line}`)).toEqual(["checkout:7", "Cart.total:3"]);
  const none = await p.call({ action: "callers", file: "src/tax.js", symbol: "rate", query: "interest" });
  expect(none.text).toStartWith("No chain");
});

test("a test that reaches the change through another process is selected, in any language", async () => {
  const spawns = 'import { execSync } from "node:child_process";';
  const p = await project({
    ...SHOP,
    "package.json": JSON.stringify({ type: "module", bin: { shop: "src/cli.js" }, scripts: { test: "node --test" } }),
    "src/cli.js": lines('import { checkout } from "./cart.js";', "checkout();"),
    "test/support/run.js": lines(spawns, "export const run = (name) => execSync('node src/' + name);"),
    "test/command.test.js": nodeTest("runs", 'import { run } from "./support/run.js";', 'run(["c", "li"].join(""));'),
    "test/service.test.js": nodeTest("asks", "", "if (process.env.SHOP) return fetch(process.env.SHOP);"),
    "test/mocked.test.js": nodeTest("mocks", 'import "../src/loan.js"; // child_process', "typeof fetch;"),
    "tests/test_shop.py": lines("import subprocess", "def test_shop():", '    subprocess.run(["shop"])'),
    "tests/shop.bats": '@test "runs" { shop; }\n',
  });
  const answer = await p.call({ action: "impact", file: "src/tax.js", symbol: "rate" });
  expect(testsOf(answer)).toEqual([
    "test/cart one.test.js calls",
    "test/command.test.js process",
    "test/service.test.js process",
    "tests/test_shop.py process",
    "test/label.test.js imports",
    "test/late.test.js imports",
  ]);
  expect(answer.text).toContain("tests/shop.bats may test it");
  p.write("src/tax.js", SHOP["src/tax.js"].replace("return 2", "throw 2"));
  expect(shell(p, answer.callingCommands[0]).output).toMatch(/not ok \d+ - runs|✖ runs/);
  expect(testsOf(await p.call({ action: "impact", file: "test/label.test.js" }))).toEqual(["test/label.test.js calls"]);
});

test("a package's users reach its sources, although they import its build or its typings", async () => {
  const manifest = (name, entries) => JSON.stringify({ name, type: "module", ...entries });
  const p = await project({
    "package.json": JSON.stringify({ workspaces: ["*"], scripts: { test: "node --test" } }),
    ".gitignore": "dist\n",
    "tax/package.json": manifest("tax", { main: "dist/index.js", types: "dist/index.d.ts" }),
    "tax/src/index.ts": "export function rate() {}\n",
    "tax/dist/index.js": "export function rate() {}\n",
    "tax/dist/index.d.ts": "export declare function rate(): void;\n",
    "tax/bundle.test.js": nodeTest("bundled", 'import "./dist/tax.min.js";', ""),
    "fee/package.json": manifest("fee", { exports: { types: "./typings/index.d.ts", default: "./index.js" } }),
    "fee/index.js": "export function charge() {}\n",
    "fee/typings/index.d.ts": "export function charge(): void;\n",
    "tip/package.json": manifest("tip", { main: "dist/tip.cjs" }),
    "tip/src/index.ts": "export function thank() {}\n",
    "shop/package.json": manifest("shop"),
    "shop/cart.js": lines(
      ...[
        ["rate", "tax"],
        ["charge", "fee"],
        ["thank", "tip"],
      ].map(([name, from]) => `import { ${name} } from "${from}";`),
      "export const total = () => rate() + charge() + thank();",
    ),
    "shop/cart.test.js": nodeTest("pays", 'import { total } from "./cart.js";', "total();"),
  });
  for (const [file, symbol] of [
    ["tax/src/index.ts", "rate"],
    ["fee/index.js", "charge"],
    ["tip/src/index.ts", "thank"],
  ]) {
    const answer = await p.call({ action: "impact", file, symbol });
    expect(dependentsOf(answer)).toEqual(["1 total"]);
    expect(testsOf(answer)).toEqual([
      "shop/cart.test.js calls",
      ...(symbol === "rate" ? ["tax/bundle.test.js imports"] : []),
    ]);
    expect((await p.call({ action: "references", file })).locations.map(({ file }) => file)).toEqual(["shop/cart.js"]);
  }
});

test("a snapshot, a fixture and a mock select the tests that may read them", async () => {
  const p = await project({
    "package.json": JSON.stringify({ devDependencies: { jest: "29" } }),
    "a/one.test.js": 'test("one", () => {});\n',
    "a/two.test.js": 'test("two", () => {});\n',
    "a/__snapshots__/one.test.js.snap": "",
    "a/fixtures/wide/input.js": "1;\n",
    "b/three.test.js": 'test("three", () => {});\n',
    "__mocks__/fs.js": "module.exports = {};\n",
  });
  const selected = async (file) => (await p.call({ action: "impact", file })).tests.map(({ file }) => file);
  expect(await selected("a/__snapshots__/one.test.js.snap")).toEqual(["a/one.test.js"]);
  expect(await selected("a/fixtures/wide/input.js")).toEqual(["a/one.test.js", "a/two.test.js"]);
  expect(await selected("__mocks__/fs.js")).toHaveLength(3);
});

test("code that is loaded by listing a folder, as a plugin or as a doctest has its tests too", async () => {
  const pytest = (imports) => lines(imports, "def test_it():", "    pass");
  const p = await project({
    "web/package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "web/src/app.js": 'for (const name of require("fs").readdirSync(ROUTES)) require(ROUTES + name);\n',
    "web/src/routes/cart.js": "exports.show = () => {};\n",
    "web/app.test.js": 'require("./src/app.js");\n',
    "web/other.test.js": "\n",
    "pyproject.toml": lines(
      "[project.entry-points.shop]",
      'card = "shop.card:pay"',
      "[project.entry-points.pytest11]",
      'shop = "shop.plugin"',
      "[tool.pytest.ini_options]",
      'addopts = "--doctest-modules"',
    ),
    "shop/__init__.py": "",
    "shop/card.py": "def pay(): pass\n",
    "shop/plugin.py": "def pytest_configure(): pass\n",
    "shop/till.py": lines("from importlib.metadata import entry_points", "METHODS = entry_points(group=GROUP)"),
    "shop/rules/__init__.py": lines("import pkgutil", "RULES = list(pkgutil.iter_modules(__path__))"),
    "shop/rules/vat.py": lines("def rate():", '    """>>> rate()"""'),
    "tests/test_till.py": pytest("import shop.till"),
    "tests/test_rules.py": pytest("from shop.rules import RULES"),
  });
  const selected = async (file) => (await p.call({ action: "impact", file })).tests.map(({ file }) => file).sort();
  expect(await selected("web/src/routes/cart.js")).toEqual(["web/app.test.js"]);
  expect(await selected("shop/card.py")).toEqual(["tests/test_till.py"]);
  expect(await selected("shop/rules/vat.py")).toEqual(["shop/rules/vat.py", "tests/test_rules.py"]);
  expect(await selected("shop/plugin.py")).toHaveLength(3);
});

test.each([
  ["pyproject.toml", '[tool.pytest.ini_options]\npython_files = ["checks/*.py"]\npython_functions = "should"\n'],
  ["setup.cfg", "[tool:pytest]\npython_files =\n  *.py\npython_functions = should_*\n"],
])("tests have the names that pytest's settings in %s give them", async (name, settings) => {
  const p = await project({
    [name]: settings,
    "tax.py": "def rate(): return 1\ndef total(): return rate()\n",
    "checks/rates.py": "from tax import rate\ndef should_be_one(): assert rate() == 1\n",
  });
  const answer = await p.call({ action: "impact", symbol: "rate" });
  expect(answer.dependents.map(({ name }) => name)).toEqual(["total"]);
  expect(answer.text).toContain("Tests: 1 of 1 file\nCalling it: checks/rates.py (should_be_one)");
  expect((await p.call({ action: "unused", file: "checks" })).symbols).toEqual([]);
});

test("the commands for vitest and jest run in the package that has the runner", async () => {
  const p = await project({
    "lib/tax.ts": "export const rate = () => 2;\n",
    "web/package.json": JSON.stringify({ devDependencies: { vitest: "4" } }),
    "web/a.test.ts": 'import { rate } from "../lib/tax";\ntest("a", () => rate());\n',
    "web/b.test.ts": 'test("b", () => {});\n',
    "api/package.json": JSON.stringify({ scripts: { test: "jest --config jest.unit.js" } }),
    "api/jest.config.js": 'module.exports = { setupFiles: ["<rootDir>/setup.ts"] };\n',
    "api/setup.ts": 'import { rate } from "../lib/tax";\nrate();\n',
    "api/__tests__/[id].ts": 'it("c", () => {});\n',
  });
  expect((await p.call({ action: "impact", symbol: "rate" })).commands).toEqual([
    "(cd web && npx vitest run a.test.ts)",
    "(cd api && npx jest --config jest.unit.js --runTestsByPath '__tests__/[id].ts')",
  ]);
});

test("in Python, impact goes through overrides, fixtures and untyped calls, and past namesakes", async () => {
  const p = await project({
    "pyproject.toml": '[project]\nname = "shapes"\n',
    "shapes/__init__.py": "",
    "shapes/base.py": lines(
      "class Shape:",
      "    def area(self):",
      "        return 0",
      "def report(shape: Shape):",
      "    return shape.area()",
    ),
    "shapes/square.py": lines(
      "from .base import Shape",
      "class Square(Shape):",
      "    def area(self):",
      "        return 4",
    ),
    "shapes/town.py": lines(
      "from .square import Square",
      "class Town:",
      "    def area(self):",
      "        return 9",
      "def home() -> Town:",
      "    return Town()",
      "def census():",
      "    return home().area()",
      "def measure(thing):",
      "    return thing.area()",
    ),
    "tests/unit/conftest.py": lines(
      "import pytest",
      "from shapes.base import report",
      "from shapes.square import Square",
      '@pytest.fixture(name="size")',
      "def make_size():",
      "    return report(Square())",
    ),
    "tests/unit/test_size.py": lines("def test_size(size):", "    assert size", "def test_other():", "    pass"),
    "tests/test_census.py": lines("from shapes.town import census", "def test_census():", "    census()"),
    "tests/test_apart.py": lines("def test_apart():", "    pass"),
  });
  const answer = await p.call({ action: "impact", symbol: "Square.area" });
  expect(dependentsOf(answer)).toEqual(["1 report", "1 measure?"]);
  expect(answer.tests).toEqual([
    { file: "tests/unit/test_size.py", reach: "calls", tests: ["test_size"] },
    { file: "tests/test_census.py", reach: "imports" },
  ]);
  expect(answer.commands).toEqual(["python3 -m pytest tests/unit/test_size.py tests/test_census.py"]);
  expect(dependentsOf(await p.call({ action: "impact", symbol: "Shape.area" }))).toContain("1 Square.area");
});

test("the command for Go names the tests that call the function", async () => {
  const goTest = (name, body) => `func Test${name}(t *testing.T) { ${body} }`;
  const p = await project({
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "tax/tax.go": lines("package tax", "func Rate() int { return 2 }"),
    "cart/cart.go": lines(
      "package cart",
      'import "example.com/shop/tax"',
      "type Cart struct{}",
      "func (c *Cart) sum() int { return tax.Rate() }",
      "func (c *Cart) Total() int { return c.sum() }",
    ),
    "cart/cart_test.go": lines(
      "package cart",
      'import "testing"',
      "func TestTotal(t *testing.T) {",
      "\tc := &Cart{}",
      "\tc.Total()",
      "}",
      goTest("Other", ""),
    ),
    "loan/loan_test.go": lines("package loan", 'import "testing"', goTest("Loan", "")),
  });
  const answer = await p.call({ action: "impact", symbol: "Rate" });
  expect(dependentsOf(answer)).toEqual(["1 Cart.sum", "2 Cart.Total"]);
  expect(answer.commands).toEqual(["go test ./cart"]);
  expect(answer.callingCommands).toEqual(["go test ./cart -run '^(TestTotal)$'"]);
});

testWith("go")("a Go test that starts the program is selected, and one that only imports net/http is not", async () => {
  const goTest = (name, imported, body) =>
    lines(`package ${name}`, `import ("testing"; "${imported}")`, `func TestIt(t *testing.T) { ${body} }`);
  const rate = (body) => lines("package tax", `func Rate() int { ${body} }`);
  const p = await project({
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "tax/tax.go": rate("return 2"),
    "main.go": lines("package main", 'import "example.com/shop/tax"', "func main() { tax.Rate() }"),
    "loan/loan.go": lines("package loan", 'const Program = ".."'),
    "loan/loan_test.go": goTest("loan", "os/exec", 'if exec.Command("go", "run", Program).Run() != nil { t.Fail() }'),
    "web/web.go": lines("package web", "const Fine = 200"),
    "web/web_test.go": goTest("web", "net/http", "if Fine != http.StatusOK { t.Fail() }"),
  });
  const answer = await p.call({ action: "impact", symbol: "Rate" });
  expect(testsOf(answer)).toEqual(["loan/loan_test.go process"]);
  p.write("tax/tax.go", rate("panic(2)"));
  expect(shell(p, answer.commands[0]).output).toContain("FAIL: TestIt");
});

test("a function is not called changed because its parameter has the name of an import that is gone", async () => {
  const join = lines("def join(path):", "    return path");
  const p = await project({ "a.py": `from os import path\n${join}def gone():\n    return path.sep\n` });
  commit(p);
  p.write("a.py", join);
  const { text } = await p.call({ action: "impact" });
  expect(text).toContain("gone (removed)");
  expect(text).not.toContain("join");
});

testWith("cargo")("the command for Rust runs the tests that call the function", async () => {
  const p = await project({
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": lines("mod tax;", "pub fn total() -> u32 { tax::rate() }"),
    "src/tax.rs": lines(
      "pub fn rate() -> u32 { 2 }",
      "#[cfg(test)]",
      "mod tests {",
      "    use super::*;",
      "    #[test]",
      "    fn rates() { rate(); }",
      "    #[test]",
      "    fn idles() {}",
      "}",
    ),
    "tests/cart.rs": lines("use shop::total;", "#[test]", "fn totals() { total(); }"),
  });
  const answer = await p.call({ action: "impact", symbol: "rate" });
  expect(dependentsOf(answer)).toEqual(["1 total"]);
  const { output } = shell(p, answer.callingCommands[0]);
  expect(output.match(/\w+(?= \.\.\. ok)/g)).toEqual(["rates", "totals"]);
});

test("what follows an arrow is a member in C, and a type in Python and Rust", async () => {
  const p = await project({
    "shop.py": lines("class Cart: ...", "def make() -> Cart:", "    raise NotImplementedError"),
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": lines("pub type Sum = u32;", "pub fn total() -> Sum { 1 }"),
    "a.c": lines(
      "struct box { int size; };",
      "int size(void) { return 1; }",
      "int of(struct box *b) { return b->size; }",
    ),
  });
  const dependents = async (symbol, place) => dependentsOf(await p.call({ action: "impact", symbol, ...place }));
  expect(await dependents("Cart")).toEqual(["1 make"]);
  expect(await dependents("Sum")).toEqual(["1 total"]);
  expect(await dependents("size", { file: "a.c", line: 2 })).not.toContain("1 of");
});
