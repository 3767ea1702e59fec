import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { project, testWith } from "../support/project.ts";

const lines = (...all) => `${all.join("\n")}\n`;
const selectors = (symbols) => symbols.map(({ selector }) => selector).sort();

test("in TypeScript, unused tells the dead from the public, the tested and what a tool finds, and delete takes its list", async () => {
  const p = await project({
    "package.json": JSON.stringify({ name: "shop", type: "module", exports: "./dist/index.js" }),
    "tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, module: "nodenext", noEmit: true } }),
    "src/index.ts": lines('export { checkout, refund } from "./cart.js";'),
    "src/cart.ts": lines(
      'import { rate as taxRate, Table } from "./tax.js";',
      'import * as steps from "./steps.js";',
      "interface Priced { price(): number }",
      "class Cart { price() { return 1; } size() { return 1; } toJSON() { return 1; } }",
      "const priced = (): Priced => new Cart();",
      "export function checkout(): number {",
      "  return taxRate() + priced().price() + new Table().size() + Object.values(steps).length;",
      "}",
      "export function refund() {}",
      "function ping(): number { return pong(); }",
      "function pong(): number { return ping(); }",
    ),
    "src/tax.ts": lines(
      "export function rate() { return 2; }",
      "export class Table { size() { return 2; } }",
      "/** Calls checkout. */",
      "export function checkout() { return helper(); }",
      "function helper() { return 1; }",
      "export const sample = () => 1;",
      "const timer = setTimeout(() => {});",
    ),
    "src/steps.ts": "export function first() {}\n",
    "src/tax.test.ts": lines('import { sample } from "./tax.js";', "sample();"),
    "pages/home.ts": "export default function Home() {}\n",
  });
  const progress = [];
  const { details } = await p.tool.execute({ action: "unused", file: "*", timeout: 60 }, undefined, (update) =>
    progress.push(update),
  );
  expect(details.certainty).toBe("complete");
  expect(progress.length).toBeGreaterThan(0);
  expect(selectors(details.symbols)).toEqual([
    "src/cart.ts:Cart.size",
    "src/cart.ts:ping",
    "src/cart.ts:pong",
    "src/tax.ts:checkout",
    "src/tax.ts:helper",
  ]);
  expect(selectors(details.publicExports)).toEqual(["src/cart.ts:checkout", "src/cart.ts:refund"]);
  expect(selectors(details.testOnly)).toEqual(["src/tax.ts:sample"]);
  expect(selectors(details.withEffects)).toEqual(["src/tax.ts:timer"]);

  const deleted = await p.call({ action: "delete", symbol: selectors(details.symbols).join(", ") });
  expect(deleted.text).not.toStartWith("Not applied");
  expect(await p.call({ action: "unused", file: "src" })).toMatchObject({ success: true, symbols: [] });
});

test("in Python, what is found by its name, registered or overridden is not dead", async () => {
  const p = await project({
    "pyproject.toml": '[project]\nname = "shop"\n[project.scripts]\nshop = "shop.core:cli"\n',
    "shop/__init__.py": 'from . import tokens\nfrom .core import offered\n__all__ = ["offered", "tokens"]\n',
    "shop/tokens.py": "class Having: pass\n",
    "shop/core.py": lines(
      "import atexit, json",
      "def offered(): pass",
      "def cli(): Walker().walk('name'); json.dumps({1}, cls=Encoder)",
      "def forgotten(): pass",
      "@atexit.register",
      "def goodbye(): pass",
      "class Encoder(json.JSONEncoder):",
      "    def default(self, o): return 1",
      "class Walker:",
      "    def walk(self, kind): getattr(self, f'visit_{kind}')()",
      "    def visit_name(self): pass",
      "    def __len__(self): return 1",
      "    def stroll(self): self.stroll()",
    ),
  });
  const answer = await p.call({ action: "unused", file: "shop" });
  expect(selectors(answer.symbols)).toEqual(["shop/core.py:Walker.stroll", "shop/core.py:forgotten"]);
  expect(selectors(answer.publicExports)).toEqual(["shop/core.py:offered", "shop/tokens.py:Having"]);
  await p.call({ action: "delete", file: "shop/core.py", symbol: answer.text.match(/core\.py: (.*)/)[1] });
  expect(p.read("shop/core.py")).not.toMatch(/stroll|forgotten/);
  execFileSync("python3", ["-B", "-c", "import shop.core; shop.core.cli()"], { cwd: p.root });
});

testWith("gopls")(
  "in Go, a method that satisfies an interface and a function for another platform are not dead",
  async () => {
    const p = await project({
      "go.mod": "module example.com/shop\n\ngo 1.21\n",
      "main.go": lines(
        "package main",
        "type sizer interface{ size() int }",
        "type box struct{}",
        "func (box) size() int { return 1 }",
        'func (box) String() string { return "" }',
        "func (box) weight() int { return 1 }",
        "func forWindows() {}",
        "func Forgotten() {}",
        "func main() { var s sizer = box{}; s.size() }",
      ),
      "main_windows.go": lines("package main", "func init() { forWindows() }"),
      "tax/tax.go": lines("package tax", "func Rate() {}"),
    });
    const answer = await p.call({ action: "unused" });
    expect(selectors(answer.symbols)).toEqual(["main.go:Forgotten", "main.go:box.weight"]);
    expect(selectors(answer.publicExports)).toEqual(["tax/tax.go:Rate"]);
  },
);

test("private fields and members of an enum are dead only where nothing but a name can use them", async () => {
  const p = await project({
    "package.json": JSON.stringify({ name: "shop", type: "module" }),
    "tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, target: "es2022", noEmit: true } }),
    "main.ts": lines(
      'enum Size { Small = "s", Huge = "h", Large = "l" }',
      "enum Rank { Zero, One, Last }",
      'enum Listed { A = "a", B = "b" }',
      "class Cart {",
      "  size: Size = Size.Small;",
      "  label = 1;",
      "  #stale = 1;",
      "  private old = 2;",
      "  private kept = 3;",
      "  constructor(private given: number) { this.kept++; }",
      "}",
      "console.log(JSON.stringify(new Cart(1)), Size.Large, Rank.One, Object.values(Listed));",
    ),
    "main.py": lines(
      "from dataclasses import dataclass",
      "from enum import Enum, auto",
      "class Tone(Enum):",
      "    DARK = 1",
      "    PALE = 2",
      "class Step(Enum):",
      "    FIRST = auto()",
      "    SECOND = auto()",
      "class Parsed(Enum):",
      "    YES = 'yes'",
      "@dataclass",
      "class Row:",
      "    _first: int",
      "class Till:",
      "    _spare = 1",
      "    setting = 2",
      "print(Tone.DARK, Step.SECOND.value, Parsed('yes'), Row(1), Till())",
    ),
  });
  const python = () => execFileSync("python3", ["-B", "main.py"], { cwd: p.root, encoding: "utf8" }).split("<")[0];
  const printed = python();
  const dead = selectors((await p.call({ action: "unused", timeout: 60 })).symbols);
  expect(dead).toEqual([
    "main.py:Till._spare",
    "main.py:Tone.PALE",
    "main.ts:Cart.#stale",
    "main.ts:Cart.old",
    "main.ts:Rank.Last",
    "main.ts:Size.Huge",
  ]);
  expect(await p.call({ action: "delete", symbol: dead.join(","), timeout: 60 })).toMatchObject({ applied: true });
  expect(p.read("main.ts")).toStartWith('enum Size { Small = "s", Large = "l" }\nenum Rank { Zero, One }');
  expect(python()).toBe(printed);
});

test("a class of tests is not dead, also where its runner is not known", async () => {
  const p = await project({
    "pom.xml": "<project/>",
    "src/test/java/CartTest.java": lines("class CartTest {", "  @Test void pays() {}", "}"),
    "src/test/java/CartIT.java": lines("class CartIT {", "  @Test void ships() {}", "}"),
    "test/test_cart.rb": lines("class TestCart < Minitest::Test", "  def test_pays", "  end", "end"),
    "tests/test_cart.py": lines("class TestCart:", "    def test_pays(self): pass"),
  });
  expect(await p.call({ action: "unused" })).toMatchObject({ certainty: "complete", symbols: [], checkedFiles: 4 });
});

test("an untyped member does not keep alive a function of its name that no object can hold", async () => {
  const p = await project({
    "package.json": JSON.stringify({ name: "shop", main: "index.js" }),
    "index.js": lines(
      'const { steps } = require("./cart");',
      'const { apply } = require("./rules");',
      "function open(rule) { return rule.validate(apply(rule), steps.pay()); }",
      "module.exports = open;",
    ),
    "cart.js": lines("function validate() {}", "function pay() {}", "module.exports = { steps: { pay } };"),
    "rules.js": lines("exports.apply = (rule) => rule.check();"),
    "node.js": lines("function check() {}", "module.exports.check = check;", "module.exports.ROOT = 1;"),
    "parts.js": lines("load([function (require, module) {", "module.exports = { RuleList: 0, Other: 1 };", "}]);"),
    "tools/try.js": lines('const { ROOT } = require("../node");', 'const shop = require("..");', "shop(ROOT);"),
  });
  expect(selectors((await p.call({ action: "unused" })).symbols)).toEqual(["cart.js:validate", "node.js:check"]);
});

test("a Python test is not dead where a test file inherits or imports it", async () => {
  const p = await project({
    "shop/__init__.py": "",
    "shop/link.py": lines("class Link:", "    def test_connection(self): pass", "print(Link())"),
    "shop/contract.py": lines(
      "class Contract:",
      "    def test_contract(self): pass",
      "class Strict(Contract): pass",
      "def test_shipped(): pass",
      "def test_forgotten(): pass",
    ),
    "shop/more.py": lines("class TestMore:", "    def test_more(self): pass"),
    "tests/__init__.py": lines(
      "class Mixin:",
      "    def setup_method(self): self.ready = True",
      "    def test_ready(self): self._check()",
      "    def _check(self): assert self.ready",
      "    def _idle(self): pass",
    ),
    "tests/shared.py": lines("def test_shared(): pass", "def idle(): pass"),
    "tests/test_all.py": lines(
      "import shop.link",
      "from shop.contract import Strict, test_shipped",
      "from shop.more import *",
      "from . import Mixin",
      "from .shared import test_shared",
      "class TestAll(Mixin, Strict): pass",
    ),
  });
  expect(selectors((await p.call({ action: "unused", file: "*" })).symbols)).toEqual([
    "shop/contract.py:test_forgotten",
    "shop/link.py:Link.test_connection",
    "tests/__init__.py:Mixin._idle",
    "tests/shared.py:idle",
  ]);
});

test("a list that unused or impact cuts short is given whole when the call names a page", async () => {
  const names = Array.from({ length: 60 }, (_, index) => `step_with_a_long_name_${index}`);
  const p = await project({
    "pyproject.toml": "",
    "base.py": lines("def first(): return 1", "def second(): return first()"),
    ...Object.fromEntries(
      names.map((name) => [`${name}.py`, lines("from base import second", `def _${name}(): return second()`)]),
    ),
    "test_steps.py": lines(
      ...names.map((name) => `from ${name} import _${name}`),
      `def test_all(): return [${names.map((name) => `_${name}()`)}]`,
    ),
  });
  for (const params of [{ action: "unused" }, { action: "impact", symbol: "first" }]) {
    const missing = ({ text }) => names.filter((name) => !text.includes(`: _${name}`));
    const short = await p.call(params);
    expect(short.text).toContain(`and ${missing(short).length} more; page: 1 lists all`);
    expect(missing(await p.call({ ...params, page: 1 }))).toEqual([]);
  }
});
